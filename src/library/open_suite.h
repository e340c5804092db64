#pragma once

#include "engine/suite.h"

/* A classifier's, an aggregator's or a federated suite, as the config says. The config must outlive it. */
suite *open_suite(const config *file, const suite_options *options, GError **error);

/* A saved counterexample of any kind, as a suite of one case. */
suite *open_replay(const char *folder, GError **error);
