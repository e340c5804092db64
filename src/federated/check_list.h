/* The checks of a federated config: those that it lists, or else the default suite. */
#pragma once

#include "engine/check.h"
#include "federated/config/scenario.h"

/* Fills `checks`, each with a run_design as its settings. It loads the data, and requests the runs that are
 * known beforehand. `settings` are those of the run that the relations start from. */
gboolean federated_checks_read(scenario *setup, const config_node *settings, const suite_options *options,
                               GPtrArray *checks, GError **error);

static inline gboolean federated_checks_are_default(const scenario *setup)
{
    return !node_get(setup->testing, "metamorphic");
}
