#include "tabular/cases/pair.h"
#include "tabular/relations/edits.h"

static const char *apply(problem *state, G_GNUC_UNUSED relation_step *step)
{
    TELL(state, "give the global random generators another seed");
    return use_model(state, USAGE_OTHER_SEED);
}

const tabular_relation relation_global_randomness = {
    .base.name = "global_randomness",
    .base.summary = "Its result follows the global random generators, which Instar seeds before each fit.",
    .base.meaning = "As a design: its caller seeds them. As a fault: no two trainings are alike.",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_TRAIT,
    .tasks = FOR_ALL_TASKS,
    .keeps_training = TRUE,
    .default_cases = 1,
    .apply = apply,
    .review = trace_randomness,
};
