/* Processes that run an adapter and answer one request after another. A thread takes a worker, asks it, and
 * releases it. A worker starts only when none is idle, so one that crashed is replaced when next needed. */
#pragma once

#include "exec/protocol.h"

typedef struct worker_pool worker_pool;
typedef struct worker worker;

/* What a worker runs: either a Python adapter, or a command. */
typedef struct {
    const char *python_adapter; /* A folder of python/instar/adapters, such as "tabular". */

    /* In the command, "{source}" stands for the unpacked source and "{scratch}" for the worker's TMPDIR. */
    const char *const *argv;
    const char *source; /* An embedded file, such as "adapters/WekaLearner.java". */
} worker_program;

typedef struct {
    const char *name; /* What messages call the subject. */
    worker_program program;
    const char *folder;   /* The working folder; NULL keeps ours. */
    size_t memory_limit;  /* Bytes for each process; 0 is no limit. */
    unsigned max_workers; /* The number of threads for one worker each, or 1 for a worker that all share. */

    /* Unless NULL, called on each new worker before anyone gets it. Threads may call it at once. */
    gboolean (*prepare)(worker *fresh, void *data, GError **error);
    void *data;
} worker_pool_options;

/* Copies the options' texts, and starts nothing yet. */
worker_pool *worker_pool_new(const worker_pool_options *options);

/* Ends the workers and removes their files. None may still be taken. Accepts NULL. */
void worker_pool_free(worker_pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(worker_pool, worker_pool_free)

/* Returns an idle worker or a new one, for the caller alone. Waits while max_workers are taken. */
worker *worker_pool_take(worker_pool *pool, GError **error);

/* Gives the worker back. It is ended if it cannot take another request: it died, sent a garbled reply, or
 * still waits for the answer to a call. */
void worker_release(worker *taken);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(worker, worker_release)

/* Sends a request or the answer to a call, and waits up to `timeout` seconds; 0 is no limit. Returns a result
 * or a call, which is valid until the worker is asked again or released. A mistake becomes ERROR_INPUT and a
 * failure ERROR_SUBJECT; the other errors are those of base/process.h. Release the worker after an error. */
const protocol_reply *worker_ask(worker *taken, const GString *message, double timeout, GError **error);

/* Sets ERROR_SUBJECT, with the subject's name, the cause and the end of its stderr. Returns FALSE. */
gboolean worker_fail(worker *taken, const char *cause, GError **error);

/* The same for a reply that makes no sense. Such a worker is not used again. */
gboolean worker_reject_reply(worker *taken, GError **error);
