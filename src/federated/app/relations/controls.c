/* Whether the app runs, repeats itself and learns. */
#include "federated/app/relation.h"

static void repeatable(app_probe *self)
{
    const app_trace *first = app_source(self);
    const app_trace *second =
        app_watch(self, (app_change){ .n_rounds = self->n_rounds, .with_replies = TRUE, .is_rerun = TRUE });
    const char *why = "an app may rightly draw on chance that no seed reaches, but then no two runs compare";
    if (first->count != second->count)
        APP_WARN(self, why, "one run had %zu messages, and the next %zu", first->count, second->count);
    for (size_t i = 0; i < first->count; i++) {
        const app_exchange *a = &first->exchanges[i], *b = &second->exchanges[i];
        if (a->node != b->node || model_distance(a->sent, b->sent) > 0)
            APP_WARN(self, why, "in round %u of two equal runs, the server sent different messages",
                     a->round);
        if (model_distance(a->reply, b->reply) > 0)
            APP_WARN(self, why, "in round %u of two equal runs, partition %u replied differently", a->round,
                     partition_of(a));
    }
    APP_PASS(self, "two runs exchanged the same arrays in all %zu messages", first->count);
}

const app_relation app_repeatable = {
    APP_RELATION("repeatable", repeatable, "Two runs with one seed exchange the same arrays."),
    .base.control = CONTROL_REPEATS,
};

/* A client may send its weights, or how they changed. Half of epsilon is what a cast may do. */
static gboolean is_changed(const app_trace *source, vector sent, vector reply)
{
    return vector_norm(reply) != 0 && model_distance(reply, sent) > source->epsilon / 2 * vector_norm(sent);
}

static gboolean array_is_changed(const app_trace *source, const app_exchange *each, app_array array)
{
    return is_changed(source, vector_part(each->sent, array.start, array.count),
                      vector_part(each->reply, array.start, array.count));
}

/* Batch normalization's statistics move even if the optimizer never takes a step. */
static gboolean shows_training(const app_trace *source, const app_exchange *each)
{
    if (!app_exchange_trained(each, each->round))
        return FALSE;
    if (each->reply.count != each->sent.count)
        return is_changed(source, each->sent, each->reply);
    app_array array;
    FOR_ARRAYS (i, array, each)
        if (!g_regex_match_simple("\\.running_(mean|var)$", array.name, 0, 0) &&
            array_is_changed(source, each, array))
            return TRUE;
    return FALSE;
}

static void require_arrays(app_probe *self, const app_trace *source)
{
    FOR_EXCHANGES (each, source)
        if (each->is_train && each->reply.count)
            return;
    APP_UNCLEAR(self, "no reply to a train message holds arrays of numbers");
}

static void learns(app_probe *self)
{
    const app_trace *source = app_source(self);
    require_arrays(self, source);
    size_t n_trained = 0;
    double longest_update = 0;
    FOR_EXCHANGES (each, source) {
        if (!vector_is_finite(each->sent) || !vector_is_finite(each->reply))
            APP_FAIL(self, "in round %u, the arrays that partition %u %s are not finite", each->round,
                     partition_of(each), vector_is_finite(each->sent) ? "returned" : "was sent");
        n_trained += shows_training(source, each);
        if (each->is_train && each->reply.count)
            longest_update = fmax(longest_update, model_distance(each->reply, each->sent));
    }
    if (!n_trained)
        APP_FAIL(self, "every client returned the weights that it was sent, or zeros");
    const vector first = app_trace_training(source, 1, 0)->sent;
    double moved = model_distance(app_model_after(self, 1), first);
    FOR_EXCHANGES (each, source)
        if (each->is_train && each->round > 1)
            moved = fmax(moved, model_distance(each->sent, first));
    if (moved <= fmin(app_trace_rounding(source, first), 0.01 * longest_update))
        APP_FAIL(self, "the clients trained, but the server went on sending its first model");
    APP_PASS(self, "%zu replies differ from what was sent, and the server's model moves", n_trained);
}

const app_relation app_learns = {
    APP_RELATION("learns", learns, "The clients change the model, and the server's model moves."),
    .base.usual_cause = "a client returns the weights from before training, the server drops the aggregate, "
                        "or the rate is 0 or too high",
    .base.control = CONTROL_LEARNS,
};

static void clients_answer(app_probe *self)
{
    const app_trace *source = app_source(self);
    size_t n_answered = 0;
    FOR_EXCHANGES (each, source) {
        if (each->error)
            APP_FAIL(self, "in round %u, partition %u raised %s", each->round, partition_of(each),
                     each->error);
        n_answered += each->metrics != NULL;
    }
    APP_PASS(self, "%zu messages were answered, and no client raised", n_answered);
}

const app_relation app_clients_answer = {
    APP_RELATION("clients_answer", clients_answer, "No client raises, which Flower would only log."),
};

static void every_client_trains(app_probe *self)
{
    const app_trace *source = app_source(self);
    require_arrays(self, source);
    size_t n_nodes = 0;
    for (unsigned node = 1; node <= self->spec->n_clients; node++) {
        gboolean was_asked = FALSE, has_trained = FALSE;
        FOR_EXCHANGES (each, source)
            if (each->node == node && app_exchange_trained(each, each->round) &&
                app_exchange_size(each) != 0) {
                was_asked = TRUE;
                has_trained |= shows_training(source, each);
            }
        if (was_asked && !has_trained)
            APP_FAIL(self, "partition %u always returned the weights that it was sent, or zeros", node - 1);
        n_nodes += was_asked;
    }
    if (!n_nodes)
        APP_UNCLEAR(self, "every reply states that it has no examples");
    APP_PASS(self, "each of %zu clients changed the model that it was sent", n_nodes);
}

const app_relation app_every_client_trains = {
    APP_RELATION("every_client_trains", every_client_trains, "Each client with examples changes the model."),
    .base.usual_cause = "it returns the weights from before training, or drop_last leaves it no batch",
};

static void frozen_weights(app_probe *self)
{
    const app_trace *source = app_source(self);
    const app_exchange *last = app_trace_training(source, app_trace_n_rounds(source), 0);
    if (last->reply.count != last->sent.count || !shows_training(source, last))
        APP_SKIP(self, "a reply is no trained copy of the model that was sent");
    app_array array;
    FOR_ARRAYS (i, array, last) {
        gboolean is_trained = FALSE;
        FOR_EXCHANGES (each, source)
            if (each->is_train && each->sent.count == last->sent.count &&
                each->reply.count == last->sent.count)
                is_trained =
                    is_trained || model_distance(vector_part(each->sent, array.start, array.count),
                                                 vector_part(each->reply, array.start, array.count)) > 0;
        if (!is_trained)
            APP_FAIL(self, "every client returns the array '%s' as it was sent", array.name);
    }
    APP_PASS(self, "some client changes each of the %zu arrays", json_array_size(last->arrays));
}

const app_relation app_frozen_weights = {
    APP_RELATION("frozen_weights", frozen_weights, "No client ever changes some array."),
    .base.usual_cause =
        "a frozen layer or a constant, by design; or a layer that the optimizer was not given",
    .is_trait = TRUE,
};
