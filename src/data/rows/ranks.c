#include "data/rows/ranks.h"

#include <math.h>
#include <string.h>

static uint32_t *rank(size_t count, GCompareDataFunc compare, const void *values, size_t *n_distinct,
                      uint32_t *order)
{
    g_autofree uint32_t *own_order = order ? NULL : g_new(uint32_t, count);
    order = order ? order : own_order;
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, (int)count, sizeof *order, compare, (void *)values);
    uint32_t *ranks = g_new(uint32_t, count);
    *n_distinct = 0;
    for (size_t i = 0; i < count; i++) {
        *n_distinct += i == 0 || compare(&order[i - 1], &order[i], (void *)values) != 0;
        ranks[order[i]] = *n_distinct - 1;
    }
    return ranks;
}

/* NaN comes last. */
static int order_of(double a, double b)
{
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

static int by_number(const void *left, const void *right, void *values)
{
    return order_of(((const double *)values)[*(const uint32_t *)left],
                    ((const double *)values)[*(const uint32_t *)right]);
}

uint32_t *rank_numbers(const double *values, size_t count, size_t *n_distinct, uint32_t *order)
{
    return rank(count, by_number, values, n_distinct, order);
}

static int by_row(const void *left, const void *right, void *data)
{
    const npy_array *array = data;
    const size_t size = array->n_items / array->shape[0] * array->item_size;
    const uint8_t *items = g_bytes_get_data(array->data, NULL);
    const uint8_t *a = items + *(const uint32_t *)left * size, *b = items + *(const uint32_t *)right * size;
    const npy_array letter = { .kind = 'u',
                               .big_endian = array->big_endian,
                               .item_size = array->kind == 'U' ? 4 : 1 };
    const npy_array *unit = npy_holds_numbers(array) ? array : &letter;
    for (size_t at = 0; at < size; at += unit->item_size) {
        const int order = order_of(npy_item_to_double(unit, a + at), npy_item_to_double(unit, b + at));
        if (order)
            return order;
    }
    return array->kind == 'f' ? 0 : memcmp(a, b, size); /* Ids of 64 bits may be one double. */
}

uint32_t *rank_rows(const npy_array *array, size_t *n_distinct, uint32_t *order)
{
    return rank(array->shape[0], by_row, array, n_distinct, order);
}
