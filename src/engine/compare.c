#include "engine/compare.h"

#include <math.h>
#include <string.h>

void row_counts_add(row_counts *counts, row_result row)
{
    counts->compared += row == ROW_EQUAL || row == ROW_DIFFERS;
    counts->violating += row == ROW_DIFFERS;
    counts->excused += row == ROW_EXCUSED;
    counts->abstained += row == ROW_UNANSWERED;
}

case_result row_counts_result(const row_counts *counts)
{
    if (counts->compared)
        return counts->violating ? CASE_VIOLATED : CASE_HELD;
    return counts->excused || counts->abstained ? CASE_UNCLEAR : CASE_SKIPPED;
}

gboolean array_is_finite(const output_array *array)
{
    for (size_t i = 0; i < array->count; i++)
        if (!isfinite(output_array_at(array, i)))
            return FALSE;
    return TRUE;
}

array_difference compare_arrays(const output_array *a, const output_array *b, double tolerance)
{
    array_difference difference = { .counts = { a->count, b->count } };
    const gboolean finite = array_is_finite(a) && array_is_finite(b);
    difference.same_bits =
        a->count == b->count && a->type == b->type && memcmp(a->items, b->items, output_array_size(a)) == 0;
    if (!finite || a->count != b->count) {
        difference.largest = finite ? INFINITY : NAN;
        return difference;
    }
    for (size_t i = 0; !difference.same_bits && i < a->count; i++) {
        const double gap = fabs(output_array_at(a, i) - output_array_at(b, i));
        if (gap > tolerance) {
            difference.first = difference.n_beyond++ ? difference.first : i;
            difference.last = i;
        }
        if (gap > difference.largest) {
            difference.largest = gap;
            difference.index = i;
        }
    }
    return difference;
}
