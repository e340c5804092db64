/* Metamorphic testing of classifiers, regressors and transformers. */
#pragma once

#include "engine/counterexample.h"

/* For a config with `subject:`, which must outlive the suite. Reads the data and starts nothing. */
suite *tabular_suite_new(const config *file, const suite_options *options, GError **error);

/* A saved counterexample, which it takes, as a suite of one case. */
suite *tabular_replay_new(counterexample *saved, GError **error);

/* Relations, profiles and keys, for `instar list`. */
void tabular_catalogue(GString *out);
