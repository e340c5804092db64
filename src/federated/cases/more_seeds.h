#pragma once

#include "federated/cases/compared_runs.h"

/* One seed can break a monotone rule by luck. This runs the two ends of each violated step under more seeds,
 * as many as it takes to tell, and judges the case anew by those. `series` is the first seed's. */
void retry_violated_steps(federated_case *self, const rule_series *series);
