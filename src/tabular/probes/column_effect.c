#include "tabular/probes/column_effect.h"

#include <math.h>

#include "tabular/cases/score_gaps.h"
#include "tabular/probes/planted_target.h"
#include "tabular/probes/skill.h"
#include "tabular/relations/edits.h"

enum { BLOCK_ROWS = 40 };

/* Far below ROUNDING_GAP, since a weak effect is still one. */
static const double NO_EFFECT = 1e-7;

problem *column_effect_question(const problem *like, data_table *train, const size_t *columns,
                                size_t n_columns)
{
    const size_t n_block = MIN(train->n_rows, BLOCK_ROWS), n_rows = train->n_rows;
    g_autofree size_t *rows = g_new(size_t, (n_columns + 1) * n_block);
    g_autofree double *cells = g_new(double, n_rows);
    for (size_t i = 0; i < (n_columns + 1) * n_block; i++)
        rows[i] = i % n_block * n_rows / n_block;
    data_table *test = table_take_rows(train, rows, (n_columns + 1) * n_block);
    for (size_t i = 0; i < n_columns; i++) {
        for (size_t row = 0; row < n_rows; row++)
            cells[row] = table_row(train, row)[columns[i]];
        g_autofree size_t *order = ascending_order(cells, n_rows);
        /* From the least value to the greatest, so that a rare one is among them. */
        for (size_t row = 0; row < n_block; row++)
            table_row(test, (i + 1) * n_block + row)[columns[i]] =
                cells[order[row * (n_rows - 1) / MAX(n_block - 1, 1)]];
    }
    return probe_problem(like, train, test);
}

problem *column_effect_question_if_decisive(const problem *base, size_t column)
{
    g_autoptr(data_table) rows = table_copy(base->train);
    rows->n_rows = MIN(rows->n_rows, PROBE_MOST_ROWS);
    double largest = 0;
    for (size_t other = 0; other < rows->n_columns; other++)
        largest = fmax(largest, rows->columns[other].nominal ? 1 : column_moments(rows, other).deviation);
    const double own = column_moments(rows, column).deviation;
    for (size_t row = 0; !rows->columns[column].nominal && own > 0 && row < rows->n_rows; row++)
        table_row(rows, row)[column] *= exp2(ceil(log2(largest / own)));
    data_table *planted = planted_in_column(rows, column, base->task);
    const double spread = base->task == TASK_REGRESSION ? target_moments(planted).deviation : 0;
    if (spread > 0 && spread < 100) /* Or a penalty may drop it. */
        map_targets(planted, 100 / spread, 0, FALSE);
    return column_effect_question(base, planted, &column, 1);
}

problem *column_effect_question_for_new(const problem *base)
{
    enum { N_CODES = 12 };
    g_autoptr(problem) wider = problem_copy(base);
    const size_t column = wider->train->n_columns;
    insert_coded_column(wider, column, "new", N_CODES);
    rng stream = rng_stream(0, "new column", 0, 0);
    for (size_t row = 0; row < wider->train->n_rows; row++)
        table_row(wider->train, row)[column] = (double)rng_below(&stream, N_CODES);
    return column_effect_question_if_decisive(wider, column);
}

gboolean column_had_effect(const subject_run *run, size_t index, size_t n_columns)
{
    g_auto(reference_run) self = reference_from(run, TRUE);
    const size_t n_block = self.asked->test->n_rows / (n_columns + 1);
    for (size_t row = 0, column; row < n_block; row++) {
        const size_t changed = (index + 1) * n_block + row;
        if (self.labels[row] != self.labels[changed] ||
            row_gap(&self, row, self.values, changed, &column) > NO_EFFECT)
            return TRUE;
    }
    return FALSE;
}
