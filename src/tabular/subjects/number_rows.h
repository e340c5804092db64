/* Files of numbers that a command writes: one CSV line for each test row. */
#pragma once

#include "tabular/subjects/learner.h"

/* Both are ERROR_SUBJECT for a file that is short, long or garbled. The message completes a sentence that
 * starts with the command's name. */

/* A regressor's or a transformer's {out}. "?", "nan" and an empty field are missing numbers. */
gboolean number_rows_read_answers(const char *text, size_t size, const learner_task *task, prediction *out,
                                  GError **error);

/* A classifier's {probabilities}, whose first line has the labels. It also marks the ties in `out`. */
gboolean number_rows_read_probabilities(const char *text, size_t size, const learner_task *task,
                                        prediction *out, GError **error);
