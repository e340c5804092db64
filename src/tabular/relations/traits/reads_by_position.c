#include "tabular/relations/serving/column_places.h"

static void review(test_case *pair)
{
    gboolean by_position;
    if (ask_whether_by_position(pair, &by_position) && !by_position)
        pair_acquit(pair);
}

const tabular_relation relation_reads_by_position = {
    .base.name = "reads_by_position",
    .base.summary = "It ignores the names of a frame's columns, and takes their order on trust.",
    .base.meaning =
        "As a design: callers keep the order. As a fault: a frame in another order is silently misread.",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_KEEPS_MODEL | SUBJECT_TAKES_FRAMES,
    .role = ROLE_TRAIT,
    .tasks = FOR_ALL_TASKS,
    .keeps_training = TRUE,
    .only_serves = TRUE,
    .min_columns = 2,
    .default_cases = 1,
    .apply = reorder_test_columns,
    .review = review,
};
