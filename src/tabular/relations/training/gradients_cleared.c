#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

enum { STEPS, UNCLEARED, LEAST_STEPS = 3 };

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const output_array counts = watched_numbers(self->runs, "steps");
    if (counts.count != 2 || output_array_at(&counts, STEPS) < LEAST_STEPS) {
        test_case_conclude(self, CASE_SKIPPED, "it was not seen to train by PyTorch's backward()");
        return;
    }
    /* The first step has no step before it. */
    const double n_steps = output_array_at(&counts, STEPS), n_uncleared = output_array_at(&counts, UNCLEARED);
    test_case_conclude(self, n_uncleared + 1 == n_steps ? CASE_VIOLATED : CASE_HELD,
                       "%.0f of %.0f steps began with the gradients of the step before", n_uncleared,
                       n_steps);
}

const tabular_relation relation_gradients_cleared = {
    .base.name = "gradients_cleared",
    .base.summary = "PyTorch's gradients must be cleared between two steps.",
    .base.meaning = "Each step applies the sum of all earlier gradients.",
    .base.usual_cause = "a training loop without zero_grad()",
    .base.method = PROBE_METHOD(add_watched_run, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
