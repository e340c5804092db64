#include "engine/series.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "engine/statistics.h"

static const double FALSE_ALARM_RATE = 0.05;

const char *rule_name(size_t index)
{
    static const char *const names[] = { "non_decreasing", "non_increasing", "exactly_equal", "differs" };
    return index < G_N_ELEMENTS(names) ? names[index] : NULL;
}

static const char *rule_phrase(rule_kind rule)
{
    return (const char *const[]){ "non-decreasing", "non-increasing", "equal", "different" }[rule];
}

double rule_point_mean(const rule_point *point, size_t n_repeats)
{
    double sum = 0;
    for (size_t i = 0; i < n_repeats; i++)
        sum += point->metrics[i];
    return sum / (double)n_repeats;
}

static int by_x(const void *left, const void *right)
{
    const double a = ((const rule_point *)left)->x, b = ((const rule_point *)right)->x;
    return (a > b) - (a < b);
}

static char *list_labels(const rule_series *series)
{
    GString *text = g_string_new("[");
    for (size_t i = 0; i < series->n_points; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", series->points[i].label);
    return g_string_free(g_string_append_c(text, ']'), FALSE);
}

/* How far the move from one value to the next stays within the rule; negative when it breaks it. */
static double slack(const rule_series *series, double from, double to)
{
    /* A step from 0.9 to 0.85 is within 0.05, though not in binary. */
    const double tolerance = series->tolerance * (1 + 1e-9);
    switch (series->rule) {
    case RULE_NON_DECREASING:
        return to - (from - tolerance);
    case RULE_NON_INCREASING:
        return from + tolerance - to;
    case RULE_EXACTLY_EQUAL:
        return tolerance - fabs(to - from);
    case RULE_DIFFERS:
        break;
    }
    return fabs(to - from) - nextafter(tolerance, INFINITY);
}

gboolean rule_allows(const rule_series *series, double from, double to)
{
    return slack(series, from, to) >= 0;
}

/* A monotone rule compares neighbours; the others compare every pair. */
static size_t last_partner(const rule_series *series, size_t point)
{
    return rule_is_monotone(series->rule) ? point + 1 : series->n_points - 1;
}

static gboolean fail_non_finite(const rule_series *series, test_case *judged)
{
    for (size_t i = 0; i < series->n_points; i++)
        if (!isfinite(rule_point_mean(&series->points[i], series->n_repeats))) {
            test_case_conclude(judged, CASE_VIOLATED, "the metric is not a finite number at %s",
                               series->points[i].label);
            return TRUE;
        }
    return FALSE;
}

/* NaN unless the whole label is one finite number. */
static double value_of(const rule_point *point)
{
    const char *label = point->label;
    char *end;
    const double value = g_ascii_strtod(label, &end);
    return *label && !*end && !label[strspn(label, "0123456789+-.eE")] && isfinite(value) ? value : NAN;
}

static int by_value(const void *left, const void *right)
{
    const double a = value_of(left), b = value_of(right);
    return (a > b) - (a < b);
}

static void set_figure_seeds(json_t *drawn, const rule_point *point, size_t n_repeats)
{
    json_t *seeds = json_array();
    for (size_t repeat = 0; repeat < n_repeats; repeat++)
        json_array_append_new(seeds, json_from_double(point->metrics[repeat]));
    const mean_interval around = n_repeats > 1
                                     ? mean_with_interval(point->metrics, n_repeats, 1 - FALSE_ALARM_RATE)
                                     : (mean_interval){ .low = NAN, .high = NAN };
    json_object_update_new(drawn, json_pack("{so,so,so,so}", "mean",
                                            json_from_double(rule_point_mean(point, n_repeats)), "mean_low",
                                            json_from_double(around.low), "mean_high",
                                            json_from_double(around.high), "seeds", seeds));
}

static void start_figure(const rule_series *series, outcome *result)
{
    gboolean is_numeric = TRUE;
    for (size_t i = 0; i < series->n_points; i++)
        is_numeric &= !isnan(value_of(&series->points[i]));
    g_autoptr(GArray) ordered = g_array_new(FALSE, FALSE, sizeof(rule_point));
    g_array_append_vals(ordered, series->points, series->n_points);
    /* These rules take the values in any order, in which a line over a true axis would double back. */
    if (is_numeric && !rule_is_monotone(series->rule))
        g_array_sort(ordered, by_value);

    json_t *points = json_array();
    for (size_t i = 0; i < series->n_points; i++) {
        const rule_point *point = &g_array_index(ordered, rule_point, i);
        const gboolean holds = isfinite(point->metrics[0]) &&
                               (i == 0 || !(slack(series, point[-1].metrics[0], point->metrics[0]) < 0));
        json_t *drawn = json_pack("{so,so,ss}", "label", json_from_text(point->label), "value",
                                  is_numeric ? json_real(value_of(point)) : json_from_text(point->label),
                                  "status", status_name(holds ? STATUS_PASS : STATUS_FAIL));
        set_figure_seeds(drawn, point, series->n_repeats);
        json_array_append_new(points, drawn);
    }
    json_object_update_new(result->figure, json_pack("{ss,sf,so}", "expect", rule_name(series->rule),
                                                     "tolerance", series->tolerance, "points", points));
}

static gboolean is_drawn_as(const json_t *drawn, const rule_point *point)
{
    return g_strcmp0(json_string_value(json_object_get(drawn, "label")), point->label) == 0;
}

/* If the step's ends are neighbours in the figure, they get its seeds, which may be more than they had. */
static void add_figure_step(const rule_series *series, const rule_point *from, const rule_point *to,
                            mean_interval change, const char *status, outcome *result)
{
    const json_t *points = json_object_get(result->figure, "points");
    for (size_t i = 1; i < json_array_size(points); i++) {
        json_t *before = json_array_get(points, i - 1), *after = json_array_get(points, i);
        const gboolean is_forward = is_drawn_as(before, from) && is_drawn_as(after, to);
        if (!is_forward && !(is_drawn_as(before, to) && is_drawn_as(after, from)))
            continue;
        set_figure_seeds(is_forward ? before : after, from, series->n_repeats);
        set_figure_seeds(is_forward ? after : before, to, series->n_repeats);
        json_object_update_new(
            after,
            json_pack("{so,so,ss}", "low", json_from_double(is_forward ? change.low : -change.high), "high",
                      json_from_double(is_forward ? change.high : -change.low), "status", status));
    }
}

static void judge_spread(const rule_series *series, const char *labels, test_case *judged)
{
    double least = INFINITY, greatest = -INFINITY;
    for (size_t i = 0; i < series->n_points; i++) {
        least = fmin(least, series->points[i].metrics[0]);
        greatest = fmax(greatest, series->points[i].metrics[0]);
    }
    const gboolean holds = slack(series, least, greatest) >= 0;
    test_case_conclude(judged, holds ? CASE_HELD : CASE_VIOLATED, "%sspread=%.6g over %s (tol=%s)",
                       holds ? "" : "values differ: ", greatest - least, labels,
                       text_from_double(series->tolerance).text);
}

static void judge_single_seed(const rule_series *series, const char *labels, test_case *judged)
{
    g_autoptr(GString) violations = g_string_new(NULL);
    size_t count = 0;
    for (size_t a = 0; a + 1 < series->n_points; a++)
        for (size_t b = a + 1; b <= last_partner(series, a); b++) {
            const rule_point *from = &series->points[a], *to = &series->points[b];
            if (slack(series, from->metrics[0], to->metrics[0]) < 0)
                g_string_append_printf(violations, "%s(%s, %s, %.6g)", count++ ? ", " : "", from->label,
                                       to->label, to->metrics[0] - from->metrics[0]);
        }
    if (!count)
        test_case_conclude(judged, CASE_HELD, "%s over %s", rule_phrase(series->rule), labels);
    else if (series->rule == RULE_DIFFERS)
        test_case_conclude(judged, CASE_VIOLATED, "%zu pair(s) differ by no more than %s: [%s]", count,
                           text_from_double(series->tolerance).text, violations->str);
    else
        test_case_conclude(judged, CASE_VIOLATED, "%zu %s violation(s): [%s]", count,
                           rule_phrase(series->rule), violations->str);
}

static case_result judge_interval(const rule_series *series, mean_interval change)
{
    /* Of all the changes in the interval, the kindest and the harshest lie at its ends or at zero. */
    const int n_holding = rule_allows(series, 0, change.low) + rule_allows(series, 0, change.high) +
                          rule_allows(series, 0, CLAMP(0, change.low, change.high));
    return n_holding == 3 ? CASE_HELD : n_holding == 0 ? CASE_VIOLATED : CASE_UNCLEAR;
}

/* With Bonferroni's correction. */
static double coverage_for(size_t n_steps)
{
    return 1 - FALSE_ALARM_RATE / (double)n_steps;
}

static mean_interval paired_change(const rule_series *series, const rule_point *from, const rule_point *to,
                                   size_t n_steps)
{
    g_autofree double *changes = g_new(double, series->n_repeats);
    for (size_t i = 0; i < series->n_repeats; i++)
        changes[i] = to->metrics[i] - from->metrics[i];
    return mean_with_interval(changes, series->n_repeats, coverage_for(n_steps));
}

case_result compare_step(const rule_series *series, const rule_point *from, const rule_point *to,
                         size_t n_steps, outcome *account)
{
    const mean_interval change = paired_change(series, from, to, n_steps);
    const case_result result = judge_interval(series, change);
    const char *status = status_name(result == CASE_HELD       ? STATUS_PASS
                                     : result == CASE_VIOLATED ? STATUS_FAIL
                                                               : STATUS_INCONCLUSIVE);
    g_string_append_printf(account->display, "%s -> %s: change %+.4g, interval [%+.4g, %+.4g]  %s\n",
                           from->label, to->label, change.mean, change.low, change.high, status);
    json_t *step =
        json_pack("{so,so,so,so,so,ss}", "from", json_from_text(from->label), "to", json_from_text(to->label),
                  "change", json_from_double(change.mean), "low", json_from_double(change.low), "high",
                  json_from_double(change.high), "status", status);
    add_figure_step(series, from, to, change, status, account);
    if (!json_object_get(account->evidence, "steps"))
        json_object_set_new(account->evidence, "steps", json_array());
    json_array_append_new(json_object_get(account->evidence, "steps"), step);
    return result;
}

static void judge_repeats(const rule_series *series, const char *labels, test_case *judged)
{
    outcome *account = test_case_account(judged);
    const size_t n = series->n_points, n_steps = rule_is_monotone(series->rule) ? n - 1 : n * (n - 1) / 2;
    size_t count[N_CASE_RESULTS] = { 0 }, needed = series->n_repeats + 1;
    for (size_t a = 0; a + 1 < n; a++)
        for (size_t b = a + 1; b <= last_partner(series, a); b++) {
            const rule_point *from = &series->points[a], *to = &series->points[b];
            const case_result result = compare_step(series, from, to, n_steps, account);
            count[result]++;
            if (result == CASE_UNCLEAR && needed) {
                const mean_interval change = paired_change(series, from, to, n_steps);
                const size_t enough = values_needed(change.deviation, fabs(slack(series, 0, change.mean)),
                                                    coverage_for(n_steps), RULE_MAX_REPEATS);
                needed = enough ? MAX(needed, enough) : 0;
            }
        }
    if (count[CASE_VIOLATED]) {
        test_case_conclude(judged, CASE_VIOLATED,
                           "not %s over %s: %zu of %zu step(s) break the rule beyond seed noise",
                           rule_phrase(series->rule), labels, count[CASE_VIOLATED], n_steps);
    } else if (!count[CASE_UNCLEAR]) {
        test_case_conclude(judged, CASE_HELD, "%s over %s", rule_phrase(series->rule), labels);
    } else if (needed) {
        test_case_conclude(judged, CASE_UNCLEAR,
                           "seed noise is too large to tell; about %zu repeats are needed", needed);
        json_object_set_new(account->evidence, "repeats_needed", json_integer((json_int_t)needed));
    } else {
        test_case_conclude(
            judged, CASE_UNCLEAR,
            "seed noise is too large to tell; more than %d repeats are needed, as a step's change is "
            "close to the tolerance",
            RULE_MAX_REPEATS);
    }
    g_string_append_printf(account->detail, " (%zu paired seeds, 95%% confidence, tol=%s)", series->n_repeats,
                           text_from_double(series->tolerance).text);
}

static void warn_of_drift(const rule_series *series, outcome *result)
{
    const rule_point *from = NULL, *to = NULL;
    double worst = 0;
    for (size_t a = 0; a < series->n_points; a++)
        for (size_t b = a + 2; b < series->n_points; b++) {
            const double room = slack(series, rule_point_mean(&series->points[a], series->n_repeats),
                                      rule_point_mean(&series->points[b], series->n_repeats));
            if (room < worst) {
                worst = room;
                from = &series->points[a];
                to = &series->points[b];
            }
        }
    if (from)
        outcome_warn(result, "drift",
                     "each step is within the tolerance, but from %s to %s the metric moves the wrong way by "
                     "%.4g; list those two values alone to make that a FAIL",
                     from->label, to->label, series->tolerance - worst);
}

void compare_series(const rule_series *series, test_case *judged)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(rule_point));
    g_array_append_vals(points, series->points, series->n_points);
    if (rule_is_monotone(series->rule))
        g_array_sort(points, by_x); /* Stable. */
    rule_series sorted = *series;
    sorted.points = &g_array_index(points, rule_point, 0);
    start_figure(&sorted, test_case_account(judged));
    if (fail_non_finite(&sorted, judged))
        return;

    g_autofree char *labels = list_labels(&sorted);
    if (sorted.n_repeats > 1)
        judge_repeats(&sorted, labels, judged);
    else if (sorted.rule == RULE_EXACTLY_EQUAL)
        judge_spread(&sorted, labels, judged);
    else
        judge_single_seed(&sorted, labels, judged);
    if (judged->result == CASE_HELD && rule_is_monotone(sorted.rule))
        warn_of_drift(&sorted, test_case_account(judged));
}
