/* A model that balances its classes gives the same probability both times, and one with class costs shifts
 * both alike. Neither turns them round. */
#include "tabular/cases/pair.h"
#include "tabular/probes/skill.h"

enum { COMMON, RARE, LEAST_ROWS = 50, ONE_RARE_IN = 5 };
static const double TURNED_ROUND = -0.35;

static uint32_t first_class(const problem *base)
{
    g_autofree uint32_t *present = g_new(uint32_t, base->train->n_classes);
    problem_present_classes(base, present);
    return present[0];
}

/* Otherwise not even a probability of 1 for the rare class would be far enough above it. */
static gboolean may_turn_round(const test_case *self)
{
    return mean_answer(&self->runs[COMMON], first_class((const problem *)self->base)) - 1 <= TURNED_ROUND;
}

/* Each row is there five times, so that both classes have the very same rows. */
static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    const size_t n_rows = MIN(base->train->n_rows, PROBE_MOST_ROWS / ONE_RARE_IN);
    if (n_rows < LEAST_ROWS || self->n_runs > RARE || (self->n_runs == RARE && !may_turn_round(self)))
        return;
    g_autofree uint32_t *present = g_new(uint32_t, base->train->n_classes);
    const size_t last = problem_present_classes(base, present) - 1;
    rng stream = rng_stream(self->steps->seed, "", 0, 0);
    g_autoptr(data_table) rows = draw_rows(base->train, 0, n_rows, ONE_RARE_IN, &stream);
    for (size_t row = 0; row < rows->n_rows; row++)
        rows->labels[row] = present[(row < n_rows) == (self->n_runs == RARE) ? 0 : last];
    data_table *train = draw_rows(rows, 0, rows->n_rows, 1, &stream);
    rows->n_rows = n_rows;
    probe_add(self, probe_problem(base, train, g_steal_pointer(&rows)));
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const problem *base = (const problem *)self->base;
    const uint32_t label = first_class(base);
    const double if_common = self->n_runs ? mean_answer(&self->runs[COMMON], label) : NAN;
    const double if_rare = self->n_runs > RARE ? mean_answer(&self->runs[RARE], label) : 1;
    if (isnan(if_common - if_rare)) {
        test_case_conclude(self, CASE_SKIPPED,
                           "it needs %d training rows, and a subject that takes two classes", LEAST_ROWS);
        return;
    }
    test_case_conclude(self, if_common - if_rare <= TURNED_ROUND ? CASE_VIOLATED : CASE_HELD,
                       "'%s' gets a mean probability of %.2f when four rows in five have it",
                       base->train->classes[label], if_common);
    if (self->n_runs > RARE)
        g_string_append_printf(test_case_account(self)->detail, ", and %.2f when one in five has", if_rare);
}

const tabular_relation relation_class_share = {
    .base.name = "class_share",
    .base.summary = "Where the columns say nothing, making a class common must not make it improbable.",
    .base.meaning = "The more rows a class has, the less probable it gets.",
    .base.usual_cause = "a correction for resampling that is applied the wrong way, or twice, as by both "
                        "resampling and class weights",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_GIVES_PROBABILITIES,
    .role = ROLE_GENERAL,
};
