#include "tabular/relations/edits.h"

/* Small steps find a local dip, and large ones a trend. None goes past the greatest value in training. */
static const char *apply(problem *state, relation_step *step)
{
    static const double deviations[] = { 1, 0.3, 0.1, 3 };
    size_t column;
    if (!find_rule_column(state, step, &column))
        return CHOICE_IS_GONE;
    const char *obstacle = expect_direction(state, step_relation(step)->rule);
    if (obstacle)
        return obstacle;
    const moments spread = column_moments(state->train, column);
    for (size_t row = 0; row < state->test->n_rows; row++) {
        const double cell = table_row(state->test, row)[column];
        const double rise = spread.deviation * deviations[step->variant % G_N_ELEMENTS(deviations)] *
                            (0.5 + draw_share(step, state->rows[row].id));
        change_test_cell(state, row, column,
                         isnan(cell)
                             ? cell
                             : fmax(cell, fmin(cell + (spread.are_whole ? ceil(rise) : rise), spread.most)));
    }
    TELL(state, "raise '%s' in each test row", state->test->columns[column].name);
    return NULL;
}

const tabular_relation relation_monotonic = {
    .base.name = "monotonic",
    .base.summary =
        "Raising `column` in a test row does not lower (or raise) the value, or the score of `label`.",
    .base.meaning = "The model goes against a direction that you know.",
    .base.usual_cause =
        "a flexible model without a monotonic constraint, or a constraint with the wrong sign or column",
    .base.method = &label_pairs,
    .role = ROLE_RULE,
    .keeps_training = TRUE,
    .only_serves = TRUE,
    .tasks = FOR_PREDICTORS,
    .default_cases = 12,
    .apply = apply,
};
