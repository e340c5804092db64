#include "tabular/relations/draws.h"

static gboolean reorder_all(problem *state, const relation_step *step)
{
    const size_t n_columns = state->train->n_columns;
    g_autofree uint32_t *keys = g_new(uint32_t, n_columns);
    for (size_t column = 0; column < n_columns; column++)
        keys[column] = column_key(state, column);
    g_autofree size_t *order = draw_order(step, keys, n_columns);
    for (size_t column = 0; column < n_columns; column++)
        if (order[column] != column) {
            problem_take_columns(state, order, n_columns);
            TELL(state, "reorder the columns");
            return TRUE;
        }
    return FALSE;
}

static const char *apply(problem *state, relation_step *step)
{
    if (draw_share(step, 1) < 0.5 && reorder_all(state, step))
        return NULL;
    size_t first, second;
    if (!draw_two_columns(state, step, &first, &second))
        return CHOICE_IS_GONE;
    const data_table *train = state->train;
    TELL(state, "swap the columns '%s' and '%s'", train->columns[first].name, train->columns[second].name);
    g_autofree size_t *order = g_new(size_t, train->n_columns);
    for (size_t column = 0; column < train->n_columns; column++)
        order[column] = column == first ? second : column == second ? first : column;
    problem_take_columns(state, order, train->n_columns);
    return NULL;
}

const tabular_relation relation_permute_attributes = {
    .base.name = "permute_attributes",
    .base.alias = "MR-2",
    .base.summary = "Swap two columns, or reorder them all.",
    .base.meaning = "The model depends on the order of the columns.",
    .base.usual_cause = "a loop that skips a column, or columns that are taken by position",
    .base.method = &label_pairs,
    .min_columns = 2,
    .tasks = FOR_PREDICTORS,
    .keeps_scores = TRUE,
    .theme = THEME_COLUMNS,
    .apply = apply,
};
