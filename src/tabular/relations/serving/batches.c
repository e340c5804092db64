#include "tabular/relations/serving/batches.h"

#include <math.h>

enum { ODD_SIZE = 33 }; /* One more than a usual batch. */

static gboolean has_gap(const data_table *table, size_t row)
{
    for (size_t column = 0; column < table->n_columns; column++)
        if (isnan(table_row(table, row)[column]))
            return TRUE;
    return FALSE;
}

static gboolean shares_category(const problem *state, const relation_step *step, size_t row, size_t like)
{
    size_t n_before = step->variant % MAX(count_nominal(state->test), 1), column = 0;
    while (column < state->test->n_columns && (!state->test->columns[column].nominal || n_before--))
        column++;
    return column < state->test->n_columns &&
           table_row(state->test, row)[column] == table_row(state->test, like)[column];
}

static gboolean belongs(const problem *state, const relation_step *step, batch_kind kind, size_t row,
                        size_t first)
{
    if (kind <= BATCH_WITHOUT_GAPS)
        return has_gap(state->test, row) == (kind != BATCH_WITHOUT_GAPS);
    if (kind == BATCH_ONE_CATEGORY)
        return shares_category(state, step, row, first);
    return kind != BATCH_ONE_ANSWER || state->rows[row].expected == state->rows[first].expected;
}

const char *take_batch(problem *state, const relation_step *step, batch_kind kind)
{
    static const char *const names[] = {
        [BATCH_ONE_WITH_GAP] = ", which has a missing cell",
        [BATCH_WITH_GAPS] = ": those with a missing cell",
        [BATCH_WITHOUT_GAPS] = ": those without a missing cell",
        [BATCH_ONE] = "",
        [BATCH_SHUFFLED] = ", in another order",
        [BATCH_TWO] = "",
        [BATCH_ODD] = "",
        [BATCH_ONE_CATEGORY] = ", which share a category",
        [BATCH_ONE_ANSWER] = ", which share an answer",
    };
    const size_t n_rows = state->test->n_rows;
    const size_t most = kind == BATCH_ONE || kind == BATCH_ONE_WITH_GAP ? 1
                        : kind == BATCH_TWO                             ? 2
                        : kind == BATCH_ODD                             ? ODD_SIZE
                                                                        : n_rows;
    g_autofree uint32_t *ids = g_new(uint32_t, n_rows);
    for (size_t row = 0; row < n_rows; row++)
        ids[row] = state->rows[row].id;
    g_autofree size_t *order = draw_order(step, ids, n_rows);
    size_t n_kept = 0;
    for (size_t i = 0, first = order[0]; i < n_rows && n_kept < most; i++)
        if (belongs(state, step, kind, order[i], first))
            order[n_kept++] = order[i];
    if (!n_kept)
        return "the test rows have no such batch";
    problem_take_test_rows(state, order, n_kept);
    TELL(state, "predict %zu of the %zu test rows%s", n_kept, n_rows, names[kind]);
    return NULL;
}

void punch_gaps(problem *state, relation_step *step)
{
    const double share = CLAMP(0.5 / (double)state->test->n_columns, 0.02, 0.15);
    for (size_t column = 0; column < state->test->n_columns; column++)
        for (size_t row = 0; !state->test->columns[column].nominal && row < state->test->n_rows; row++)
            if (draw_share(step, (uint64_t)column_key(state, column) << 32 | state->rows[row].id) < share)
                table_row(state->test, row)[column] = NAN;
}
