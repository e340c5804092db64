#include "tabular/cases/score_gaps.h"
#include "tabular/probes/planted_target.h"
#include "tabular/probes/probe.h"

enum { UNCHANGED, FIRST_ROWS, LAST_ROWS, N_RUNS, ONE_CHANGED_IN = 5, LEAST_ROWS = 50 };

static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    const size_t n_rows = base->train->n_rows, n_changed = n_rows / ONE_CHANGED_IN;
    if (self->n_runs || n_rows < LEAST_ROWS)
        return;
    g_autoptr(data_table) contrary = table_copy(base->train);
    contradict_labels(contrary, base->task);
    for (int run = UNCHANGED; run < N_RUNS; run++) {
        problem *asked = probe_on_own_rows(base);
        for (size_t i = 0; run != UNCHANGED && i < n_changed; i++) {
            const size_t row = run == FIRST_ROWS ? i : n_rows - 1 - i;
            asked->train->labels[row] = contrary->labels[row];
        }
        probe_add(self, asked);
    }
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const double first = self->n_runs ? gaps_between(self->runs, &self->runs[FIRST_ROWS]).largest : NAN;
    const double last = self->n_runs ? gaps_between(self->runs, &self->runs[LAST_ROWS]).largest : NAN;
    if (isnan(first + last) || first + last == 0)
        test_case_conclude(self, CASE_SKIPPED,
                           "it needs %d training rows, and answers that follow some of them", LEAST_ROWS);
    else if (first == 0 || last == 0)
        test_case_conclude(self, CASE_VIOLATED, "other labels for the %s fifth of the rows change no answer",
                           first == 0 ? "first" : "last");
    else
        test_case_conclude(self, CASE_HELD, "the first and the last rows both count");
}

const tabular_relation relation_unused_rows = {
    .base.name = "unused_rows",
    .base.summary = "The labels of the first or the last training rows have no effect.",
    .base.meaning = "As a design: it trains on a window, or holds rows out. As a fault: each chunk starts "
                    "the model afresh, or a slice drops rows.",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_GIVES_SCORES,
    .role = ROLE_TRAIT,
    .tasks = FOR_PREDICTORS,
};
