/* What scores add to the comparison of a pair's labels. Each revises the result of every row of the
 * follow-up, or adds probes, after which the case is compared again. */
#pragma once

#include "tabular/cases/pair.h"

/* Both runs train on the same rows, so their answers must agree within rounding. */
void compare_within_rounding(test_case *pair, row_result *results);

/* They train on different rows, so their answers must agree within what dropping a few rows does. */
void compare_within_noise(test_case *pair, row_result *results);

/* The source without a few of its training rows; another few for each `index`. */
problem *drop_some_rows(const test_case *pair, size_t index);
