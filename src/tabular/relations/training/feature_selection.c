/* The planted labels are blurred, since a guard against leaks rightly drops a column that gives them away. */
#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"
#include "tabular/probes/planted_target.h"
#include "tabular/probes/target_search.h"

enum { N_COLUMNS = 2, N_RUNS = 2 * N_COLUMNS, BLURRED_ONE_IN = 3 };
static const double WELL = 0.7, NO_STAND_IN = 0.7;

static gboolean list_columns(const target_search *search, size_t *columns)
{
    size_t count = 0;
    for (size_t i = 0; i < search->n_columns && count < N_COLUMNS; i++)
        if (!search->rows->columns[search->columns[i]].nominal)
            columns[count++] = search->columns[i];
    return count == N_COLUMNS;
}

/* The search has tried its first column, and last the opposite of the target that it learned. */
static gboolean learns_at_once(const test_case *self, const target_search *search)
{
    const gboolean has_opposite =
        search->base->task == TASK_REGRESSION || problem_present_classes(search->base, NULL) == 2;
    return search->n_targets == 1 && search->skill >= WELL &&
           (!has_opposite || -target_skill(search, &self->runs[search->n_runs - 1]) >= WELL);
}

static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    size_t columns[N_COLUMNS];
    if (!target_search_advance(self) || learns_at_once(self, self->state) ||
        !list_columns(self->state, columns))
        return;
    target_search *search = self->state;
    for (size_t i = 0; i < N_RUNS; i++) {
        data_table *train = planted_in_column(search->rows, columns[i / 2], base->task);
        rng_shuffle(&search->stream, train->labels, train->n_rows / BLURRED_ONE_IN);
        if (i % 2)
            contradict_labels(train, base->task);
        problem *asked = probe_problem(base, train, table_copy(train));
        asked->usage = USAGE_WATCH_INNER;
        probe_add(self, asked);
    }
}

/* Of the models inside, that of the feature most like the column; NaN if one was not seen row by row. */
static double likeness(const subject_run *run, size_t column)
{
    const data_table *rows = ((const problem *)run->input)->test;
    g_autofree double *values = g_new(double, rows->n_rows);
    for (size_t row = 0; row < rows->n_rows; row++)
        values[row] = table_row(rows, row)[column];
    double most = NAN;
    for (size_t i = 0; inner_model_at(run, i).name; i++) {
        const inner_model seen = inner_model_at(run, i);
        if (!serves_row_by_row(&seen, run))
            return NAN;
        for (size_t feature = 0; feature < seen.width; feature++)
            most = fmax(most, feature_likeness(&seen, feature, values));
    }
    return most;
}

/* A selection that keeps only what has the expected sign keeps fewer features when one turns round. */
static gboolean is_dropped_when_it_decides(const subject_run *runs, size_t index, size_t column)
{
    gboolean is_dropped = FALSE, is_kept = FALSE;
    for (size_t i = 0; i < N_RUNS; i++) {
        const double own = likeness(&runs[i], column);
        is_dropped |= i / 2 == index && own < NO_STAND_IN;
        is_kept |= own >= SAME_ORDER;
        if (inner_model_at(&runs[i], 0).width != inner_model_at(runs, 0).width)
            return FALSE;
    }
    return is_dropped && is_kept;
}

static void compare(test_case *self)
{
    const target_search *search = target_search_result(self);
    size_t columns[N_COLUMNS];
    if (!search)
        return;
    const subject_run *runs = self->runs + search->n_runs;
    if (learns_at_once(self, search))
        test_case_conclude(self, CASE_HELD, "it learns from the first column that decides the labels");
    else if (list_columns(search, columns) && is_dropped_when_it_decides(runs, 0, columns[0]) &&
             is_dropped_when_it_decides(runs, 1, columns[1]))
        test_case_conclude(self, CASE_VIOLATED,
                           "its %s loses '%s' when the labels follow that, and likewise '%s', though it gets "
                           "both for other labels",
                           inner_model_at(runs, 0).name, search->rows->columns[columns[0]].name,
                           search->rows->columns[columns[1]].name);
    else
        test_case_conclude(self, CASE_SKIPPED, "it was not seen to drop a column for what the labels are");
}

const tabular_relation relation_feature_selection = {
    .base.name = "feature_selection",
    .base.summary =
        "A selection must keep a column that the labels follow, whether they rise or fall with it.",
    .base.meaning = "The strongest predictors are thrown away.",
    .base.usual_cause = "a ranking by correlation or coefficient without abs(), or the first of argsort(), "
                        "which are the least",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
