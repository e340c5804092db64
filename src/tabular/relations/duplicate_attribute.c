#include "tabular/relations/draws.h"

static const char *apply(problem *state, relation_step *step)
{
    size_t column;
    if (!draw_column(state, step, &column))
        return CHOICE_IS_GONE;
    const char *name = state->train->columns[column].name;
    g_autofree char *stem = g_strconcat(name, "_copy", NULL);
    /* Last, so that a learner which prefers the first of equally good columns still takes the original. */
    problem_insert_column(state, state->train->n_columns, column, stem);
    TELL(state, "append a copy of the column '%s'", name);
    return NULL;
}

const tabular_relation relation_duplicate_attribute = {
    .base.name = "duplicate_attribute",
    .base.alias = "MR-3",
    .base.summary = "Append a copy of a column.",
    .base.meaning = "A copy of a column changes the model.",
    .base.usual_cause =
        "a learner that counts each column as evidence, or a loop that treats the last one otherwise",
    .base.method = &label_pairs,
    .tasks = FOR_PREDICTORS,
    .theme = THEME_COLUMNS,
    .adds_column = TRUE,
    .apply = apply,
};
