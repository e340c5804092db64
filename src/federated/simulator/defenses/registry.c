#include "federated/simulator/plugin.h"

#define ROWS(ROW) \
    ROW(defense_fldetector) \
    ROW(defense_gradient_noise) \
    ROW(defense_krum) \
    ROW(defense_median) \
    ROW(defense_mpc_aggregation) \
    ROW(defense_norm_clip) \
    ROW(defense_secure_aggregation) \
    ROW(defense_trimmed_mean)

#define DECLARE(def) extern const plugin_def def;
#define ADDRESS(def) &def,
ROWS(DECLARE)
const plugin_def *const all_defenses[] = { ROWS(ADDRESS) NULL };
