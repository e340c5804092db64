/* A feature can be constant for many reasons. It is a flag for gaps if it shows them as soon as the subject's
 * own test for missing numbers does. */
#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

enum { AS_GIVEN, GAPS_SHOWING, LEAST_GAPS = 3 };

static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    if (self->n_runs == AS_GIVEN && table_count_missing(base->train)) {
        probe_add(self, watched_on_own_rows(base, FALSE));
    } else if (self->n_runs == GAPS_SHOWING && has_dead_feature(self->runs)) {
        problem *asked = watched_on_own_rows(base, FALSE);
        asked->usage = USAGE_WATCH_GAPS;
        probe_add(self, asked);
    }
}

static void judge_column(test_case *self, size_t index, size_t column)
{
    const data_table *rows = ((const problem *)self->runs->input)->test;
    g_autofree double *gaps = g_new(double, rows->n_rows);
    size_t n_gaps = 0;
    for (size_t row = 0; row < rows->n_rows; row++) {
        gaps[row] = !!isnan(table_row(rows, row)[column]);
        n_gaps += gaps[row] > 0;
    }
    const inner_model seen = inner_model_at(self->runs, index);
    if (rows->columns[column].nominal || n_gaps < LEAST_GAPS || !serves_row_by_row(&seen, self->runs))
        return;
    if (find_feature(&seen, gaps) < seen.width) {
        test_case_conclude(self, CASE_HELD, "a feature flags the gaps of '%s'", rows->columns[column].name);
        return;
    }
    const subject_run *run = &self->runs[self->n_runs - 1];
    const inner_model showing = inner_model_at(run, index);
    const size_t flag = serves_row_by_row(&showing, run) && showing.width == seen.width
                            ? find_feature(&showing, gaps)
                            : seen.width;
    if (flag < seen.width && is_dead_feature(&seen, flag))
        test_case_conclude(self, CASE_VIOLATED,
                           "feature %zu of the %zu that its %s gets flags gaps in '%s', and misses all %zu",
                           flag + 1, seen.width, seen.name, rows->columns[column].name, n_gaps);
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    test_case_conclude(self, CASE_SKIPPED, "no feature was seen to flag missing numbers");
    const size_t n_columns = ((const problem *)self->base)->train->n_columns;
    for (size_t i = 0; self->n_runs && inner_model_at(self->runs, i).name; i++)
        for (size_t column = 0; column < n_columns && self->result != CASE_VIOLATED; column++)
            judge_column(self, i, column);
}

const tabular_relation relation_missing_flags = {
    .base.name = "missing_flags",
    .base.summary = "A feature that flags missing numbers must be set where they are missing.",
    .base.meaning = "The model never learns which numbers were missing.",
    .base.usual_cause = "isna() or isnan() after the gaps were filled",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
