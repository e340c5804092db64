/* Each row gets a weight of its own, by which the model inside shows whose weight it was handed. */
#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

enum { AS_GIVEN, WEIGHTED, LEAST_ROWS = 30 };
static const double ROUNDING = 1e-6;

/* Square roots, so that no other factor turns one row's weight into another's. */
static double weight_of(size_t row)
{
    return 1 + sqrt((double)row + 0.5) / 20;
}

static gboolean is_served_as(const inner_model *seen, size_t trained, size_t served)
{
    for (size_t feature = 0; feature < seen->width; feature++) {
        const double cell = inner_cell(seen, seen->trained, trained, feature);
        if (fabs(cell - inner_cell(seen, seen->served, served, feature)) > ROUNDING * (1 + fabs(cell)))
            return FALSE;
    }
    return TRUE;
}

static gboolean is_any_served(const inner_model *seen, size_t trained)
{
    size_t served = 0;
    while (served < seen->served.n_rows && !is_served_as(seen, trained, served))
        served++;
    return served < seen->served.n_rows;
}

static gboolean moves_rows(const subject_run *run)
{
    const inner_model seen = inner_model_at(run, 0);
    if (!serves_row_by_row(&seen, run))
        return FALSE;
    const size_t row = seen.trained.n_rows / 2;
    return seen.trained.n_rows != seen.served.n_rows ||
           (!is_served_as(&seen, row, row) && is_any_served(&seen, row));
}

static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    if (self->n_runs == AS_GIVEN && base->train->n_rows >= LEAST_ROWS) {
        probe_add(self, watched_on_own_rows(base, FALSE));
    } else if (self->n_runs == WEIGHTED && moves_rows(self->runs)) {
        problem *asked = watched_on_own_rows(base, FALSE);
        asked->weights = g_new(double, asked->train->n_rows);
        for (size_t row = 0; row < asked->train->n_rows; row++)
            asked->weights[row] = weight_of(row);
        probe_add(self, asked);
    }
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const inner_model seen =
        self->n_runs > WEIGHTED ? inner_model_at(&self->runs[WEIGHTED], 0) : (inner_model){ 0 };
    const gboolean can_tell = seen.name && serves_row_by_row(&seen, &self->runs[WEIGHTED]) &&
                              seen.weights.count == seen.trained.n_rows;
    size_t n_own = 0, n_foreign = 0;
    for (size_t row = 0; can_tell && row < seen.trained.n_rows; row++)
        for (size_t owner = 0; owner < seen.served.n_rows; owner++)
            if (fabs(output_array_at(&seen.weights, row) - weight_of(owner)) <= ROUNDING) {
                const gboolean is_own = is_served_as(&seen, row, owner);
                n_own += is_own;
                n_foreign += !is_own && is_any_served(&seen, row);
            }
    if (n_own + n_foreign < LEAST_ROWS)
        test_case_conclude(self, CASE_SKIPPED,
                           "it was not seen to drop or move rows, and pass their weights on");
    else
        test_case_conclude(self, 10 * n_foreign > n_own + n_foreign ? CASE_VIOLATED : CASE_HELD,
                           "%zu of the %zu rows that its %s trains on have another row's weight", n_foreign,
                           seen.trained.n_rows, seen.name);
}

const tabular_relation relation_weights_aligned = {
    .base.name = "weights_aligned",
    .base.summary = "Rows that are dropped, split or sorted must take their weights along.",
    .base.meaning = "Weights land on other rows.",
    .base.usual_cause = "weights that are cut to length after a filter, or left out of a shuffle",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL | SUBJECT_WEIGHS_ROWS,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
