/* The comparator for a rule over a series: a metric at each of several points, under one or more seeds. */
#pragma once

#include "engine/test_case.h"

typedef enum { RULE_NON_DECREASING, RULE_NON_INCREASING, RULE_EXACTLY_EQUAL, RULE_DIFFERS } rule_kind;

const char *rule_name(size_t index); /* As a config spells it; NULL past the last. */

static inline gboolean rule_is_monotone(rule_kind rule)
{
    return rule == RULE_NON_DECREASING || rule == RULE_NON_INCREASING;
}

enum { RULE_MAX_REPEATS = 1000 };

typedef struct {
    double x;              /* Orders the points of a monotone rule. */
    const char *label;     /* For messages. */
    const double *metrics; /* One a repeat. The same repeat has the same seed at every point. */
} rule_point;

typedef struct {
    rule_kind rule;
    double tolerance;
    size_t n_repeats;
    size_t n_points; /* Two or more, all different. */
    const rule_point *points;
} rule_series;

/* The case holds or is violated, or with repeats is perhaps unclear. Its account gets the warning `drift`,
 * the start of a figure and, with repeats, the evidence `steps`. */
void compare_series(const rule_series *series, test_case *judged);

/* Whether a metric may move from one value to the other. */
gboolean rule_allows(const rule_series *series, double from, double to);

/* The same over paired seeds, as one of `n_steps` that are judged together: CASE_HELD, CASE_VIOLATED or
 * CASE_UNCLEAR. Adds a line to the account's display, and an item to its evidence `steps`. */
case_result compare_step(const rule_series *series, const rule_point *from, const rule_point *to,
                         size_t n_steps, outcome *account);

double rule_point_mean(const rule_point *point, size_t n_repeats);
