#include "tabular/relations/edits.h"

static const char *apply(problem *state, relation_step *step)
{
    TELL(state, step->variant % 2 ? "give the training frame and a Series of targets one shuffled index"
                                  : "give the training frame an index with gaps");
    return use_model(state, step->variant % 2 ? USAGE_SERIES_TARGET : USAGE_TRAINING_INDEX);
}

const tabular_relation relation_train_index = {
    .base.name = "train_index",
    .base.summary = "Give the training frame another index, and the target as a Series.",
    .base.meaning = "The fitted model depends on the frame's index, as after train_test_split.",
    .base.usual_cause = "joining or assigning a Series with a fresh index, such as pd.Series(y), or indexing "
                        "a Series by position",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_KEEPS_MODEL | SUBJECT_TAKES_FRAMES,
    .role = ROLE_GENERAL,
    .tasks = FOR_ALL_TASKS,
    .keeps_training = TRUE,
    .default_cases = 2,
    .apply = apply,
};
