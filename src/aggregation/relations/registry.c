#include "aggregation/relations/relation.h"

#define RELATIONS(ROW) \
    ROW(aggregator_repeatable) \
    ROW(aggregator_client_order) \
    ROW(aggregator_translation) \
    ROW(aggregator_scale) \
    ROW(aggregator_sign) \
    ROW(aggregator_equal_updates) \
    ROW(aggregator_client_split) \
    ROW(aggregator_zero_size) \
    ROW(aggregator_weighted_mean) \
    ROW(aggregator_outliers) \
    ROW(aggregator_extreme_outliers) \
    ROW(aggregator_no_memory) \
    ROW(aggregator_inputs_unchanged)

#define DECLARE(def) extern const aggregator_relation def;
#define ADDRESS(def) &def,
RELATIONS(DECLARE)
const aggregator_relation *const all_aggregator_relations[] = { RELATIONS(ADDRESS) NULL };

const char *aggregator_relation_name(size_t index)
{
    return index + 1 < G_N_ELEMENTS(all_aggregator_relations) ? all_aggregator_relations[index]->base.name
                                                              : NULL;
}
