#include "aggregation/relations/relation.h"

/* Every fourth case sends zeros, whose norm is no divisor. */
static void make_equal(round_pair *pair, unsigned variant, G_GNUC_UNUSED rng *stream)
{
    client_round *changed = pair->followup;
    pair->factor = 0;
    for (size_t i = 0; i < changed->width; i++)
        pair->offset[i] = variant % 4 == 3 ? 0 : pair->source->updates[i];
    for (size_t i = 0; i < changed->n_clients * changed->width; i++)
        changed->updates[i] = pair->offset[i % changed->width];
}

const aggregator_relation aggregator_equal_updates = {
    .base.name = "equal_updates",
    .base.summary = "If all clients send the same update, that is the aggregate.",
    .base.usual_cause = "a wrong divisor, or dividing by a distance that is zero",
    .base.method = &aggregator_method,
    .change = make_equal,
};
