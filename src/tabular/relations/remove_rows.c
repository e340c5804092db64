#include "tabular/relations/edits.h"

static const char *apply(problem *state, relation_step *step)
{
    uint32_t label;
    if (!draw_class(state, step, &label))
        return CHOICE_IS_GONE;
    const size_t n_rows = state->train->n_rows;
    g_autofree size_t *kept = g_new(size_t, n_rows);
    size_t n_kept = 0;
    for (size_t row = 0; row < n_rows; row++)
        if (state->train->labels[row] == label || draw_share(step, state->train_ids[row]) >= 0.3)
            kept[n_kept++] = row;
    problem_take_train_rows(state, kept, n_kept);
    check_only(state, label, TRUE);
    TELL(state, "delete %zu of the training rows outside class '%s'", n_rows - n_kept,
         state->train->classes[label]);
    return problem_present_classes(state, NULL) < 2 ? "only one class would be left" : NULL;
}

const tabular_relation relation_remove_rows = {
    .base.name = "remove_rows",
    .base.summary = "Delete some rows of every class but one; rows predicted as that one must stay.",
    .base.meaning = "Fewer rows of the other classes take test rows away from this one.",
    .base.usual_cause = "an inverted prior, or classes that are balanced",
    .base.method = &label_pairs,
    .min_classes = 2,
    .narrows = TRUE,
    .theme = THEME_ROWS,
    .apply = apply,
};
