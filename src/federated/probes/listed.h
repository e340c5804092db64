/* The attacks and defenses that the config lists. Probes try each alone, and go by its name for what it does.
 */
#pragma once

#include "federated/probes/mix.h"

/* The first with one of these names, or NULL. */
const plugin *find_listed(const probe *self, const char *const *names);

/* The same, but the probe is skipped without one. */
const plugin *require_listed(probe *self, const char *const *names);

/* With every attack and defense of the config. One client attacks, as the config's ids may not exist here. */
recipe as_configured(probe *self, recipe how);
