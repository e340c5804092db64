#include "tabular/relations/edits.h"

static const char *apply(problem *state, relation_step *step)
{
    double *weights = ensure_weights(state);
    for (size_t row = 0; row < state->train->n_rows; row++)
        weights[row] *= (double)(1 + draw_bits(step, state->train_ids[row]) % 3);
    TELL(state, "weigh the training rows in place of repeating them");
    return NULL;
}

const tabular_relation relation_weights_as_repeats = {
    .base.name = "weights_as_repeats",
    .base.summary = "Weigh rows by 1, 2 or 3, against giving them that many times.",
    .base.meaning = "A weight of n is not the same as n copies of a row.",
    .base.usual_cause = "a sum or count that leaves the weights out, or weights that mean precision",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_WEIGHS_ROWS,
    .tasks = FOR_PREDICTORS,
    .theme = THEME_ROWS,
    .apply = apply,
};
