/* One step on all rows is the mean of the clients' steps, unless something ties rows or rounds together. */
#include "federated/probes/learning.h"
#include "federated/probes/mix.h"

static double split_gap(probe *self, unsigned rounds)
{
    const recipe how = with_rounds(curving_step(self), rounds);
    return vector_gap(update_of(self, how), update_of(self, pooled(self, how)));
}

/* Whether a row's part in a step depends on the other rows of its batch. */
static gboolean rows_interact(probe *self)
{
    require_no_drift(self);
    const lone_step *step = lone_step_of(self);
    if (!step->is_one_step || step->noise > 0.02 || !mix_is_by_rows(mix_of(self)))
        PROBE_SKIP(self, "chance or the server would explain any difference");
    const recipe how = curving_step(self);
    if (!recipe_trains(self, how) || !recipe_trains(self, pooled(self, how)))
        PROBE_SKIP(self, "the program does not train on one large batch");
    /* A rate that follows the rows is another trait. */
    const vector split = update_of(self, how);
    return vector_fit(update_of(self, pooled(self, how)), &split, 1).residual > 0.01;
}

static void coupled_rows(probe *self)
{
    if (controls_of(self)->n_buffers)
        PROBE_SKIP(self, "batch normalization couples the rows");
    const gboolean is_found = rows_interact(self);
    TRAIT_JUDGE(self, is_found, "one step of five clients and one on their pooled rows differ by %.2g",
                split_gap(self, 1));
}

const federated_relation trait_coupled_rows = {
    TRAIT("coupled_rows", coupled_rows, "A step on pooled rows is not the mean of the clients' steps."),
    .base.usual_cause =
        "Adam, clipping, compression or class weights; else scaling by each client's own statistics, or "
        "a softmax along the batch",
};

/* The running variance of a batch normalization whose scale is trained, or a span of no weights. */
static tensor_span find_running_variance(probe *self, vector trained)
{
    const controls *found = controls_of(self);
    tensor_span span = { 0 },
                earlier[3] = { 0 }; /* PyTorch and Keras order them scale, shift, mean, variance. */
    for (size_t i = 0; next_tensor(found, &i, &span); earlier[i % 3] = span) {
        const tensor_span scale = earlier[i % 3];
        if (g_regex_match_simple("(running|moving)_var", span.name, 0, 0) && scale.count == span.count &&
            vector_gap(vector_part(trained, scale.start, scale.count),
                       vector_part(found->start, scale.start, scale.count)) > 1e-5)
            return span;
    }
    return (tensor_span){ 0 };
}

static void buffers_follow(probe *self)
{
    const recipe how = learning_of(self)->how;
    const vector trained = recipe_weights(self, how);
    const tensor_span span = trained.count == controls_of(self)->start.count
                                 ? find_running_variance(self, trained)
                                 : (tensor_span){ 0 };
    if (!span.count)
        PROBE_SKIP(self, "no tensor is named like the running variance of a shared batch normalization");
    const vector first = recipe_weights(self, with_rounds(how, 1));
    if (vector_gap(vector_part(trained, span.start, span.count), vector_part(first, span.start, span.count)) >
        1e-5)
        PROBE_PASS(self, "%s goes on changing after the first round", span.name);
    if (!rows_interact(self))
        PROBE_SKIP(self, "training uses the fixed statistics too");
    PROBE_FAIL(self, "training normalizes by the batch, yet %s is the same after %u rounds as after one",
               span.name, how.rounds);
}

const federated_relation probe_buffers_follow = {
    PROBED("buffers_follow", buffers_follow, "The global model's running statistics follow its training."),
    .base.usual_cause = "a mean over the parameters alone, or a model that stays in evaluation mode",
};

static void client_memory(probe *self)
{
    require_property(self, PROPERTY_SPLIT_FREE);
    require_no_drift(self);
    if (!recipe_trains(self, pooled(self, curving_step(self))) || split_gap(self, 1) > 2e-3)
        PROBE_SKIP(self, "one round on pooled rows already differs, as with dropout, buffers or sampling");
    TRAIT_JUDGE(self, split_gap(self, 3) > 0.01,
                "in one round, five clients equal one with all their rows; in three they differ by %.2g",
                split_gap(self, 3));
}

const federated_relation trait_client_memory = {
    TRAIT("client_memory", client_memory, "Clients carry something of their own from round to round."),
    .base.usual_cause =
        "control variates or personal layers; else a global model that is loaded only in part",
};
