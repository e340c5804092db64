/* Runs a learner in Python or Java through its adapter. The requests (see exec/protocol.h) are:
 *
 *   load ARGUMENT...       Imports the learner. The result is empty.
 *   study FORM TASK SUITE  Comes with the user's whole table as a task. The result is JSON: the fields of
 *                          learner_traits, and the `form` in which the learner takes its rows. The first
 * worker gets an empty FORM and finds one; later workers are given that. TASK may be "auto", and SUITE is
 * "default" or "list". fit text|auto USAGE fresh|keep|reuse Comes with a task, and says whether the labels
 * must be text. The result is an array of `prediction`; then JSON that maps further names of the output to a
 * text or to a count; and then that many doubles for each count.
 *
 * A task's blocks are the classes; the training cells, labels and weights; the number of test rows, as 8
 * bytes, and their cells; and for each column its name, "numeric", "nominal", "date" or "text", and its
 * values. */
#pragma once

#include "exec/worker_pool.h"
#include "tabular/subjects/learner.h"

/* Importing a framework takes seconds, however short the runs and their timeout are. */
enum { LEAST_SECONDS_TO_LOAD = 30 };

void learner_adapter_add_task(GString *request, const learner_task *task);

/* Starts the first worker, which loads the spec's arguments, and sets the learner's traits. */
gboolean learner_adapter_start(learner *running, const worker_program *program, GError **error);

gboolean learner_adapter_run(learner *running, unsigned thread, const learner_task *task, prediction *out,
                             GError **error);

void learner_adapter_stop(test_subject *self);
