/* How far two models lie apart, and where. */
#pragma once

#include "federated/config/spec.h"
#include "federated/result.h"

typedef struct {
    double largest; /* NaN if a weight is not finite; infinite if the models' sizes differ. */
    gboolean same_bits;
    size_t index;       /* Of the largest difference. */
    size_t n_beyond;    /* Weights that differ by more than the tolerance, */
    size_t first, last; /* and the range that holds them. */
    size_t counts[2];
} model_difference;

/* Both must have kept their weights. */
model_difference model_compare(const snapshot *a, const snapshot *b, double tolerance);

/* Names the tensor, if the spec's model is ours. */
char *model_difference_describe(const model_difference *difference, const run_spec *spec);
