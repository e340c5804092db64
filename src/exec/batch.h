/* The distinct runs that some cases need. They are executed together, as one wave.
 *
 * A result is flat bytes without pointers, and planning is deterministic. An executor may therefore store
 * results, or compute them in another process, without knowing what they mean. */
#pragma once

#include "base/progress.h"
#include "base/thread_pool.h"
#include "exec/ranks.h"

/* The means to execute runs. */
typedef struct {
    thread_pool *pool;
    progress *bar;     /* May be NULL. */
    journal *log;      /* May be NULL. */
    rank_group *ranks; /* May be NULL. */
} executor;

/* On all ranks together. Batches must be the same on each, so they may depend on this but not on the pool. */
unsigned executor_n_threads(const executor *means);

typedef struct {
    void *subject; /* As given to batch_new. */
    const executor *executor;
    unsigned thread;
    double reported; /* See run_report_progress. */
    /* For the run to set if its result tells of a failure. The cause may have been the machine's, such as a
     * full disk, so it is not journaled. Neither is an error, nor an empty result. */
    gboolean failed;
} run_context;

/* Does one run. Called on many threads at once. It must leave its effects in the result alone. */
typedef GBytes *(*run_function)(const void *request, run_context *context, GError **error);

/* A long run may report parts of its cost as it goes; the executor adds the rest. */
void run_report_progress(run_context *context, double cost);

typedef struct {
    void *request;
    uint64_t name;  /* What the journal knows it by. */
    double cost;    /* In any unit that the batch's runs share. Costly runs start first. */
    GBytes *result; /* Once executed, either this or `error` is set. */
    GError *error;  /* ERROR_INTERRUPTED for a run that Ctrl-C cut short or kept from starting. */
} batch_run;

typedef struct run_batch run_batch;

/* `free_request` may be NULL. */
run_batch *batch_new(run_function function, void *subject, GDestroyNotify free_request);
void batch_free(run_batch *work);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run_batch, batch_free)

/* Takes the request. Equal keys give the same run, which the batch owns. The journal knows a run by its key,
 * so where a command has several batches, that must tell it from the runs of the others too. */
batch_run *batch_add(run_batch *work, const char *key, void *request, double cost);

size_t batch_size(const run_batch *work);
batch_run *batch_at(const run_batch *work, size_t index);

/* Executes the runs; call it once. A run's failure stays in that run. Every rank must make
 * the same calls, except from within a task of the pool: those runs stay on their own rank.
 * Without a label, the runs advance a progress bar that the caller has started. */
void batch_execute(run_batch *work, const executor *means, const char *progress_label);
