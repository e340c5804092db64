/* Groups among numbers on a line. */
#pragma once

#include "base/rng.h"

/* If the gap statistic of Tibshirani, Walther and Hastie (2001) finds more than one cluster among the finite
 * `values`, the least value of the upper part of their best split in two. Otherwise infinity. It compares
 * them with `n_references` >= 2 uniform samples. */
double clusters_upper_start(const double *values, size_t count, size_t n_references, rng *stream);
