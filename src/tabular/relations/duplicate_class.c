#include "tabular/relations/edits.h"

static const char *apply(problem *state, relation_step *step)
{
    uint32_t label;
    if (!draw_class(state, step, &label))
        return CHOICE_IS_GONE;
    size_t n_rows;
    g_autofree size_t *rows = rows_of_class(state, label, TRUE, &n_rows);
    problem_append_train_rows(state, rows, n_rows);
    check_only(state, label, TRUE);
    TELL(state, "give the training rows of class '%s' twice", state->train->classes[label]);
    return NULL;
}

const tabular_relation relation_duplicate_class = {
    .base.name = "duplicate_class",
    .base.summary = "Give the rows of one class twice; rows predicted as it must stay.",
    .base.meaning = "More rows of a class take test rows away from it.",
    .base.usual_cause = "an inverted prior, or classes that are balanced",
    .base.method = &label_pairs,
    .min_classes = 2,
    .narrows = TRUE,
    .theme = THEME_ROWS,
    .may_double_rows = TRUE,
    .apply = apply,
};
