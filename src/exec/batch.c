#include "exec/batch.h"

#include <string.h>

#include "base/hash.h"
#include "exec/wave.h"

struct run_batch {
    run_function function;
    void *subject;
    GDestroyNotify free_request;
    GPtrArray *runs;
    GHashTable *run_by_key;
};

run_batch *batch_new(run_function function, void *subject, GDestroyNotify free_request)
{
    run_batch *work = g_new(run_batch, 1);
    *work = (run_batch){ .function = function,
                         .subject = subject,
                         .free_request = free_request,
                         .runs = g_ptr_array_new_with_free_func(g_free),
                         .run_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    return work;
}

void batch_free(run_batch *work)
{
    if (!work)
        return;
    for (size_t i = 0; i < batch_size(work); i++) {
        batch_run *run = batch_at(work, i);
        if (work->free_request)
            work->free_request(run->request);
        g_bytes_unref(run->result);
        g_clear_error(&run->error);
    }
    g_ptr_array_unref(work->runs);
    g_hash_table_unref(work->run_by_key);
    g_free(work);
}

batch_run *batch_add(run_batch *work, const char *key, void *request, double cost)
{
    batch_run *run = g_hash_table_lookup(work->run_by_key, key);
    if (!run) {
        run = g_new(batch_run, 1);
        *run = (batch_run){ .request = request, .name = hash_digest(0, key, strlen(key)), .cost = cost };
        g_ptr_array_add(work->runs, run);
        g_hash_table_insert(work->run_by_key, g_strdup(key), run);
    } else if (work->free_request) {
        work->free_request(request);
    }
    return run;
}

size_t batch_size(const run_batch *work)
{
    return work->runs->len;
}

batch_run *batch_at(const run_batch *work, size_t index)
{
    return work->runs->pdata[index];
}

static int costlier_first(const void *left, const void *right)
{
    const double a = (*(batch_run *const *)left)->cost, b = (*(batch_run *const *)right)->cost;
    return (a < b) - (a > b);
}

void batch_execute(run_batch *work, const executor *means, const char *progress_label)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    g_ptr_array_extend(runs, work->runs, NULL, NULL);
    double cost = 0;
    for (size_t i = 0; i < batch_size(work); i++)
        cost += batch_at(work, i)->cost;
    g_ptr_array_sort(runs, costlier_first);
    if (progress_label)
        progress_start(means->bar, progress_label, cost);
    const run_wave wave = { work->function, work->subject, means, (batch_run **)runs->pdata, runs->len };
    if (means->ranks && runs->len && !thread_pool_in_task())
        wave_execute_shared(&wave);
    else
        wave_execute_alone(&wave);
    if (progress_label)
        progress_finish(means->bar);
}

unsigned executor_n_threads(const executor *means)
{
    return means->ranks ? ranks_n_threads(means->ranks) : thread_pool_size(means->pool);
}
