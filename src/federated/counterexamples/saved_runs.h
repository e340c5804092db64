/* Two runs in a counterexample's folder. x.npy and y.npy hold the training rows of both, and test_x.npy and
 * test_y.npy the test rows, as 32x32 bytes and labels. case.json has each run's settings and clients. */
#pragma once

#include "engine/counterexample.h"
#include "federated/cases/run_design.h"

#define FEDERATED_KIND "federated"

void show_compared_runs(const test_case *failure, outcome *result);
gboolean save_compared_runs(const test_case *failure, const char *folder, json_t *description,
                            GError **error);

typedef struct {
    labelled_data *data;
    config *file; /* Holds the settings. */
    scenario *setup;
    run_design *planned; /* A pair, whose specs have their data. */
} saved_runs;

/* Fills a zeroed struct. Its parts are the caller's to free, even after a failure. */
gboolean saved_runs_load(saved_runs *runs, const counterexample *saved, GError **error);
