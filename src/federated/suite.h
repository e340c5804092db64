/* What the command line asks of the federated layer. The config must outlive each suite. */
#pragma once

#include "engine/counterexample.h"

/* Checks the relations under testing.metamorphic. */
suite *federated_suite_new(const config *file, const suite_options *options, GError **error);

/* Runs the grid. Its findings have runs and an overview, and no outcomes. */
suite *federated_grid_new(const config *file, const suite_options *options, GError **error);

/* Compares frameworks, or each run with itself, as testing.differential says. */
suite *federated_diff_new(const config *file, const suite_options *options, GError **error);

/* Appends the weak spots of the config's runs, and keys that would test each. Loads no data. */
gboolean federated_pitfalls(const config *file, GString *out, GError **error);

/* A saved counterexample, which it takes, as a suite of one case. */
suite *federated_replay_new(counterexample *saved, GError **error);

/* For `instar list`. */
void federated_catalogue(GString *out);

/* Adds "federated" to the definitions of the config's JSON Schema. */
void federated_schema(json_t *definitions);
