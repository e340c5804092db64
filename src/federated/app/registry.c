#include "federated/app/relation.h"

#define ROWS(ROW) \
    ROW(app_repeatable) \
    ROW(app_learns) \
    ROW(app_clients_answer) \
    ROW(app_every_client_trains) \
    ROW(app_clients_synchronize) \
    ROW(app_every_reply_counts) \
    ROW(app_client_order) \
    ROW(app_equal_replies) \
    ROW(app_dropped_reply) \
    ROW(app_metrics_follow_model) \
    ROW(app_training_helps) \
    ROW(app_other_weights) \
    ROW(app_other_aggregation) \
    ROW(app_ignored_arrays) \
    ROW(app_frozen_weights) \
    ROW(app_same_rows)

#define DECLARE(def) extern const app_relation def;
#define ADDRESS(def) &def,
ROWS(DECLARE)
const app_relation *const all_app_relations[] = { ROWS(ADDRESS) NULL };

const char *app_relation_name(size_t index)
{
    return all_app_relations[index] ? all_app_relations[index]->base.name : NULL;
}

const char *app_trait_name(size_t index)
{
    for (const app_relation *const *each = all_app_relations; *each; each++)
        if ((*each)->is_trait && index-- == 0)
            return (*each)->base.name;
    return NULL;
}
