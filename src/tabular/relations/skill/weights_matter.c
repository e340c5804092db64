#include "tabular/cases/score_gaps.h"
#include "tabular/probes/planted_target.h"
#include "tabular/probes/target_search.h"

enum { TRUE_HEAVY, FALSE_HEAVY, LOW_HEAVY, HIGH_HEAVY, LOW_REPEATED, HIGH_REPEATED, HEAVY = 9 };

/* In probability, or in deviations of the target. Weights that work shift answers by 0.8 and more. */
static const double NO_SHIFT = 0.2;

/* Against the skill on the plain target. */
static const double NEARLY_AS_WELL = 0.6, BOTH_WAYS = 0.9, FULLY_BOTH_WAYS = 1.6;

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

/* With labels that the columns do not explain, any use of the weights pulls the answers to the heavy ones. */
static void add_heavy_labels(test_case *self, target_search *search)
{
    g_autoptr(data_table) rows = target_training_rows(search);
    rng_shuffle(&search->stream, rows->labels, rows->n_rows);
    g_autofree size_t *order = order_by_label(rows);
    const size_t n_low = search->base->task == TASK_REGRESSION ? rows->n_rows / 2 : 1;
    for (int side = LOW_HEAVY; side <= HIGH_HEAVY; side++) {
        problem *asked = target_problem(search, table_copy(rows));
        asked->weights = g_new(double, rows->n_rows);
        for (size_t i = 0; i < rows->n_rows; i++) {
            const gboolean is_low = i < n_low || rows->labels[order[i]] == rows->labels[order[n_low - 1]];
            asked->weights[order[i]] = is_low == (side == LOW_HEAVY) ? HEAVY : 1;
        }
        probe_add(self, asked);
    }
}

/* The same with repeated rows in place of weights, since an erratic learner does not follow those either. */
static void add_repeated_labels(test_case *self, size_t first)
{
    for (size_t side = LOW_HEAVY; side <= HIGH_HEAVY; side++) {
        problem *asked = problem_copy((const problem *)self->runs[first + side].input);
        problem_spell_out_weights(asked);
        probe_add(self, asked);
    }
}

/* From that run to the next. */
static double shift_to_heavy_labels(const subject_run *low_heavy)
{
    const problem *asked = (const problem *)low_heavy->input;
    g_autofree size_t *order = order_by_label(asked->train);
    const uint32_t low = asked->train->labels[order[0]];
    const double shift = mean_answer(low_heavy, low) - mean_answer(low_heavy + 1, low);
    return asked->task == TASK_REGRESSION ? -shift / target_moments(asked->train).deviation : shift;
}

/* On the rows that trained, since a learner may only have memorized the target. */
static double skill_on_rows(const target_search *search, const subject_run *run)
{
    return skill_on(run, search->n_held, ((const problem *)run->input)->test->n_rows);
}

/* From 0 to 1. Boosting's probabilities stay near the middle, and so shift little. */
static double confidence(const subject_run *run)
{
    const problem *asked = (const problem *)run->input;
    const scores got = scores_of(run->output, asked->test->n_rows);
    if (!got.are_probabilities)
        return 1;
    const double chance = 1 / (double)problem_present_classes(asked, NULL);
    double sum = 0;
    for (size_t row = 0; row < asked->test->n_rows; row++)
        sum += score_at(got, row, asked->rows[row].truth);
    return (sum / (double)asked->test->n_rows - chance) / (1 - chance);
}

static double effect_of_weights(const target_search *search, const subject_run *own)
{
    if (!own[TRUE_HEAVY].output || !own[FALSE_HEAVY].output)
        return NAN;
    return skill_on_rows(search, &own[TRUE_HEAVY]) - skill_on_rows(search, &own[FALSE_HEAVY]);
}

/* Weights on the wrong rows point one way or the other by luck, but never teach the target as it is. */
static gboolean is_beyond_luck(const target_search *search, const subject_run *own)
{
    return own[TRUE_HEAVY].output && own[FALSE_HEAVY].output &&
           skill_on_rows(search, &own[TRUE_HEAVY]) >= NEARLY_AS_WELL * search->skill &&
           effect_of_weights(search, own) >= BOTH_WAYS * search->skill;
}

/* Where the runs that count begin. Luck now and then goes part of the way, so such a pair is drawn again. */
static size_t first_counted_run(const test_case *self, const target_search *search)
{
    const subject_run *own = self->runs + search->n_runs;
    const gboolean is_partial =
        is_beyond_luck(search, own) && effect_of_weights(search, own) < FULLY_BOTH_WAYS * search->skill;
    return search->n_runs + (is_partial ? LOW_HEAVY : 0);
}

static void add_runs(test_case *self)
{
    const gboolean has_just_learned = target_search_advance(self);
    target_search *search = self->state;
    if (!search->learned)
        return;
    const size_t first = has_just_learned ? self->n_runs : first_counted_run(self, search);
    if (self->n_runs == first)
        add_contradictions(self, search);
    else if (self->n_runs == first + LOW_HEAVY && !is_beyond_luck(search, self->runs + first))
        add_heavy_labels(self, search);
    else if (self->n_runs == first + LOW_REPEATED &&
             fabs(shift_to_heavy_labels(self->runs + first + LOW_HEAVY)) <
                 NO_SHIFT * confidence(&self->runs[search->first_run]))
        add_repeated_labels(self, first);
}

static void compare(test_case *self)
{
    const target_search *search = target_search_result(self);
    if (!search)
        return;
    const size_t first = first_counted_run(self, search);
    const subject_run *own = self->runs + first;
    const double effect = effect_of_weights(search, own), clear = target_clear_skill(search);
    if (isnan(effect))
        test_case_conclude(self, CASE_SKIPPED, "the subject refuses equal rows with other labels");
    else if (gaps_between(&own[TRUE_HEAVY], &own[FALSE_HEAVY]).largest == 0)
        test_case_conclude(self, CASE_VIOLATED, "weights of 9 to 1 and of 1 to 9 give the very same answers");
    else if (effect <= -2 * clear)
        test_case_conclude(
            self, CASE_VIOLATED,
            "it believes the lighter rows: the correlation is %.2f lower when the true ones are heavy",
            -effect);
    else if (effect >= clear && skill_on_rows(search, &own[TRUE_HEAVY]) >= NEARLY_AS_WELL * search->skill)
        test_case_conclude(
            self, CASE_HELD,
            "it believes the heavier rows: the correlation is %.2f higher when the true ones are heavy",
            effect);
    else if (self->n_runs > first + HIGH_REPEATED &&
             shift_to_heavy_labels(own + LOW_REPEATED) >= 2 * NO_SHIFT)
        test_case_conclude(self, CASE_VIOLATED,
                           "weights change the answers, but pull them neither to the heavier rows nor to the "
                           "heavier labels");
    else {
        test_case_conclude(self, CASE_VIOLATED,
                           "heavy true rows give a correlation of %.2f, and heavy false ones %.2f",
                           skill_on_rows(search, &own[TRUE_HEAVY]), skill_on_rows(search, &own[FALSE_HEAVY]));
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
