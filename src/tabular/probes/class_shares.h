/* Tables whose columns say nothing of the class, so that only the classes' shares are left to learn. */
#pragma once

#include "tabular/probes/skill.h"

enum { SHARES_LEAST_ROWS = 50, USUAL_ONE_IN = 5 };

/* The class that sorts last. Priors in the order of frequency give it a small probability even when it is
 * common. */
uint32_t later_class(const problem *base);

/* Has each row `one_in` times: once with the later class if that `is_rare`, and else once with the first. */
problem *with_class_shares(const test_case *asker, size_t one_in, gboolean is_rare);

/* NaN if the run has none. */
double later_class_probability(const test_case *asker, size_t run);
