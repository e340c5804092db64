/* The frame of an SVG line chart: its scales, grid and axis labels. */
#pragma once

#include <glib.h>

typedef struct {
    double low, high;
} chart_range;

#define CHART_EMPTY_RANGE ((chart_range){ G_MAXDOUBLE, -G_MAXDOUBLE })

/* Widens the range to hold the value, if that is finite. */
void chart_include(chart_range *range, double value);

enum { CHART_WIDTH = 420, CHART_HEIGHT = 250 };

typedef struct {
    chart_range x, y;
    double left; /* Where the plot starts, past the labels of y. Set by chart_open. */
} chart;

/* Opens the <svg>, and widens `y` to round numbers. */
void chart_open(chart *frame, const char *x_name, const char *y_name, GString *out);
void chart_tick_x(const chart *frame, double x, gboolean is_labelled, GString *out);
void chart_label_x(const chart *frame, double x, const char *label, GString *out);
void chart_label_whole_x(const chart *frame, GString *out);

double chart_x(const chart *frame, double x);
double chart_y(const chart *frame, double y);

/* No font is at hand to measure with, so this errs on the wide side. */
double chart_text_width(const char *text);

/* The text as one printable line, less its middle if it is wider than `room`. Free with g_free. */
char *chart_fit_text(const char *text, double room);

/* Where the middle of a label lies: under x, unless it would leave the chart there. */
double chart_label_middle(const chart *frame, double x, const char *label);
