#include "exec/worker_pool.h"

#include <pthread.h>

#include "base/error.h"
#include "base/process.h"
#include "base/scratch.h"
#include "base/text.h"

#define PYTHON_WORKER "python/instar/worker/main.py"

struct worker {
    worker_pool *pool;
    scratch_folder *scratch; /* Holds the adapter's source, and whatever the subject writes to TMPDIR. */
    process_worker *process;
    gboolean ready; /* Whether it can take a new request. */
    GString *reply_bytes;
    protocol_reply reply;
};

struct worker_pool {
    char *name, *folder, *python_adapter, *source;
    char **argv;
    size_t memory_limit;
    unsigned max_workers;
    gboolean (*prepare)(worker *fresh, void *data, GError **error);
    void *data;

    pthread_mutex_t lock; /* Guards the fields below. */
    pthread_cond_t released;
    GPtrArray *idle;
    unsigned n_taken; /* Includes the workers that are still starting. */
};

worker_pool *worker_pool_new(const worker_pool_options *options)
{
    const worker_program *program = &options->program;
    worker_pool *pool = g_new(worker_pool, 1);
    *pool = (worker_pool){
        .name = g_strdup(options->name),
        .folder = g_strdup(options->folder),
        .python_adapter = g_strdup(program->python_adapter),
        .source = g_strdup(program->python_adapter ? PYTHON_WORKER : program->source),
        .argv = g_strdupv((char **)program->argv),
        .memory_limit = options->memory_limit,
        .max_workers = MAX(options->max_workers, 1),
        .prepare = options->prepare,
        .data = options->data,
        .idle = g_ptr_array_new(),
    };
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->released, NULL);
    return pool;
}

static void worker_stop(worker *self)
{
    process_worker_stop(self->process);
    scratch_free(self->scratch);
    g_string_free(self->reply_bytes, TRUE);
    g_free(self);
}

void worker_pool_free(worker_pool *pool)
{
    if (!pool)
        return;
    for (guint i = 0; i < pool->idle->len; i++)
        worker_stop(pool->idle->pdata[i]);
    g_ptr_array_unref(pool->idle);
    pthread_cond_destroy(&pool->released);
    pthread_mutex_destroy(&pool->lock);
    g_strfreev(pool->argv);
    g_free(pool->source);
    g_free(pool->python_adapter);
    g_free(pool->folder);
    g_free(pool->name);
    g_free(pool);
}

static char **command_line(const worker *self, const char *source_path, GError **error)
{
    const worker_pool *pool = self->pool;
    if (!pool->python_adapter)
        return process_fill_placeholders(
            (const char *const *)pool->argv,
            (const char *const[]){ "{source}", source_path, "{scratch}", self->scratch->path, NULL });
    g_autofree char *python = process_find_python(error);
    return python ? g_strdupv((char *[]){ python, (char *)source_path, pool->python_adapter, NULL }) : NULL;
}

static gboolean start_process(worker *self, GError **error)
{
    const worker_pool *pool = self->pool;
    self->scratch = scratch_new(error);
    g_autofree char *source_path = self->scratch ? scratch_unpack(self->scratch, pool->source, error) : NULL;
    g_auto(GStrv) argv = source_path ? command_line(self, source_path, error) : NULL;
    if (!argv)
        return FALSE;
    g_auto(GStrv) environment = pool->python_adapter ? process_python_environment() : NULL;
    const process_options options = {
        .name = pool->name,
        .argv = (const char *const *)argv,
        .folder = pool->folder,
        .environment = (const char *const *)environment,
        .scratch = self->scratch->path,
        .memory_limit = pool->memory_limit,
    };
    self->process = process_worker_start(&options, error);
    return self->process != NULL;
}

static worker *start_worker(worker_pool *pool, GError **error)
{
    g_autoptr(worker) fresh = g_new(worker, 1);
    *fresh = (worker){ .pool = pool, .reply_bytes = g_string_new(NULL) };
    fresh->ready = start_process(fresh, error) && (!pool->prepare || pool->prepare(fresh, pool->data, error));
    return fresh->ready ? g_steal_pointer(&fresh) : NULL;
}

/* The pool whose worker this thread lost last. It then gets a new one: the second try of a run must not meet
 * another worker that is about to die of the same wear. */
static _Thread_local const worker_pool *lost_worker_of;

worker *worker_pool_take(worker_pool *pool, GError **error)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->n_taken == pool->max_workers)
        pthread_cond_wait(&pool->released, &pool->lock);
    pool->n_taken++;
    worker *idle = pool->idle->len ? g_ptr_array_steal_index(pool->idle, pool->idle->len - 1) : NULL;
    pthread_mutex_unlock(&pool->lock);
    if (lost_worker_of == pool && idle)
        g_clear_pointer(&idle, worker_stop);
    lost_worker_of = NULL;
    return idle ? idle : start_worker(pool, error);
}

void worker_release(worker *taken)
{
    worker_pool *pool = taken->pool;
    /* It ends before its replacement may start, so that two runtimes never run at once. */
    if (!taken->ready) {
        g_clear_pointer(&taken, worker_stop);
        lost_worker_of = pool;
    }
    pthread_mutex_lock(&pool->lock);
    if (taken)
        g_ptr_array_add(pool->idle, taken);
    pool->n_taken--;
    pthread_cond_signal(&pool->released);
    pthread_mutex_unlock(&pool->lock);
}

const protocol_reply *worker_ask(worker *taken, const GString *message, double timeout, GError **error)
{
    protocol_reply *reply = &taken->reply;
    taken->ready = FALSE;
    if (!process_worker_ask(taken->process, message, taken->reply_bytes, timeout, error))
        return NULL;
    if (!protocol_read_reply(reply, taken->reply_bytes)) {
        worker_reject_reply(taken, error);
        return NULL;
    }
    taken->ready = reply->kind != REPLY_CALL;
    if (reply->kind == REPLY_RESULT || reply->kind == REPLY_CALL)
        return reply;
    g_autofree char *cause = text_printable(reply->text);
    if (reply->kind == REPLY_MISTAKE)
        g_set_error_literal(error, INSTAR_ERROR, ERROR_INPUT, cause);
    else
        worker_fail(taken, cause, error);
    return NULL;
}

gboolean worker_fail(worker *taken, const char *cause, GError **error)
{
    return process_worker_fail(taken->process, cause, error);
}

gboolean worker_reject_reply(worker *taken, GError **error)
{
    taken->ready = FALSE;
    return worker_fail(taken, "sent a garbled reply", error);
}
