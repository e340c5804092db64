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

const tabular_relation relation_remove_class = {
    .base.name = "remove_class",
    .base.alias = "MR-5",
    .base.summary = "Delete a class; rows predicted as another keep their label.",
    .base.meaning = "A class that does not win changes the choice among the others.",
    .base.usual_cause = "counts or scales that are shared between the classes",
    .base.method = &label_pairs,
    .min_classes = 3,
    .narrows = TRUE,
    .theme = THEME_ROWS,
    .apply = apply,
};
