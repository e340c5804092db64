#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

enum { LEAST_GAPS = 12, LEAST_GAPS_A_CLASS = 3 };
static const double ROUNDING = 1e-6;

/* To a model of each class's means, a gap filled with that mean is as good as left out. */
static gboolean models_class_means(const char *name)
{
    return g_regex_match_simple("NB$|Bayes|Discriminant|Centroid|LDA|QDA", name, 0, 0);
}

/* In the rows of the class that have a gap in the column; NaN unless they are several and all alike. */
static double fill_value(const data_table *rows, size_t column, uint32_t label, const double *cells,
                         size_t stride)
{
    double value = NAN;
    size_t count = 0;
    for (size_t row = 0; row < rows->n_rows; row++)
        if (rows->labels[row] == label && isnan(table_row(rows, row)[column])) {
            if (count++ && cells[row * stride] != value)
                return NAN;
            value = cells[row * stride];
        }
    return count >= LEAST_GAPS_A_CLASS ? value : NAN;
}

/* Whether serving makes the same feature as training, in all the rows that have a gap or in all the others.
 */
static gboolean is_served_alike(const inner_model *seen, size_t feature, const double *values,
                                gboolean in_gaps)
{
    for (size_t row = 0; row < seen->served.n_rows; row++) {
        const double cell = inner_cell(seen, seen->trained, row, feature);
        if ((isnan(values[row]) != 0) == in_gaps &&
            fabs(cell - inner_cell(seen, seen->served, row, feature)) > ROUNDING * (1 + fabs(cell)))
            return FALSE;
    }
    return TRUE;
}

static void judge_column(test_case *self, const inner_model *seen, size_t column)
{
    const data_table *rows = ((const problem *)self->runs->input)->train;
    g_autofree double *values = g_new(double, rows->n_rows);
    size_t n_gaps = 0;
    for (size_t row = 0; row < rows->n_rows; row++) {
        values[row] = table_row(rows, row)[column];
        n_gaps += !!isnan(values[row]);
    }
    const size_t feature =
        n_gaps < LEAST_GAPS || rows->columns[column].nominal ? seen->width : find_feature(seen, values);
    if (feature == seen->width || !is_served_alike(seen, feature, values, FALSE))
        return;
    const gboolean is_skewed = !is_served_alike(seen, feature, values, TRUE);
    double first = NAN;
    for (uint32_t label = 0; label < rows->n_classes && self->result != CASE_VIOLATED; label++) {
        const double own = fill_value(rows, column, label, seen->trained.cells + feature, seen->width);
        if (!isnan(first) && !isnan(own) && (own == first || is_skewed))
            test_case_conclude(self, own == first ? CASE_HELD : CASE_VIOLATED,
                               "in training, its %s gets %s for the gaps of '%s' in each class", seen->name,
                               own == first ? "the same number" : "another number",
                               rows->columns[column].name);
        first = isnan(first) ? own : first;
    }
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    test_case_conclude(self, CASE_SKIPPED,
                       "it was not seen to fill the gaps of two classes with one number each");
    const data_table *rows = ((const problem *)self->runs->input)->train;
    for (size_t i = 0; inner_model_at(self->runs, i).name; i++) {
        const inner_model seen = inner_model_at(self->runs, i);
        const gboolean can_tell = serves_row_by_row(&seen, self->runs) &&
                                  seen.trained.n_rows == rows->n_rows && !models_class_means(seen.name);
        for (size_t column = 0; can_tell && column < rows->n_columns && self->result != CASE_VIOLATED;
             column++)
            judge_column(self, &seen, column);
    }
}

const tabular_relation relation_filled_by_label = {
    .base.name = "filled_by_label",
    .base.summary = "The number that fills a gap in training must not follow from the row's class.",
    .base.meaning = "A filled gap gives the label away in training, and cannot in predict.",
    .base.usual_cause = "gaps filled with the mean or median of groupby(y)",
    .base.method = PROBE_METHOD(add_watched_run, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
};
