#include "tabular/relations/draws.h"

static const char *apply(problem *state, relation_step *step)
{
    g_autofree size_t *order = draw_order(step, state->train_ids, state->train->n_rows);
    problem_take_train_rows(state, order, state->train->n_rows);
    TELL(state, "reorder the training rows");
    return NULL;
}

const relation_def tabular_relation_shuffle_rows = {
    .name = "shuffle_rows",
    .summary = "Reorder the training rows.",
    .apply = apply,
};
