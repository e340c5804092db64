#pragma once

#include <instar/instar.h>

#include "report/report.h"

/* Takes `found`, which the source reports on. */
instar_results *results_new(findings *found, const report_source *source);
