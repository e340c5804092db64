/* Where a sweep's values lie along the chart: numbers at their true places, anything else evenly spaced. */
#pragma once

#include "base/json.h"
#include "report/chart.h"

typedef struct {
    const json_t *points;
    enum { AXIS_EVEN, AXIS_LINEAR, AXIS_LOG } scale;
    chart_range span; /* Of the values, or of their logarithms. */
} sweep_axis;

/* The places run from 0 to 1. The rest is room for the marks beside the outer points. */
#define SWEEP_AXIS_RANGE ((chart_range){ -0.07, 1.07 })

sweep_axis sweep_axis_of(const json_t *points);
double sweep_axis_place(const sweep_axis *axis, size_t point);

/* A tick for every point, and a label for as many as have room. */
void sweep_axis_draw(const sweep_axis *axis, const chart *frame, GString *out);
