#include "base/thread_pool.h"

#include <locale.h>
#include <pthread.h>

#include "base/system.h"

typedef struct loop {
    pool_task task;
    void *data;
    size_t count, started, ended;
    unsigned depth;
    struct loop *next;
} loop;

typedef struct {
    thread_pool *pool;
    pthread_t handle;
    unsigned index;
} pool_thread;

struct thread_pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    loop *open_loops; /* Those with tasks left to start. */
    gboolean closing;
    locale_t locale;
    unsigned n_threads;
    pool_thread *threads;
};

static _Thread_local const pool_thread *this_thread;
static _Thread_local unsigned this_depth;

static unsigned thread_index(const thread_pool *pool)
{
    return this_thread && this_thread->pool == pool ? this_thread->index : 0;
}

/* Outer tasks go first: a whole run on one thread never waits at a round's barrier. */
static loop *outermost_loop(const thread_pool *pool, unsigned least_depth)
{
    loop *best = NULL;
    for (loop *each = pool->open_loops; each; each = each->next)
        if (each->depth >= least_depth && (!best || each->depth <= best->depth))
            best = each;
    return best;
}

/* Called with the lock held, which it gives up while the task runs. */
static void run_next_task(thread_pool *pool, loop *work)
{
    const size_t index = work->started++;
    if (work->started == work->count) {
        loop **link = &pool->open_loops;
        while (*link != work)
            link = &(*link)->next;
        *link = work->next;
    }
    const unsigned outer_depth = this_depth;
    pthread_mutex_unlock(&pool->lock);
    this_depth = work->depth + 1;
    work->task(index, thread_index(pool), work->data);
    this_depth = outer_depth;
    pthread_mutex_lock(&pool->lock);
    if (++work->ended == work->count)
        pthread_cond_broadcast(&pool->changed);
}

static void *serve(void *data)
{
    this_thread = data;
    thread_pool *pool = this_thread->pool;
    uselocale(pool->locale);
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        loop *work = outermost_loop(pool, 0);
        if (work)
            run_next_task(pool, work);
        else
            pthread_cond_wait(&pool->changed, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

void thread_pool_for(thread_pool *pool, size_t count, pool_task task, void *data)
{
    for (size_t i = 0; !pool && i < count; i++)
        task(i, 0, data);
    if (!pool || count == 0)
        return;
    pthread_mutex_lock(&pool->lock);
    loop mine = { .task = task, .data = data, .count = count, .depth = this_depth, .next = pool->open_loops };
    pool->open_loops = &mine;
    if (count > 1)
        pthread_cond_broadcast(&pool->changed);
    while (mine.ended < count) {
        /* A waiting thread takes no outer task, which would hold up its own loop until that task ended. */
        loop *work = mine.started < count ? &mine : outermost_loop(pool, mine.depth);
        if (work)
            run_next_task(pool, work);
        else
            pthread_cond_wait(&pool->changed, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
}

thread_pool *thread_pool_new(unsigned n_threads)
{
    thread_pool *pool = g_new0(thread_pool, 1);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pool->locale = uselocale((locale_t)0);
    pool->threads = g_new0(pool_thread, n_threads);
    for (pool->n_threads = 1; pool->n_threads < n_threads; pool->n_threads++) {
        pool_thread *thread = &pool->threads[pool->n_threads];
        *thread = (pool_thread){ .pool = pool, .index = pool->n_threads };
        if (pthread_create(&thread->handle, NULL, serve, thread) != 0)
            break;
    }
    return pool;
}

void thread_pool_free(thread_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = TRUE;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 1; i < pool->n_threads; i++)
        pthread_join(pool->threads[i].handle, NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    g_free(pool->threads);
    g_free(pool);
}

unsigned thread_pool_size(const thread_pool *pool)
{
    return pool->n_threads;
}

gboolean thread_pool_in_task(void)
{
    return this_depth > 0;
}

unsigned thread_pool_allowed_cpus(void)
{
    int allowed[SYSTEM_MAX_CPUS];
    const unsigned count = system_allowed_cpus(allowed);
    return count > 0 ? count : g_get_num_processors();
}
