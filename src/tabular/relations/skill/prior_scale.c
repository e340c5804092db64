/* Any probability can be a design. One that follows a wrong formula to three digits, twice, is not. */
#include "tabular/cases/pair.h"
#include "tabular/probes/class_shares.h"

enum { USUAL, STEEPER, N_RUNS };
static const size_t ONE_IN[N_RUNS] = { USUAL_ONE_IN, 12 };
static const double EXACTLY = 0.002;

/* The log-odds are the common class's share, less `factor` times the other's. */
static const struct {
    double factor;
    const char *name;
} mistakes[] = { { 1, "the softmax of the shares" }, { 0, "the sigmoid of its share" } };

/* NULL unless every run so far shows it. */
static const char *find_mistake(const test_case *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        gboolean fits = TRUE;
        for (size_t run = 0; run < MIN(self->n_runs, N_RUNS); run++) {
            const double rare = 1 / (double)ONE_IN[run], log_odds = 1 - rare - mistakes[i].factor * rare;
            fits &= fabs(later_class_probability(self, run) - 1 / (1 + exp(-log_odds))) <= EXACTLY;
        }
        if (fits)
            return mistakes[i].name;
    }
    return NULL;
}

static void add_runs(test_case *self)
{
    if (((const problem *)self->base)->train->n_rows >= SHARES_LEAST_ROWS && self->n_runs < N_RUNS &&
        find_mistake(self))
        probe_add(self, with_class_shares(self, ONE_IN[self->n_runs], FALSE));
}

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const double usual = later_class_probability(self, USUAL);
    if (isnan(usual))
        test_case_conclude(self, CASE_SKIPPED,
                           "it needs %d training rows, and a subject that takes two classes",
                           SHARES_LEAST_ROWS);
    else if (find_mistake(self))
        test_case_conclude(self, CASE_VIOLATED,
                           "a class gets %.3f with 4 rows in 5, and %.3f with 11 in 12: %s", usual,
                           later_class_probability(self, STEEPER), find_mistake(self));
    else
        test_case_conclude(self, CASE_HELD, "a class with 4 rows in 5 gets %.3f", usual);
}

const tabular_relation relation_prior_scale = {
    .base.name = "prior_scale",
    .base.summary = "Where the columns say nothing, the classes' shares must not be taken for log-odds.",
    .base.meaning = "Rare classes get far too much probability.",
    .base.usual_cause =
        "a prior that is added to log-likelihoods, or starts a booster, without its logarithm",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.needs = SUBJECT_GIVES_PROBABILITIES,
    .role = ROLE_GENERAL,
};
