#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

enum { SAMPLE, ALL_ROWS, LEAST_ROWS = 100 };

/* Of the boosters that stop early, the least; NaN if there is none. */
static double least_overlap(const subject_run *run)
{
    const output_array shares = watched_numbers(run, "stops");
    return shares.count ? moments_of(shares.items, shares.count, 1).least : NAN;
}

/* Code may give up its split on few rows, so the whole table decides. */
static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    if (self->n_runs == SAMPLE && base->train->n_rows >= LEAST_ROWS)
        probe_add(self, watched_on_own_rows(base, FALSE));
    else if (self->n_runs == ALL_ROWS && least_overlap(self->runs) == 1)
        probe_add(self, watched_on_all_rows(base));
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const double overlap = self->n_runs ? least_overlap(&self->runs[self->n_runs - 1]) : NAN;
    const inner_model seen = self->n_runs ? inner_model_at(self->runs, 0) : (inner_model){ 0 };
    /* Where most rows have a twin, held-out ones are among the training rows too. */
    if (isnan(overlap) || !seen.name || 10 * count_distinct(&seen, seen.served) < 9 * LEAST_ROWS ||
        10 * count_distinct(&seen, seen.served) < 9 * seen.served.n_rows)
        test_case_conclude(self, CASE_SKIPPED, "no booster was seen to stop early on rows that differ");
    else
        test_case_conclude(self, overlap == 1 ? CASE_VIOLATED : CASE_HELD,
                           "its booster trains on %.0f%% of the rows that decide when it stops",
                           100 * overlap);
}

const tabular_relation relation_early_stopping = {
    .base.name = "early_stopping",
    .base.summary = "A booster that stops early must do so on rows that it does not train on.",
    .base.meaning = "The loss that should stop it keeps falling as it overfits.",
    .base.usual_cause = "the training rows last in XGBoost's eval_set, or a fit on all rows after the split",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
