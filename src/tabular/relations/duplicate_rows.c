#include "tabular/relations/edits.h"

static const char *apply(problem *state, G_GNUC_UNUSED relation_step *step)
{
    size_t n_rows;
    g_autofree size_t *rows = rows_of_class(state, TABLE_NO_LABEL, FALSE, &n_rows);
    problem_append_train_rows(state, rows, n_rows);
    TELL(state, "give every training row twice");
    return NULL;
}

const tabular_relation relation_duplicate_rows = {
    .base.name = "duplicate_rows",
    .base.summary = "Give every training row twice.",
    .base.meaning = "The model depends on the number of rows, and not only on their shares.",
    .base.usual_cause = "a penalty, smoothing or least count that does not grow with the rows",
    .base.method = &label_pairs,
    .tasks = FOR_ALL_TASKS,
    .theme = THEME_ROWS,
    .may_double_rows = TRUE,
    .apply = apply,
};
