#include "tabular/relations/relation.h"

static const char *apply(problem *state, G_GNUC_UNUSED relation_step *step)
{
    TELL(state, "change nothing");
    return NULL;
}

const tabular_relation relation_rerun = {
    .base.name = "rerun",
    .base.summary = "Train and predict again on the same rows.",
    .base.method = &label_pairs,
    .base.control = CONTROL_REPEATS,
    .keeps_training = TRUE,
    .apply = apply,
};
