#include "tabular/cases/pair.h"
#include "tabular/probes/target_search.h"

/* An online learner may collapse on sorted rows, so only a clean exchange of labels counts. */
enum { LEAST_ROWS = 8 };
static const double CLEAN_SHARE = 0.7, INVERTED = -0.6;

static void add_runs(test_case *self)
{
    if (!target_search_advance(self))
        return;
    target_add_rearranged_runs(self);
    probe_add(self, probe_on_own_rows((const problem *)self->base));
}

/* The label that most rows of the class get; the class itself if there is no such label. */
static uint32_t usual_answer(const problem *asked, const uint32_t *labels, uint32_t truth)
{
    const size_t n_classes = asked->train->n_classes;
    g_autofree size_t *counts = g_new0(size_t, n_classes + 1);
    size_t n_rows = 0;
    for (size_t row = 0; row < asked->test->n_rows; row++)
        if (asked->rows[row].truth == truth) {
            counts[MIN(labels[row], n_classes)]++;
            n_rows++;
        }
    for (uint32_t label = 0; n_rows >= LEAST_ROWS && label < n_classes; label++)
        if ((double)counts[label] >= CLEAN_SHARE * (double)n_rows)
            return label;
    return truth;
}

static gboolean find_exchange(test_case *self, const subject_run *run, const char *when)
{
    const problem *asked = (const problem *)run->input;
    const size_t n_classes = asked->train->n_classes;
    g_autofree uint32_t *usual = g_new(uint32_t, n_classes);
    for (uint32_t label = 0; label < n_classes; label++)
        usual[label] = usual_answer(asked, answers_of(run->output).labels, label);
    for (uint32_t label = 0; label < n_classes; label++)
        for (uint32_t at = usual[label], n_steps = 0; at != usual[at] && n_steps < n_classes;
             at = usual[at], n_steps++)
            if (usual[at] == label) {
                test_case_conclude(self, CASE_VIOLATED,
                                   "%s, rows of '%s' get '%s', and rows of '%s' get '%s'", when,
                                   asked->train->classes[label], asked->train->classes[usual[label]],
                                   asked->train->classes[at], asked->train->classes[label]);
                return TRUE;
            }
    return FALSE;
}

static void compare(test_case *self)
{
    const target_search *search = target_search_result(self);
    size_t n_answered = 0;
    for (size_t i = search ? search->n_runs : self->n_runs; i < self->n_runs; i++) {
        const subject_run *run = &self->runs[i];
        const gboolean is_real = i + 1 == self->n_runs;
        n_answered += run->output != NULL;
        if (run->output && search->base->task == TASK_CLASSIFICATION &&
            find_exchange(self, run,
                          is_real ? "on its own training rows"
                                  : "with a planted target in sorted rows or unequal classes"))
            return;
        if (run->output && search->base->task == TASK_REGRESSION && !is_real &&
            target_skill(search, run) <= INVERTED) {
            test_case_conclude(
                self, CASE_VIOLATED,
                "with the rows sorted by a planted target, its correlation falls from %.2f to %.2f",
                search->skill, target_skill(search, run));
            return;
        }
    }
    if (search)
        test_case_conclude(self, n_answered ? CASE_HELD : CASE_SKIPPED, "it held in %zu trainings",
                           n_answered);
}

const tabular_relation relation_never_inverted = {
    .base.name = "never_inverted",
    .base.summary =
        "Sort the rows by label, or make the classes unequal; what is learned must not turn round.",
    .base.meaning = "The model has learned the target, and then names the wrong labels.",
    .base.usual_cause = "labels encoded in one order, such as sorted, and decoded in another, such as by "
                        "first appearance or by frequency",
    .base.method = PROBE_METHOD(add_runs, compare),
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
