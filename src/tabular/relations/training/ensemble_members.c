#include <string.h>

#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"
#include "tabular/probes/skill.h"

/* Targets are moved this many deviations from zero, where a wrong factor dwarfs any margin that is added. */
enum { FAR_LEVEL = 1000, LEAST_ROWS = 50, LEAST_ALIKE = 3, LEAST_STAGES = 5, MOST_DRAWS = 20 };
static const double AT_LEVEL = 0.005, OFF_LEVEL = 0.05, LOST_VARIANCE = 0.03, FOLLOWS = 0.5,
                    SAME_SHARE = 0.07;

/* Shuffled classes make members differ that would all be right on the real ones. */
static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    if (self->n_runs || base->train->n_rows < LEAST_ROWS)
        return;
    if (base->task == TASK_CLASSIFICATION) {
        probe_add(self, watched_on_own_rows(base, TRUE));
        return;
    }
    rng stream = rng_stream(self->steps->seed, "", 0, 0);
    data_table *train = draw_rows(base->train, 0, MIN(base->train->n_rows, MOST_WATCHED_ROWS), 1, &stream);
    map_targets(train, 1, FAR_LEVEL * target_moments(train).deviation - target_moments(train).mean, FALSE);
    problem *asked = probe_problem(base, train, table_copy(train));
    asked->usage = USAGE_WATCH_INNER;
    probe_add(self, asked);
}

static moments moments_of_array(output_array array)
{
    return moments_of(array.items, array.count, 1);
}

static gboolean has_equal_rows(const inner_model *seen)
{
    const size_t size = seen->width * sizeof *seen->trained.cells;
    size_t n_copies = 0;
    for (size_t row = 1; row < seen->trained.n_rows; row++)
        for (size_t other = 0; other < row; other++)
            n_copies += memcmp(seen->trained.cells + row * seen->width,
                               seen->trained.cells + other * seen->width, size) == 0;
    return 5 * n_copies > seen->trained.n_rows;
}

/* Members that all get the table as it is may be alike by design, as in imputing a table without gaps. */
static gboolean find_copies(test_case *self, const inner_model *seen, size_t n_rows)
{
    const gboolean is_resampled = seen->trained.n_rows != n_rows ||
                                  moments_of_array(seen->weights).deviation > 0 || has_equal_rows(seen);
    if (seen->n_members < LEAST_ALIKE || seen->n_distinct > 1 || !is_resampled ||
        !(moments_of_array(seen->answers).deviation > 0))
        return FALSE;
    test_case_conclude(self, CASE_VIOLATED,
                       "all %zu of its %s members get the same sample and give the same answers",
                       seen->n_members, seen->name);
    return TRUE;
}

/* Of the commonest value. */
static double greatest_share(const double *values, size_t count)
{
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        size_t n_equal = 0;
        for (size_t other = 0; other < count; other++)
            n_equal += values[other] == values[i];
        most = MAX(most, n_equal);
    }
    return (double)most / (double)count;
}

/* A sample is drawn rows, or whole weights that say how often each was drawn. Returns how many rows it has.
 */
static size_t list_drawn_targets(const inner_model *seen, GArray *targets)
{
    const moments weights = moments_of_array(seen->weights);
    const gboolean are_counts = seen->weights.count == seen->target.count && weights.are_whole &&
                                weights.least == 0 && weights.most < MOST_DRAWS;
    size_t n_left_out = 0;
    for (size_t row = 0; row < seen->target.count; row++) {
        const size_t n_draws = are_counts ? (size_t)output_array_at(&seen->weights, row) : 1;
        n_left_out += !n_draws;
        for (size_t draw = 0; draw < n_draws; draw++)
            g_array_append_vals(targets, (const double *)seen->target.items + row, 1);
    }
    return are_counts ? seen->target.count - n_left_out : count_distinct(seen, seen->trained);
}

/* Members may share a sample that evens out the classes, or one that leaves some rows for validation. */
static gboolean find_one_bootstrap(test_case *self, const inner_model *seen, const problem *asked)
{
    if (seen->n_members < LEAST_STAGES || seen->n_samples > 1 || seen->target.count != seen->trained.n_rows)
        return FALSE;
    g_autoptr(GArray) drawn = g_array_new(FALSE, FALSE, sizeof(double));
    const size_t n_rows = asked->train->n_rows, n_distinct = list_drawn_targets(seen, drawn),
                 n_drawn = drawn->len;
    if (!n_drawn || n_drawn > n_rows || 5 * n_distinct > 4 * n_drawn ||
        20 * count_distinct(seen, seen->served) < 19 * n_rows)
        return FALSE;
    g_autofree double *labels = g_new(double, n_rows);
    for (size_t row = 0; row < n_rows; row++)
        labels[row] = asked->train->labels[row];
    const double share = greatest_share((const double *)drawn->data, n_drawn);
    if (asked->task == TASK_CLASSIFICATION &&
        (fabs(share - greatest_share(labels, n_rows)) > SAME_SHARE ||
         share * (double)n_drawn < (double)n_drawn / (double)problem_present_classes(asked, NULL) + 1))
        return FALSE;
    test_case_conclude(self, CASE_VIOLATED,
                       "all %zu of its %s members get one bootstrap sample, which has %zu of the %zu rows",
                       seen->n_members, seen->name, n_distinct, n_rows);
    return TRUE;
}

static gboolean find_wrong_factor(test_case *self, const subject_run *run)
{
    const double level = target_moments(((const problem *)run->input)->train).mean,
                 factor = mean_answer(run, 0) / level;
    size_t n_members = 0;
    for (size_t i = 0; inner_model_at(run, i).name; i++) {
        const inner_model seen = inner_model_at(run, i);
        if (seen.n_members && !(fabs(moments_of_array(seen.answers).mean / level - 1) <= AT_LEVEL))
            return FALSE;
        n_members += seen.n_members > 0;
    }
    if (n_members < 2 || !(fabs(factor - 1) >= OFF_LEVEL))
        return FALSE;
    test_case_conclude(self, CASE_VIOLATED,
                       "each member predicts the targets, but together they give %.2f times as much", factor);
    return TRUE;
}

/* In boosting, the last stage is trained on what the others leave over. The whole can only leave less. */
static gboolean find_lost_stages(test_case *self, const subject_run *run)
{
    const problem *asked = (const problem *)run->input;
    const size_t n_rows = asked->train->n_rows;
    const inner_model first = inner_model_at(run, 0), last = inner_model_at(run, 1);
    if (first.n_members < LEAST_STAGES || inner_model_at(run, 2).name || first.first_target.count != n_rows ||
        last.target.count != n_rows)
        return FALSE;
    g_autofree double *errors = g_new(double, n_rows), *offsets = g_new(double, n_rows);
    for (size_t row = 0; row < n_rows; row++) {
        const double target = class_value(asked->train, asked->train->labels[row]);
        errors[row] = target - score_at(scores_of(run->output, n_rows), row, 0);
        offsets[row] = target - output_array_at(&first.first_target, row);
    }
    const double spread = target_moments(asked->train).deviation;
    const double served = pow(moments_of(errors, n_rows, 1).deviation / spread, 2),
                 trained = pow(moments_of_array(last.target).deviation / spread, 2);
    if (moments_of(offsets, n_rows, 1).deviation > spread / FAR_LEVEL ||
        !(served > 1.5 * trained && served > trained + LOST_VARIANCE))
        return FALSE;
    test_case_conclude(self, CASE_VIOLATED,
                       "its %zu stages leave %.0f%% of the targets' variance in training, but %.0f%% when it "
                       "predicts the same rows",
                       first.n_members, 100 * trained, 100 * served);
    return TRUE;
}

/* Answers that are clipped to a fixed range say nothing so far from zero. */
static gboolean follows_far_targets(const subject_run *run)
{
    const problem *asked = (const problem *)run->input;
    return asked->task == TASK_REGRESSION && skill_on(run, 0, asked->test->n_rows) >= FOLLOWS;
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const subject_run *run = self->runs;
    size_t n_members = 0;
    for (size_t i = 0; self->n_runs && inner_model_at(run, i).name; i++) {
        const inner_model seen = inner_model_at(run, i);
        const problem *asked = (const problem *)run->input;
        if (find_copies(self, &seen, asked->train->n_rows) || find_one_bootstrap(self, &seen, asked))
            return;
        n_members += seen.n_members > 0;
    }
    if (n_members < 2)
        test_case_conclude(self, CASE_SKIPPED, "it was not seen to combine several models");
    else if (!follows_far_targets(run) || !(find_wrong_factor(self, run) || find_lost_stages(self, run)))
        test_case_conclude(self, CASE_HELD, "its members are no copies, and none is lost");
}

const tabular_relation relation_ensemble_members = {
    .base.name = "ensemble_members",
    .base.summary = "The members of an ensemble must differ, and add up to what they were trained to.",
    .base.meaning = "The ensemble that serves is not the one that was meant.",
    .base.usual_cause = "one estimator or one seed for every member, a wrong divisor or weights that do not "
                        "sum to one, or another learning rate in predict than in fit",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
