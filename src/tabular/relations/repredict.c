#include <string.h>

#include "tabular/relations/draws.h"

static const test_row *draw_test_row(const problem *state, relation_step *step)
{
    const size_t n_rows = state->test->n_rows, start = draw_bits(step, 0) % n_rows;
    for (size_t i = 0; i < n_rows; i++) {
        const test_row *row = &state->rows[(start + i) % n_rows];
        if (!step->choices[CHOSEN_ROW].set && row_is_checked(row) && !(row->tie & TIE_ANY)) {
            step->choices[CHOSEN_ROW].set = step->choices[CHOSEN_LABEL].set = TRUE;
            step->choices[CHOSEN_ROW].value = row->id;
            step->choices[CHOSEN_LABEL].value = row->expected;
        }
        if (step->choices[CHOSEN_ROW].set && row->id == step->choices[CHOSEN_ROW].value &&
            row->expected == step->choices[CHOSEN_LABEL].value)
            return row;
    }
    return NULL;
}

static const char *apply(problem *state, relation_step *step)
{
    const test_row *chosen = draw_test_row(state, step);
    if (!chosen)
        return "no test row has a prediction that is free of ties";
    const size_t added = state->train->n_rows;
    problem_append_train_rows(state, (const size_t[]){ 0 }, 1);
    memcpy(table_row(state->train, added), table_row(state->test, chosen - state->rows),
           state->train->n_columns * sizeof *state->train->cells);
    state->train->labels[added] = chosen->expected;
    if (state->weights)
        state->weights[added] = 1;
    for (test_row *row = state->rows; row < state->rows + state->test->n_rows; row++)
        if (row != chosen)
            row->expected = ROW_UNCHECKED;
    TELL(state, "add a test row to the training rows, labelled '%s' as predicted",
         state->train->classes[chosen->expected]);
    return NULL;
}

const tabular_relation relation_repredict = {
    .base.name = "repredict",
    .base.summary = "Train also on a test row with its predicted label; the row must keep it.",
    .base.meaning = "Confirming an answer changes it.",
    .base.usual_cause = "counts that are updated wrongly, or an unsteady learner",
    .base.method = &label_pairs,
    .narrows = TRUE,
    .theme = THEME_ROWS,
    .apply = apply,
};
