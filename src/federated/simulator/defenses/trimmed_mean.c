#include "federated/simulator/defenses/trimmed_mean.h"

#include <stdatomic.h>
#include <string.h>

#include "nn/vector.h"

enum { TRIM };
static const param_spec params[] = {
    [TRIM] = { "trim", PARAM_INTEGER, "1", .summary = "Values dropped from each end." },
    { 0 },
};

enum { WEIGHTS_PER_TASK = 4096 };

typedef struct {
    upload *all;
    size_t count, trim, n_weights;
    atomic_bool out_of_memory;
} trimming;

static void trim_part(size_t index, unsigned thread, void *data)
{
    (void)thread;
    trimming *job = data;
    const size_t start = index * WEIGHTS_PER_TASK, n = MIN(WEIGHTS_PER_TASK, job->n_weights - start);
    g_autofree const float **parts = g_new(const float *, job->count);
    for (size_t k = 0; k < job->count; k++)
        parts[k] = job->all[k].weights + start;
    float merged[WEIGHTS_PER_TASK];
    if (vector_trimmed_mean(merged, parts, job->count, job->trim, n) == 0)
        memcpy(job->all[0].weights + start, merged, n * sizeof *merged);
    else
        job->out_of_memory = TRUE;
}

gboolean merge_by_trimmed_mean(federation *run, upload *all, size_t *count, size_t trim, GError **error)
{
    trimming job = { all, *count, MIN(trim, (*count - 1) / 2), run->n_weights, FALSE };
    thread_pool_for(run->pool, (run->n_weights + WEIGHTS_PER_TASK - 1) / WEIGHTS_PER_TASK, trim_part, &job);
    uploads_merge(all, count);
    return !job.out_of_memory ||
           FAIL(error, ERROR_SYSTEM, "no memory to sort %zu clients' weights", job.count);
}

static gboolean edit_all(const plugin *self, federation *run, upload *all, size_t *count, GError **error)
{
    return merge_by_trimmed_mean(run, all, count, self->args[TRIM].integer, error);
}

static gboolean withstands_outlier(const plugin *self, const run_spec *spec)
{
    return self->args[TRIM].integer >= 1 && spec->n_per_round >= 3;
}

const plugin_def defense_trimmed_mean = {
    .name = "trimmed_mean",
    .summary = "Average each weight without its extremes, whatever the clients' sizes.",
    .params = params,
    .breaks = { [PROPERTY_SPLIT_FREE] = "counts clients, not rows" },
    .neutral = NAMES("trim", "0"),
    .ignores_sizes = TRUE,
    .withstands_outlier = withstands_outlier,
    .edit_all = edit_all,
    .on_server = TRUE,
};
