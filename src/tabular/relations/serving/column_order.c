#include "tabular/relations/serving/column_places.h"

static void review(test_case *pair)
{
    gboolean by_position;
    if (ask_whether_by_position(pair, &by_position) && by_position)
        pair_skip(pair, "the subject goes by position alone, which is the trait reads_by_position");
}

const tabular_relation relation_column_order = {
    .base.name = "column_order",
    .base.summary = "Reorder the test frame's columns; the model must answer alike, or refuse.",
    .base.meaning =
        "The model reads some columns by name and others by position, so it silently mixes them up.",
    .base.usual_cause = "to_numpy() or .values on a frame that was not first put in the training order",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_KEEPS_MODEL | SUBJECT_TAKES_FRAMES,
    .role = ROLE_GENERAL,
    .tasks = FOR_ALL_TASKS,
    .keeps_training = TRUE,
    .only_serves = TRUE,
    .min_columns = 2,
    .default_cases = 2,
    .apply = reorder_test_columns,
    .review = review,
};
