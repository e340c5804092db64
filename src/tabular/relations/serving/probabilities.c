#include "tabular/cases/pair.h"
#include "tabular/probes/target_search.h"

enum { LEAST_ROWS = 5 };
static const double SUM_TOLERANCE = 1e-3, NEAR_BOUND = 0.02,
                    CONTRARY = -0.2; /* A moved threshold is not contrary. */

/* Columns may follow the order in which the classes first appear, or their sizes. */
static void add_runs(test_case *self)
{
    if (target_search_advance(self))
        target_add_rearranged_runs(self);
    const target_search *search = self->state;
    if (search->is_over && (!self->n_runs || self->runs[self->n_runs - 1].input != self->base))
        test_case_add_run(self, (subject_run){ .input = (test_input *)self->base, .kept = TRUE });
}

static gboolean find_invalid_row(test_case *self, const subject_run *run, scores got)
{
    const problem *asked = (const problem *)run->input;
    for (size_t row = 0; row < asked->test->n_rows; row++) {
        double sum = 0, least = INFINITY;
        for (size_t label = 0; label < got.width; label++) {
            sum += score_at(got, row, label);
            least = fmin(least, score_at(got, row, label));
        }
        if (answers_of(run->output).labels[row] != LABEL_ABSTAINED &&
            !(fabs(sum - 1) <= SUM_TOLERANCE && least >= -SUM_TOLERANCE)) {
            test_case_conclude(self, CASE_VIOLATED,
                               "the probabilities of row %u sum to %.4g, and the least is %.4g",
                               asked->rows[row].id + 1, sum, least);
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean find_contrary_class(test_case *self, const subject_run *run)
{
    const problem *asked = (const problem *)run->input;
    const size_t n_rows = asked->test->n_rows;
    const scores got = scores_of(run->output, n_rows);
    g_autofree double *is_given = g_new(double, n_rows), *column = g_new(double, n_rows);
    for (uint32_t label = 0; got.are_probabilities && label < got.width; label++) {
        size_t n_given = 0;
        for (size_t row = 0; row < n_rows; row++) {
            is_given[row] = answers_of(run->output).labels[row] == label;
            n_given += is_given[row] > 0;
            column[row] = score_at(got, row, label);
        }
        const double agreement = correlation(is_given, column, n_rows);
        if (MIN(n_given, n_rows - n_given) >= LEAST_ROWS && agreement < CONTRARY) {
            test_case_conclude(self, CASE_VIOLATED,
                               "the rows that get the label '%s' are those with a low probability for it: a "
                               "correlation of %.2f",
                               asked->train->classes[label], agreement);
            return TRUE;
        }
    }
    return FALSE;
}

/* A second softmax keeps probabilities below e / (e + k - 1), and a second sigmoid below the same for k = 2
 * and above a half. On an easy target they then end right at that bound, whatever the classes' shares. */
static gboolean ends_at_squashed_bound(const subject_run *run)
{
    const problem *asked = (const problem *)run->input;
    const scores got = scores_of(run->output, asked->test->n_rows);
    const double bound = G_E / (G_E + (double)problem_present_classes(asked, NULL) - 1);
    double most = 0;
    for (size_t i = 0; got.are_probabilities && i < asked->test->n_rows * got.width; i++)
        most = fmax(most, got.items[i]);
    return most <= bound + SUM_TOLERANCE && most >= bound - NEAR_BOUND;
}

static gboolean find_second_squashing(test_case *self, const target_search *search)
{
    gboolean always = search->learned;
    for (size_t i = search->first_run; always && i + 1 < self->n_runs; i++)
        always = self->runs[i].output && ends_at_squashed_bound(&self->runs[i]);
    if (always)
        test_case_conclude(self, CASE_VIOLATED,
                           "on a target that it has learned, its probabilities stop just where a softmax or "
                           "sigmoid of probabilities does");
    return always;
}

/* Calibration can turn round where there is no signal, so only runs that show skill count. */
static void compare(test_case *self)
{
    const target_search *search = self->state;
    if (probe_timed_out(self))
        return;
    const subject_run *source = &self->runs[self->n_runs - 1];
    const size_t n_rows = ((const problem *)self->base)->test->n_rows;
    const scores got = scores_of(source->output, n_rows);
    const char *flaw = output_text(source->output, OUTPUT_FLAW),
               *error = output_text(source->output, OUTPUT_NO_SCORES);
    if (flaw || !got.are_probabilities) {
        test_case_conclude(self, flaw ? CASE_VIOLATED : CASE_SKIPPED, "%s%s",
                           flaw    ? flaw
                           : error ? "predict_proba raised "
                                   : "it is not known which column is which class",
                           error ? error : "");
        return;
    }
    const gboolean has_skill = fabs(skill_on(source, 0, n_rows)) >= clear_skill(n_rows) ||
                               subject_can(self->plan->subject, SUBJECT_IS_TRAINED);
    if (find_invalid_row(self, source, got) || find_second_squashing(self, search) ||
        (has_skill && find_contrary_class(self, source)))
        return;
    for (const subject_run *run = self->runs; run < source; run++)
        if (run->output && fabs(target_skill(search, run)) >= target_clear_skill(search) &&
            find_contrary_class(self, run))
            return;
    test_case_conclude(self, CASE_HELD, "valid on %zu rows, and in line with the labels", n_rows);
}

const tabular_relation relation_probabilities = {
    .base.name = "probabilities",
    .base.summary = "Probabilities must be valid, and agree with the labels.",
    .base.meaning = "predict_proba cannot be trusted.",
    .base.usual_cause =
        "columns that do not follow classes_, or scores that are normalized twice, or not over each row",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_GIVES_PROBABILITIES,
    .role = ROLE_GENERAL,
    .suits_trained = TRUE,
};
