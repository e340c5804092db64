#include "federated/probes/explanations.h"

static void transform(pair_step *step, run_pair pair)
{
    if (step->spec->n_clients < 2) {
        step_skip(step, "one client has no other order");
    } else if (step_requires(step, PROPERTY_ORDER_FREE)) {
        pair.followup.layout.reversed = !pair.followup.layout.reversed;
        step_emit(step, pair, "clients in order", "clients reversed");
    }
}

const federated_relation relation_client_order = {
    .base.name = "client_order",
    .base.summary = "The clients' order does not change the model.",
    .base.method = &compared_runs,
    .transform = transform,
    .explain = explain_client_order,
    .rounds = 1,
    .base.usual_cause =
        "state that leaks from one client to the next (a model or optimizer that is not copied, or one "
        "random stream for all clients), or buffers taken from the first client and not averaged",
};
