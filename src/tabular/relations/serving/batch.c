#include "tabular/relations/serving/batches.h"

static const char *apply(problem *state, relation_step *step)
{
    static const batch_kind turns[] = { BATCH_ONE,          BATCH_SHUFFLED,     BATCH_TWO,
                                        BATCH_ODD,          BATCH_ONE_WITH_GAP, BATCH_WITHOUT_GAPS,
                                        BATCH_WITH_GAPS,    BATCH_ONE_CATEGORY, BATCH_ONE_CATEGORY,
                                        BATCH_ONE_CATEGORY, BATCH_ONE_ANSWER,   BATCH_ONE };
    return take_batch(state, step, turns[step->variant % G_N_ELEMENTS(turns)]);
}

const tabular_relation relation_batch = {
    .base.name = "batch",
    .base.summary = "Predict one row alone, or a few, or those that are alike.",
    .base.meaning = "A row's answer depends on the other rows of its batch.",
    .base.usual_cause =
        "scaling, filling, ranking or encoding by the batch's own values; rows reordered by a merge or sort; "
        "batch normalization left in training mode; a mishandled short batch",
    .base.method = &label_pairs,
    .role = ROLE_GENERAL,
    .tasks = FOR_ALL_TASKS,
    .keeps_training = TRUE,
    .only_serves = TRUE,
    .default_cases = 12,
    .apply = apply,
};
