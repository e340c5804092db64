#include <math.h>

#include "tabular/relations/draws.h"

static void exchange(data_table *table, size_t column, const uint32_t *image)
{
    for (size_t row = 0; row < table->n_rows; row++) {
        double *cell = &table_row(table, row)[column];
        if (!isnan(*cell))
            *cell = image[(size_t)*cell];
    }
}

static const char *apply(problem *state, relation_step *step)
{
    for (size_t column = 0; column < state->train->n_columns; column++) {
        const table_column *kind = &state->train->columns[column];
        if (!kind->nominal || (!state->categorical && column_content_of(kind) != COLUMN_CATEGORIES))
            continue;
        g_autofree uint32_t *image =
            draw_permutation(step, column_key(state, column), state->train->columns[column].n_values);
        exchange(state->train, column, image);
        exchange(state->test, column, image);
    }
    TELL(state, "exchange the values within each nominal column");
    return NULL;
}

const tabular_relation relation_rename_values = {
    .base.name = "rename_values",
    .base.summary = "Exchange the values within each nominal column.",
    .base.meaning = "The model depends on how categories are spelled.",
    .base.usual_cause = "categories that are coded as ordered numbers",
    .base.method = &label_pairs,
    .needs_nominal = TRUE,
    .tasks = FOR_PREDICTORS,
    .keeps_scores = TRUE,
    .theme = THEME_COLUMNS,
    .apply = apply,
};
