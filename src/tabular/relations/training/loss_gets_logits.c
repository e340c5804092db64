#include "tabular/cases/pair.h"
#include "tabular/probes/inner_models.h"

static void compare(test_case *self)
{
    if (probe_timed_out(self))
        return;
    const output_array squashed = watched_numbers(self->runs, "squashed");
    if (!squashed.count)
        test_case_conclude(self, CASE_SKIPPED, "it was not seen to use a PyTorch loss that expects logits");
    else if (output_array_at(&squashed, squashed.count - 1) > 0)
        test_case_conclude(self, CASE_VIOLATED,
                           "its loss applies a softmax or sigmoid to the output of another");
    else
        test_case_conclude(self, CASE_HELD, "its loss gets no softmax's or sigmoid's output");
}

const tabular_relation relation_loss_gets_logits = {
    .base.name = "loss_gets_logits",
    .base.summary = "A PyTorch loss that expects logits must not get probabilities.",
    .base.meaning = "The loss squashes twice, so it cannot get low and its gradients are weak.",
    .base.usual_cause = "a network that ends in Softmax or Sigmoid, under cross_entropy or BCEWithLogitsLoss",
    .base.method = PROBE_METHOD(add_watched_run, compare),
    .base.needs = SUBJECT_KEEPS_MODEL,
    .role = ROLE_GENERAL,
};
