#include "tabular/cases/score_gaps.h"
#include "tabular/probes/inner_models.h"
#include "tabular/probes/planted_target.h"
#include "tabular/probes/target_search.h"

enum { TRUE_HEAVY, FALSE_HEAVY, WATCHED, HEAVY = 9, MARK = 7 };
static const double MISPLACED_SHARE = 0.2;

static void add_contradictions(test_case *self, target_search *search)
{
    g_autoptr(data_table) rows = target_training_rows(search);
    g_autoptr(data_table) contrary = table_copy(rows);
    contradict_labels(contrary, search->base->task);
    const size_t n_rows = rows->n_rows;
    g_autofree uint32_t *order = g_new(uint32_t, 2 * n_rows);
    g_autofree size_t *picks = g_new(size_t, 2 * n_rows);
    rng_permutation(&search->stream, order, 2 * n_rows);
    for (size_t i = 0; i < 2 * n_rows; i++)
        picks[i] = order[i] % n_rows;
    for (int side = TRUE_HEAVY; side <= FALSE_HEAVY; side++) {
        problem *asked = target_problem(search, table_take_rows(rows, picks, 2 * n_rows));
        asked->weights = g_new(double, 2 * n_rows);
        for (size_t i = 0; i < 2 * n_rows; i++) {
            asked->train->labels[i] = (order[i] < n_rows ? rows : contrary)->labels[picks[i]];
            asked->weights[i] = (order[i] < n_rows) == (side == TRUE_HEAVY) ? HEAVY : 1;
        }
        probe_add(self, asked);
    }
}

/* Here a row's weight follows from its label, so an inner model must get them in step. */
static void add_watched_run(test_case *self, target_search *search)
{
    problem *asked = target_problem(search, target_training_rows(search));
    const data_table *train = asked->train;
    g_autofree size_t *order = order_by_label(train);
    asked->weights = g_new(double, train->n_rows);
    asked->usage = USAGE_WATCH_INNER;
    double weight = 1;
    for (size_t i = 0; i < train->n_rows; i++) {
        if (3 * i >= train->n_rows && train->labels[order[i]] != train->labels[order[i - 1]])
            weight = MARK;
        asked->weights[order[i]] = weight;
    }
    probe_add(self, asked);
}

static double effect_of_weights(const target_search *search, const subject_run *own)
{
    if (!own[TRUE_HEAVY].output || !own[FALSE_HEAVY].output)
        return NAN;
    return target_skill(search, &own[TRUE_HEAVY]) - target_skill(search, &own[FALSE_HEAVY]);
}

static void add_runs(test_case *self)
{
    if (target_search_advance(self)) {
        add_contradictions(self, self->state);
        return;
    }
    target_search *search = self->state;
    if (search->learned && self->n_runs == search->n_runs + WATCHED &&
        subject_can(self->plan->subject, SUBJECT_KEEPS_MODEL) &&
        effect_of_weights(search, self->runs + search->n_runs) < target_clear_skill(search))
        add_watched_run(self, search);
}

/* It got our two weights, and labels of which neither end has the greater share of the heavy ones. */
static gboolean has_misplaced_weights(const inner_model *inner)
{
    const size_t n_rows = inner->weights.count;
    if (!n_rows || inner->target.count != n_rows)
        return FALSE;
    const double *weights = inner->weights.items;
    for (size_t row = 0; row < n_rows; row++)
        if (weights[row] != 1 && weights[row] != MARK)
            return FALSE;
    return correlation(weights, weights, n_rows) > 0 &&
           fabs(correlation(weights, inner->target.items, n_rows)) < MISPLACED_SHARE;
}

static void compare(test_case *self)
{
    const target_search *search = target_search_result(self);
    if (!search)
        return;
    const subject_run *own = self->runs + search->n_runs;
    const double effect = effect_of_weights(search, own), clear = target_clear_skill(search);
    const inner_model inner =
        self->n_runs > search->n_runs + WATCHED ? inner_model_at(&own[WATCHED], 0) : (inner_model){ 0 };
    if (isnan(effect))
        test_case_conclude(self, CASE_SKIPPED, "the subject refuses equal rows with other labels");
    else if (gaps_between(&own[TRUE_HEAVY], &own[FALSE_HEAVY]).largest == 0)
        test_case_conclude(self, CASE_VIOLATED, "weights of 9 to 1 and of 1 to 9 give the very same answers");
    else if (effect <= -2 * clear)
        test_case_conclude(
            self, CASE_VIOLATED,
            "it believes the lighter rows: the correlation is %.2f lower when the true ones are heavy",
            -effect);
    else if (has_misplaced_weights(&inner))
        test_case_conclude(
            self, CASE_VIOLATED,
            "the weights have little effect, and its %s gets them on other rows than they were given for",
            inner.name);
    else if (effect >= clear)
        test_case_conclude(
            self, CASE_HELD,
            "it believes the heavier rows: the correlation is %.2f higher when the true ones are heavy",
            effect);
    else {
        test_case_conclude(self, CASE_VIOLATED,
                           "weights of 9 to 1 in place of 1 to 9 move the correlation by only %.2f", effect);
        self->excuse = g_strdup("an unsteady learner, or one that uses weights for only a part, may do that");
    }
}

const tabular_relation relation_weights_matter = {
    .base.name = "weights_matter",
    .base.summary = "Give each row twice, with contrary labels; the weights must say which to believe.",
    .base.meaning = "sample_weight does not do what it says.",
    .base.usual_cause =
        "weights that are not passed on, are inverted, or stay behind when the rows are shuffled or sorted",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_WEIGHS_ROWS,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
