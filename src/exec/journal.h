/* The results of finished runs, in a file that outlasts the process. Threads may share one. */
#pragma once

#include <stdint.h>

#include "exec/fingerprint.h"

typedef struct journal journal;

/* Tells the user of something that does not stop the work. */
typedef void (*notice_function)(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Starts the file anew or, with `resume`, goes on from the results that it holds. NULL only with `resume`:
 * ERROR_INPUT if the file is in use or belongs to other `inputs`, which leaves it as it was. A file that
 * cannot be written, now or later, is only a notice: the work is worth more than its journal. */
journal *journal_open(const char *path, fingerprint *inputs, gboolean resume, notice_function notice,
                      GError **error);

/* Removes the file, unless `keep` and it holds results; TRUE if it stays. Accepts NULL. */
gboolean journal_close(journal *log, gboolean keep);

/* A result that an earlier process stored under this name, or NULL. Each is given out once, so a run that is
 * meant to happen twice never gets one result twice. */
GBytes *journal_take(journal *log, uint64_t name);

void journal_add(journal *log, uint64_t name, GBytes *result);
