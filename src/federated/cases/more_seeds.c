/* Tells a violated step of a monotone rule from bad luck with one seed. */
#include "federated/cases/compared_runs.h"

/* The number of seeds doubles from the one to the other. */
enum { FEWEST_SEEDS = 5, MOST_SEEDS = 40 };

/* The ends of the violated steps, as indices of the plan's points: two for each step. */
static GArray *find_violated_steps(const federated_case *self, const rule_series *series)
{
    const run_design *planned = self->planned;
    GArray *ends = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autofree size_t *order = g_new(size_t, planned->points->len);
    size_t n_points = 0;
    for (size_t point = 0; point < planned->points->len; point++) {
        if (case_point_at(planned, point)->duplicate)
            continue;
        size_t place = n_points++;
        for (; place > 0 && case_point_at(planned, order[place - 1])->x > case_point_at(planned, point)->x;
             place--)
            order[place] = order[place - 1];
        order[place] = point;
    }
    for (size_t i = 0; i + 1 < n_points; i++) {
        const double from = snapshot_metric(&training_at(self, order[i], 0)->model, planned->metric);
        const double to = snapshot_metric(&training_at(self, order[i + 1], 0)->model, planned->metric);
        if (!isfinite(from) || !isfinite(to))
            return g_array_set_size(ends, 0); /* That is no luck. */
        if (!rule_allows(series, from, to))
            g_array_append_vals(ends, order + i, 2);
    }
    return ends;
}

static void add_seeds(federated_case *self, const GArray *ends, size_t first, size_t n_seeds)
{
    for (size_t seed = first; seed < n_seeds; seed++)
        for (guint i = 0; i < ends->len; i++) {
            const run_spec *spec = training_at(self, g_array_index(ends, size_t, i), 0)->spec;
            federated_case_add(self, variant_reseed(self->own_setup, spec, seed), 0);
        }
}

/* FALSE if some run failed or gave no finite number. */
static gboolean read_metrics(const federated_case *self, const GArray *ends, size_t n_seeds, double *metrics)
{
    for (guint i = 0; i < ends->len; i++)
        for (size_t seed = 0; seed < n_seeds; seed++) {
            const size_t run =
                seed ? count_planned_runs(self) + (seed - 1) * ends->len + i : g_array_index(ends, size_t, i);
            metrics[i * n_seeds + seed] =
                snapshot_metric(&training_of_run(self, run)->model, self->planned->metric);
            if (!isfinite(metrics[i * n_seeds + seed]))
                return FALSE;
        }
    return TRUE;
}

void retry_violated_steps(federated_case *self, const rule_series *series)
{
    test_case *judged = self->judged;
    g_autoptr(GArray) ends = find_violated_steps(self, series);
    if (!ends->len)
        return;
    const size_t n_seeds = 1 + (judged->n_runs - count_planned_runs(self)) / ends->len,
                 n_steps = ends->len / 2;
    g_autofree double *metrics = g_new(double, ends->len *n_seeds);
    if (n_seeds == 1)
        add_seeds(self, ends, 1, FEWEST_SEEDS);
    if (n_seeds == 1 || !read_metrics(self, ends, n_seeds, metrics))
        return;

    const rule_series repeated = { .rule = series->rule,
                                   .tolerance = series->tolerance,
                                   .n_repeats = n_seeds };
    size_t count[N_CASE_RESULTS] = { 0 };
    for (guint i = 0; i < ends->len; i += 2) {
        const size_t *end = &g_array_index(ends, size_t, i);
        const rule_point from = { .label = case_point_at(self->planned, end[0])->label,
                                  metrics + i * n_seeds };
        const rule_point to = { .label = case_point_at(self->planned, end[1])->label,
                                from.metrics + n_seeds };
        count[compare_step(&repeated, &from, &to, n_steps, judged->account)]++;
    }
    g_autofree char *first_seed = g_strdup(judged->account->detail->str);
    if (count[CASE_VIOLATED])
        test_case_conclude(judged, CASE_VIOLATED, "%s; %zu seeds confirm it", first_seed, n_seeds);
    else if (!count[CASE_UNCLEAR])
        test_case_conclude(judged, CASE_HELD, "the rule holds over %zu seeds; the first alone gave %s",
                           n_seeds, first_seed);
    else if (n_seeds < MOST_SEEDS)
        add_seeds(self, ends, n_seeds, 2 * n_seeds);
    else
        test_case_conclude(judged, CASE_UNCLEAR,
                           "seed noise is too large to tell, even over %zu seeds; the first gave %s", n_seeds,
                           first_seed);
}
