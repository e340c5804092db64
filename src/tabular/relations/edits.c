#include "tabular/relations/edits.h"

void check_only(problem *state, uint32_t label, gboolean wanted)
{
    for (test_row *row = state->rows; row < state->rows + state->test->n_rows; row++)
        if (row_is_checked(row) && (row->expected == label) != wanted)
            row->expected = ROW_UNCHECKED;
}

size_t *rows_of_class(const problem *state, uint32_t label, gboolean wanted, size_t *n_rows)
{
    size_t *rows = g_new(size_t, state->train->n_rows);
    *n_rows = 0;
    for (size_t row = 0; row < state->train->n_rows; row++)
        if ((state->train->labels[row] == label) == wanted)
            rows[(*n_rows)++] = row;
    return rows;
}

void insert_coded_column(problem *state, size_t position, const char *stem, size_t n_codes)
{
    const gboolean nominal = count_nominal(state->train) == state->train->n_columns;
    problem_insert_column(state, position, 0, stem);
    table_column column = { .name = state->train->columns[position].name, .nominal = nominal };
    if (nominal) {
        const char **values = table_keep(state->train, g_new(const char *, n_codes));
        for (size_t code = 0; code < n_codes; code++)
            values[code] = table_keep(state->train, g_strdup_printf("%zu", code));
        column.values = values;
        column.n_values = n_codes;
    }
    state->train->columns[position] = state->test->columns[position] = column;
}

void move_to_new_class(problem *state, size_t row, uint32_t *stand_ins)
{
    const uint32_t label = state->train->labels[row];
    if (!stand_ins[label])
        stand_ins[label] = problem_add_class(state);
    state->train->labels[row] = stand_ins[label];
}

void map_column(problem *state, size_t column, double factor, double offset)
{
    data_table *const tables[] = { state->train, state->test };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (size_t row = 0; row < tables[i]->n_rows; row++)
            table_row(tables[i], row)[column] = factor * table_row(tables[i], row)[column] + offset;
}

double *ensure_weights(problem *state)
{
    if (!state->weights) {
        state->weights = g_new(double, state->train->n_rows);
        for (size_t row = 0; row < state->train->n_rows; row++)
            state->weights[row] = 1;
    }
    return state->weights;
}
