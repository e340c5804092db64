#include "tabular/cases/score_gaps.h"

#include <math.h>

#include "tabular/probes/probe.h"

static double root_mean_square(const double *values, size_t count, size_t stride)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += isfinite(values[i * stride]) ? values[i * stride] * values[i * stride] : 0;
    return sqrt(sum / (double)count);
}

static void set_units(reference_run *self)
{
    const problem *asked = self->asked;
    const size_t n_rows = asked->test->n_rows, width = self->values.width;
    const double whole = root_mean_square(self->values.items, n_rows * width, 1);
    const double spread = asked->task == TASK_REGRESSION ? target_moments(asked->train).deviation : 0;
    for (size_t column = 0; column < width; column++) {
        const double own = root_mean_square(self->values.items + column, n_rows, width);
        if (asked->task == TASK_CLASSIFICATION)
            self->units[column] = self->values.are_probabilities ? 1 : fmax(1, whole);
        else if (spread > 0) /* The second column holds predicted deviations. */
            self->units[column] = column ? own + spread / 100 : spread;
        else /* A column that is all rounding must not set its own scale. */
            self->units[column] = own + whole / 500;
    }
}

reference_run reference_from(const subject_run *run, gboolean with_scores)
{
    reference_run self = { .asked = (const problem *)run->input, .labels = answers_of(run->output).labels };
    if (with_scores || self.asked->task != TASK_CLASSIFICATION)
        self.values = scores_of(run->output, self.asked->test->n_rows);
    if ((self.units = g_new(double, self.values.width)))
        set_units(&self);
    return self;
}

void reference_clear(reference_run *self)
{
    g_free(self->units);
}

double gap_at(const reference_run *self, size_t row, size_t column, double value, int direction)
{
    const double own = score_at(self->values, row, column);
    if (own == value || (isnan(own) && isnan(value)) || direction * (value - own) > 0)
        return 0;
    const double gap = fabs(own - value) / (self->units[column] + fabs(own) / 10);
    return isnan(gap) ? INFINITY : gap;
}

double row_gap(const reference_run *self, size_t row, scores other, size_t other_row, size_t *column)
{
    *column = 0;
    if (self->values.width && other.width != self->values.width)
        return INFINITY;
    /* A predicted deviation is a square root, which blows rounding up. */
    const size_t width = self->asked->task == TASK_REGRESSION ? 1 : self->values.width;
    double largest = 0;
    for (size_t i = 0; i < width; i++) {
        const double gap = gap_at(self, row, i, score_at(other, other_row, i), 0);
        *column = gap > largest ? i : *column;
        largest = fmax(largest, gap);
    }
    return largest;
}

run_gaps gaps_between(const subject_run *reference, const subject_run *other)
{
    if (!probe_answered(reference) || !probe_answered(other))
        return (run_gaps){ NAN, NAN };
    g_auto(reference_run) self = reference_from(reference, TRUE);
    const size_t n_rows = self.asked->test->n_rows;
    const scores values = scores_of(other->output, n_rows);
    const uint32_t *labels = answers_of(other->output).labels;
    run_gaps gaps = { 0 };
    for (size_t row = 0, column; row < n_rows; row++) {
        const double gap = fmax(row_gap(&self, row, values, row, &column), labels[row] != self.labels[row]);
        gaps.largest = fmax(gaps.largest, gap);
        gaps.mean += fmin(gap, 1) / (double)n_rows;
    }
    return gaps;
}
