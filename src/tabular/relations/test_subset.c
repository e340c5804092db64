#include "tabular/relations/draws.h"

static const char *apply(problem *state, relation_step *step)
{
    static const double shares[] = { 1, 0.6, 0.25 };
    const size_t n_rows = state->test->n_rows;
    g_autofree uint32_t *ids = g_new(uint32_t, n_rows);
    for (size_t row = 0; row < n_rows; row++)
        ids[row] = state->rows[row].id;
    g_autofree size_t *order = draw_order(step, ids, n_rows);
    size_t n_kept = 0;
    for (size_t i = 0; i < n_rows; i++)
        if (draw_share(step, ~(uint64_t)ids[order[i]]) < shares[step->variant % G_N_ELEMENTS(shares)])
            order[n_kept++] = order[i];
    n_kept = MAX(n_kept, 1);
    problem_take_test_rows(state, order, n_kept);
    TELL(state, "keep %zu of the %zu test rows, in another order", n_kept, n_rows);
    return NULL;
}

const tabular_relation relation_test_subset = {
    .base.name = "test_subset",
    .base.summary = "Reorder the test rows and drop some.",
    .base.meaning = "A row's answer depends on the other test rows, or on their order.",
    .base.usual_cause =
        "statistics or codes that are worked out on the test rows, or state that each prediction changes",
    .base.method = &label_pairs,
    .keeps_training = TRUE,
    .tasks = FOR_ALL_TASKS,
    .only_serves = TRUE,
    .apply = apply,
};
