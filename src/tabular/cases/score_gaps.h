/* How far apart two runs' answers for a row are. A gap of 1 is a whole unit: all of a probability, the
 * targets' deviation, or the size of a transformed column. */
#pragma once

#include <math.h>

#include "tabular/cases/pair.h"

/* Gaps up to this are rounding. The largest seen in correct code is 4e-7. */
#define ROUNDING_GAP 1e-4

typedef struct {
    const problem *asked;
    const uint32_t *labels;
    scores values;
    double *units; /* One for each column of the values. */
} reference_run;

/* Without `with_scores`, a classifier is compared by its labels alone. */
reference_run reference_from(const subject_run *run, gboolean with_scores);
void reference_clear(reference_run *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reference_run, reference_clear)

/* Between one column of the reference and a value. With a `direction`, a move that way is no gap. */
double gap_at(const reference_run *self, size_t row, size_t column, double value, int direction);

/* The largest gap between the reference's row and a row of the same model, and the column that has it. */
double row_gap(const reference_run *self, size_t row, scores other, size_t other_row, size_t *column);

/* Over all rows of a run on the same test rows, where another label is a gap of 1. NaN if it did not answer.
 */
typedef struct {
    double largest, mean;
} run_gaps;

run_gaps gaps_between(const subject_run *reference, const subject_run *other);
