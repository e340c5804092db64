/* What a command writes to {out}: one CSV line a test row, with a label and then perhaps "tie". */
#pragma once

#include "tabular/subjects/learner.h"

/* ERROR_SUBJECT when it is short, long or garbled, or has an unknown label. The message completes a sentence
 * that starts with the command's name. */
gboolean answer_parse(const char *text, size_t size, const learner_task *task, prediction *out,
                      GError **error);

/* Calls libcsv's two kinds of function on any such file. FALSE unless it is UTF-8 and well quoted. */
gboolean answer_walk(const char *text, size_t size, void (*field)(void *, size_t, void *),
                     void (*line_end)(int, void *), void *data);
