#include "tabular/cases/pair.h"
#include "tabular/relations/edits.h"

/* Small enough for a lost fraction to be more than rounding. */
enum { TARGET_DEVIATION = 10, FAR = 10 };

/* Rows far from all others reach the branch that has no answer. */
static void prepare(problem *state, relation_step *step)
{
    const double deviation = target_moments(state->train).deviation;
    map_targets(state->train, deviation > 0 ? TARGET_DEVIATION / deviation : 1, 0, TRUE);
    for (size_t column = 0; step->variant % 2 && column < state->test->n_columns; column++) {
        const double shift = FAR * column_moments(state->train, column).deviation;
        for (size_t row = 0; !state->test->columns[column].nominal && row < state->test->n_rows; row++)
            table_row(state->test, row)[column] += state->rows[row].id % 2 ? shift : 0;
    }
}

static const char *apply(problem *state, G_GNUC_UNUSED relation_step *step)
{
    TELL(state, "give the same whole targets as integers");
    return use_model(state, USAGE_INTEGER_TARGET);
}

/* A model for counts may round its answers. */
static void review(test_case *pair)
{
    const problem *followup = pair_input(pair, FOLLOWUP);
    const scores before = scores_of(pair->runs[SOURCE].output, pair_input(pair, SOURCE)->test->n_rows);
    const scores after = scores_of(pair->runs[FOLLOWUP].output, followup->test->n_rows);
    for (size_t row = 0; row < followup->test->n_rows; row++)
        if (!(fabs(score_at(before, followup->rows[row].source_row, 0) - score_at(after, row, 0)) <= 0.5))
            return;
    pair_acquit(pair);
}

const tabular_relation relation_integer_target = {
    .base.name = "integer_target",
    .base.summary = "Give whole targets as integers in place of floats.",
    .base.meaning = "The dtype of the targets changes the predictions.",
    .base.usual_cause = "results stored in an array of the targets' dtype, as zeros_like(y) makes, which "
                        "cuts off fractions and NaN",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_REGRESSION,
    .keeps_training = TRUE,
    .default_cases = 2,
    .prepare = prepare,
    .apply = apply,
    .review = review,
};
