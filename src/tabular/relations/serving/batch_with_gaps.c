#include "tabular/relations/serving/batches.h"

static const char *apply(problem *state, relation_step *step)
{
    if (state->categorical)
        return "to this learner a gap is one more category";
    return take_batch(state, step, step->variant % 2 ? BATCH_WITHOUT_GAPS : BATCH_WITH_GAPS);
}

const tabular_relation relation_batch_with_gaps = {
    .base.name = "batch_with_gaps",
    .base.summary = "Make some numbers missing; then predict those rows, or the others, apart.",
    .base.meaning = "What a missing number becomes depends on the rest of the batch.",
    .base.usual_cause = "filling with the batch's own mean or median, or from the row before",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_ALL_TASKS,
    .keeps_training = TRUE,
    .only_serves = TRUE,
    .needs_numeric = TRUE,
    .default_cases = 2,
    .prepare = punch_gaps,
    .apply = apply,
};
