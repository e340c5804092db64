#include "tabular/relations/edits.h"

static const char *apply(problem *state, relation_step *step)
{
    TELL(state,
         step->variant % 2 ? "shuffle the test frame's index" : "give the test frame an index with gaps");
    return use_model(state, step->variant % 2 ? USAGE_SHUFFLED_INDEX : USAGE_SCATTERED_INDEX);
}

const tabular_relation relation_test_index = {
    .base.name = "test_index",
    .base.summary = "Give the test frame another index.",
    .base.meaning = "Answers depend on the frame's index, as after train_test_split.",
    .base.usual_cause = "joining or assigning a Series or frame that has a fresh index",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_KEEPS_MODEL | SUBJECT_TAKES_FRAMES,
    .role = ROLE_GENERAL,
    .tasks = FOR_ALL_TASKS,
    .keeps_training = TRUE,
    .only_serves = TRUE,
    .default_cases = 2,
    .apply = apply,
};
