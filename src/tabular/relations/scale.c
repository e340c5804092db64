#include <math.h>

#include "tabular/relations/edits.h"

static int draw_moderate_exponent(const problem *state, const relation_step *step)
{
    const int size = 1 + (int)(draw_bits(step, 0) % MODERATE_EXPONENT);
    const int exponent = draw_bits(step, 1) % 2 ? size : -size;
    /* Several steps together must stay moderate too. */
    return fabs(state->stretch + exponent) > MODERATE_EXPONENT ? -exponent : exponent;
}

static const char *apply(problem *state, relation_step *step)
{
    int exponent = draw_extreme_exponent(step);
    if (!exponent)
        exponent = draw_moderate_exponent(state, step);
    for (size_t column = 0; column < state->train->n_columns; column++)
        if (!state->train->columns[column].nominal)
            map_column(state, column, ldexp(1, exponent), 0);
    state->stretch += exponent;
    TELL(state, "multiply every number by 2^%d", exponent);
    return NULL;
}

const tabular_relation relation_scale = {
    .base.name = "scale",
    .base.summary = "Multiply every numeric column by one power of two.",
    .base.meaning = "The model depends on the unit of its numbers.",
    .base.usual_cause = "columns that are not standardized, or a fixed threshold or epsilon",
    .base.method = &label_pairs,
    .needs_numeric = TRUE,
    .tasks = FOR_PREDICTORS,
    .theme = THEME_COLUMNS,
    .apply = apply,
};
