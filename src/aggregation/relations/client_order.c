#include "aggregation/pair.h"

enum { N_PROBES = 4 };

/* The first client always moves. */
static void reorder(round_pair *pair, unsigned variant, rng *stream)
{
    const size_t n_clients = pair->source->n_clients;
    g_autofree uint32_t *shuffled = g_new(uint32_t, n_clients);
    g_autofree size_t *order = g_new(size_t, n_clients);
    rng_permutation(stream, shuffled, n_clients);
    const gboolean reverses = variant % 4 == 0 || shuffled[0] == 0;
    for (size_t i = 0; i < n_clients; i++)
        order[i] = reverses ? n_clients - 1 - i : shuffled[i];
    round_free(pair->followup);
    pair->followup = round_select(pair->source, order, n_clients);
}

/* The first client becomes an outlier, and moves back in steps. The others keep their order. */
static void add_probes(test_case *self)
{
    const client_round *source = pair_of(self)->source;
    g_autofree size_t *order = g_new(size_t, source->n_clients);
    for (size_t probe = 0; probe < N_PROBES; probe++) {
        const size_t place = probe * (source->n_clients - 1) / (N_PROBES - 1);
        for (size_t i = 0; i < source->n_clients; i++)
            order[i] = i == place ? 0 : i + (i < place);
        client_round *moved = round_select(source, order, source->n_clients);
        for (size_t i = 0; i < source->width; i++)
            round_update(moved, place)[i] = 1024;
        test_case_add_run(self,
                          (subject_run){ .input = &moved->base, .role = RUN_PROBE, .owns_input = TRUE });
    }
}

static gboolean probes_agree(const test_case *self)
{
    for (size_t run = N_PAIR_RUNS; run < self->n_runs; run++)
        if (!self->runs[run].output || !pair_runs_agree(self, N_PAIR_RUNS, run))
            return FALSE;
    return TRUE;
}

/* Correct rules meet exact ties on any data: two clients that are each other's nearest have one Krum score.
 * Which of them wins depends on which comes first, but not, as with a wrong index, on where they stand. */
static void compare(test_case *self)
{
    pair_compare(self);
    if (self->result != CASE_VIOLATED || !pair_of(self)->source->n_byzantine)
        return;
    if (output_text(self->runs[SOURCE].output, OUTPUT_DREW_RANDOMLY))
        self->excuse = g_strdup("the rule draws random numbers, which meet other clients in another order");
    else if (self->n_runs == N_PAIR_RUNS)
        add_probes(self);
    else if (probes_agree(self))
        self->excuse =
            g_strdup("it matters which client comes before which, but not at what place: this fits "
                     "ties that go to the earlier client");
}

const aggregator_relation aggregator_client_order = {
    .base.name = "client_order",
    .base.summary = "The order of the clients changes nothing.",
    .base.usual_cause =
        "a client that is left out or trusted for its place, or sizes that are not reordered with "
        "the updates",
    .base.method = &aggregator_method,
    .change = reorder,
    .compare = compare,
};
