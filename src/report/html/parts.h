/* The parts of the HTML page. Each appends nothing when its data is absent. */
#pragma once

#include <math.h>

#include "report/markup.h"
#include "report/report.h"

/* Of one outcome. Its figure is empty, or one of:
 *   a sweep: {parameter, metric, expect, tolerance, points: [{label, mean, seeds, status, low, high}]}, where
 * the last three concern the change from the point before; a counterexample: {story, source, followup}, each
 * side {columns, rows: [{role, cells, answer, expected}]}. */
void html_sweep(GString *out, const outcome *result);
void html_model_distance(GString *out, const outcome *result);
void html_sides(GString *out, const outcome *result);

/* Of the whole report. */
void html_runs(GString *out, const findings *found);
void html_kill_matrix(GString *out, const findings *found);
void html_mutants(GString *out, const findings *found);

/* "" when the key holds no text. */
static inline const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* NaN when the key holds no number. */
static inline double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}
