#include "tabular/cases/pair.h"
#include "tabular/probes/target_search.h"

enum { N_TRIES = 4, MOST_SUSPECTS = 3, LEAST_ROWS_EACH = 4 };
static const double LEARNED_SHARE = 0.8;

static gboolean is_given(const subject_run *run, uint32_t label)
{
    for (size_t row = 0; run->output && row < ((const problem *)run->input)->test->n_rows; row++)
        if (answers_of(run->output).labels[row] == label)
            return TRUE;
    return FALSE;
}

/* The class gets one end of the column, and the others share the rest. It is the first test row's. */
static problem *favour(target_search *search, uint32_t label, gboolean at_top)
{
    g_autofree uint32_t *present = g_new(uint32_t, search->rows->n_classes);
    const size_t n_present = problem_present_classes(search->base, present), n_rows = search->rows->n_rows;
    g_autofree double *cells = g_new(double, n_rows);
    const size_t column = search->columns[search->n_targets <= search->n_columns ? search->n_targets - 1 : 0];
    for (size_t row = 0; row < n_rows; row++)
        cells[row] = table_row(search->rows, row)[column] * (at_top ? -1 : 1);
    g_autofree size_t *order = ascending_order(cells, n_rows);
    data_table *target = table_take_rows(search->rows, order, n_rows);
    for (size_t row = 0; row < n_rows; row++) {
        const uint32_t other = present[row % (n_present - 1)];
        target->labels[row] = 2 * row < n_rows ? label : other == label ? present[n_present - 1] : other;
    }
    return probe_problem(search->base, draw_rows(target, 0, n_rows, 1, &search->stream), target);
}

static void add_tries(test_case *self, uint32_t label)
{
    for (size_t i = 0; i < N_TRIES; i++)
        probe_add(self, favour(self->state, label, i % 2));
}

static gboolean is_ever_given(const test_case *self, size_t n_runs, uint32_t label)
{
    for (size_t i = 0; i < n_runs; i++)
        if (is_given(&self->runs[i], label))
            return TRUE;
    return FALSE;
}

/* The first tries are for a class that it does predict, to show that this can be learned. */
static void add_runs(test_case *self)
{
    if (target_search_advance(self)) {
        probe_add(self, probe_on_own_rows((const problem *)self->base));
        return;
    }
    const target_search *search = self->state;
    if (!search->learned || self->n_runs != search->n_runs + 1)
        return;
    g_autofree uint32_t *present = g_new(uint32_t, search->rows->n_classes);
    const size_t n_present = problem_present_classes(search->base, present), n_runs = self->n_runs;
    const uint32_t given = answers_of(self->runs[search->first_run].output).labels[0];
    /* From both ends, where a loop that is one short loses its class. */
    for (size_t i = 0, n_suspects = 0; i < n_present && n_suspects < MOST_SUSPECTS; i++) {
        const uint32_t label = present[i % 2 ? i / 2 : n_present - 1 - i / 2];
        if (is_ever_given(self, n_runs, label) || given == LABEL_ABSTAINED ||
            search->rows->n_rows < 2 * LEAST_ROWS_EACH * n_present)
            continue;
        if (!n_suspects++)
            add_tries(self, given);
        add_tries(self, label);
    }
}

static gboolean has_learned_favoured(const subject_run *run)
{
    const problem *asked = (const problem *)run->input;
    size_t n_right = 0;
    for (size_t row = 0; run->output && row < asked->test->n_rows; row++)
        n_right += (answers_of(run->output).labels[row] == asked->rows->truth) ==
                   (asked->rows[row].truth == asked->rows->truth);
    return (double)n_right >= LEARNED_SHARE * (double)asked->test->n_rows;
}

static void compare(test_case *self)
{
    const target_search *search = target_search_result(self);
    if (!search)
        return;
    const size_t first = search->n_runs + 1;
    gboolean is_easy = TRUE;
    for (size_t i = first; i < MIN(first + N_TRIES, self->n_runs); i++)
        is_easy &= has_learned_favoured(&self->runs[i]);
    for (size_t i = first + N_TRIES; i < self->n_runs; i += N_TRIES) {
        const problem *asked = (const problem *)self->runs[i].input;
        if (is_ever_given(self, self->n_runs, asked->rows->truth))
            continue;
        test_case_conclude(self, is_easy && self->runs[i].output ? CASE_VIOLATED : CASE_SKIPPED,
                           "no row ever gets '%s', even when half of them have it%s",
                           asked->train->classes[asked->rows->truth],
                           is_easy ? "; another class is learned that way"
                                   : ", but no class is learned that way");
        return;
    }
    test_case_conclude(self, CASE_HELD, "each class that was tried can be predicted");
}

const tabular_relation relation_every_class = {
    .base.name = "every_class",
    .base.summary = "A class that is never predicted must be, once it is the easiest to learn.",
    .base.meaning = "One class can never be the answer.",
    .base.usual_cause = "a loop over the classes that is one short, or code that is written for two",
    .base.method = PROBE_METHOD(add_runs, compare),
    .role = ROLE_GENERAL,
    .min_classes = 3,
};
