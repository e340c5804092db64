/* A model that balances its classes gives the same probability both times, and one with class costs shifts
 * both alike. Neither turns them round. */
#include "tabular/cases/pair.h"
#include "tabular/probes/class_shares.h"

enum { COMMON, RARE, EVEN };
static const double TURNED_ROUND = -0.35, ALIKE = 0.05, APART = 0.2;

static gboolean needs_another_run(const test_case *self)
{
    if (self->n_runs == RARE) /* Otherwise not even a probability of 1 would be far enough above it. */
        return later_class_probability(self, COMMON) - 1 <= TURNED_ROUND;
    if (self->n_runs == EVEN)
        return fabs(later_class_probability(self, COMMON) - later_class_probability(self, RARE)) <= ALIKE &&
               later_class_probability(self, COMMON) <= 0.5 - APART;
    return self->n_runs == COMMON;
}

static void add_runs(test_case *self)
{
    if (((const problem *)self->base)->train->n_rows >= SHARES_LEAST_ROWS && needs_another_run(self))
        probe_add(self,
                  with_class_shares(self, self->n_runs == EVEN ? 2 : USUAL_ONE_IN, self->n_runs == RARE));
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const problem *base = (const problem *)self->base;
    const double if_common = later_class_probability(self, COMMON);
    const double if_rare = self->n_runs > RARE ? later_class_probability(self, RARE) : 1;
    const double if_even = later_class_probability(self, EVEN);
    if (isnan(if_common - if_rare)) {
        test_case_conclude(self, CASE_SKIPPED,
                           "it needs %d training rows, and a subject that takes two classes",
                           SHARES_LEAST_ROWS);
        return;
    }
    const gboolean goes_by_rank = fabs(if_even - 0.5) <= ALIKE && if_even - if_common >= APART;
    test_case_conclude(self, if_common - if_rare <= TURNED_ROUND || goes_by_rank ? CASE_VIOLATED : CASE_HELD,
                       "'%s' gets a mean probability of %.2f when four rows in five have it",
                       base->train->classes[later_class(base)], if_common);
    if (self->n_runs > RARE)
        g_string_append_printf(test_case_account(self)->detail, ", and %.2f when one in five has", if_rare);
    if (goes_by_rank)
        g_string_append_printf(test_case_account(self)->detail, ", but %.2f when half have", if_even);
}

const tabular_relation relation_class_share = {
    .base.name = "class_share",
    .base.summary = "Where the columns say nothing, making a class common must not make it improbable.",
    .base.meaning = "The more rows a class has, the less probable it gets.",
    .base.usual_cause = "priors in the order of frequency, as value_counts() gives them, or a correction for "
                        "resampling that is applied the wrong way or twice",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_GIVES_PROBABILITIES,
    .role = ROLE_GENERAL,
};
