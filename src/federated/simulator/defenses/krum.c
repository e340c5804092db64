/* Blanchard, El Mhamdi, Guerraoui and Stainer, "Machine Learning with Adversaries" (2017). */
#include <string.h>

#include "federated/simulator/federation.h"
#include "nn/vector.h"

enum { BYZANTINE };
static const param_spec params[] = {
    [BYZANTINE] = { "num_byzantine", PARAM_INTEGER, "1", .summary = "Attackers to allow for." },
    { 0 },
};

typedef struct {
    const upload *all;
    size_t count, n_weights;
    double *distances; /* [count][count] */
} distance_table;

static size_t neighbours(const plugin *self, size_t count)
{
    return MAX(1, (gint64)count - 2 - MIN(self->args[BYZANTINE].integer, (gint64)count));
}

static void measure_row(size_t a, unsigned thread, void *data)
{
    (void)thread;
    const distance_table *table = data;
    table->distances[a * table->count + a] = INFINITY;
    for (size_t b = a + 1; b < table->count; b++) {
        const double distance =
            vector_squared_distance(table->all[a].weights, table->all[b].weights, table->n_weights);
        table->distances[a * table->count + b] = table->distances[b * table->count + a] =
            isnan(distance) ? INFINITY : distance;
    }
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static gboolean edit_all(const plugin *self, federation *run, upload *all, size_t *count, GError **error)
{
    const size_t n = *count;
    if (n < 3)
        return TRUE;
    g_autofree double *distances = g_try_new(double, n *n);
    if (!distances)
        return FAIL(error, ERROR_SYSTEM, "no memory for the distances between %zu clients", n);
    thread_pool_for(run->pool, n, measure_row, &(distance_table){ all, n, run->n_weights, distances });

    size_t best = 0;
    double best_score = INFINITY;
    for (size_t k = 0; k < n; k++) {
        qsort(distances + k * n, n, sizeof *distances, ascending);
        double score = 0;
        for (size_t i = 0; i < neighbours(self, n); i++)
            score += distances[k * n + i];
        /* By id and not by place, so that the clients' order does not matter. */
        if (score < best_score || (score == best_score && all[k].id < all[best].id)) {
            best = k;
            best_score = score;
        }
    }
    memmove(all[0].weights, all[best].weights, run->n_weights * sizeof(float));
    uploads_merge(all, count);
    return TRUE;
}

static const char *breaks_here(const plugin *self, const run_spec *spec, run_property property)
{
    return property == PROPERTY_ORDER_FREE && run_spec_can(spec, SUBJECT_OWNS_MODEL) &&
                   spec->n_per_round >= 3 && neighbours(self, spec->n_clients) == 1
               ? "scores by one neighbour with so few clients, so the closest two tie and either may win"
               : NULL;
}

static gboolean withstands_outlier(const plugin *self, const run_spec *spec)
{
    (void)self;
    return spec->n_per_round >= 3;
}

static const char *idle(const plugin *self, const run_spec *spec)
{
    if (!withstands_outlier(self, spec))
        return "does nothing with fewer than 3 clients";
    return 2 * self->args[BYZANTINE].real >= (double)spec->n_per_round
               ? "cannot withstand num_byzantine attackers, as they are half of the clients or more; its "
                 "guarantee needs more than 2 * num_byzantine + 2 clients"
               : NULL;
}

const plugin_def defense_krum = {
    .name = "krum",
    .summary = "Take the one upload that lies closest to its neighbours.",
    .params = params,
    .breaks = { [PROPERTY_SPLIT_FREE] = "picks one client" },
    .breaks_here = breaks_here,
    .no_neutral = "has no setting at which it is the mean",
    .withstands_outlier = withstands_outlier,
    .idle = idle,
    .edit_all = edit_all,
    .on_server = TRUE,
};
