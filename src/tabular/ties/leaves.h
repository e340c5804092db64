/* Finds the tied leaves of a tree that gives no scores, from how its two models label their own training
 * rows. A tied leaf that goes to another class takes as many rows from right to wrong as from wrong to right.
 */
#pragma once

#include "tabular/problem.h"

/* The problem with its training rows as its test rows. */
problem *leaves_question(const problem *side);

/* Whether some training rows went from the follow-up's label `expected` to `actual`, and as many of them
 * belong to the one class as to the other. The labels are the answers to the two questions. */
gboolean leaves_were_tied(const problem *source, const uint32_t *source_labels, const problem *followup,
                          const uint32_t *followup_labels, uint32_t expected, uint32_t actual);
