#include "tabular/cases/pair.h"

static const char *apply(problem *state, G_GNUC_UNUSED relation_step *step)
{
    TELL(state, "change nothing");
    return NULL;
}

const tabular_relation relation_rerun = {
    .base.name = "rerun",
    .base.summary = "Train and predict again on the same rows.",
    .base.meaning = "Two trainings on the same rows give different answers.",
    .base.usual_cause = "a random generator without a seed, or state that outlives a model",
    .base.method = &label_pairs,
    .base.control = CONTROL_REPEATS,
    .keeps_training = TRUE,
    .tasks = FOR_ALL_TASKS,
    .suits_trained = TRUE,
    .review = trace_randomness,
    .apply = apply,
};
