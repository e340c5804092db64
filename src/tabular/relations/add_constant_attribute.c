#include <math.h>

#include "tabular/relations/edits.h"

/* The mean of a number with no short binary form is often not that number, so its variance is not quite 0. */
static double draw_constant(const relation_step *step)
{
    static const double usual[] = { 123.456, 0, 1, -0.7 };
    const size_t turn = step->variant % (G_N_ELEMENTS(usual) + 3);
    return turn < G_N_ELEMENTS(usual) ? usual[turn] : round(draw_share(step, 0) * 2e5) / 1e3;
}

static const char *apply(problem *state, relation_step *step)
{
    const size_t position = draw_position(state, step);
    insert_coded_column(state, position, "constant", 1);
    const double value =
        state->categorical || state->train->columns[position].nominal ? 0 : draw_constant(step);
    for (size_t row = 0; row < state->train->n_rows; row++)
        table_row(state->train, row)[position] = value;
    for (size_t row = 0; row < state->test->n_rows; row++)
        table_row(state->test, row)[position] = value;
    TELL(state, "insert a column holding %g as column %zu", value, position + 1);
    return NULL;
}

const tabular_relation relation_add_constant_attribute = {
    .base.name = "add_constant_attribute",
    .base.alias = "MR-1",
    .base.summary = "Insert a column that holds one value.",
    .base.meaning = "A column that says nothing changes the model.",
    .base.usual_cause = "a division by a variance of zero, or columns that are taken by position",
    .base.method = &label_pairs,
    .tasks = FOR_PREDICTORS,
    .theme = THEME_COLUMNS,
    .adds_column = TRUE,
    .apply = apply,
};
