/* What the suites of a federated config have in common. Each has its own struct, which starts with this. */
#pragma once

#include "federated/cases/compared_runs.h"
#include "federated/config/diff_settings.h"
#include "federated/suite.h"

typedef struct {
    suite base;
    scenario *setup;
    GPtrArray *checks;
} scenario_suite;

/* Reads the config into a zeroed struct of `size` bytes, which lacks only its `test`. */
suite *scenario_suite_new(size_t size, const config *file, const suite_options *options, GError **error);

/* Starts the frameworks, and adds the checks' outcomes to `found`. The controls ask about `subject`. */
gboolean scenario_suite_test(const scenario_suite *self, const framework_def *subject,
                             const test_options *options, findings *found, GError **error);
