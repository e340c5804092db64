/* The evidence that a federated program learns from its rows: other labels move its weights. */
#pragma once

#include "federated/cases/compared_runs.h"

variant with_other_labels(const run_spec *spec);

/* How far they moved the weights. Without weights: infinite if any metric changed, and else 0. NaN if
 * training diverged. */
double other_labels_effect(const training *original, const training *relabelled);

/* A program that never trains gives the same model under every change, and we do not know its initial
 * weights. So a case that found equal models runs its source once more with other labels, and is unclear
 * unless they move the model. */
void check_source_learned(federated_case *self);
