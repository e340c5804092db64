#include "tabular/relations/edits.h"

static const char *apply(problem *state, G_GNUC_UNUSED relation_step *step)
{
    TELL(state, "predict other rows before and after, and these rows twice");
    return use_model(state, USAGE_AMONG_CALLS);
}

const tabular_relation relation_predict_twice = {
    .base.name = "predict_twice",
    .base.summary = "Predict the same rows again, among other calls.",
    .base.meaning = "One fitted model gives one row different answers.",
    .base.usual_cause = "dropout or noise left on, state that predict updates, a cache with a weak key, or a "
                        "reused output buffer",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_KEEPS_MODEL,
    .base.control = CONTROL_REPEATS,
    .role = ROLE_GENERAL,
    .tasks = FOR_ALL_TASKS,
    .keeps_training = TRUE,
    .suits_trained = TRUE,
    .default_cases = 1,
    .apply = apply,
};
