/* Cuts a failing case down, by its input's own dimensions, while it stays the same failure. */
#pragma once

#include "engine/test_case.h"

/* Few enough parts of the first dimension to follow by hand. */
enum { SMALL_ENOUGH = 6 };

/* Each replaces *failure by a smaller case, as long as *budget lasts. `seed` varies the samples tried. */
void shrink(runner *means, test_case **failure, uint64_t seed, int *budget);

/* Finishes the dimensions that `shrink` leaves until last. */
void shrink_last(runner *means, test_case **failure, int *budget);
