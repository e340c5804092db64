#include "aggregation/relations/relation.h"

const aggregator_relation aggregator_repeatable = {
    .base.name = "repeatable",
    .base.summary = "The same round gives the same aggregate again.",
    .base.usual_cause = "a random generator of its own without a seed, or state that outlasts a call",
    .base.method = &aggregator_method,
    .base.control = CONTROL_REPEATS,
};
