#include "tabular/relations/edits.h"

static const char *apply(problem *state, G_GNUC_UNUSED relation_step *step)
{
    TELL(state, "fit a second instance on other rows, before the first predicts");
    return use_model(state, USAGE_SECOND_INSTANCE);
}

const tabular_relation relation_second_instance = {
    .base.name = "second_instance",
    .base.summary = "Fit a second instance on other rows; the first must not notice.",
    .base.meaning = "Two models share fitted state.",
    .base.usual_cause =
        "a class attribute, a mutable default argument, or a step that is made once at the top of the module",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_ALL_TASKS,
    .keeps_training = TRUE,
    .default_cases = 1,
    .apply = apply,
};
