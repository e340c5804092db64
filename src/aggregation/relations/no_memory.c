#include "aggregation/relations/relation.h"

const aggregator_relation aggregator_no_memory = {
    .base.name = "no_memory",
    .base.summary = "An earlier round leaves no trace in the aggregate.",
    .base.usual_cause = "sums or lists that are not cleared between rounds",
    .base.method = &aggregator_method,
    .advisory = "a rule with momentum does so by design; if yours has none, require this relation",
    .is_second_round = TRUE,
};
