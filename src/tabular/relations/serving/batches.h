/* Ways to pick some of the test rows, which a model that looks at its whole batch answers otherwise. */
#pragma once

#include "tabular/relations/draws.h"

typedef enum {
    BATCH_ONE_WITH_GAP,
    BATCH_WITH_GAPS,
    BATCH_WITHOUT_GAPS,
    BATCH_ONE,
    BATCH_SHUFFLED,
    BATCH_TWO,
    BATCH_ODD,
    BATCH_ONE_CATEGORY,
    BATCH_ONE_ANSWER,
} batch_kind;

/* Keeps those rows, in another order. NULL, or why there are none. */
const char *take_batch(problem *state, const relation_step *step, batch_kind kind);

/* Makes a few numbers of the test rows missing. */
void punch_gaps(problem *state, relation_step *step);
