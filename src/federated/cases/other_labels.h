/* The evidence that a federated program learns from its rows: other labels move its weights. */
#pragma once

#include "federated/cases/compared_runs.h"

variant with_other_labels(const run_spec *spec);

/* How far they moved the weights. Without weights: infinite if any metric changed, and else 0. NaN if
 * training diverged. */
double other_labels_effect(const training *original, const training *relabelled);
