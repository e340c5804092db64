/* What the attacks of Baruch, Baruch and Goldberg, "A Little Is Enough" (2019), share. Each stays within z
 * deviations of the honest clients' mean. */
#pragma once

#include "federated/simulator/federation.h"

enum { LITTLE_Z }; /* The first parameter of each. */
#define LITTLE_Z_PARAM \
    { \
        "z", PARAM_REAL, .summary = "Deviations from the honest mean; by default, the most that hides." \
    }

typedef struct {
    double mean, deviation;
} honest_weight;

typedef struct {
    gboolean has_acted; /* The round had both an attacker and an honest client; only then is the rest set. */
    double z;
    honest_weight weights[];
} honest_spread;

/* Measures this round's uploads. The result is the plugin's notebook. */
const honest_spread *honest_spread_measure(const plugin *self, federation *run, const upload *all,
                                           size_t count);

/* The last that was measured. */
const honest_spread *honest_spread_of(const plugin *self, federation *run);

/* For plugin_def.idle. */
const char *little_is_enough_idle(const plugin *self, const run_spec *spec);
