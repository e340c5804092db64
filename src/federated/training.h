/* One training as a comparator sees it: its spec, and the model after its last round. */
#pragma once

#include "engine/test_case.h"
#include "federated/config/spec.h"
#include "federated/result.h"

typedef struct {
    const run_spec *spec;
    snapshot model; /* Empty if the run failed. */
} training;

/* A run may serve several trainings, and fail after the rounds of some. If it failed within this one's, it
 * gets that as its error. */
training training_read(subject_run *run, const run_spec *spec);
void training_clear(training *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(training, training_clear)

/* Why it has nothing to compare under that metric, or NULL. Free with g_free. */
char *training_find_gap(const training *self, const char *metric);

/* By the accuracy that the subject reports; FALSE without one. TRUE if there are no classes to guess. */
gboolean training_beats_chance(const training *self);

/* Each adds its warning to the case if it is due. `ran` are the trainings of its first `count` runs. */
void warn_if_at_chance(const training *ran, size_t count, test_case *judged);
gboolean warn_if_diverged(const training *ran, size_t count, test_case *judged);
