/* A layer may be left out of the optimizer on purpose. One that its network hides in a plain list, and that
 * is neither frozen nor in eval mode, was meant to train. */
#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

enum { LEAST_STEPS = 3 };

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const output_array steps = watched_numbers(self->runs, "steps"),
                       hidden = watched_numbers(self->runs, "hidden");
    if (!steps.count || !hidden.count || output_array_at(&steps, 0) < LEAST_STEPS)
        test_case_conclude(self, CASE_SKIPPED, "it was not seen to train a PyTorch network");
    else
        test_case_conclude(self, output_array_at(&hidden, 0) > 0 ? CASE_VIOLATED : CASE_HELD,
                           "%.0f of its layers lie in a plain list or dict, get gradients and never move",
                           output_array_at(&hidden, 0));
}

const tabular_relation relation_layers_trained = {
    .base.name = "layers_trained",
    .base.summary = "Layers that a PyTorch network keeps in a plain list must be trained, or frozen.",
    .base.meaning = "Some layers keep their random weights.",
    .base.usual_cause = "a list or dict in place of nn.ModuleList or nn.ModuleDict",
    .base.method = PROBE_METHOD(add_watched_run, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
    .tasks = FOR_PREDICTORS,
};
