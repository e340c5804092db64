/* Outside programs. Each starts without a shell, in a process group of its own, with nothing on its standard
 * input. However it ends, the whole group ends with it. */
#pragma once

#include <glib.h>

enum {
    PROCESS_MAX_OUTPUT = 32 << 20, /* Bytes printed in one run, or for one request; more is a flood. */
    PROCESS_MAX_REPLY = 1 << 30,
};

typedef struct {
    const char *const *argv;        /* argv[0] is looked up in PATH or, if it has a slash, from `folder`. */
    const char *folder;             /* The working folder; NULL keeps ours. */
    const char *const *environment; /* "NAME=value" items to add to ours, ending with NULL; may be NULL. */
    const char *scratch;            /* Unless NULL, its TMPDIR: what it leaves there goes with that folder. */
    size_t memory_limit;            /* Bytes of data for each process of the group; 0 is no limit. */
    const char *answer_file;        /* Unless NULL, a file whose growth past `answer_limit` is a flood. */
    size_t answer_limit;
    const char *name;    /* For messages; NULL is the program's own. */
    GString *last_words; /* Unless NULL, process_run appends how a message about this run would end. */
} process_options;

/* In what follows, a `timeout` is in seconds, and 0 is no limit. The errors are:
 *   ERROR_SUBJECT      it could not start, exited with a code other than 0, was killed or flooded its output
 *   ERROR_TIMEOUT, ERROR_INTERRUPTED, ERROR_SYSTEM
 * A message names the program and the cause, and then has the last lines of its stderr, made printable. */

/* Runs a program to its end. Its stdout is appended to `out`, or dropped if that is NULL. */
gboolean process_run(const process_options *options, double timeout, GString *out, GError **error);

/* A program that stays alive and answers requests, for one thread at a time. It reads requests from
 * descriptor 3 and writes replies to descriptor 4, so nothing that it prints can corrupt them. Each is 8
 * bytes of length, least significant first, and then that many bytes. python/instar/worker/channel.py is the
 * other end. */
typedef struct process_worker process_worker;

process_worker *process_worker_start(const process_options *options, GError **error);

/* Sends the request and replaces `reply`. After an error the worker is dead: stop it and start another. */
gboolean process_worker_ask(process_worker *worker, const GString *request, GString *reply, double timeout,
                            GError **error);

/* For a reply that reports a failure: sets ERROR_SUBJECT, with the cause and what it printed to stderr since
 * the request. Returns FALSE. */
gboolean process_worker_fail(process_worker *worker, const char *cause, GError **error);

/* Closes the channel, which tells it to exit, and soon ends it if it does not. Accepts NULL. */
void process_worker_stop(process_worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(process_worker, process_worker_stop)

/* A copy of argv with each placeholder replaced wherever it stands. `pairs` is like
 * { "{train}", path, "{test}", path, NULL }; other braces are left alone. Free with g_strfreev. */
char **process_fill_placeholders(const char *const *argv, const char *const *pairs);

/* Whether any argument holds the placeholder, such as "{weights}". */
gboolean process_has_placeholder(const char *const *argv, const char *placeholder);

/* INSTAR_PYTHON or "python3", in a form that works from any folder. Free with g_free. */
char *process_python(void);

/* The same, or NULL if there is no such program. */
char *process_find_python(GError **error);

/* For the options of a Python worker; may be NULL. Free with g_strfreev. */
char **process_python_environment(void);
