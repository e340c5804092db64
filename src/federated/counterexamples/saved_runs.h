/* Two runs in a counterexample's folder. x.npy and y.npy hold the training rows of both, and test_x.npy and
 * test_y.npy the test rows, as 32x32 bytes and labels. case.json has each run's settings and clients. */
#pragma once

#include "engine/counterexample.h"
#include "federated/cases/case_plan.h"

#define FEDERATED_KIND "federated"

void show_compared_runs(const test_case *failure, outcome *result);
gboolean save_compared_runs(const test_case *failure, const char *folder, json_t *description,
                            GError **error);

typedef struct {
    image_data *data;
    config *file; /* Holds the settings. */
    scenario *setup;
    case_plan *planned; /* A pair, whose specs have their data. */
} saved_runs;

saved_runs *saved_runs_load(const counterexample *saved, GError **error);
void saved_runs_free(saved_runs *runs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(saved_runs, saved_runs_free)
