#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

enum { STEPS, CLIPS, BEFORE_A_STEP, N_COUNTS, LEAST_STEPS = 3 };

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const output_array array = watched_numbers(self->runs, "clips");
    const double *counts = array.items;
    if (array.count != N_COUNTS || fmin(counts[STEPS], counts[CLIPS]) < LEAST_STEPS)
        test_case_conclude(self, CASE_SKIPPED, "it was not seen to clip a PyTorch optimizer's gradients");
    else
        test_case_conclude(self, counts[BEFORE_A_STEP] > 0 ? CASE_HELD : CASE_VIOLATED,
                           "%.0f of its %.0f clippings come between a backward pass and its step",
                           counts[BEFORE_A_STEP], counts[CLIPS]);
}

const tabular_relation relation_gradients_clipped = {
    .base.name = "gradients_clipped",
    .base.summary = "Gradients that PyTorch clips must be those of the next step.",
    .base.meaning = "The clipping has no effect.",
    .base.usual_cause = "clip_grad_norm_() before backward(), or after step()",
    .base.method = PROBE_METHOD(add_watched_run, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
