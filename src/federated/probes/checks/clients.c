/* Every client counts, in any order. */
#include "federated/probes/mix.h"

static void sampling(probe *self)
{
    const client_mix *mix = mix_of(self);
    if (!mix->is_mix)
        PROBE_SKIP(self, "the joint update is no mix of the single ones");
    TRAIT_JUDGE(self, mix->n_used < N_CLIENTS, "%zu of %d clients take part in a round", mix->n_used,
                N_CLIENTS);
}

const federated_relation trait_sampling = {
    TRAIT("sampling", sampling, "Only some clients take part in a round."),
};

static gboolean counts(probe *self, recipe how, size_t place)
{
    recipe changed = how;
    const client holder = how.clients.at[place];
    changed.clients.at[place] = client_changed(self, holder, ROW_RELABELLED, 0, holder.n_rows);
    return !recipes_agree(self, how, changed);
}

/* The clients are copies, so that neither their size nor their rows can be why one is left out. A rule that
 * picks by the updates would still reject the relabelled one, but then also where it stands in for another.
 */
static gboolean is_left_out(probe *self, size_t place, size_t used_place, unsigned rounds)
{
    const roster copies = roster_of_copies(roster_skewed(self, 0).at[1], N_CLIENTS);
    const recipe how = with_rounds(with_clients(usual_recipe(self), copies), rounds);
    return !counts(self, how, place) && !counts(self, with_later_seed(how, 1), place) &&
           counts(self, how, used_place);
}

static void every_client_counts(probe *self)
{
    require_property(self, PROPERTY_SPLIT_FREE);
    const client_mix *mix = mix_of(self);
    if (mix->is_mix && mix->n_used == N_CLIENTS)
        PROBE_PASS(self, "each of %d clients has its part in a round", N_CLIENTS);
    size_t heaviest = 0;
    for (size_t k = 0; k < N_CLIENTS; k++)
        heaviest = mix->fit.weights[k] > mix->fit.weights[heaviest] ? k : heaviest;
    /* A fair sample of one in five misses a client in all of these once in 7,000 times. */
    const unsigned rounds = mix->is_mix && mix->n_used > 1 ? 20 : 40;
    for (size_t k = 0; k < N_CLIENTS; k++) {
        const gboolean is_suspect = mix->is_mix ? !mix->is_used[k] : k == 0 || k == N_CLIENTS - 1;
        if (is_suspect && k != heaviest && is_left_out(self, k, heaviest, rounds))
            PROBE_FAIL(self, "client %zu of 0 to %d has no part in any of %u rounds, under two seeds", k,
                       N_CLIENTS - 1, rounds);
    }
    PROBE_PASS(self, "no client was found to be left out of %u rounds", rounds);
}

const federated_relation probe_every_client_counts = {
    PROBED("every_client_counts", every_client_counts, "Each client has a part in some round."),
    .base.usual_cause =
        "a loop or a sample that leaves out the first or last client, or a sample that is the same "
        "in each round",
};

/* The weights with the clients reversed. Each is then still its own client's. */
static void check_reversed_weights(probe *self, const client_mix *mix)
{
    const vector update = update_of(self, with_clients(mix->how, roster_reversed(mix->how.clients)));
    client_mix reversed = *mix;
    reversed.fit = mix_fit(self, mix, update);
    if (mix->is_exact && reversed.fit.residual < 0.01 && !mix_is_by_rows(&reversed))
        PROBE_FAIL(self, "the clients weigh %s, but %s when they come in reverse",
                   probe_list(self, mix->fit.weights, N_CLIENTS),
                   probe_list(self, reversed.fit.weights, N_CLIENTS));
    /* Too few weights to tell how the clients weigh, but nothing random in these steps either. */
    if (has_few_weights(self) && mix->is_exact && mix->is_one_batch && lone_step_of(self)->noise < 1e-3 &&
        !controls_of(self)->drifts && vector_gap(update, mix->joint) > 0.1)
        PROBE_FAIL(self,
                   "a round is the clients' mean by rows, but %.0f%% away from it when they come in reverse",
                   100 * vector_gap(update, mix->joint));
}

static void check_order_of(probe *self, recipe how, const guint8 *is_compared, const char *what)
{
    const vector weights = vector_masked(recipe_weights(self, how), is_compared);
    const vector start = vector_masked(controls_of(self)->start, is_compared);
    const vector reversed =
        vector_masked(recipe_weights(self, with_clients(how, roster_reversed(how.clients))), is_compared);
    const double gap = vector_norm(vector_minus(weights, reversed)),
                 moved = vector_norm(vector_minus(weights, start));
    if (gap <= 3e-3 * moved + 1e-5 * vector_norm(weights))
        return;
    const vector shuffled = vector_masked(
        recipe_weights(self, with_clients(how, roster_shuffled(self, how.clients))), is_compared);
    if (gap > 5 * vector_norm(vector_minus(weights, shuffled)))
        PROBE_FAIL(self, "with the clients reversed, the %s differ by %.2g, where a round moves them by %.2g",
                   what, gap, moved);
}

static void client_order(probe *self)
{
    require_property(self, PROPERTY_ORDER_FREE);
    const client_mix *mix = mix_of(self);
    const controls *found = controls_of(self);
    if (!mix_is_by_rows(mix))
        PROBE_SKIP(self, "a round is not the mean of all the clients, so their places may rightly matter");
    check_reversed_weights(self, mix);
    const recipe how = curving_step(self);
    update_of(self, with_clients(how, roster_reversed(how.clients)));
    if (found->n_buffers)
        check_order_of(self, how, found->is_buffer, "buffers");
    /* Noise that is drawn in the clients' order shows in small steps too. A shared model shows only in long
     * ones. */
    const vector small = update_of(self, with_clients(mix->how, roster_reversed(mix->how.clients)));
    if (!found->drifts && vector_gap(small, mix->joint) < 0.01)
        check_order_of(self, how, found->is_trained, "weights");
    PROBE_PASS(self, "the clients' order changes the model no more than the program's own noise does");
}

const federated_relation probe_client_order = {
    PROBED("client_order", client_order, "The clients' order does not change the model."),
    .base.usual_cause =
        "a client that starts from the last one's model, buffers that are taken from one client, or "
        "sizes that are matched to uploads by place",
};
