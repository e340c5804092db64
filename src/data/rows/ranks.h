/* Numbers the distinct values of a column from 0, in ascending order. */
#pragma once

#include "data/npy.h"

/* Free with g_free. `order` is NULL, or has room for the positions in ascending order of their values. */
uint32_t *rank_numbers(const double *values, size_t count, size_t *n_distinct, uint32_t *order);

/* The same for an array's rows, which compare as numbers if each is one, and else as texts do. */
uint32_t *rank_rows(const npy_array *array, size_t *n_distinct, uint32_t *order);
