#include "tabular/relations/edits.h"

static const char *apply(problem *state, relation_step *step)
{
    uint32_t label;
    if (!draw_class(state, step, &label))
        return CHOICE_IS_GONE;
    const size_t position = draw_position(state, step);
    const int mark = (int)(draw_bits(step, 0) % 2);
    insert_coded_column(state, position, "hint", 2);
    for (size_t row = 0; row < state->train->n_rows; row++)
        table_row(state->train, row)[position] = state->train->labels[row] == label ? mark : !mark;
    for (size_t row = 0; row < state->test->n_rows; row++)
        table_row(state->test, row)[position] = mark;
    check_only(state, label, TRUE);
    TELL(state, "insert a column holding %d for class '%s' and for the test rows, and else %d", mark,
         state->train->classes[label], !mark);
    return NULL;
}

const tabular_relation relation_add_informative_attribute = {
    .base.name = "add_informative_attribute",
    .base.summary = "Add a column that points every test row to one class; its rows must stay.",
    .base.meaning = "More evidence for a class takes rows away from it.",
    .base.usual_cause = "a score with the wrong sign, or a column whose size swamps the others",
    .base.method = &label_pairs,
    .min_classes = 2,
    .narrows = TRUE,
    .theme = THEME_COLUMNS,
    .adds_column = TRUE,
    .apply = apply,
};
