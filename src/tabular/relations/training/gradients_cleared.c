#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

enum { STEPS, UNCLEARED, BY_OPTIMIZER, N_COUNTS, LEAST_STEPS = 3 };

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const output_array counts = watched_numbers(self->runs, "steps");
    if (counts.count != N_COUNTS || output_array_at(&counts, STEPS) < LEAST_STEPS) {
        test_case_conclude(self, CASE_SKIPPED, "it was not seen to train by PyTorch's backward()");
        return;
    }
    const double n_steps = output_array_at(&counts, STEPS), n_uncleared = output_array_at(&counts, UNCLEARED);
    /* The first step has none before it. Weights may also be moved by hand while gradients add up on purpose,
     * as in adversarial training, so less than all the others counts only for an optimizer's steps. */
    const gboolean piles_up =
        n_uncleared + 1 == n_steps ||
        (output_array_at(&counts, BY_OPTIMIZER) == n_steps && 2 * n_uncleared > n_steps);
    test_case_conclude(self, piles_up ? CASE_VIOLATED : CASE_HELD,
                       "%.0f of %.0f steps began with the gradients of the step before", n_uncleared,
                       n_steps);
}

const tabular_relation relation_gradients_cleared = {
    .base.name = "gradients_cleared",
    .base.summary = "PyTorch's gradients must be cleared between two steps.",
    .base.meaning = "Steps apply the gradients of earlier steps again.",
    .base.usual_cause = "a training loop without zero_grad(), or with one for each epoch",
    .base.method = PROBE_METHOD(add_watched_run, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
