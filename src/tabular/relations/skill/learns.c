/* The positive control. A subject that learns nothing keeps every other relation. */
#include "tabular/cases/pair.h"
#include "tabular/probes/target_search.h"

static void add_runs(test_case *self)
{
    target_search_advance(self);
}

static void tell_success(test_case *self, const target_search *search)
{
    g_autofree char *target = target_search_describe(search);
    test_case_conclude(self, CASE_HELD, "it learned %s: a correlation of at least %.2f in %d trainings%s",
                       target, search->skill, SEARCH_SAMPLES,
                       search->n_held ? "" : ", scored on the training rows");
    if (search->is_standardized)
        outcome_warn(self->account, "at_chance",
                     "it learns no simple target from these columns as they are; standardize them");
    json_object_set_new(self->account->evidence, "skill", json_from_double(search->skill));
}

static void compare(test_case *self)
{
    const target_search *search = self->state;
    if (probe_timed_out(self))
        return;
    if (search->learned)
        tell_success(self, search);
    else if (!self->n_runs)
        test_case_conclude(self, CASE_SKIPPED, "%s",
                           search->rows->n_rows < SEARCH_LEAST_ROWS ? "the table has too few rows"
                                                                    : "no column can hold a planted signal");
    else if (search->n_answered < 2)
        test_case_conclude(self, CASE_SKIPPED, "the subject does not run with other labels");
    else
        test_case_conclude(self, CASE_VIOLATED,
                           "it learned none of %zu simple targets: its answers' correlation with the labels "
                           "reached %.2f at best",
                           search->n_answered, search->best_skill);
}

const tabular_relation relation_learns_table = {
    .base.name = "learns",
    .base.summary = "Plant a simple signal in the table's own columns; predictions must follow it.",
    .base.usual_cause =
        "rows and labels that fall out of step, rows prepared otherwise for predict than for "
        "fit, missing numbers that turn its weights into NaN, or a model that is never trained",
    .base.method = PROBE_METHOD(add_runs, compare),
    .base.control = CONTROL_LEARNS,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
