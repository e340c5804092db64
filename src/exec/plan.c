#include "exec/plan.h"

#include <string.h>

#include "base/hash.h"
#include "exec/wave.h"

struct plan {
    run_function function;
    void *subject;
    GDestroyNotify free_request;
    GPtrArray *runs;
    GHashTable *run_by_key;
};

plan *plan_new(run_function function, void *subject, GDestroyNotify free_request)
{
    plan *work = g_new(plan, 1);
    *work = (plan){ .function = function,
                    .subject = subject,
                    .free_request = free_request,
                    .runs = g_ptr_array_new_with_free_func(g_free),
                    .run_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    return work;
}

void plan_free(plan *work)
{
    if (!work)
        return;
    for (size_t i = 0; i < plan_size(work); i++) {
        planned_run *run = plan_run(work, i);
        if (work->free_request)
            work->free_request(run->request);
        g_bytes_unref(run->result);
        g_clear_error(&run->error);
    }
    g_ptr_array_unref(work->runs);
    g_hash_table_unref(work->run_by_key);
    g_free(work);
}

planned_run *plan_add(plan *work, const char *key, void *request, double cost)
{
    planned_run *run = g_hash_table_lookup(work->run_by_key, key);
    if (!run) {
        run = g_new(planned_run, 1);
        *run = (planned_run){ .request = request, .name = hash_digest(0, key, strlen(key)), .cost = cost };
        g_ptr_array_add(work->runs, run);
        g_hash_table_insert(work->run_by_key, g_strdup(key), run);
    } else if (work->free_request) {
        work->free_request(request);
    }
    return run;
}

size_t plan_size(const plan *work)
{
    return work->runs->len;
}

planned_run *plan_run(const plan *work, size_t index)
{
    return work->runs->pdata[index];
}

static int costlier_first(const void *left, const void *right)
{
    const double a = (*(planned_run *const *)left)->cost, b = (*(planned_run *const *)right)->cost;
    return (a < b) - (a > b);
}

void plan_execute(plan *work, const executor *means, const char *progress_label)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new();
    g_ptr_array_extend(runs, work->runs, NULL, NULL);
    double cost = 0;
    for (size_t i = 0; i < plan_size(work); i++)
        cost += plan_run(work, i)->cost;
    g_ptr_array_sort(runs, costlier_first);
    if (progress_label)
        progress_start(means->bar, progress_label, cost);
    const run_wave wave = { work->function, work->subject, means, (planned_run **)runs->pdata, runs->len };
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
