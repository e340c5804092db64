#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

enum { STEPS, LEFT_IN_EVAL_MODE, LEAST_STEPS = 3 };

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const output_array counts = watched_numbers(self->runs, "modes");
    if (counts.count != 2 || output_array_at(&counts, STEPS) < LEAST_STEPS) {
        test_case_conclude(self, CASE_SKIPPED,
                           "it was not seen to train a PyTorch network with dropout or batch normalization");
        return;
    }
    const double n_left = output_array_at(&counts, LEFT_IN_EVAL_MODE);
    test_case_conclude(self, n_left > 0 ? CASE_VIOLATED : CASE_HELD,
                       "its first validation left the network in eval mode for %.0f of %.0f steps", n_left,
                       output_array_at(&counts, STEPS));
}

const tabular_relation relation_training_mode = {
    .base.name = "training_mode",
    .base.summary = "A PyTorch network must go back to training mode after a validation.",
    .base.meaning = "Dropout and batch normalization stop after the first epoch.",
    .base.usual_cause = "train() before the loop over epochs, and eval() within it",
    .base.method = PROBE_METHOD(add_watched_run, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
