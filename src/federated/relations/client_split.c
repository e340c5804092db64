/* One full-batch step of gradient descent is linear in the rows, so FedAvg cannot tell who held them. */
#include "federated/probes/explanations.h"
#include "federated/subjects/framework.h"

enum { N_PARTS = 4, LEAST_ROWS = N_PARTS * (N_PARTS + 1) / 2 };

static void regroup(pair_step *step, variant *side, unsigned n_clients)
{
    side->layout.regrouped = n_clients;
    if (step->spec->keys[KEY_CLIENTS_PER_ROUND].set)
        step_set(step, side, "clients_per_round", STEP_VALUE(step, "%u", n_clients));
    step_set(step, side, "client_batch_size", STEP_VALUE(step, "%zu", step->spec->n_training_rows));
    step_set(step, side, "client_epochs", STEP_VALUE(step, "1"));
    step_set(step, side, "optimizer", STEP_VALUE(step, "SGD"));
}

/* Rounding in one round can tip a ReLU across zero in the next, which adds or takes away one row's whole
 * gradient. That shows on few rows. Of a command's model we know nothing. */
static double kink_allowance(const run_spec *spec)
{
    const double row_gradient = 0.25; /* At most, for a hidden weight of our models in their first rounds. */
    return run_spec_can(spec, SUBJECT_OWNS_MODEL)
               ? 0
               : spec->keys[KEY_RATE].real * row_gradient / (double)spec->n_training_rows;
}

static void transform(pair_step *step, run_pair pair)
{
    if (step->spec->n_training_rows < LEAST_ROWS) {
        step_skip(step, "%zu rows are too few for %d unequal clients", step->spec->n_training_rows, N_PARTS);
    } else if (step->spec->model_source == MODEL_TORCHVISION || step->spec->model_source == MODEL_HUB) {
        step_skip(step, "batch normalization or dropout makes a step of %s depend on who holds the rows",
                  step->spec->keys[KEY_MODEL].text);
    } else if (step_requires(step, PROPERTY_SPLIT_FREE)) {
        regroup(step, &pair.source, 1);
        regroup(step, &pair.followup, N_PARTS);
        run_spec split = *step->spec;
        split.n_clients = split.n_per_round = N_PARTS;
        pair.allowance += masking_rounding_bound(&split) + kink_allowance(step->spec);
        step_emit(step, pair, "full-batch SGD on 1 client", "4 unequal clients");
    }
}

const federated_relation relation_client_split = {
    .base.name = "client_split",
    .base.summary = "With full batches and SGD, the same rows give the same model on one client as on four.",
    .base.method = &compared_runs,
    .transform = transform,
    .explain = explain_client_split,
    .rounds = 2,
    .base.usual_cause =
        "a mean that does not weigh clients by their rows (it counts batches, ignores sizes or assumes a "
        "number of clients), or a client that starts from the last one's model",
};
