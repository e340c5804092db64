#include "tabular/cases/pair.h"
#include "tabular/probes/skill.h"

enum { LEAST_ROWS = 20 };
static const double IN_ORDER = 0.5, TAIL = 0.02;

static void add_runs(test_case *self)
{
    if (!self->n_runs)
        probe_add(self, probe_on_own_rows((const problem *)self->base));
}

static double quantile(const double *values, size_t count, double share)
{
    g_autofree size_t *order = ascending_order(values, count);
    return values[order[(size_t)round(share * (double)(count - 1))]];
}

/* A model for a high or a low quantile is off the middle by design, but stays among the targets. */
static gboolean is_outside(const double *values, const double *targets, size_t count)
{
    const double middle = quantile(values, count, 0.5), least = quantile(targets, count, 0),
                 most = quantile(targets, count, 1);
    const double margin = (most - least) / 100;
    return middle < least - margin || middle > most + margin ||
           quantile(values, count, 1) < quantile(targets, count, TAIL) ||
           quantile(values, count, 0) > quantile(targets, count, 1 - TAIL);
}

static void compare(test_case *self)
{
    const subject_run *run = self->runs;
    if (probe_timed_out(self))
        return;
    const problem *asked = (const problem *)run->input;
    const size_t n_rows = run->output ? asked->test->n_rows : 0;
    g_autofree double *values = g_new(double, n_rows + 1), *targets = g_new(double, n_rows + 1);
    size_t count = 0;
    for (size_t row = 0; row < n_rows; row++)
        if (!isnan(values[count] = score_at(scores_of(run->output, n_rows), row, 0)))
            targets[count++] = class_value(asked->train, asked->rows[row].truth);
    if (count < LEAST_ROWS) {
        test_case_conclude(self, CASE_SKIPPED, "it answered fewer than %d training rows", LEAST_ROWS);
        return;
    }
    double own = 0, baseline = 0;
    const double mean = target_moments(asked->train).mean;
    for (size_t i = 0; i < count; i++) {
        own += pow(values[i] - targets[i], 2);
        baseline += pow(targets[i] - mean, 2);
    }
    const gboolean is_wrong = is_outside(values, targets, count) && skill_on(run, 0, n_rows) >= IN_ORDER;
    test_case_conclude(self, is_wrong || own > 2 * baseline ? CASE_VIOLATED : CASE_HELD,
                       "on its own training rows it predicts %.4g to %.4g, for targets of %.4g to %.4g",
                       quantile(values, count, 0), quantile(values, count, 1), quantile(targets, count, 0),
                       quantile(targets, count, 1));
    if (!is_wrong && self->result == CASE_VIOLATED)
        self->excuse = g_strdup("that is far worse than predicting the mean, as a model for an outer "
                                "quantile or an untuned one may be");
}

const tabular_relation relation_level = {
    .base.name = "level",
    .base.summary = "Predictions for the training rows must lie where their targets do.",
    .base.meaning = "The predictions are in the right order, but in other units or at another level.",
    .base.usual_cause =
        "a transform of the target that is not undone, a lost intercept, or a sum in place of a mean",
    .base.method = PROBE_METHOD(add_runs, compare),
    .role = ROLE_GENERAL,
    .tasks = FOR_REGRESSION,
};
