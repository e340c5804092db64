#include "tabular/relations/edits.h"

static const char *apply(problem *state, G_GNUC_UNUSED relation_step *step)
{
    TELL(state, "compare the inputs of fit and predict with copies");
    return use_model(state, USAGE_WATCH_INPUTS);
}

const tabular_relation relation_inputs_unchanged = {
    .base.name = "inputs_unchanged",
    .base.summary = "Fit and predict must leave their inputs as they were.",
    .base.meaning = "The caller's data is changed, so its next use gets other numbers.",
    .base.usual_cause = "an assignment to X or y, or inplace=True, without a copy",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_ALL_TASKS,
    .keeps_training = TRUE,
    .only_serves = TRUE,
    .default_cases = 1,
    .apply = apply,
};
