/* A one-line progress bar with an ETA. Threads may share one. Every function accepts NULL and does nothing.
 */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct progress progress;

/* Unless `stream` is a terminal, it gets a plain line every 15 seconds instead. */
progress *progress_new(FILE *stream);
void progress_free(progress *bar);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(progress, progress_free)

/* Starts a task of `total` units of work, of whatever kind. */
void progress_start(progress *bar, const char *label, double total);
void progress_advance(progress *bar, double amount);

/* Erases the line. */
void progress_finish(progress *bar);
