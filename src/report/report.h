/* The files that a command leaves beside its console output. One file a format, and one row in registry.c. */
#pragma once

#include "engine/findings.h"

/* The command line, as words for a shell, cut where further options may go. */
typedef struct {
    char *head, *tail;
    char *only;       /* The --only options that were given, which `head` lacks. */
    gboolean narrows; /* Whether --only can pick out one outcome. */
} invocation;

typedef struct {
    const findings *found;
    gboolean strict;
    const invocation *called; /* NULL if no command does the same. */
} report_source;

typedef struct {
    const char *suffix;
    char *(*render)(const report_source *source);
} report_format;

extern const report_format report_json;

/* Refuses, before anything trains, a folder that cannot be written. The user sets it with `option`. */
gboolean reports_prepare_folder(const char *folder, const char *option, GError **error);

/* Writes every format and the sweeps' files, even after one has failed. */
gboolean reports_write(const report_source *source, const char *folder, GError **error);

/* FOLDER/<name>_<kind><suffix>. Whatever the name holds, the file lies in that folder. */
char *report_path(const findings *found, const char *folder, const char *suffix);

/* The shell command that made this report, or NULL. */
char *report_command(const report_source *source);

/* The shell command that shows this outcome again; NULL for one that calls for no second look. */
char *report_replay_command(const report_source *source, const outcome *result);

/* Why the exit code is not the one that the statuses suggest, or NULL. Free with g_free. */
char *report_exit_remark(const report_source *source);

/* What is lost if the reports are written there, as a sentence; NULL if they replace none, or their like. */
char *report_tell_replaced(const findings *found, const char *folder);
