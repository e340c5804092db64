#include "tabular/relations/edits.h"

static const char *apply(problem *state, relation_step *step)
{
    uint32_t label;
    if (!draw_class(state, step, &label))
        return CHOICE_IS_GONE;
    size_t n_rows;
    g_autofree size_t *rows = rows_of_class(state, label, FALSE, &n_rows);
    g_autofree uint32_t *stand_ins = g_new0(uint32_t, state->train->n_classes);
    problem_append_train_rows(state, rows, n_rows);
    for (size_t row = state->train->n_rows - n_rows; row < state->train->n_rows; row++)
        move_to_new_class(state, row, stand_ins);
    check_only(state, label, TRUE);
    TELL(state, "copy each class but '%s' under a new label", state->train->classes[label]);
    return NULL;
}

const tabular_relation relation_duplicate_to_new_classes = {
    .base.name = "duplicate_to_new_classes",
    .base.summary = "Copy every class but one under a new label; rows predicted as that one must stay.",
    .base.meaning = "Copies of the other classes take rows away from this one.",
    .base.usual_cause = "a prior or scale that is shared between the classes",
    .base.method = &label_pairs,
    .min_classes = 2,
    .narrows = TRUE,
    .theme = THEME_ROWS,
    .may_double_rows = TRUE,
    .apply = apply,
};
