#include "tabular/relations/edits.h"

const tabular_relation relation_new_category = {
    .base.name = "new_category",
    .base.summary =
        "Give a few test rows a category that training never saw; the other rows must not notice.",
    .base.meaning = "A new category in one row changes the answers of others.",
    .base.usual_cause = "encoding each batch by its own categories",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_TAKES_NEW_VALUES,
    .role = ROLE_GENERAL,
    .tasks = FOR_ALL_TASKS,
    .keeps_training = TRUE,
    .only_serves = TRUE,
    .needs_nominal = TRUE,
    .may_refuse = TRUE,
    .default_cases = 2,
    .apply = give_new_category,
};
