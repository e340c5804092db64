#include "tabular/relations/relation.h"

static const char *apply(problem *state, G_GNUC_UNUSED relation_step *step)
{
    TELL(state, "change nothing");
    return NULL;
}

const relation_def tabular_relation_rerun = {
    .name = "rerun",
    .summary = "Train and predict again on the same rows.",
    .apply = apply,
};
