/* To ignore a column can be a design. To make a feature of it that only other numbers would move is not. */
#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

enum { AS_GIVEN, VARIED, BLOCK_ROWS = 24, LEAST_VALUES = 5, MOST_COLUMNS = 20 };
enum { OWN_VALUES, OTHER_VALUES, N_KINDS };
static const double NO_EFFECT = 1e-9;

/* Whole numbers may be lost to a period of one, and small ones to rounding. */
static gboolean may_be_lost(const data_table *table, size_t column)
{
    const moments own = column_moments(table, column);
    return !table->columns[column].nominal && own.deviation > 0 &&
           (own.are_whole ? own.most - own.least >= LEAST_VALUES : fmax(own.most, -own.least) < 1);
}

static size_t list_columns(const data_table *table, size_t *columns)
{
    size_t count = 0;
    for (size_t column = 0; column < table->n_columns && count < MOST_COLUMNS; column++)
        if (may_be_lost(table, column))
            columns[count++] = column;
    return count;
}

/* Blocks of one row: two for each column, with values over its own range and then with others. Large ones
 * have both signs, which tells rounding from a feature that begins above some limit. */
static problem *with_varied_columns(const problem *base, const size_t *columns, size_t n_columns)
{
    const size_t n_rows = n_columns * N_KINDS * BLOCK_ROWS;
    g_autofree size_t *first = g_new0(size_t, n_rows);
    problem *like = watched_on_own_rows(base, FALSE);
    data_table *test = table_take_rows(like->train, first, n_rows);
    for (size_t i = 0; i < n_columns; i++) {
        const moments own = column_moments(base->train, columns[i]);
        for (size_t row = 0; row < BLOCK_ROWS; row++) {
            const double share = (double)row / (BLOCK_ROWS - 1),
                         value = own.least + share * (own.most - own.least);
            table_row(test, (i * N_KINDS + OWN_VALUES) * BLOCK_ROWS + row)[columns[i]] =
                own.are_whole ? round(value) : value;
            table_row(test, (i * N_KINDS + OTHER_VALUES) * BLOCK_ROWS + row)[columns[i]] =
                own.are_whole ? own.least + 0.9 * share : 100 * (share - 0.5);
        }
    }
    problem *asked = probe_problem(base, table_copy(like->train), test);
    problem_free(like);
    asked->usage = USAGE_WATCH_INNER;
    return asked;
}

static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    size_t columns[MOST_COLUMNS];
    const size_t n_columns = list_columns(base->train, columns);
    if (self->n_runs == AS_GIVEN && n_columns)
        probe_add(self, watched_on_own_rows(base, FALSE));
    else if (self->n_runs == VARIED && has_dead_feature(self->runs))
        probe_add(self, with_varied_columns(base, columns, n_columns));
}

static size_t count_changes(const inner_model *seen, size_t feature, size_t first, size_t n_rows)
{
    size_t count = 0;
    for (size_t row = first + 1; row < first + n_rows; row++)
        count += fabs(inner_cell(seen, seen->served, row, feature) -
                      inner_cell(seen, seen->served, row - 1, feature)) > NO_EFFECT;
    return count;
}

/* The dead feature that the column brings to life, if it moves no other; else `width`. */
static size_t find_lost_feature(const inner_model *seen, size_t index)
{
    const size_t own = (index * N_KINDS + OWN_VALUES) * BLOCK_ROWS, other = own + BLOCK_ROWS,
                 half = BLOCK_ROWS / 2;
    size_t lost = seen->width;
    for (size_t feature = 0; feature < seen->width; feature++) {
        if (count_changes(seen, feature, own, BLOCK_ROWS))
            return seen->width;
        if (is_dead_feature(seen, feature) && count_changes(seen, feature, other, half) >= LEAST_VALUES &&
            count_changes(seen, feature, other + half, half) >= LEAST_VALUES)
            lost = feature;
    }
    return lost;
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    test_case_conclude(self, CASE_SKIPPED, "no model inside it was seen to get a constant feature");
    const data_table *train = ((const problem *)self->base)->train;
    size_t columns[MOST_COLUMNS];
    const size_t n_columns = list_columns(train, columns);
    const inner_model seen =
        self->n_runs > VARIED ? inner_model_at(&self->runs[VARIED], 0) : (inner_model){ 0 };
    if (!seen.name || !serves_row_by_row(&seen, &self->runs[VARIED]))
        return;
    test_case_conclude(self, CASE_HELD, "its constant features are not all that is left of a column");
    for (size_t i = 0; i < n_columns && self->result == CASE_HELD; i++)
        if (find_lost_feature(&seen, i) < seen.width)
            test_case_conclude(self, CASE_VIOLATED,
                               "its %s gets '%s' only as feature %zu of %zu, which is the same in every row",
                               seen.name, train->columns[columns[i]].name, find_lost_feature(&seen, i) + 1,
                               seen.width);
}

const tabular_relation relation_lost_column = {
    .base.name = "lost_column",
    .base.summary = "A column that varies must not reach the model inside only as a constant feature.",
    .base.meaning = "A column is meant to count, and its preparation wipes it out.",
    .base.usual_cause = "fractions that are rounded or put into an array of integers, or a sine and cosine "
                        "without their period",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
