#include "tabular/cases/score_gaps.h"
#include "tabular/relations/edits.h"

static const char as_floats[] = "floats, with and without their fractions";
static const double MUCH_NEARER = 0.25;

static const char *apply(problem *state, G_GNUC_UNUSED relation_step *step)
{
    TELL(state, "give the test frame's columns of whole numbers as integers");
    return use_model(state, USAGE_INTEGER_COLUMNS);
}

static problem *with_floats(const problem *followup, gboolean cuts_fractions)
{
    problem *asked = problem_copy(followup);
    asked->usage = NULL;
    for (size_t i = 0; cuts_fractions && i < asked->test->n_rows * asked->test->n_columns; i++) {
        double *cell = &table_row(asked->test, i / asked->test->n_columns)[i % asked->test->n_columns];
        *cell = trunc(*cell);
    }
    return asked;
}

/* A model may rightly tell the dtypes apart, as when it spells its codes "3" or "3.0". */
static void review(test_case *pair)
{
    const subject_run *floats = pair_find_probes(pair, as_floats), *integers = &pair->runs[FOLLOWUP];
    if (!floats) {
        pair_add_probe(pair, as_floats, with_floats(pair_input(pair, FOLLOWUP), FALSE));
        pair_add_probe(pair, as_floats, with_floats(pair_input(pair, FOLLOWUP), TRUE));
        return;
    }
    const double by_dtype = gaps_between(integers, floats).mean;
    const double from_cut = gaps_between(integers, floats + 1).mean;
    if (by_dtype != 0 && !(from_cut < MUCH_NEARER * by_dtype))
        pair_acquit(pair);
    if (by_dtype != 0 && isnan(from_cut - by_dtype))
        pair_skip(pair, "it refuses rows without fractions, so the cause of a difference is unknown");
}

const tabular_relation relation_integer_columns = {
    .base.name = "integer_columns",
    .base.summary = "Give whole columns as integers; the other columns must keep their fractions.",
    .base.meaning = "A column of integers, as read_csv gives it, cuts off the fractions of the others.",
    .base.usual_cause = "features stored in an array of the first column's dtype",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_KEEPS_MODEL | SUBJECT_TAKES_FRAMES,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
    .needs_numeric = TRUE,
    .keeps_training = TRUE,
    .only_serves = TRUE,
    .default_cases = 1,
    .apply = apply,
    .review = review,
};
