#include "tabular/split.h"

#include <math.h>

#include "base/rng.h"

/* One row of each class always trains: many learners refuse a class that they have not seen. */
static size_t hold_out(const tabular_settings *settings, size_t index, guint8 *held)
{
    const data_table *table = settings->table;
    const size_t wanted = MAX(1, (size_t)round(settings->test_share * (double)table->n_rows));
    g_autofree uint32_t *order = g_new(uint32_t, table->n_rows);
    g_autofree guint8 *trains = g_new0(guint8, table->n_classes);
    rng stream = rng_stream(settings->seed, "split", index, 0);
    rng_permutation(&stream, order, table->n_rows);
    for (size_t i = table->n_rows; i-- > 0;) {
        const uint32_t label = settings->task == TASK_REGRESSION || settings->task == TASK_TRANSFORM
                                   ? 0
                                   : table->labels[order[i]];
        held[order[i]] = trains[label];
        trains[label] = TRUE;
    }
    size_t n_held = 0;
    for (size_t i = 0; i < table->n_rows; i++) {
        held[order[i]] &= n_held < wanted;
        n_held += held[order[i]];
    }
    return n_held;
}

static problem *draw_share_of_rows(const tabular_settings *settings, size_t index)
{
    const data_table *table = settings->table;
    g_autofree guint8 *held = g_new(guint8, table->n_rows);
    g_autofree size_t *rows = g_new0(size_t, table->n_rows);
    const size_t n_test = hold_out(settings, index, held), n_train = table->n_rows - n_test;
    size_t next[] = { 0, n_train };
    for (size_t row = 0; row < table->n_rows; row++)
        rows[next[held[row]]++] = row;
    problem *state =
        problem_new(table_take_rows(table, rows, n_train), table_take_rows(table, rows + n_train, n_test));
    for (size_t row = 0; row < n_train; row++)
        state->train_ids[row] = rows[row];
    for (size_t row = 0; row < n_test; row++)
        state->rows[row].id = rows[n_train + row];
    return state;
}

problem *split_draw(const tabular_settings *settings, const requirements *required, size_t index)
{
    const data_table *table = settings->table, *test = settings->test_table ? settings->test_table : table;
    problem *state = settings->test_share ? draw_share_of_rows(settings, index)
                                          : problem_new(table_copy(table), table_copy(test));
    for (size_t row = 0; settings->file_rows && !settings->test_table && row < state->test->n_rows; row++)
        state->rows[row].id = settings->file_rows[state->rows[row].id];
    state->task = settings->task == TASK_UNKNOWN ? TASK_CLASSIFICATION : settings->task;
    state->model = settings_are_default(settings) ? MODEL_KEEP : MODEL_FRESH;
    state->categorical = required->profile && required->profile->categorical;
    state->binary_differs = required->profile && required->profile->binary_differs;
    state->has_train_ids = TRUE;
    state->screen = &required->screen;
    if (required->needs_filling) {
        learner_fill_missing(state->train, table);
        learner_fill_missing(state->test, table);
    }
    return state;
}
