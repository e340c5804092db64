#include "tabular/relations/edits.h"

#include <string.h>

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

const char *use_model(problem *state, const char *usage)
{
    if (state->usage)
        return "a model cannot be put to two uses in one run";
    state->usage = usage;
    return NULL;
}

/* Its name sorts first, where it shifts every code that is given by sorting. */
const char *give_new_category(problem *state, relation_step *step)
{
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t column = 0; column < state->train->n_columns; column++)
        if (column_content_of(&state->train->columns[column]) == COLUMN_CATEGORIES)
            g_array_append_val(columns, column);
    if (!columns->len)
        return "it needs a column of categories";
    TELL(state, "give some test rows a new");
    for (size_t i = step->variant % MIN(columns->len, 2); i < columns->len; i += 2) {
        const size_t index = g_array_index(columns, size_t, i);
        table_column *column = &state->train->columns[index];
        const char **values = table_keep(state->train, g_new(const char *, column->n_values + 1));
        memcpy(values, column->values, column->n_values * sizeof *values);
        values[column->n_values++] = "(never seen)";
        column->values = values;
        state->test->columns[index] = *column;
        for (size_t row = 0; row < state->test->n_rows; row++)
            if (draw_share(step, state->rows[row].id) < 0.2) {
                table_row(state->test, row)[index] = (double)column->n_values - 1;
                state->rows[row].expected = ROW_UNCHECKED;
            }
        TELL(state, "%s '%s'", i < 2 ? "" : " and", column->name);
    }
    return use_model(state, USAGE_NEW_VALUES);
}

gboolean find_rule_column(const problem *state, const relation_step *step, size_t *column)
{
    return (*column = domain_rule_column(step_relation(step)->rule, state->train)) < state->train->n_columns;
}

const char *expect_direction(problem *state, const domain_rule *rule)
{
    const uint32_t watched = state->task == TASK_CLASSIFICATION ? domain_rule_label(rule, state->train) : 0;
    if (watched == TABLE_NO_LABEL)
        return CHOICE_IS_GONE;
    if (state->direction && (state->direction != rule->direction || state->watched != watched))
        return "its monotonic steps do not point the same way";
    state->direction = rule->direction;
    state->source_watched = state->watched = watched;
    return NULL;
}

void change_test_cell(problem *state, size_t row, size_t column, double value)
{
    double *cell = &table_row(state->test, row)[column];
    if (*cell == value || isnan(value))
        state->rows[row].expected = ROW_UNCHECKED;
    *cell = value;
}
