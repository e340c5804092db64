/* Rows may overlap by design, as in bagging or with few distinct rows. They then do so for equal classes too.
 */
#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

enum { AS_GIVEN, UNEQUAL, EQUAL, LEAST_ROWS = 100 };
static const double LEAKS = 0.2, HELD_OUT = 0.05, ALL = 0.95;

static void add_run(test_case *self, size_t one_in)
{
    const problem *base = (const problem *)self->base;
    rng stream = rng_stream(self->steps->seed, "", 0, 0);
    const size_t n_rows = MIN(base->train->n_rows, MOST_WATCHED_ROWS) / 2 * 2;
    data_table *train = draw_rows(base->train, 0, n_rows, 1, &stream);
    g_autofree uint32_t *present = g_new(uint32_t, base->train->n_classes);
    const size_t last = problem_present_classes(base, present) - 1;
    for (size_t row = 0; row < train->n_rows; row++)
        train->labels[row] = present[row % one_in ? last : 0];
    rng_shuffle(&stream, train->labels, train->n_rows);
    problem *asked = probe_problem(base, train, draw_rows(train, 0, 2, 1, &stream));
    asked->usage = USAGE_WATCH_INNER;
    probe_add(self, asked);
}

/* The mean share of a predicted batch that its model had trained on, whole batches apart. NaN without any. */
static double mean_overlap(const subject_run *run)
{
    const output_array shares = watched_numbers(run, "overlaps");
    double sum = 0, count = 0;
    for (size_t i = 0; i < shares.count; i++)
        if (output_array_at(&shares, i) < ALL) {
            sum += output_array_at(&shares, i);
            count++;
        }
    return count > 0 ? sum / count : NAN;
}

static gboolean may_validate(const subject_run *run)
{
    return run->error || watched_numbers(run, "overlaps").count;
}

static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    if (self->n_runs == AS_GIVEN && base->train->n_rows >= LEAST_ROWS)
        probe_add(self, watched_on_own_rows(base, FALSE)); /* Other relations share this run. */
    else if (self->n_runs == UNEQUAL && may_validate(self->runs))
        add_run(self, 5);
    else if (self->n_runs == EQUAL && mean_overlap(&self->runs[UNEQUAL]) >= LEAKS)
        add_run(self, 2);
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const double overlap = self->n_runs > UNEQUAL ? mean_overlap(&self->runs[UNEQUAL]) : NAN;
    if (isnan(overlap))
        test_case_conclude(self, CASE_SKIPPED, "its training was not seen to validate a model");
    else if (self->n_runs > EQUAL && mean_overlap(&self->runs[EQUAL]) <= HELD_OUT)
        test_case_conclude(self, CASE_VIOLATED,
                           "with unequal classes, its models are validated on rows of which they trained on "
                           "%.0f%%; with equal ones, on new rows",
                           100 * overlap);
    else
        test_case_conclude(self, CASE_HELD, "a rare class brings no training rows into its validation");
}

const tabular_relation relation_validation_leak = {
    .base.name = "validation_leak",
    .base.summary = "Make one class rare; rows that training holds out must stay held out.",
    .base.meaning =
        "Copies of one row are on both sides of a validation split, so tuning rewards memorizing.",
    .base.usual_cause = "oversampling before the split, and not within each fold",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
};
