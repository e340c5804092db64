#include "report/sweep/axis.h"

#include <string.h>

#include "report/fields.h"

/* A smaller ratio of the greatest value to the least reads well on a linear axis. */
static const double LEAST_LOG_RATIO = 100 * (1 - 1e-9);

enum { LABEL_GAP = 6, MOST_TEXT_LABELS = 6 };

sweep_axis sweep_axis_of(const json_t *points)
{
    const size_t count = json_array_size(points);
    chart_range span = CHART_EMPTY_RANGE;
    for (size_t i = 0; i < count; i++) {
        const double value = number_at(json_array_get(points, i), "value");
        if (isnan(value))
            return (sweep_axis){ points, AXIS_EVEN, { 0, (double)count - 1 } };
        span = (chart_range){ fmin(span.low, value), fmax(span.high, value) };
    }
    if (span.low > 0 && span.high / span.low >= LEAST_LOG_RATIO)
        return (sweep_axis){ points, AXIS_LOG, { log10(span.low), log10(span.high) } };
    return (sweep_axis){ points, AXIS_LINEAR, span };
}

double sweep_axis_place(const sweep_axis *axis, size_t point)
{
    const double value = number_at(json_array_get(axis->points, point), "value");
    const double x = axis->scale == AXIS_EVEN  ? (double)point
                     : axis->scale == AXIS_LOG ? log10(value)
                                               : value;
    /* In halves, so that the differences stay finite. */
    const double width = axis->span.high / 2 - axis->span.low / 2;
    return width > 0 ? (x / 2 - axis->span.low / 2) / width : 0.5;
}

/* A number is never cut, as it would read as another. */
static char *label_of(const sweep_axis *axis, size_t point, double room)
{
    const char *text = text_at(json_array_get(axis->points, point), "label");
    if (axis->scale == AXIS_EVEN)
        return chart_fit_text(text, room);
    return g_strndup(text, strlen(text) - (g_str_has_suffix(text, ".0") ? 2 : 0));
}

/* FALSE if a label is there already. */
static gboolean take_room(GArray *taken, double middle, double width)
{
    const chart_range wanted = { middle - width / 2, middle + width / 2 };
    for (guint i = 0; i < taken->len; i++) {
        const chart_range other = g_array_index(taken, chart_range, i);
        if (wanted.low < other.high + LABEL_GAP && other.low < wanted.high + LABEL_GAP)
            return FALSE;
    }
    g_array_append_val(taken, wanted);
    return TRUE;
}

void sweep_axis_draw(const sweep_axis *axis, const chart *frame, GString *out)
{
    const size_t count = json_array_size(axis->points);
    const double length = chart_x(frame, 1) - chart_x(frame, 0);
    const double step = length / (double)(CLAMP(count, 3, MOST_TEXT_LABELS) - 1);
    /* The last label has only the margin to its right, and takes the rest from its neighbour's side. */
    const double margin = CHART_WIDTH - chart_x(frame, 1);
    const double room = fmin(step - LABEL_GAP, (step - LABEL_GAP + margin) / 1.5) - 1;
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(chart_range));
    for (size_t turn = 0; turn < count; turn++) {
        /* The two ends come first, as they tell the scale. */
        const size_t point = turn == 0 ? 0 : turn == 1 ? count - 1 : turn - 1;
        const double place = sweep_axis_place(axis, point);
        g_autofree char *label = label_of(axis, point, room);
        const gboolean fits =
            take_room(taken, chart_label_middle(frame, place, label), chart_text_width(label));
        chart_tick_x(frame, place, fits, out);
        if (fits)
            chart_label_x(frame, place, label, out);
    }
}
