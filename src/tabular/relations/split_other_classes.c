#include "tabular/relations/edits.h"

static const char *apply(problem *state, relation_step *step)
{
    uint32_t label;
    if (!draw_class(state, step, &label))
        return CHOICE_IS_GONE;
    g_autofree uint32_t *stand_ins = g_new0(uint32_t, state->train->n_classes);
    for (size_t row = 0; row < state->train->n_rows; row++)
        if (state->train->labels[row] != label && draw_share(step, state->train_ids[row]) < 0.5)
            move_to_new_class(state, row, stand_ins);
    check_only(state, label, TRUE);
    TELL(state, "move some rows of each class but '%s' to a new class", state->train->classes[label]);
    return NULL;
}

const tabular_relation relation_split_other_classes = {
    .base.name = "split_other_classes",
    .base.summary = "Split every class but one in two; rows predicted as that one must stay.",
    .base.meaning = "Weakening the other classes takes rows away from this one.",
    .base.usual_cause = "scores that are normalized wrongly over the classes",
    .base.method = &label_pairs,
    .min_classes = 2,
    .narrows = TRUE,
    .theme = THEME_ROWS,
    .apply = apply,
};
