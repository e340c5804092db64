/* A metric over a parameter's values: as a chart, and as files of its own.
 *
 * All of it comes from the outcome's figure, which compare_series fills and its caller names:
 *   {parameter, metric, expect, tolerance, points: [{label, value, seeds, mean, mean_low, mean_high, status,
 * low, high}]} The values are all numbers or all texts. `status`, `low` and `high` concern the change from
 * the point before. */
#pragma once

#include "engine/findings.h"
#include "report/fields.h"

/* NULL unless the outcome is a sweep. */
static inline json_t *sweep_points(const outcome *result)
{
    return json_object_get(result->figure, "points");
}

static inline size_t sweep_count_seeds(const json_t *point)
{
    return json_array_size(json_object_get(point, "seeds"));
}

/* An <svg> element without styles. */
void sweep_draw(GString *out, const json_t *figure);

/* What the chart's marks mean, in sentences that each fit under it. Free with g_strfreev. */
char **sweep_legend(const json_t *figure);

/* The contents of its files. Free with g_free. */
char *sweep_to_csv(const outcome *result);
char *sweep_to_svg(const outcome *result);

/* The path of its ".csv" or ".svg" file, from the reports' folder. Free with g_free. */
char *sweep_file(const findings *found, const outcome *result, const char *suffix);

/* Writes the files of every sweep, in place of those of an earlier run. */
gboolean sweep_write_files(const findings *found, const char *folder, GError **error);
