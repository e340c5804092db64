#include <math.h>

#include "tabular/relations/edits.h"

/* The power of two at or below the column's largest finite magnitude. */
static double column_size(const data_table *table, size_t column)
{
    double largest = 0;
    for (size_t row = 0; row < table->n_rows; row++)
        if (isfinite(table_row(table, row)[column]))
            largest = fmax(largest, fabs(table_row(table, row)[column]));
    return largest > 0 ? ldexp(1, ilogb(largest)) : 1;
}

/* One column alone is stretched or shifted, which is what exposes a threshold shared between columns. */
static const char *apply_extreme(problem *state, relation_step *step, int exponent)
{
    size_t column;
    if (!draw_column(state, step, &column))
        return CHOICE_IS_GONE;
    while (state->train->columns[column].nominal)
        column = (column + 1) % state->train->n_columns;
    const char *name = state->train->columns[column].name;
    if (exponent > 0 && step->variant / 18 % 2) {
        map_column(state, column, 1, ldexp(column_size(state->train, column), exponent));
        TELL(state, "shift the column '%s' by 2^%d times its size", name, exponent);
    } else {
        map_column(state, column, ldexp(1, exponent), 0);
        TELL(state, "multiply the column '%s' by 2^%d", name, exponent);
    }
    return NULL;
}

static const char *apply(problem *state, relation_step *step)
{
    const int exponent = draw_extreme_exponent(step);
    if (exponent)
        return apply_extreme(state, step, exponent);
    /* Few binary digits, so that whole numbers map exactly and equal gaps stay equal. */
    static const double factors[] = { 1, 1.25, 1.5, 2, 3, 4 };
    const gboolean shrinks = state->stretch > 0 || (state->stretch == 0 && draw_bits(step, 0) % 2);
    for (size_t column = 0; column < state->train->n_columns; column++) {
        if (state->train->columns[column].nominal)
            continue;
        const uint64_t key = column_key(state, column);
        const double factor = factors[draw_bits(step, key) % G_N_ELEMENTS(factors)] / (shrinks ? 4 : 1);
        const double eighths = (double)(draw_bits(step, ~key) % 17) - 8;
        map_column(state, column, factor, factor * column_size(state->train, column) * eighths / 8);
    }
    state->stretch += shrinks ? -2 : 2;
    TELL(state, "map each numeric column by its own a*x + b");
    return NULL;
}

const tabular_relation relation_affine = {
    .base.name = "affine",
    .base.summary = "Map each numeric column by its own x -> a*x + b, with a > 0.",
    .base.meaning = "The model depends on a column's unit or origin.",
    .base.usual_cause = "columns that are not standardized, or a fixed threshold or epsilon",
    .base.method = &label_pairs,
    .needs_numeric = TRUE,
    .tasks = FOR_PREDICTORS,
    .theme = THEME_COLUMNS,
    .apply = apply,
};
