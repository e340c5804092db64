/* Whether the server's model is the mean of the replies, and stays one. */
#include "federated/app/relation.h"

typedef enum { MEAN_BY_SIZE, MEAN_UNWEIGHTED, NO_MEAN } mean_kind;

/* Clients may send their weights or how those changed. */
static gboolean is_mean(const app_trace *trace, unsigned round, mean_kind kind)
{
    const app_exchange *first = app_trace_training(trace, round, 0);
    const vector model = app_trace_model_after(trace, round);
    if (!first || !model.count)
        return FALSE;
    const vector sum = vector_zeros(model.arena, model.count);
    double total = 0, longest = 0;
    FOR_EXCHANGES (each, trace) {
        if (!app_exchange_trained(each, round))
            continue;
        const double weight = kind == MEAN_BY_SIZE ? app_exchange_size(each) : 1;
        if (each->reply.count != model.count)
            return FALSE;
        for (size_t i = 0; i < model.count; i++)
            sum.items[i] += weight * each->reply.items[i];
        total += weight;
        longest = fmax(longest, app_trace_rounding(trace, each->reply));
    }
    const vector mean = vector_times(sum, 1 / total);
    const double rounding = fmax(longest, app_trace_rounding(trace, model));
    return model_distance(model, mean) <= rounding ||
           (first->sent.count == model.count &&
            model_distance(model, vector_add(first->sent, 1, mean)) <= rounding);
}

/* The rounds, from the first, that a message shows the result of. */
static unsigned n_rounds_shown(app_probe *self)
{
    const app_trace *source = app_source(self);
    app_model_after(self, 1);
    unsigned count = 1;
    while (app_trace_training(source, count + 1, 0) && app_trace_model_after(source, count + 1).count)
        count++;
    return count;
}

/* 0 if there is none. */
static unsigned first_round_without(app_probe *self, mean_kind kind)
{
    const unsigned n_rounds = n_rounds_shown(self);
    for (unsigned round = 1; round <= n_rounds; round++)
        if (!is_mean(app_source(self), round, kind))
            return round;
    return 0;
}

static mean_kind kind_of_mean(app_probe *self)
{
    mean_kind kind = MEAN_BY_SIZE;
    while (kind < NO_MEAN && first_round_without(self, kind))
        kind++;
    return kind;
}

static void other_aggregation(app_probe *self)
{
    if (kind_of_mean(self) == NO_MEAN)
        APP_FAIL(self,
                 "the model after round %u is no mean of that round's replies, by num-examples or unweighted",
                 MAX(first_round_without(self, MEAN_BY_SIZE), first_round_without(self, MEAN_UNWEIGHTED)));
    APP_PASS(self, "in each of %u rounds, the next model is the mean of the replies", n_rounds_shown(self));
}

const app_relation app_other_aggregation = {
    APP_RELATION("other_aggregation", other_aggregation, "The next model is not the mean of the replies."),
    .base.usual_cause =
        "a server optimizer, a robust rule or noise, by design; or wrong weights or stale replies",
    .is_trait = TRUE,
};

static void other_weights(app_probe *self)
{
    const mean_kind kind = kind_of_mean(self);
    if (kind == NO_MEAN)
        APP_SKIP(self, "the next model is no mean of the replies");
    if (kind == MEAN_UNWEIGHTED)
        APP_FAIL(self, "each reply has the same weight, whatever its number of examples");
    APP_PASS(self, "each reply is weighted by the number of examples that it states");
}

const app_relation app_other_weights = {
    APP_RELATION("other_weights", other_weights, "Replies are not weighted by their examples."),
    .base.usual_cause = "one vote for each client, by design; or num-examples is never read",
    .is_trait = TRUE,
};

/* Whether the next model lies where it would if the lost node had returned what it was sent. */
static gboolean is_mean_with_idle(const app_trace *dropped, const app_exchange *lost, mean_kind kind)
{
    const size_t size = sizeof *dropped + dropped->count * sizeof(app_exchange);
    app_trace *filled = g_memdup2(dropped, size);
    g_ptr_array_add(lost->sent.arena, filled);
    app_exchange *gap = filled->exchanges;
    while (gap < filled->exchanges + filled->count && !(gap->is_train && gap->node == lost->node))
        gap++;
    if (gap == filled->exchanges + filled->count)
        return FALSE;
    *gap = *lost;
    gap->reply = lost->sent;
    if (is_mean(filled, 1, kind))
        return TRUE;
    /* Zeros mean no change only among replies that are changes, and those are added to the model. */
    gap->reply = vector_zeros(lost->sent.arena, lost->sent.count);
    return model_distance(lost->reply, lost->sent) > vector_norm(lost->reply) && is_mean(filled, 1, kind);
}

static void dropped_reply(app_probe *self)
{
    const mean_kind kind = kind_of_mean(self);
    if (kind == NO_MEAN)
        APP_SKIP(self, "the next model is no mean of the replies");
    const app_exchange *lost = NULL; /* The weightiest, whose loss shows best. */
    size_t n_replies = 0;
    FOR_EXCHANGES (each, app_source(self))
        if (app_exchange_trained(each, 1)) {
            n_replies++;
            lost = !lost || app_exchange_size(each) > app_exchange_size(lost) ? each : lost;
        }
    if (n_replies < 2)
        APP_SKIP(self, "only one node trains in round 1");
    const char *failure;
    const app_trace *dropped = app_try(
        self,
        (app_change){
            .n_rounds = 1, .with_replies = TRUE, .action = APP_DROP_REPLY, .round = 1, .node = lost->node },
        &failure);
    if (!dropped)
        APP_WARN(self, "an app may count on every node", "when partition %u goes offline, %s",
                 partition_of(lost), failure);
    if (is_mean(dropped, 1, kind))
        APP_PASS(self, "without partition %u, the next model is the mean of the other replies",
                 partition_of(lost));
    const vector model = app_trace_model_after(dropped, 1);
    if (!model.count || model_distance(model, lost->sent) == 0)
        APP_SKIP(self, "the server gives up a round in which a node goes offline");
    if (is_mean_with_idle(dropped, lost, kind))
        APP_SKIP(self, "the server counts a node that goes offline as one that changed nothing");
    APP_FAIL(self, "without partition %u, the next model is not the mean of the other replies",
             partition_of(lost));
}

const app_relation app_dropped_reply = {
    APP_RELATION("dropped_reply", dropped_reply, "When a node goes offline, a mean is that of the rest."),
    .base.usual_cause = "the server divides by all the nodes that it asked, and not by those that replied",
};

/* Weight decay on the server would stay within this. */
#define DECAY_AT_MOST 0.02

static void equal_replies(app_probe *self)
{
    const app_trace *source = app_source(self);
    /* From a model of zeros, a step of the server's own would look like a wrong sum. */
    const unsigned round = vector_norm(app_trace_training(source, 1, 0)->sent) > 0 ? 1 : 2;
    app_model_after(self, round);
    const app_exchange *original = app_trace_training(source, round, 0);
    if (!original)
        APP_UNCLEAR(self, "no node trained in round %u", round);
    const char *failure;
    const app_trace *repeated = app_try(self,
                                        (app_change){ .n_rounds = round,
                                                      .with_replies = TRUE,
                                                      .action = APP_REPEAT_REPLY,
                                                      .round = round,
                                                      .partner = original->node },
                                        &failure);
    if (!repeated)
        APP_SKIP(self, "the server refuses equal replies");
    const vector reply = original->reply, model = app_trace_model_after(repeated, round);
    FOR_EXCHANGES (each, repeated)
        if (app_exchange_trained(each, round) && model_distance(each->reply, reply) > 0)
            APP_SKIP(self, "a reply depends on more than its node's data and state");
    const double rounding = app_trace_rounding(source, model);
    if (model.count != reply.count || model_distance(reply, original->sent) <= 10 * rounding)
        APP_SKIP(self, "the reply is no trained model");
    if (model_distance(model, reply) <= rounding)
        APP_PASS(self, "when every node repeats one reply, that is the next model");
    const double factor = vector_dot(model, reply) / vector_dot(reply, reply);
    if (!(model_distance(model, vector_times(reply, factor)) <= rounding) ||
        (factor < 1 && factor > 1 - DECAY_AT_MOST))
        APP_SKIP(self, "the server takes a step of its own");
    APP_FAIL(self, "when every node repeats one reply, the next model is %.4g times that reply", factor);
}

const app_relation app_equal_replies = {
    APP_RELATION("equal_replies", equal_replies, "Equal replies are not scaled up or down."),
    .base.usual_cause = "the replies' weights do not add up to 1",
};
