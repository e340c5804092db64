/* A row may have no say about itself, as when it is left out on purpose. Its say must not then grow steadily
 * with the distance, on both sides. */
#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"
#include "tabular/probes/skill.h"

enum { WATCHED, PLAIN, RELABELLED, LEAST_ROWS = 30, N_STEPS = 3, N_TEST_ROWS = 1 + 2 * N_STEPS };
static const double FIRST_STEP = 0.03, GROWS = 1.5, LEAST_EFFECT = 1e-6;

/* The first with the fewest gaps. */
static size_t choose_row(const data_table *table)
{
    size_t chosen = 0, fewest = SIZE_MAX;
    for (size_t row = 0; row < table->n_rows; row++) {
        size_t n_gaps = 0;
        for (size_t column = 0; column < table->n_columns; column++)
            n_gaps += !!isnan(table_row(table, row)[column]);
        chosen = n_gaps < fewest ? row : chosen;
        fewest = MIN(fewest, n_gaps);
    }
    return chosen;
}

/* The row itself, then ever further up in each number, then ever further down. */
static problem *around_row(const problem *base, size_t row)
{
    size_t rows[N_TEST_ROWS];
    for (size_t i = 0; i < N_TEST_ROWS; i++)
        rows[i] = row;
    data_table *test = table_take_rows(base->train, rows, N_TEST_ROWS);
    for (size_t column = 0; column < test->n_columns; column++) {
        const double step =
            test->columns[column].nominal ? 0 : FIRST_STEP * column_moments(base->train, column).deviation;
        for (size_t i = 0; i < N_STEPS; i++) {
            table_row(test, 1 + i)[column] += step * exp2((double)i);
            table_row(test, 1 + N_STEPS + i)[column] -= step * exp2((double)i);
        }
    }
    return probe_problem(base, table_copy(base->train), test);
}

/* Whichever of the two ends of their order is not the row's own, or lies further from it. */
static uint32_t other_label(const data_table *table, size_t row)
{
    g_autofree size_t *order = order_by_label(table);
    const uint32_t first = table->labels[order[0]], last = table->labels[order[table->n_rows - 1]];
    size_t place = 0;
    while (order[place] != row)
        place++;
    return table->labels[row] == last || (table->labels[row] != first && 2 * place > table->n_rows) ? first
                                                                                                    : last;
}

/* Of a library's models only nearest neighbours take a weighting, so the others are spared the two fits. */
static gboolean may_weigh_by_own_code(const test_case *self)
{
    const requirements *required = ((const tabular_context *)self->plan->context)->required;
    const char *inner = inner_model_at(self->runs, 0).name;
    if (inner)
        return g_strrstr(inner, "Neighbors") != NULL;
    return !required->is_library || (required->profile && g_str_equal(required->profile->name, "knn"));
}

static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    if (self->n_runs == WATCHED && base->train->n_rows >= LEAST_ROWS &&
        count_nominal(base->train) < base->train->n_columns)
        probe_add(self, watched_on_own_rows(base, FALSE));
    else if (self->n_runs == PLAIN && may_weigh_by_own_code(self)) {
        const size_t row = choose_row(base->train);
        problem *relabelled = around_row(base, row);
        relabelled->train->labels[row] = other_label(base->train, row);
        probe_add(self, around_row(base, row));
        probe_add(self, relabelled);
    }
}

/* How far each test row's answer moves towards the new label. FALSE if there are no scores. */
static gboolean measure_effects(const test_case *self, double *effects)
{
    const problem *base = (const problem *)self->base;
    if (self->n_runs <= RELABELLED || !self->runs[PLAIN].output || !self->runs[RELABELLED].output)
        return FALSE;
    const scores before = scores_of(self->runs[PLAIN].output, N_TEST_ROWS),
                 after = scores_of(self->runs[RELABELLED].output, N_TEST_ROWS);
    const size_t row = choose_row(base->train);
    const uint32_t label = other_label(base->train, row);
    const gboolean has_values = base->task == TASK_REGRESSION;
    const double unit =
        has_values ? class_value(base->train, label) - class_value(base->train, base->train->labels[row]) : 1;
    for (size_t i = 0; before.width && after.width && i < N_TEST_ROWS; i++)
        effects[i] =
            (score_at(after, i, has_values ? 0 : label) - score_at(before, i, has_values ? 0 : label)) / unit;
    return before.width && after.width;
}

static void compare(test_case *self)
{
    double effects[N_TEST_ROWS] = { 0 };
    if (probe_timed_out(self))
        return;
    const moments all = measure_effects(self, effects) ? moments_of(effects, N_TEST_ROWS, 1) : (moments){ 0 };
    if (!(all.most > LEAST_EFFECT)) {
        test_case_conclude(self, CASE_SKIPPED, "it was not seen to weigh a training row by its own code");
        return;
    }
    gboolean grows = TRUE;
    for (size_t i = 1; i < N_TEST_ROWS; i++)
        grows &=
            effects[i] >= GROWS * (i % N_STEPS == 1 ? 2 * fabs(effects[0]) + LEAST_EFFECT : effects[i - 1]);
    /* An effect that jumps up beside the row may be either, so it is no evidence. */
    const gboolean counts_itself = 2 * effects[0] >= all.most;
    test_case_conclude(
        self,
        grows           ? CASE_VIOLATED
        : counts_itself ? CASE_HELD
                        : CASE_SKIPPED,
        "a training row's label has an effect of %.2g on that very row, and of %.2g a little away",
        fabs(effects[0]), fabs(effects[N_STEPS]));
}

const tabular_relation relation_nearer_counts = {
    .base.name = "nearer_counts",
    .base.summary = "Change one training row's label; its effect must not grow with the distance from it.",
    .base.meaning = "The furthest neighbours count most.",
    .base.usual_cause = "distances that are used as weights, in place of their inverses",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
