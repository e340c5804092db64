#include "federated/relations/relation.h"

#define ROWS(ROW) \
    ROW(relation_clients_scale) \
    ROW(relation_rounds_monotonic) \
    ROW(relation_attack_strength) \
    ROW(relation_dp_noise) \
    ROW(relation_secagg_lossless) \
    ROW(relation_custom) \
    ROW(relation_knob_matters) \
    ROW(relation_repeatable) \
    ROW(relation_client_order) \
    ROW(relation_client_split) \
    ROW(relation_neutral_setting) \
    ROW(relation_secagg_matches_plain) \
    ROW(relation_outlier_bound) \
    ROW(relation_learns)

#define DECLARE(def) extern const federated_relation def;
#define ADDRESS(def) &def,
ROWS(DECLARE)
const federated_relation *const all_federated_relations[] = { ROWS(ADDRESS) NULL };

static gboolean has_namesake(const federated_relation *probed)
{
    for (const federated_relation *const *each = all_federated_relations; *each; each++)
        if (g_str_equal((*each)->base.name, probed->base.name))
            return TRUE;
    return FALSE;
}

const federated_relation *federated_relation_at(size_t index)
{
    for (const federated_relation *const *each = all_federated_relations; *each; each++)
        if (index-- == 0)
            return *each;
    for (const federated_relation *const *each = all_probes; *each; each++)
        if (!has_namesake(*each) && index-- == 0)
            return *each;
    return NULL;
}
