/* Runs a classifier in Python or Java through its adapter. The requests (see exec/protocol.h) are:
 *
 *   load ARGUMENT...   Imports the learner. The result is empty.
 *   study FORM         Comes with the user's whole table as a task. The result is JSON: the fields of
 *                      learner_traits, and the `form` in which the learner takes its rows. The first worker
 *                      gets an empty FORM and finds one; later workers are given that.
 *   fit text|auto      Comes with a task, and says whether the labels must be text. The result is an array of
 *                      `prediction`.
 *
 * A task's blocks are the classes; the training cells, labels and weights; the number of test rows, as 8
 * bytes, and their cells; and for each column its name, "nominal" or "numeric", and its values. */
#pragma once

#include "exec/worker_pool.h"
#include "tabular/subjects/learner.h"

/* Starts the first worker, which loads the spec's arguments, and sets the learner's traits. */
gboolean learner_adapter_start(learner *running, const worker_program *program, GError **error);

gboolean learner_adapter_run(learner *running, unsigned thread, const learner_task *task, prediction *out,
                             GError **error);

void learner_adapter_stop(test_subject *self);
