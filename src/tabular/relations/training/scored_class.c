/* A single column may run against the labels, and rightly be scored so. It cannot do that for a target and
 * for its opposite too. */
#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"
#include "tabular/probes/planted_target.h"
#include "tabular/probes/target_search.h"

enum { N_RUNS = 2 };
static const double AGAINST = -0.4;

static moments correlations_in(const subject_run *run)
{
    const output_array found = watched_numbers(run, "metrics");
    return found.count ? moments_of(found.items, found.count, 1) : (moments){ .least = NAN, .most = NAN };
}

static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    if (!self->n_runs && problem_present_classes(base, NULL) == 2)
        probe_add(self, watched_on_own_rows(base, FALSE));
    else if (self->n_runs && correlations_in(self->runs).least < 0 && target_search_advance(self))
        for (size_t i = 0; i < N_RUNS; i++) {
            problem *asked = target_problem(self->state, target_training_rows(self->state));
            if (i)
                contradict_labels(asked->train, base->task);
            asked->usage = USAGE_WATCH_INNER;
            probe_add(self, asked);
        }
}

static gboolean runs_against_labels(const subject_run *run)
{
    return correlations_in(run).most < 0 && correlations_in(run).least <= AGAINST;
}

static void compare(test_case *self)
{
    const target_search *search = self->state;
    if (probe_timed_out(self))
        return;
    const subject_run *planted = search && search->learned ? &self->runs[search->n_runs] : NULL;
    if (planted && runs_against_labels(planted) && runs_against_labels(planted + 1))
        test_case_conclude(self, CASE_VIOLATED,
                           "on a target that it learns, all that it scores runs against the labels, with "
                           "correlations from %.2f to %.2f",
                           correlations_in(planted).least, correlations_in(planted).most);
    else if (self->n_runs && correlations_in(planted ? planted : self->runs).most > 0)
        test_case_conclude(self, CASE_HELD, "answers that it scores go with the labels");
    else
        test_case_conclude(self, CASE_SKIPPED,
                           "its training was not seen to score precision and recall by scikit-learn");
}

const tabular_relation relation_scored_class = {
    .base.name = "scored_class",
    .base.summary = "The answers that training scores must be those for the positive class.",
    .base.meaning = "A threshold or a model is tuned on the other class's probability.",
    .base.usual_cause = "predict_proba(X)[:, 0] where [:, 1] is meant",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
};
