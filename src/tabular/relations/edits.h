/* Changes that several relations make. */
#pragma once

#include <math.h>

#include "tabular/relations/draws.h"

/* Leaves checked only the test rows that are expected to have `label`, or with `wanted` FALSE, another. */
void check_only(problem *state, uint32_t label, gboolean wanted);

/* The training rows that have `label`, or with `wanted` FALSE, another. Free with g_free. */
size_t *rows_of_class(const problem *state, uint32_t label, gboolean wanted, size_t *n_rows);

/* Inserts a column for the codes 0 to n_codes-1, to be filled by the caller. It is numeric unless all others
 * are nominal, so a program that parses numbers is never handed words. */
void insert_coded_column(problem *state, size_t position, const char *stem, size_t n_codes);

/* Gives the training row a new class that stands in for its own. `stand_ins` starts as zeros, one a class. */
void move_to_new_class(problem *state, size_t row, uint32_t *stand_ins);

/* x becomes factor * x + offset, in training and test rows. */
void map_column(problem *state, size_t column, double factor, double offset);

/* The weights, made all ones if there were none. */
double *ensure_weights(problem *state);

/* Has the follow-up put its model to that use. NULL, or why it cannot. */
const char *use_model(problem *state, const char *usage);

/* Gives every fifth test row a category that no training row has, and leaves only the others checked. */
const char *give_new_category(problem *state, relation_step *step);

gboolean find_rule_column(const problem *state, const relation_step *step, size_t *column);

/* Lets the answers move the rule's way. NULL, or why they cannot. */
const char *expect_direction(problem *state, const domain_rule *rule);

/* A row that this leaves as it was could show nothing, and is no longer checked. */
void change_test_cell(problem *state, size_t row, size_t column, double value);
