#include "federated/relations/relation.h"

/* A follow-up that equals its source is never shared with it. */
static void transform(pair_step *step, run_pair pair)
{
    step_emit(step, pair, "first run", "second run");
}

const federated_relation relation_repeatable = {
    .base.name = "repeatable",
    .base.summary = "A second run gives the same bits.",
    .base.method = &compared_runs,
    .exact = TRUE,
    .transform = transform,
    .base.usual_cause =
        "a generator that ignores the seed, or updates added up in the order in which they arrive",
};
