#include "tabular/relations/edits.h"

static const char *apply(problem *state, relation_step *step)
{
    double *weights = ensure_weights(state);
    for (size_t row = 0; row < state->train->n_rows; row++)
        weights[row] *= (double)(1 + draw_bits(step, state->train_ids[row]) % 3);
    TELL(state, "weigh the training rows in place of repeating them");
    return NULL;
}

const relation_def tabular_relation_weights_as_repeats = {
    .name = "weights_as_repeats",
    .summary = "Weigh rows by 1, 2 or 3, against giving them that many times.",
    .weighs = TRUE,
    .apply = apply,
};
