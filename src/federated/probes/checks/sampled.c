/* With clients_per_round in the config. Every other probe sets it to the number of its clients. */
#include "federated/probes/mix.h"

enum { PER_ROUND = 3, N_SEEDS = 4 };

static gboolean has_everyone_in_round(probe *self)
{
    const recipe all = with_rounds(usual_recipe(self), 3);
    recipe few = all;
    few.per_round = PER_ROUND;
    return recipes_agree(self, all, few);
}

/* Copies of one client, so that only chance can choose among them. */
static void check_each_gets_a_turn(probe *self)
{
    enum { ROUNDS = 20 }; /* A fair sample misses a client in all of these once in 90 million times. */
    recipe how = with_rounds(
        with_clients(usual_recipe(self), roster_of_copies(usual_recipe(self).clients.at[0], N_CLIENTS)),
        ROUNDS);
    how.per_round = PER_ROUND;
    for (size_t k = 0; k < N_CLIENTS && recipe_trains(self, how); k++) {
        recipe changed = how;
        changed.clients.at[k] =
            client_changed(self, how.clients.at[k], ROW_RELABELLED, 0, how.clients.at[k].n_rows);
        if (recipes_agree(self, how, changed))
            PROBE_FAIL(self, "with %d of %d clients a round, client %zu has no part in any of %d rounds",
                       PER_ROUND, N_CLIENTS, k, ROUNDS);
    }
}

static void clients_per_round(probe *self)
{
    if (has_everyone_in_round(self))
        PROBE_FAIL(self, "clients_per_round %d and %d give the same model", PER_ROUND, N_CLIENTS);
    require_property(self, PROPERTY_SPLIT_FREE);
    if (!mix_of(self)->is_exact || !mix_is_by_rows(mix_of(self)))
        PROBE_SKIP(self,
                   "the setting changes the model, but a round of all clients is no exact mean by rows");
    for (unsigned seed = 0; seed < N_SEEDS; seed++) {
        const client_mix *mix = sampled_mix_of(self, PER_ROUND, seed);
        if (mix->is_exact && mix->is_one_batch && mix->n_used < N_CLIENTS && sample_is_misweighed(mix))
            PROBE_FAIL(self, "the clients of a round weigh %s; by their rows they should weigh %s",
                       probe_list(self, mix->fit.weights, N_CLIENTS),
                       probe_list(self, mix->shares, N_CLIENTS));
    }
    check_each_gets_a_turn(self);
    PROBE_PASS(self, "the setting changes the model, and each client gets its turn");
}

const federated_relation probe_clients_per_round = {
    PROBED("clients_per_round", clients_per_round,
           "A round's sample is drawn anew, and is not weighed by the rows of other clients."),
    .base.usual_cause =
        "a setting that is ignored, a sample that is drawn once, or a divisor that counts the "
        "rows of all clients",
    .needs_sampling = TRUE,
};
