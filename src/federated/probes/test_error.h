/* For a program on rows whose accuracy cannot show that it learns, as in regression: the error that it
 * reports on the test rows. Its unit is not known, so it is only ever compared with itself. */
#pragma once

#include "federated/probes/controls.h"

typedef struct test_error {
    const char *reported; /* The first metric that is a known kind of error, or NULL. */
    const char *metric;   /* The first of those that wrong test targets change, or NULL. */
} test_error;

/* Both are NULL for images, and wherever an accuracy must show what was learned. */
const test_error *test_error_of(probe *self);

/* That metric, with the sign that makes lower better. Infinite if the run stops or diverges. */
double error_of(probe *self, recipe how);

/* Whether training ends no worse than it starts, and better than training on wrong targets, under each of a
 * few seeds. There must be a metric. */
gboolean lowers_error(probe *self, recipe how);
