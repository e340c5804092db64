/* To resample the classes and leave it at that is a design, and so is any shift of the log-odds. To shift
 * them by just as much again, and the same way, is a correction with the wrong sign. */
#include "tabular/cases/pair.h"
#include "tabular/probes/class_shares.h"
#include "tabular/probes/inner_models.h"

/* A watched run and a plain one follow the sample, and again for other shares. */
enum { SAMPLE, WHOLE, OTHER_SHARES = WHOLE + 2, LEAST_ROWS = 100 };
static const double RESAMPLED = 0.25, EXACTLY = 1e-3, AS_MUCH = 0.3, EVEN = 0.02;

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

typedef struct {
    double sampled, added; /* NaN if they were not seen. */
    gboolean is_repeated;
} shifts;

/* A shift that ends at equal priors is meant to. */
static shifts shifts_in(const test_case *self, size_t first)
{
    shifts found = { NAN, NAN, FALSE };
    if (self->n_runs <= first + 1 || !self->runs[first + 1].output)
        return found;
    const subject_run *watched = &self->runs[first], *plain = watched + 1;
    const inner_model seen = inner_model_at(watched, 0);
    if (!serves_row_by_row(&seen, watched) || seen.answers.count < seen.n_served ||
        !output_find(plain->output, OUTPUT_PROBABILITIES).items)
        return found;
    for (int variant = 0; variant < 4; variant++) {
        const double sign = variant % 2 ? -1 : 1, inner = sign * inner_log_odds(&seen);
        const double added = added_log_odds(&seen, plain, sign, variant >= 2),
                     sampled = inner - table_log_odds(watched);
        if (fabs(added) > EXACTLY && fabs(sampled) >= RESAMPLED)
            found = (shifts){ sampled, added,
                              fabs(added / sampled - 1) <= AS_MUCH && fabs(inner + added) > EVEN };
    }
    return found;
}

static void add_pair(test_case *self, problem *watched)
{
    problem *plain = problem_copy(watched);
    plain->usage = NULL;
    probe_add(self, watched);
    probe_add(self, plain);
}

/* A shift towards a prior that is known from elsewhere changes when the rarer class loses half its rows. */
static problem *with_other_shares(const problem *base, gboolean is_later_rarer)
{
    problem *asked = watched_on_all_rows(base);
    const uint32_t later = later_class(base);
    g_autofree size_t *rows = g_new(size_t, base->train->n_rows);
    size_t count = 0;
    for (size_t row = 0; row < base->train->n_rows; row++)
        if (row % 2 || (base->train->labels[row] == later) != is_later_rarer)
            rows[count++] = row;
    problem_take_train_rows(asked, rows, count);
    return asked;
}

static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    const inner_model seen = self->n_runs == WHOLE ? inner_model_at(self->runs, 0) : (inner_model){ 0 };
    if (self->n_runs == SAMPLE && base->train->n_rows >= LEAST_ROWS &&
        problem_present_classes(base, NULL) == 2)
        probe_add(self, watched_on_own_rows(base, FALSE));
    else if (seen.name && fabs(inner_log_odds(&seen) - table_log_odds(self->runs)) >= RESAMPLED)
        add_pair(self, watched_on_all_rows(base));
    else if (self->n_runs == OTHER_SHARES && shifts_in(self, WHOLE).is_repeated)
        add_pair(self, with_other_shares(base, table_log_odds(&self->runs[WHOLE]) < 0));
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const shifts found = shifts_in(self, WHOLE);
    if (isnan(found.added))
        test_case_conclude(self, CASE_SKIPPED,
                           "it was not seen to resample two classes and shift its log-odds");
    else
        test_case_conclude(self, shifts_in(self, OTHER_SHARES).is_repeated ? CASE_VIOLATED : CASE_HELD,
                           "its sample moves the log-odds by %+.2f, and it then adds %+.2f", found.sampled,
                           found.added);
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
