/* A sweep's chart, with the room that the rule leaves at each step. */
#include "report/markup.h"
#include "report/sweep/axis.h"
#include "report/sweep/sweep.h"

/* Half the width of a point's marks: the seeds on its left, and the interval of the change on its right. */
enum { LEAST_REACH = 3, MOST_REACH = 16 };

typedef struct {
    const json_t *figure, *points;
    sweep_axis axis;
    chart frame;
} drawing;

/* From the previous point's value to as far as the tolerance reaches. */
static chart_range tolerance_band(const json_t *figure, double previous)
{
    const char *rule = text_at(figure, "expect");
    const double tolerance = number_at(figure, "tolerance");
    return (chart_range){ previous - (g_str_equal(rule, "non_increasing") ? 0 : tolerance),
                          previous + (g_str_equal(rule, "non_decreasing") ? 0 : tolerance) };
}

static double mean_at(const json_t *points, size_t index)
{
    return number_at(json_array_get(points, index), "mean");
}

/* Not if the first seed alone decided the step, while an end shows the mean of more. */
static gboolean has_band(const json_t *points, size_t index)
{
    const json_t *before = json_array_get(points, index - 1), *point = json_array_get(points, index);
    return isfinite(number_at(before, "mean")) &&
           (json_object_get(point, "low") ||
            (sweep_count_seeds(before) == 1 && sweep_count_seeds(point) == 1));
}

static chart_range measure(const json_t *figure, const json_t *points)
{
    chart_range range = CHART_EMPTY_RANGE;
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i), *seeds = json_object_get(point, "seeds");
        for (size_t k = 0; k < json_array_size(seeds); k++)
            if (json_is_number(json_array_get(seeds, k)))
                chart_include(&range, json_number_value(json_array_get(seeds, k)));
        chart_include(&range, number_at(point, "mean_low"));
        chart_include(&range, number_at(point, "mean_high"));
        if (i == 0 || !has_band(points, i))
            continue;
        const double previous = mean_at(points, i - 1);
        chart_include(&range, tolerance_band(figure, previous).low);
        chart_include(&range, tolerance_band(figure, previous).high);
        chart_include(&range, previous + number_at(point, "low"));
        chart_include(&range, previous + number_at(point, "high"));
    }
    return range;
}

static double x_at(const drawing *self, size_t index)
{
    return chart_x(&self->frame, sweep_axis_place(&self->axis, index));
}

static double reach_at(const drawing *self, size_t index)
{
    double gap = INFINITY;
    if (index > 0)
        gap = fabs(x_at(self, index) - x_at(self, index - 1));
    if (index + 1 < json_array_size(self->points))
        gap = fmin(gap, fabs(x_at(self, index + 1) - x_at(self, index)));
    return CLAMP(0.4 * gap, LEAST_REACH, MOST_REACH);
}

static void draw_bar(GString *out, const chart *frame, const char *classes, double x, double cap,
                     chart_range ends)
{
    if (isfinite(ends.low) && isfinite(ends.high))
        markup(out, "<path class=\"%s\" d=\"M%.1f %.1fh%.1fm%.1f 0V%.1fm%.1f 0h%.1f\"/>\n", classes, x - cap,
               chart_y(frame, ends.low), 2 * cap, -cap, chart_y(frame, ends.high), -cap, 2 * cap);
}

static void draw_step(GString *out, const drawing *self, size_t index)
{
    const chart *frame = &self->frame;
    const json_t *point = json_array_get(self->points, index);
    const double previous = mean_at(self->points, index - 1), mean = mean_at(self->points, index);
    const double from = x_at(self, index - 1), x = x_at(self, index), reach = reach_at(self, index);
    if (has_band(self->points, index)) {
        const chart_range band = tolerance_band(self->figure, previous);
        markup(out, "<path class=\"level\" d=\"M%.1f %.1fH%.1f\"/>", from, chart_y(frame, previous),
               x - reach);
        markup(out, "<path class=\"band\" d=\"M%.1f %.1fH%.1fV%.1fH%.1fZ\"/>\n", x - reach,
               chart_y(frame, band.low), x + reach, chart_y(frame, band.high), x - reach);
    }
    if (isfinite(previous) && isfinite(mean))
        markup(out, "<path class=\"line %s\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", text_at(point, "status"), from,
               chart_y(frame, previous), x, chart_y(frame, mean));
    g_autofree char *classes = g_strconcat("interval ", text_at(point, "status"), NULL);
    draw_bar(out, frame, classes, x + 0.65 * reach, 0.15 * reach,
             (chart_range){ previous + number_at(point, "low"), previous + number_at(point, "high") });
}

static void draw_point(GString *out, const drawing *self, size_t index)
{
    const chart *frame = &self->frame;
    const json_t *point = json_array_get(self->points, index), *seeds = json_object_get(point, "seeds");
    const double x = x_at(self, index), reach = reach_at(self, index), mean = number_at(point, "mean");
    for (size_t k = 0; json_array_size(seeds) > 1 && k < json_array_size(seeds); k++)
        if (json_is_number(json_array_get(seeds, k)))
            markup(out, "<circle class=\"seed\" cx=\"%.1f\" cy=\"%.1f\" r=\"1.8\"/>", x - 0.65 * reach,
                   chart_y(frame, json_number_value(json_array_get(seeds, k))));
    draw_bar(out, frame, "mean-interval", x, 0.3 * reach,
             (chart_range){ number_at(point, "mean_low"), number_at(point, "mean_high") });
    if (isfinite(mean))
        markup(out,
               "<circle class=\"point %s\" cx=\"%.1f\" cy=\"%.1f\" r=\"4\"><title>%s: %g</title></circle>\n",
               text_at(point, "status"), x, chart_y(frame, mean), text_at(point, "label"), mean);
}

void sweep_draw(GString *out, const json_t *figure)
{
    const json_t *points = json_object_get(figure, "points");
    drawing self = {
        figure, points, sweep_axis_of(points), { .x = SWEEP_AXIS_RANGE, .y = measure(figure, points) }
    };
    g_autofree char *x_name =
        g_strconcat(text_at(figure, "parameter"), self.axis.scale == AXIS_LOG ? " (log scale)" : "", NULL);
    chart_open(&self.frame, x_name, text_at(figure, "metric"), out);
    sweep_axis_draw(&self.axis, &self.frame, out);
    for (size_t i = 1; i < json_array_size(points); i++)
        draw_step(out, &self, i);
    for (size_t i = 0; i < json_array_size(points); i++)
        draw_point(out, &self, i);
    markup(out, "</svg>\n");
}

char **sweep_legend(const json_t *figure)
{
    const json_t *points = json_object_get(figure, "points");
    size_t fewest = G_MAXSIZE, most = 0;
    gboolean all_finite = TRUE;
    for (size_t i = 0; i < json_array_size(points); i++) {
        fewest = MIN(fewest, sweep_count_seeds(json_array_get(points, i)));
        most = MAX(most, sweep_count_seeds(json_array_get(points, i)));
        all_finite &= isfinite(mean_at(points, i)) != 0;
    }
    const char *rule = text_at(figure, "expect");
    g_autoptr(GString) lines = g_string_new(NULL);
    g_string_append_printf(
        lines, "Band: the tolerance of %g from the point before.\nEach point must lie %s its band.",
        number_at(figure, "tolerance"),
        g_str_equal(rule, "non_decreasing")   ? "in or above"
        : g_str_equal(rule, "non_increasing") ? "in or below"
        : g_str_equal(rule, "differs")        ? "outside"
                                              : "within");
    if (most > 1)
        g_string_append_printf(lines,
                               "\nDots: %zu seeds. Bar through a point: the 95%% interval of their mean.\n"
                               "Bar to its right: the interval of the change, which the verdict rests on.",
                               most);
    if (fewest < most)
        g_string_append(lines, "\nOnly the ends of a violated step were run under more than one seed.");
    if (!all_finite)
        g_string_append(lines, "\nWhere a point is missing, the metric is not a finite number.");
    return g_strsplit(lines->str, "\n", -1);
}
