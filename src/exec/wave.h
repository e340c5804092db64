/* The runs of one batch_execute. For the engine's own use. */
#pragma once

#include "exec/batch.h"

typedef struct {
    run_function function;
    void *subject;
    const executor *means;
    batch_run **runs; /* In the order to start them. */
    size_t n_runs;
} run_wave;

/* Each gives every run its result or its error: in this process, or with the executor's ranks. */
void wave_execute_alone(const run_wave *wave);
void wave_execute_shared(const run_wave *wave);

/* Takes the run's result from the journal, if it is there. */
gboolean wave_recall(const run_wave *wave, batch_run *run);

/* Does the run, and journals it. Returns whether it is fit for a journal. */
gboolean wave_do(const run_wave *wave, batch_run *run, unsigned thread);
