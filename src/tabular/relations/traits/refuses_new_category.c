/* Only a crash counts. Other answers are the business of new_category. */
#include "tabular/cases/pair.h"
#include "tabular/relations/edits.h"

const tabular_relation relation_refuses_new_category = {
    .base.name = "refuses_new_category",
    .base.summary = "It raises on a category that training never saw.",
    .base.meaning = "As a design: bad input is stopped. As a fault: the first new customer, city or product "
                    "fails a whole batch.",
    .base.method = &label_pairs,
    .base.needs = SUBJECT_TAKES_NEW_VALUES,
    .role = ROLE_TRAIT,
    .tasks = FOR_ALL_TASKS,
    .keeps_training = TRUE,
    .only_serves = TRUE,
    .needs_nominal = TRUE,
    .default_cases = 2,
    .apply = give_new_category,
    .review = pair_acquit,
};
