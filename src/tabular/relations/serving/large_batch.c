#include "tabular/relations/draws.h"

/* A prime just past 4,096, so that every usual size of a chunk leaves a short one. */
enum { N_ROWS = 4127, MOST_CELLS = 1 << 20 };

static const char *apply(problem *state, relation_step *step)
{
    const size_t n_before = state->test->n_rows;
    const size_t n_rows = MAX(2 * n_before + 1, MIN(N_ROWS, MOST_CELLS / state->test->n_columns));
    g_autofree size_t *rows = g_new(size_t, n_rows);
    for (size_t row = 0; row < n_rows; row++)
        rows[row] = draw_bits(step, row) % n_before;
    problem_take_test_rows(state, rows, n_rows);
    TELL(state, "predict %zu rows, drawn from the %zu test rows", n_rows, n_before);
    return NULL;
}

const tabular_relation relation_large_batch = {
    .base.name = "large_batch",
    .base.summary = "Predict thousands of rows at once, with repeats.",
    .base.meaning = "Answers change in a large batch, or one with equal rows.",
    .base.usual_cause =
        "chunks that overlap, are dropped or are joined out of order; equal rows dropped or merged",
    .base.method = &label_pairs,
    .role = ROLE_GENERAL,
    .tasks = FOR_ALL_TASKS,
    .keeps_training = TRUE,
    .only_serves = TRUE,
    .default_cases = 1,
    .apply = apply,
};
