/* Comparators for labels and for arrays of numbers. series.h has the one for a rule over several runs. */
#pragma once

#include "engine/test_case.h"

/* In place of a label. */
#define LABEL_ABSTAINED UINT32_MAX

typedef enum { ROW_EQUAL, ROW_DIFFERS, ROW_EXCUSED, ROW_UNANSWERED, ROW_NOT_CHECKED } row_result;

/* `excused` says that the row may rightly have either label, or none. */
static inline row_result compare_labels(uint32_t expected, uint32_t actual, gboolean excused)
{
    if (expected == LABEL_ABSTAINED || (actual == LABEL_ABSTAINED && excused))
        return ROW_UNANSWERED;
    return excused ? ROW_EXCUSED : actual == expected ? ROW_EQUAL : ROW_DIFFERS;
}

void row_counts_add(row_counts *counts, row_result row);

/* The result of a case that has these rows. */
case_result row_counts_result(const row_counts *counts);

typedef struct {
    double largest; /* NaN if an item is not finite; infinite if the arrays' sizes differ. */
    gboolean same_bits;
    size_t index;       /* Of the largest difference. */
    size_t n_beyond;    /* How many items differ by more than the tolerance, */
    size_t first, last; /* and the range that holds them. */
    size_t counts[2];
} array_difference;

array_difference compare_arrays(const output_array *a, const output_array *b, double tolerance);

gboolean array_is_finite(const output_array *array);
