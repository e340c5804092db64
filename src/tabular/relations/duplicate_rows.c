#include "tabular/relations/edits.h"

static const char *apply(problem *state, G_GNUC_UNUSED relation_step *step)
{
    size_t n_rows;
    g_autofree size_t *rows = rows_of_class(state, TABLE_NO_LABEL, FALSE, &n_rows);
    problem_append_train_rows(state, rows, n_rows);
    TELL(state, "give every training row twice");
    return NULL;
}

const relation_def tabular_relation_duplicate_rows = {
    .name = "duplicate_rows",
    .summary = "Give every training row twice.",
    .apply = apply,
};
