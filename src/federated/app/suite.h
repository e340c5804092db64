/* `instar metamorphic` for a subject that owns its data. */
#pragma once

#include "federated/scenario_suite.h"

/* Fills in the suite's checks, for the run that has these settings. */
gboolean app_checks_read(scenario_suite *self, const config_node *settings, const suite_options *options,
                         GError **error);

void app_checks_describe(const scenario_suite *self, GString *out);

gboolean app_checks_test(const scenario_suite *self, const test_options *options, findings *found,
                         GError **error);
