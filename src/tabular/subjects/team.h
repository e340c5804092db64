/* The workers behind an adapter: one a thread, started when first needed and again after a crash.
 *
 * A request is a row of blocks, each 8 bytes of size and then its bytes, with numbers as this machine has
 * them. A block of texts ends each with a NUL. The first block holds the request's name and arguments:
 *
 *   load ARGUMENT...   Import the learner.
 *   study FORM         With the user's whole table as its task. The reply is JSON: class_name, settings,
 *                      takes_weights, reports_ties, needs_filling, and the `form` in which the learner takes
 *                      its rows. FORM is empty for the first worker, which finds that out for the others.
 *   fit text|auto      With a task; the word is for the labels. The reply is an array of `prediction`.
 *
 * A task's blocks are the classes; the training cells, labels and weights; the number of test rows, as 8
 * bytes, and their cells; and for each column its name, "nominal" or "numeric", and its values. A reply
 * starts with a byte: '+' before the result, '?' before a mistake in the config, '!' before a failure. */
#pragma once

#include "tabular/subjects/kind.h"

/* Makes the learner's scratch folder, and returns the adapter's path in it. Free with g_free. */
char *team_unpack(learner *running, const char *adapter, GError **error);

/* `argv` and `environment` are for the adapter, which is then told to load the spec's arguments. */
gboolean team_start(learner *running, const char *const *argv, const char *const *environment,
                    const data_table *source, GError **error);

gboolean team_run(learner *running, unsigned thread, const learner_task *task, prediction *out,
                  GError **error);

void team_free(worker_team *team); /* Accepts NULL. */
