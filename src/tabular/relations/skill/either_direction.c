/* A model may be bound to rise with its columns. It still gets them, which one that selects wrongly does not.
 */
#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"
#include "tabular/probes/planted_target.h"
#include "tabular/probes/target_search.h"

enum { N_COLUMNS = 2, N_RUNS = 2 * N_COLUMNS };
static const double AS_WELL = 0.8;

static gboolean list_columns(const target_search *search, size_t *columns)
{
    size_t count = 0;
    for (size_t i = 0; i < search->n_columns && count < N_COLUMNS; i++)
        if (!search->rows->columns[search->columns[i]].nominal)
            columns[count++] = search->columns[i];
    return count == N_COLUMNS;
}

/* The search has tried its first column, and the opposite of the target that it learned. */
static gboolean learns_both_ways(const test_case *self, const target_search *search)
{
    const subject_run *opposite = &self->runs[search->n_runs - 1];
    return search->n_targets == 1 && -target_skill(search, opposite) >= AS_WELL * search->skill;
}

static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    size_t columns[N_COLUMNS];
    if ((base->task == TASK_CLASSIFICATION && problem_present_classes(base, NULL) != 2) ||
        !target_search_advance(self) || learns_both_ways(self, self->state) ||
        !list_columns(self->state, columns))
        return;
    const target_search *search = self->state;
    for (size_t i = 0; i < N_RUNS; i++) {
        data_table *train = planted_in_column(search->rows, columns[i / 2], base->task);
        if (i % 2)
            contradict_labels(train, base->task);
        problem *asked = probe_problem(base, train, table_copy(train));
        asked->usage = USAGE_WATCH_INNER;
        probe_add(self, asked);
    }
}

/* 1 if the model inside gets the column, -1 if it does not, and 0 if that was not seen. */
static int gets_column(const subject_run *run, size_t column)
{
    const data_table *rows = ((const problem *)run->input)->test;
    const inner_model seen = inner_model_at(run, 0);
    if (!serves_row_by_row(&seen, run))
        return 0;
    g_autofree double *values = g_new(double, rows->n_rows);
    for (size_t row = 0; row < rows->n_rows; row++)
        values[row] = table_row(rows, row)[column];
    return find_feature(&seen, values) < seen.width ? 1 : -1;
}

/* A selection that keeps only what has the expected sign keeps fewer features when one turns round. */
static gboolean is_dropped_one_way(const subject_run *pair, size_t column)
{
    return gets_column(pair, column) * gets_column(pair + 1, column) < 0 &&
           inner_model_at(pair, 0).width == inner_model_at(pair + 1, 0).width;
}

static void compare(test_case *self)
{
    if (!self->state) {
        test_case_conclude(self, CASE_SKIPPED, "it needs two classes, or a regressor");
        return;
    }
    const target_search *search = target_search_result(self);
    size_t columns[N_COLUMNS];
    if (!search)
        return;
    const subject_run *runs = &self->runs[search->n_runs];
    if (learns_both_ways(self, search))
        test_case_conclude(self, CASE_HELD, "it learns a planted target and its opposite");
    else if (list_columns(search, columns) && is_dropped_one_way(runs, columns[0]) &&
             is_dropped_one_way(runs + 2, columns[1]))
        test_case_conclude(self, CASE_VIOLATED,
                           "its %s gets '%s' and '%s' when the labels follow them one way, and not the other",
                           inner_model_at(runs, 0).name, search->rows->columns[columns[0]].name,
                           search->rows->columns[columns[1]].name);
    else
        test_case_conclude(self, CASE_SKIPPED, "it was not seen to select its features by their sign");
}

const tabular_relation relation_either_direction = {
    .base.name = "either_direction",
    .base.summary = "A column that decides the labels must be selected, whether they rise or fall with it.",
    .base.meaning = "Feature selection throws away the strongest predictors of one sign.",
    .base.usual_cause = "a ranking by correlation or coefficient without abs()",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
