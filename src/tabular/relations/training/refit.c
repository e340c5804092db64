#include "tabular/cases/compare_scores.h"
#include "tabular/cases/score_gaps.h"
#include "tabular/relations/edits.h"

static const char fitted_twice[] = "the same rows twice";
static const double CLEAR_OF_CHANCE = 3, CLEAR_OF_NOISE = 2, LARGE_GAP = 0.1;

static const char *apply(problem *state, G_GNUC_UNUSED relation_step *step)
{
    TELL(state, "fit the same model on other rows first");
    return use_model(state, USAGE_AFTER_OTHER_ROWS);
}

/* A model that keeps its own random generator differs after any fit, and rightly so. */
static void review(test_case *pair)
{
    const subject_run *twice = pair_find_probes(pair, fitted_twice);
    if (!twice) {
        pair_add_probe(pair, fitted_twice, pair_source_for(pair, USAGE_AFTER_SAME_ROWS, MODEL_FRESH));
        pair_add_probe(pair, fitted_twice, drop_some_rows(pair, 0));
        return;
    }
    const run_gaps after_same = gaps_between(&pair->runs[SOURCE], twice);
    const double after_other =
        pair->n_steps == 1 ? gaps_between(&pair->runs[SOURCE], &pair->runs[FOLLOWUP]).mean : 0;
    if (after_other <= CLEAR_OF_NOISE * gaps_between(&pair->runs[SOURCE], twice + 1).mean &&
        pair->n_steps == 1 && !pair->excuse)
        pair->excuse = g_strdup("it differs about as much when a few rows are dropped, so the first fit may "
                                "only have moved its random draws");
    if (after_same.largest > ROUNDING_GAP &&
        after_other < fmax(LARGE_GAP, CLEAR_OF_CHANCE * after_same.mean) && !pair->excuse)
        pair->excuse = g_strdup(
            "it differs after a fit on the same rows too, as a model with its own random generator may");
}

const tabular_relation relation_refit = {
    .base.name = "refit",
    .base.summary = "Fit the model on other rows first.",
    .base.meaning = "A second fit keeps something of the first.",
    .base.usual_cause =
        "a scaler, vocabulary or network that is made once and not reset, or a list that each fit appends to",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_ALL_TASKS,
    .keeps_training = TRUE,
    .default_cases = 1,
    .apply = apply,
    .review = review,
};
