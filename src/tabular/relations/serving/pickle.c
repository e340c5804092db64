#include "tabular/relations/edits.h"

static const char *apply(problem *state, G_GNUC_UNUSED relation_step *step)
{
    TELL(state, "pickle the fitted model, and load it");
    return use_model(state, USAGE_PICKLED);
}

const tabular_relation relation_pickle = {
    .base.name = "pickle",
    .base.summary = "Pickle the fitted model and load it.",
    .base.meaning = "A saved model answers otherwise than the one that was tested.",
    .base.usual_cause = "fitted state that __getstate__ drops or rounds, or that __setstate__ resets",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_ALL_TASKS,
    .keeps_training = TRUE,
    .only_serves = TRUE,
    .default_cases = 1,
    .apply = apply,
};
