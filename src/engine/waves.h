/* Runs the cases of many checks, a bounded number at a time, and gathers their evidence. */
#pragma once

#include "engine/evidence.h"

/* A check while it is under way. */
typedef struct {
    evidence gathered;
    outcome *result;
    stop_flags stop;
    gboolean is_cut_short; /* By the deadline. */
} check_state;

typedef struct {
    const test_plan *plan;
    const test_options *options;
    runner *runner;
    gboolean stopped; /* By the observer, Ctrl-C or the deadline. */
    GError *mistake;  /* The first ERROR_INPUT of a run. */
} case_waves;

/* Runs the subject on each sample that some case starts from, and keeps the outputs for those cases. FALSE
 * with the error of the first that did not run. */
gboolean waves_run_samples(case_waves *self, GError **error);

void waves_run_checks(case_waves *self, check_state *const *states, size_t n_states);

gboolean waves_are_out_of_time(const case_waves *self);
