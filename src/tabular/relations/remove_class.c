#include "tabular/relations/edits.h"

static const char *apply(problem *state, relation_step *step)
{
    uint32_t label;
    if (!draw_class(state, step, &label))
        return CHOICE_IS_GONE;
    size_t n_kept;
    g_autofree size_t *kept = rows_of_class(state, label, FALSE, &n_kept);
    problem_take_train_rows(state, kept, n_kept);
    check_only(state, label, FALSE);
    TELL(state, "delete the training rows of class '%s'", state->train->classes[label]);
    return NULL;
}

const relation_def tabular_relation_remove_class = {
    .name = "remove_class",
    .alias = "MR-5",
    .summary = "Delete a class; rows predicted as another keep their label.",
    .min_classes = 3,
    .narrows = TRUE,
    .apply = apply,
};
