#include <string.h>

#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"
#include "tabular/probes/planted_target.h"

enum { MEAN, DEVIATION, CHOSEN, N_FIELDS };

/* In deviations over the folds. The one-standard-error rule may take the worst of close candidates. */
static const double CLEARLY_WORSE = 2;

/* Candidates that are close on the real labels differ more on a planted target. */
static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    if (!self->n_runs) {
        probe_add(self, watched_on_own_rows(base, FALSE));
    } else if (self->n_runs == 1 && watched_numbers(self->runs, "search").count) {
        problem *asked = watched_on_own_rows(base, FALSE);
        size_t n_columns;
        g_autofree size_t *columns = planted_choose_columns(asked->train, base->task, 1, &n_columns);
        g_autoptr(data_table) planted =
            n_columns ? planted_in_column(asked->train, columns[0], base->task) : table_copy(asked->train);
        memcpy(asked->train->labels, planted->labels, planted->n_rows * sizeof *planted->labels);
        probe_add(self, asked);
    }
}

static void judge_run(test_case *self, const subject_run *run)
{
    const output_array array = watched_numbers(run, "search");
    const double(*candidates)[N_FIELDS] = array.items;
    size_t best = 0, worst = 0, n_chosen = 0;
    for (size_t i = 0; i < array.count / N_FIELDS; i++) {
        best = candidates[i][MEAN] > candidates[best][MEAN] ? i : best;
        worst = candidates[i][MEAN] < candidates[worst][MEAN] ? i : worst;
        n_chosen += candidates[i][CHOSEN] > 0;
    }
    if (n_chosen != 1 || best == worst)
        return;
    const double lead = candidates[best][MEAN] - candidates[worst][MEAN];
    if (candidates[worst][CHOSEN] > 0 && lead > CLEARLY_WORSE * candidates[best][DEVIATION])
        test_case_conclude(self, CASE_VIOLATED,
                           "of %zu candidates it keeps the one that scored %.4g, where another scored %.4g "
                           "and more is better",
                           array.count / N_FIELDS, candidates[worst][MEAN], candidates[best][MEAN]);
    else
        test_case_conclude(self, CASE_HELD, "of %zu candidates it keeps none that is clearly the worst",
                           array.count / N_FIELDS);
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    test_case_conclude(self, CASE_SKIPPED,
                       "it was not seen to choose a model by scikit-learn's cross-validation");
    for (size_t i = 0; i < self->n_runs && self->result != CASE_VIOLATED; i++)
        judge_run(self, &self->runs[i]);
}

const tabular_relation relation_search_choice = {
    .base.name = "search_choice",
    .base.summary = "Of the candidates that it cross-validates, it must not keep the clearly worst.",
    .base.meaning = "The search selects its worst candidate.",
    .base.usual_cause = "min or argmin over scores such as neg_mean_squared_error, of which the greatest is "
                        "best, or a scorer of errors without greater_is_better=False",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
