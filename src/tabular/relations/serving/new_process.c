#include "tabular/relations/edits.h"

static const char *apply(problem *state, G_GNUC_UNUSED relation_step *step)
{
    TELL(state, "pickle the fitted model, and load it in another process");
    return use_model(state, USAGE_NEW_PROCESS);
}

const tabular_relation relation_new_process = {
    .base.name = "new_process",
    .base.summary = "Load the pickled model in another process.",
    .base.meaning = "The model answers otherwise where it is served.",
    .base.usual_cause =
        "fitted state in a global or a class attribute, or hash() of text, which differs between processes",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_ALL_TASKS,
    .keeps_training = TRUE,
    .only_serves = TRUE,
    .is_slow = TRUE,
    .default_cases = 1,
    .apply = apply,
};
