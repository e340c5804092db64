/* To resample the classes and leave it at that is a design, and so is any shift of the log-odds. To shift
 * them by just as much again, and the same way, is a correction with the wrong sign. */
#include "tabular/cases/pair.h"
#include "tabular/probes/class_shares.h"
#include "tabular/probes/inner_models.h"

enum { SAMPLE, WATCHED, PLAIN, LEAST_ROWS = 100 };
static const double RESAMPLED = 0.25, EXACTLY = 1e-3, AS_MUCH = 0.3;

static double logit(double share)
{
    return log(share / (1 - share));
}

/* The log-odds of the greater of its two targets; NaN if it has not two. */
static double inner_log_odds(const inner_model *seen)
{
    const moments targets = moments_of(seen->target.items, seen->target.count, 1);
    double sums[2] = { 0 };
    for (size_t row = 0; row < seen->target.count; row++) {
        const double target = output_array_at(&seen->target, row);
        if (target != targets.least && target != targets.most)
            return NAN;
        sums[target == targets.most] +=
            seen->weights.count == seen->target.count ? output_array_at(&seen->weights, row) : 1;
    }
    return log(sums[1] / sums[0]);
}

static double table_log_odds(const subject_run *run)
{
    const problem *asked = (const problem *)run->input;
    g_autofree size_t *counts = table_count_classes(asked->train);
    return logit((double)counts[later_class(asked)] / (double)asked->train->n_rows);
}

static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    if (self->n_runs == SAMPLE && base->train->n_rows >= LEAST_ROWS &&
        problem_present_classes(base, NULL) == 2) {
        probe_add(self, watched_on_own_rows(base, FALSE));
        return;
    }
    const inner_model seen = self->n_runs == WATCHED ? inner_model_at(self->runs, 0) : (inner_model){ 0 };
    if (seen.name && fabs(inner_log_odds(&seen) - table_log_odds(self->runs)) >= RESAMPLED) {
        probe_add(self, watched_on_all_rows(base));
        problem *plain = watched_on_all_rows(base);
        plain->usage = NULL;
        probe_add(self, plain);
    }
}

/* What the subject adds to `sign` times the inner model's log-odds; NaN unless that is the same in each row.
 */
static double added_log_odds(const inner_model *seen, const subject_run *plain, double sign,
                             gboolean are_shares)
{
    const problem *asked = (const problem *)plain->input;
    const size_t n_rows = asked->test->n_rows, width = seen->answers.count / n_rows;
    const scores got = scores_of(plain->output, n_rows);
    g_autofree double *added = g_new(double, n_rows), *own = g_new(double, n_rows);
    for (size_t row = 0; row < n_rows; row++) {
        const double answer = output_array_at(&seen->answers, (row + 1) * width - 1);
        own[row] = are_shares ? logit(answer) : answer;
        added[row] = logit(score_at(got, row, later_class(asked))) - sign * own[row];
        if (!isfinite(added[row]))
            return NAN;
    }
    const moments all = moments_of(added, n_rows, 1);
    return all.deviation < EXACTLY * moments_of(own, n_rows, 1).deviation ? all.mean : NAN;
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    test_case_conclude(self, CASE_SKIPPED, "it was not seen to resample two classes and shift its log-odds");
    if (self->n_runs <= PLAIN || !self->runs[PLAIN].output)
        return;
    const inner_model seen = inner_model_at(&self->runs[WATCHED], 0);
    if (!serves_row_by_row(&seen, &self->runs[WATCHED]) || seen.answers.count < seen.n_served ||
        !output_find(self->runs[PLAIN].output, OUTPUT_PROBABILITIES).items)
        return;
    for (int variant = 0; variant < 4; variant++) {
        const double sign = variant % 2 ? -1 : 1;
        const double added = added_log_odds(&seen, &self->runs[PLAIN], sign, variant >= 2);
        const double sampled = sign * inner_log_odds(&seen) - table_log_odds(&self->runs[WATCHED]);
        if (fabs(added) > EXACTLY && fabs(sampled) >= RESAMPLED)
            test_case_conclude(self, fabs(added / sampled - 1) <= AS_MUCH ? CASE_VIOLATED : CASE_HELD,
                               "its sample moves the log-odds by %+.2f, and it then adds %+.2f", sampled,
                               added);
    }
}

const tabular_relation relation_prior_correction = {
    .base.name = "prior_correction",
    .base.summary = "A correction for resampled classes must undo their shift, and not repeat it.",
    .base.meaning = "The probabilities are twice as far off as without the correction.",
    .base.usual_cause = "odds that are divided by the sampling rate where they should be multiplied",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL | SUBJECT_GIVES_PROBABILITIES,
    .role = ROLE_GENERAL,
};
