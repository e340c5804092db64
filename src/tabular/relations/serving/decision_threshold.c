/* Any threshold can be a design. One that lies at the logistic function of a half, to three digits, is not.
 */
#include "tabular/cases/pair.h"
#include "tabular/probes/probe.h"

enum { OWN_ROWS, BLENDS, MOST_RUNS = 5, N_BLENDS = 6000 };
static const double LOGISTIC_OF_HALF = 0.6224593, NARROW = 0.002, CLOSING_IN = 0.02;

typedef struct {
    double below, above; /* The greatest probability that does not get the label, and the least that does. */
} threshold_range;

static void narrow_range(threshold_range *range, const subject_run *run, uint32_t label)
{
    const size_t n_rows = ((const problem *)run->input)->test->n_rows;
    const scores got = run->output ? scores_of(run->output, n_rows) : (scores){ 0 };
    for (size_t row = 0; got.are_probabilities && row < n_rows; row++) {
        if (answers_of(run->output).labels[row] == label)
            range->above = fmin(range->above, score_at(got, row, label));
        else
            range->below = fmax(range->below, score_at(got, row, label));
    }
}

/* The width of the range that the runs so far leave around that threshold; infinite if they rule it out. */
static double find_suspect(const test_case *self, uint32_t *label, threshold_range *range)
{
    for (*label = 0; *label < ((const problem *)self->base)->train->n_classes; ++*label) {
        *range = (threshold_range){ 0, 1 };
        for (size_t i = 0; i < self->n_runs; i++)
            narrow_range(range, &self->runs[i], *label);
        if (range->below > 0 && range->below <= LOGISTIC_OF_HALF + 1e-6 &&
            range->above >= LOGISTIC_OF_HALF - 1e-6)
            return range->above - range->below;
    }
    return INFINITY;
}

/* Each cell is from a row of its own, so that the probabilities lie close together. */
static problem *with_blended_rows(const problem *base, size_t index)
{
    const data_table *train = base->train;
    data_table *test = table_derive(train, N_BLENDS, train->n_columns, train->n_classes);
    rng stream = rng_stream(0, "blends", index, 0);
    for (size_t cell = 0; cell < N_BLENDS * train->n_columns; cell++)
        test->cells[cell] = table_row(train, rng_below(&stream, train->n_rows))[cell % train->n_columns];
    return probe_problem(base, table_copy(train), test);
}

static void add_runs(test_case *self)
{
    const problem *base = (const problem *)self->base;
    uint32_t label;
    threshold_range range = { 0, 1 };
    if (!self->n_runs && problem_present_classes(base, NULL) == 2)
        probe_source_model(self, probe_on_own_rows(base));
    const double width = self->n_runs && self->runs->output ? find_suspect(self, &label, &range) : INFINITY;
    if (self->n_runs < MOST_RUNS && width >= NARROW && width < (self->n_runs == BLENDS ? 1 : CLOSING_IN))
        probe_source_model(self, with_blended_rows(base, self->n_runs));
}

static void compare(test_case *self)
{
    uint32_t label;
    threshold_range range = { 0, 1 };
    if (probe_timed_out(self))
        return;
    if (!self->n_runs || !self->runs->output || !output_find(self->runs->output, OUTPUT_PROBABILITIES).items)
        test_case_conclude(self, CASE_SKIPPED, "it needs two classes, and their probabilities");
    else if (find_suspect(self, &label, &range) < NARROW)
        test_case_conclude(
            self, CASE_VIOLATED,
            "rows get '%s' from a probability between %.4f and %.4f on, where the log-odds are 0.5",
            ((const problem *)self->base)->train->classes[label], range.below, range.above);
    else
        test_case_conclude(self, CASE_HELD, "its label was not seen to change where the log-odds are 0.5");
}

const tabular_relation relation_decision_threshold = {
    .base.name = "decision_threshold",
    .base.summary = "The label must not change just where the log-odds, and not the probability, are 0.5.",
    .base.meaning = "The threshold is a probability of 0.622, by accident.",
    .base.usual_cause = "a logit, margin or decision_function that is compared with 0.5",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_GIVES_PROBABILITIES,
    .role = ROLE_GENERAL,
    .suits_trained = TRUE,
    .serves_first = TRUE,
};
