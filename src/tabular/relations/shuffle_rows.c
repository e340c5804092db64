#include "tabular/relations/draws.h"

static const char *apply(problem *state, relation_step *step)
{
    g_autofree size_t *order = draw_order(step, state->train_ids, state->train->n_rows);
    problem_take_train_rows(state, order, state->train->n_rows);
    TELL(state, "reorder the training rows");
    return NULL;
}

const tabular_relation relation_shuffle_rows = {
    .base.name = "shuffle_rows",
    .base.summary = "Reorder the training rows.",
    .base.meaning = "The model depends on the order of the training rows.",
    .base.usual_cause = "a loop that skips the first or last rows, codes given by first appearance, or a "
                        "split without a shuffle",
    .base.method = &label_pairs,
    .tasks = FOR_ALL_TASKS,
    .keeps_scores = TRUE,
    .theme = THEME_ROWS,
    .apply = apply,
};
