/* Shifts lie on the updates' grid and factors are powers of two, so the changes are exact even in float32,
 * and a rule that chooses among clients meets the same ties as before. */
#include "aggregation/relations/relation.h"

static void transform(round_pair *pair)
{
    client_round *changed = pair->followup;
    for (size_t i = 0; i < changed->n_clients * changed->width; i++)
        changed->updates[i] = pair->factor * changed->updates[i] + pair->offset[i % changed->width];
}

static void translate(round_pair *pair, unsigned variant, rng *stream)
{
    for (size_t i = 0; i < pair->source->width; i++) {
        const double length = 1 + (double)rng_below(stream, variant % 2 ? 64 : 8);
        pair->offset[i] = rng_below(stream, 2) ? length : -length;
    }
    transform(pair);
}

static void scale(round_pair *pair, unsigned variant, G_GNUC_UNUSED rng *stream)
{
    static const double factors[] = { 2, 0.5, 16, 0.0625, 1024 };
    pair->factor = factors[variant % G_N_ELEMENTS(factors)];
    transform(pair);
}

static void negate(round_pair *pair, G_GNUC_UNUSED unsigned variant, G_GNUC_UNUSED rng *stream)
{
    pair->factor = -1;
    transform(pair);
}

const aggregator_relation aggregator_translation = {
    .base.name = "translation",
    .base.summary = "Adding one vector to every update adds it to the aggregate.",
    .base.usual_cause =
        "weights that do not add up to 1, or lengths measured from zero. A rule that clips norms "
        "does so by design: skip this relation for it",
    .base.method = &aggregator_method,
    .change = translate,
};

const aggregator_relation aggregator_scale = {
    .base.name = "scale",
    .base.summary = "Multiplying every update by a positive number multiplies the aggregate by it.",
    .base.usual_cause =
        "a fixed threshold, or rounding. A rule with a clipping radius has one by design: skip "
        "this relation for it",
    .base.method = &aggregator_method,
    .change = scale,
};

const aggregator_relation aggregator_sign = {
    .base.name = "sign",
    .base.summary = "Negating every update negates the aggregate.",
    .base.usual_cause = "trimming more from one end, or a median that takes one of the two middle values, as "
                        "torch.median does",
    .base.method = &aggregator_method,
    .change = negate,
};
