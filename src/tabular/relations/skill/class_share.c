/* A model that balances its classes gives the same probability both times, and one with class costs shifts
 * both alike. Neither turns them round. */
#include "tabular/cases/pair.h"
#include "tabular/probes/skill.h"

enum { COMMON, RARE, EVEN, LEAST_ROWS = 50, ONE_RARE_IN = 5, ONE_SCARCE_IN = 12 };
static const double TURNED_ROUND = -0.35, ALIKE = 0.05, APART = 0.2, EXACTLY = 0.002;

/* Of the first and the last class, in the order in which they sort. Priors in the order of frequency give the
 * later one a small probability even when it is common, so its first run shows whether to look further. */
static uint32_t class_at_end(const problem *base, gboolean is_last)
{
    g_autofree size_t *order = order_by_label(base->train);
    return base->train->labels[order[is_last ? base->train->n_rows - 1 : 0]];
}

static double share_in(const test_case *self, size_t run)
{
    return mean_answer(&self->runs[run], class_at_end((const problem *)self->base, TRUE));
}

/* What the common class gets from a softmax over the two shares themselves, in place of their logarithms. */
static gboolean is_softmax_of_shares(double probability, double one_in)
{
    return fabs(probability - 1 / (1 + exp(2 / one_in - 1))) <= EXACTLY;
}

static gboolean seems_unlogged(const test_case *self)
{
    return self->n_runs && is_softmax_of_shares(share_in(self, COMMON), ONE_RARE_IN);
}

static gboolean needs_another_run(const test_case *self)
{
    if (seems_unlogged(self))
        return self->n_runs == 1;
    if (self->n_runs == RARE) /* Otherwise not even a probability of 1 would be far enough above it. */
        return share_in(self, COMMON) - 1 <= TURNED_ROUND;
    if (self->n_runs == EVEN)
        return fabs(share_in(self, COMMON) - share_in(self, RARE)) <= ALIKE &&
               share_in(self, COMMON) <= 0.5 - APART;
    return self->n_runs == COMMON;
}

/* Each row is there several times, so that both classes have the very same rows. */
static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    const size_t n_rows = MIN(base->train->n_rows, PROBE_MOST_ROWS / ONE_RARE_IN);
    if (n_rows < LEAST_ROWS || !needs_another_run(self))
        return;
    const uint32_t ends[] = { class_at_end(base, FALSE), class_at_end(base, TRUE) };
    rng stream = rng_stream(self->steps->seed, "", 0, 0);
    const size_t n_copies = seems_unlogged(self) ? ONE_SCARCE_IN : self->n_runs == EVEN ? 2 : ONE_RARE_IN;
    g_autoptr(data_table) rows = draw_rows(base->train, 0, n_rows, n_copies, &stream);
    for (size_t row = 0; row < rows->n_rows; row++)
        rows->labels[row] = ends[(row < n_rows) == (self->n_runs == RARE && n_copies == ONE_RARE_IN)];
    data_table *train = draw_rows(rows, 0, rows->n_rows, 1, &stream);
    rows->n_rows = n_rows;
    probe_add(self, probe_problem(base, train, g_steal_pointer(&rows)));
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const problem *base = (const problem *)self->base;
    const double if_common = self->n_runs ? share_in(self, COMMON) : NAN;
    if (seems_unlogged(self) && is_softmax_of_shares(share_in(self, 1), ONE_SCARCE_IN)) {
        test_case_conclude(self, CASE_VIOLATED,
                           "a class with 4 rows in 5 gets %.3f, and with 11 in 12 %.3f: the softmax of the "
                           "shares, and not of their logarithms",
                           if_common, share_in(self, 1));
        return;
    }
    const double if_rare = self->n_runs > RARE && !seems_unlogged(self) ? share_in(self, RARE) : 1;
    const double if_even = self->n_runs > EVEN ? share_in(self, EVEN) : NAN;
    if (isnan(if_common - if_rare)) {
        test_case_conclude(self, CASE_SKIPPED,
                           "it needs %d training rows, and a subject that takes two classes", LEAST_ROWS);
        return;
    }
    const gboolean goes_by_rank = fabs(if_even - 0.5) <= ALIKE && if_even - if_common >= APART;
    test_case_conclude(self, if_common - if_rare <= TURNED_ROUND || goes_by_rank ? CASE_VIOLATED : CASE_HELD,
                       "'%s' gets a mean probability of %.2f when four rows in five have it",
                       base->train->classes[class_at_end(base, TRUE)], if_common);
    if (self->n_runs > RARE)
        g_string_append_printf(test_case_account(self)->detail, ", and %.2f when one in five has", if_rare);
    if (goes_by_rank)
        g_string_append_printf(test_case_account(self)->detail, ", but %.2f when half have", if_even);
}

const tabular_relation relation_class_share = {
    .base.name = "class_share",
    .base.summary = "Where the columns say nothing, making a class common must not make it improbable.",
    .base.meaning = "The classes' shares enter their probabilities wrongly.",
    .base.usual_cause = "priors in the order of frequency, as value_counts() gives them, or without their "
                        "logarithm; or a correction for resampling that is applied the wrong way or twice",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_GIVES_PROBABILITIES,
    .role = ROLE_GENERAL,
};
