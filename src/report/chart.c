#include "report/chart.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/markup.h"

enum { LARGEST_FONT = 13, LEAST_LEFT = 56, RIGHT = 406, TOP = 30, BOTTOM = 204, MOST_STEPS = 5 };

/* Larger values are drawn at the edge, so that a range's width stays finite. */
static const double LARGEST = 1e300;

void chart_include(chart_range *range, double value)
{
    if (!isfinite(value))
        return;
    range->low = fmin(range->low, CLAMP(value, -LARGEST, LARGEST));
    range->high = fmax(range->high, CLAMP(value, -LARGEST, LARGEST));
}

static double share_of(chart_range range, double value)
{
    return range.high > range.low ? CLAMP((value - range.low) / (range.high - range.low), 0, 1) : 0.5;
}

double chart_x(const chart *frame, double x)
{
    return frame->left + (RIGHT - frame->left) * share_of(frame->x, x);
}

double chart_y(const chart *frame, double y)
{
    return BOTTOM - (BOTTOM - TOP) * share_of(frame->y, y);
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(chart_range range)
{
    const double least = (range.high - range.low) / MOST_STEPS, unit = pow(10, floor(log10(least)));
    return unit * (least <= unit ? 1 : least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);
}

/* A range that the labels' digits could not tell apart is drawn as the flat line that it is. */
static chart_range give_height(chart_range range)
{
    if (range.low > range.high)
        return (chart_range){ 0, 1 };
    const double size = fmax(fabs(range.low), fabs(range.high)), margin = size > 1 / LARGEST ? size / 100 : 1;
    return range.high - range.low > margin / 100 ? range
                                                 : (chart_range){ range.low - margin, range.high + margin };
}

/* In ems. */
static double letter_width(gunichar letter)
{
    if (letter >= 0x80)
        return g_unichar_iswide(letter) ? 1.3 : 1;
    return strchr(" .,:;'()[]-ijl", (int)letter)                                 ? 0.4
           : strchr("mwMW@%", (int)letter)                                       ? 1
           : g_ascii_isdigit(letter) || g_ascii_islower(letter) || letter == '_' ? 0.64
                                                                                 : 0.85;
}

double chart_text_width(const char *text)
{
    double ems = 0;
    for (; *text; text = g_utf8_next_char(text))
        ems += letter_width(g_utf8_get_char(text));
    return ems * LARGEST_FONT;
}

char *chart_fit_text(const char *text, double room)
{
    g_autofree char *line = g_strdelimit(text_printable(text), "\n", ' ');
    if (chart_text_width(line) <= room)
        return g_steal_pointer(&line);
    /* Both ends stay, as values that start alike, such as paths and lists, tend to differ at the end. */
    const char *head_end = line, *tail = line + strlen(line);
    room -= chart_text_width("…");
    for (gboolean at_head = TRUE;; at_head = !at_head) {
        const char *letter = at_head ? head_end : g_utf8_prev_char(tail);
        if ((room -= letter_width(g_utf8_get_char(letter)) * LARGEST_FONT) < 0)
            break;
        if (at_head)
            head_end = g_utf8_next_char(letter);
        else
            tail = letter;
    }
    return g_strdup_printf("%.*s…%s", (int)(head_end - line), line, tail);
}

void chart_open(chart *frame, const char *x_name, const char *y_name, GString *out)
{
    const chart_range range = give_height(frame->y);
    const double step = round_step(range), first = floor(range.low / step), last = ceil(range.high / step);
    frame->y = (chart_range){ first * step, last * step };
    frame->left = LEAST_LEFT;
    for (int i = 0; i <= last - first; i++) {
        g_autofree char *label = g_strdup_printf("%g", (first + i) * step);
        frame->left = fmax(frame->left, chart_text_width(label) + 7);
    }
    g_autofree char *x_title = chart_fit_text(x_name, RIGHT - frame->left);
    g_autofree char *y_title = chart_fit_text(y_name, CHART_WIDTH);
    markup(out,
           "<svg class=\"chart\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" role=\"img\" "
           "aria-label=\"%s by %s\">\n",
           CHART_WIDTH, CHART_HEIGHT, CHART_WIDTH, CHART_HEIGHT, y_name, x_name);
    markup(out, "<text class=\"axis\" y=\"13\">%s</text>\n", y_title);
    markup(out, "<text class=\"axis\" x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
           (frame->left + RIGHT) / 2, CHART_HEIGHT - 5, x_title);
    for (int i = 0; i <= last - first; i++) {
        const double value = (first + i) * step, y = chart_y(frame, value);
        markup(out, "<path class=\"grid\" d=\"M%.1f %.1fH%d\"/>", frame->left, y, RIGHT);
        markup(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"end\">%g</text>\n", frame->left - 7, y + 4,
               value);
    }
}

void chart_tick_x(const chart *frame, double x, gboolean is_labelled, GString *out)
{
    markup(out, "<path class=\"tick\" d=\"M%.1f %dv%d\"/>", chart_x(frame, x), BOTTOM, is_labelled ? 7 : 3);
}

double chart_label_middle(const chart *frame, double x, const char *label)
{
    const double half = chart_text_width(label) / 2;
    return CLAMP(chart_x(frame, x), half, CHART_WIDTH - half);
}

void chart_label_x(const chart *frame, double x, const char *label, GString *out)
{
    markup(out, "<text class=\"x-label\" x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
           chart_label_middle(frame, x, label), BOTTOM + 20, label);
}

void chart_label_whole_x(const chart *frame, GString *out)
{
    const double step = frame->x.high - frame->x.low > MOST_STEPS ? round_step(frame->x) : 1;
    const double first = ceil(frame->x.low / step);
    for (int i = 0; i <= MOST_STEPS && (first + i) * step <= frame->x.high; i++) {
        g_autofree char *label = g_strdup_printf("%.0f", (first + i) * step);
        chart_label_x(frame, (first + i) * step, label, out);
    }
}
