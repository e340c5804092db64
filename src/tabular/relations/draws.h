/* How relations choose their parameters. A draw about a row or column depends on its id or name alone,
 * never on its place or on the others, so it survives shrinking. */
#pragma once

#include "tabular/relations/relation.h"

/* What a relation returns when shrinking has cut away the thing that its step had chosen. */
#define CHOICE_IS_GONE "what it chose is no longer there"

/* Scales within 2^-4 to 2^4 are moderate. */
enum { MODERATE_EXPONENT = 4 };

uint64_t draw_bits(const relation_step *step, uint64_t key);
double draw_share(const relation_step *step, uint64_t key); /* In [0, 1). */

uint32_t column_key(const problem *state, size_t column);

/* Each is FALSE when the choice is gone. Classes and columns take turns. */
gboolean draw_class(const problem *state, relation_step *step, uint32_t *label);
gboolean draw_column(const problem *state, relation_step *step, size_t *column);
gboolean draw_two_columns(const problem *state, relation_step *step, size_t *first, size_t *second);

/* First, last or in the middle: a place for a new column. */
size_t draw_position(const problem *state, const relation_step *step);

/* The indices 0 to n-1, ordered by a draw on each one's key. Free with g_free. */
size_t *draw_order(const relation_step *step, const uint32_t *keys, size_t n);

/* A permutation of n things, which is the identity only if n < 2. Free with g_free. */
uint32_t *draw_permutation(const relation_step *step, uint64_t key, size_t n);

/* Every third case of a single relation is extreme. Returns 0, or an exponent from -30 to 30. */
int draw_extreme_exponent(relation_step *step);
