/* Builds the subject and checks it: once unmutated, then once a mutant. */
#pragma once

#include "engine/suite.h"
#include "mutation/mutant.h"
#include "mutation/mutant_result.h"
#include "mutation/workspace.h"

typedef struct {
    const suite *checked;
    const mutation_settings *settings;
    gboolean first_kill;      /* Stop a mutant at its first kill. */
    scratch_folder *pristine; /* The config's folder as it was at the start. */
    observation *baseline;    /* Of the unmutated subject. */
    double build_timeout, run_timeout;
} experiment;

/* Checks the unmutated subject, whose findings may well hold failures. `output_folder` is not copied. */
experiment *experiment_start(const suite *checked, const mutation_settings *settings,
                             const char *output_folder, GError **error);
void experiment_free(experiment *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(experiment, experiment_free)

/* A GBytes that holds a mutant_result for each mutant, in their order; NULL where Ctrl-C came first. */
GPtrArray *experiment_run(const experiment *test, const GPtrArray *mutants, const executor *means,
                          GError **error);
