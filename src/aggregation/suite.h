/* What the command line asks of the aggregation layer. */
#pragma once

#include "engine/counterexample.h"

/* The key that makes a config one of this layer, and the `kind` of its counterexamples. */
#define AGGREGATOR_KEY "aggregator"

/* The config must outlive the suite. */
suite *aggregator_suite_new(const config *file, const suite_options *options, GError **error);

/* A saved counterexample, which it takes, as a suite of one case. */
suite *aggregator_replay_new(counterexample *saved, GError **error);

/* For `instar list`. */
void aggregator_catalogue(GString *out);

/* Adds "aggregator" to the definitions of the config's JSON Schema. */
void aggregator_schema(json_t *definitions);
