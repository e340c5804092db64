/* The rows of a large table that a suite tests on. */
#pragma once

#include "data/tables/table.h"

/* The indices of `n_rows` of its rows, ascending, with each class in its share. Free with g_free. */
size_t *sample_choose_rows(const data_table *table, size_t n_rows, uint64_t seed);

/* Forgets the classes and nominal values that no row has, so that no run has to carry them. */
void sample_drop_unused_texts(data_table *table);
