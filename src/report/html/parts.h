/* The parts of the HTML page. Each appends nothing when its data is absent. */
#pragma once

#include "report/fields.h"
#include "report/markup.h"
#include "report/report.h"

/* Of one outcome. Its figure is empty, a sweep (see report/sweep/sweep.h), or a counterexample: {story,
 * source, followup}, each side {columns, rows: [{role, cells, answer, expected}]}. */
void html_setup(GString *out, const outcome *result);
void html_sweep(GString *out, const findings *found, const outcome *result);
void html_model_distance(GString *out, const outcome *result);
void html_sides(GString *out, const outcome *result);

/* Of an outcome's evidence or a run's extras. Without `run`, each item names its own. */
void html_reconstructions(GString *out, const json_t *list, const char *run);

/* Of the whole report. */
void html_runs(GString *out, const findings *found);
void html_kill_matrix(GString *out, const findings *found);
void html_mutants(GString *out, const findings *found);
