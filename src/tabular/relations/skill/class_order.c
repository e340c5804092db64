/* Sorted rows may rightly ruin an online learner, so only one row moves to the front. A chain
 * of models may rightly depend on the order of three classes, so only two are left. */
#include "tabular/cases/pair.h"
#include "tabular/probes/target_search.h"

enum { N_PAIRS = 3, TIMES_THE_SPREAD = 4 };
static const double SUSPECT = 0.08, APART = 0.1;

/* The mean probability of the true class, or else the share of right labels. NaN without an answer. */
static double confidence(const subject_run *run)
{
    const problem *asked = (const problem *)run->input;
    const size_t n_rows = asked->test->n_rows;
    if (!run->output)
        return NAN;
    const scores got = scores_of(run->output, n_rows);
    double sum = 0;
    for (size_t row = 0; row < n_rows; row++)
        sum += got.are_probabilities ? score_at(got, row, asked->rows[row].truth)
                                     : answers_of(run->output).labels[row] == asked->rows[row].truth;
    return sum / (double)n_rows;
}

static moments confidence_in(const subject_run *runs, size_t count, size_t stride)
{
    double each[SEARCH_SAMPLES];
    for (size_t i = 0; i < count; i++)
        each[i] = confidence(&runs[i * stride]);
    return moments_of(each, count, 1);
}

static size_t *rows_of_two(const data_table *table, const uint32_t *classes, size_t *count)
{
    size_t *rows = g_new(size_t, table->n_rows);
    *count = 0;
    for (size_t row = 0; row < table->n_rows; row++)
        if (table->labels[row] == classes[0] || table->labels[row] == classes[1])
            rows[(*count)++] = row;
    return rows;
}

static problem *with_class_first(const target_search *search, const data_table *train, gboolean descends)
{
    g_autofree size_t *order = order_by_label(train);
    const size_t ends[] = { order[0], order[train->n_rows - 1] };
    const uint32_t classes[] = { train->labels[ends[0]], train->labels[ends[1]] };
    size_t n_train, n_test;
    g_autofree size_t *rows = rows_of_two(train, classes, &n_train);
    for (size_t i = 0; i < n_train; i++)
        if (rows[i] == ends[descends]) {
            rows[i] = rows[0];
            rows[0] = ends[descends];
        }
    g_autofree size_t *tested = rows_of_two(search->target, classes, &n_test);
    return probe_problem(search->base, table_take_rows(train, rows, n_train),
                         table_take_rows(search->target, tested, MIN(n_test, PROBE_MOST_ROWS)));
}

/* The runs of `learns` and `never_inverted` come in several orders, and show whether to look further. */
static gboolean is_suspect(const test_case *self, const target_search *search)
{
    const moments samples = confidence_in(&self->runs[search->first_run], SEARCH_SAMPLES, 1);
    const moments others = confidence_in(&self->runs[search->n_runs], N_REARRANGED_RUNS, 1);
    return fmax(samples.most, others.most) - fmin(samples.least, others.least) >= SUSPECT;
}

static void add_runs(test_case *self)
{
    if (target_search_advance(self)) {
        target_add_rearranged_runs(self);
        return;
    }
    target_search *search = self->state;
    if (!search->learned || self->n_runs != search->n_runs + N_REARRANGED_RUNS || !is_suspect(self, search))
        return;
    for (size_t pair = 0; pair < N_PAIRS; pair++) {
        g_autoptr(data_table) train = target_training_rows(search);
        for (int descends = FALSE; descends <= TRUE; descends++)
            probe_add(self, with_class_first(search, train, descends));
    }
}

static void compare(test_case *self)
{
    const target_search *search = target_search_result(self);
    if (!search)
        return;
    const size_t first = search->n_runs + N_REARRANGED_RUNS;
    if (self->n_runs == first && !self->runs[first - 1].output) {
        test_case_conclude(self, CASE_SKIPPED, "the subject refuses the rows in another order");
        return;
    }
    if (self->n_runs == first) {
        test_case_conclude(self, CASE_HELD, "it is as sure of the right class in each order that was tried");
        return;
    }
    const moments up = confidence_in(&self->runs[first], N_PAIRS, 2),
                  down = confidence_in(&self->runs[first + 1], N_PAIRS, 2);
    const double gap = fmax(up.least - down.most, down.least - up.most);
    const double spread = fmax(up.most - up.least, down.most - down.least);
    gboolean all_answered = TRUE;
    for (size_t i = first; i < self->n_runs; i++)
        all_answered &= self->runs[i].output != NULL;
    if (!all_answered)
        test_case_conclude(self, CASE_SKIPPED, "the subject refuses the rows in another order");
    else
        test_case_conclude(
            self, gap >= fmax(APART, TIMES_THE_SPREAD * spread) ? CASE_VIOLATED : CASE_HELD,
            "the right class gets %.2f when the classes first appear in sorted order, and %.2f "
            "in the reverse",
            up.mean, down.mean);
}

const tabular_relation relation_class_order = {
    .base.name = "class_order",
    .base.summary = "Of two classes, it must not matter which one the first row has.",
    .base.meaning = "Parts of the model disagree on which class is which.",
    .base.usual_cause = "one member that numbers the classes by first appearance, as factorize() and "
                        "unique() in pandas do, and another that sorts them",
    .base.method = PROBE_METHOD(add_runs, compare),
    .role = ROLE_GENERAL,
};
