#include "tabular/relations/edits.h"

/* The next categories take turns. Any other cell is that of some training row. */
static double other_value(const problem *state, const relation_step *step, size_t column, size_t row)
{
    const table_column *kind = &state->test->columns[column];
    const double cell = table_row(state->test, row)[column];
    const uint64_t bits = draw_bits(step, state->rows[row].id);
    if (kind->nominal && kind->n_values > 1 && !isnan(cell))
        return (double)(((size_t)cell + 1 + (step->variant + state->rows[row].id) % (kind->n_values - 1)) %
                        kind->n_values);
    for (size_t i = 0; i < state->train->n_rows; i++) {
        const double other = table_row(state->train, (bits + i) % state->train->n_rows)[column];
        if (!isnan(other) && other != cell)
            return other;
    }
    return cell;
}

static const char *apply(problem *state, relation_step *step)
{
    size_t column;
    if (!find_rule_column(state, step, &column))
        return CHOICE_IS_GONE;
    for (size_t row = 0; row < state->test->n_rows; row++)
        change_test_cell(state, row, column, other_value(state, step, column, row));
    TELL(state, "give each test row another '%s'", state->test->columns[column].name);
    return NULL;
}

const tabular_relation relation_invariant = {
    .base.name = "invariant",
    .base.summary = "Changing `column` in a test row changes nothing.",
    .base.meaning = "The model uses a column that you say must not count.",
    .base.usual_cause = "a column that is not dropped, or a feature that is made from it",
    .base.method = &label_pairs,
    .role = ROLE_RULE,
    .keeps_training = TRUE,
    .only_serves = TRUE,
    .tasks = FOR_ALL_TASKS,
    .default_cases = 10,
    .apply = apply,
};
