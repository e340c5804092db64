/* What any server must do with the replies of its first round, whatever its rule. */
#include "federated/app/relation.h"

static app_change perturbing(unsigned node, double size)
{
    return (app_change){ .n_rounds = 1, .action = APP_PERTURB_REPLY, .round = 1, .node = node, .size = size };
}

/* The same run without the perturbation. */
static const app_trace *unperturbed(app_probe *self, app_change change)
{
    if (change.partner)
        return app_watch(
            self, (app_change){ .n_rounds = 1, .round = 1, .node = change.node, .partner = change.partner });
    return change.n_rounds > 1 ? app_source(self) : app_watch(self, (app_change){ .n_rounds = 1 });
}

static double effect_of(app_probe *self, app_change change)
{
    return app_trace_distance(unperturbed(self, change), app_watch(self, change));
}

/* How far a perturbation moved the node's reply. */
static double size_of(app_probe *self, app_change change)
{
    const app_exchange *changed = app_trace_training(app_watch(self, change), 1, change.node);
    const app_exchange *original = app_trace_training(app_source(self), 1, change.node);
    return changed && original ? model_distance(changed->reply, original->reply) : 0;
}

static double rounding_of_first_round(app_probe *self)
{
    return app_trace_rounding(app_source(self), app_model_after(self, 1));
}

/* A robust rule may pass over a reply for what it holds, but never for who sent it. So the node is given each
 * other's reply in turn, and one of them must count. */
static gboolean can_count(app_probe *self, unsigned node)
{
    const double rounding = rounding_of_first_round(self);
    app_change change = perturbing(node, APP_OUTLIER);
    if (effect_of(self, change) > rounding)
        return TRUE;
    change.n_rounds = self->n_rounds; /* A server may keep a reply for later. */
    if (effect_of(self, change) > rounding)
        return TRUE;
    change.n_rounds = 1;
    FOR_EXCHANGES (other, app_source(self)) {
        change.partner = other->node;
        if (app_exchange_trained(other, 1) && other->node != node && effect_of(self, change) > rounding)
            return TRUE;
    }
    return FALSE;
}

static void every_reply_counts(app_probe *self)
{
    const double rounding = rounding_of_first_round(self);
    size_t n_replies = 0, n_passed_over = 0;
    FOR_EXCHANGES (each, app_source(self)) {
        if (!app_exchange_trained(each, 1))
            continue;
        const app_change change = perturbing(each->node, APP_NUDGE);
        if (size_of(self, change) == 0)
            APP_UNCLEAR(self, "the reply of partition %u holds no floating-point array", partition_of(each));
        n_replies++;
        if (effect_of(self, change) > rounding)
            continue;
        n_passed_over++;
        if (!can_count(self, each->node))
            APP_FAIL(self,
                     "the reply of partition %u in round 1 changes no later model: not when it is perturbed, "
                     "nor when it holds what any other node replied",
                     partition_of(each));
    }
    if (n_passed_over)
        APP_PASS(
            self,
            "each of %zu nodes can change the model, though %zu replies were passed over for what they held",
            n_replies, n_passed_over);
    APP_PASS(self, "each of %zu replies changes the next model", n_replies);
}

const app_relation app_every_reply_counts = {
    APP_RELATION("every_reply_counts", every_reply_counts, "Each node's reply can change the next model."),
    .base.usual_cause = "the server overwrites where it should add, or slices its list of replies",
};

static gboolean rejects_outliers(app_probe *self)
{
    FOR_EXCHANGES (each, app_source(self)) {
        const app_change change = perturbing(each->node, APP_OUTLIER);
        /* A mean would pass on this node's share of the outlier. */
        if (app_exchange_trained(each, 1) &&
            effect_of(self, change) >= 0.5 * size_of(self, change) / (double)self->spec->n_clients)
            return FALSE;
    }
    return TRUE;
}

#define REORDERED \
    "with the replies in reverse order, the next model differs by %.3g, where the round moved it by %.3g"

static void client_order(app_probe *self)
{
    const double rounding = rounding_of_first_round(self);
    const app_change reversal = { .n_rounds = 1, .action = APP_REVERSE_REPLIES, .round = 1 };
    const app_trace *reversed = app_watch(self, reversal);
    if (!reversed->n_reversed)
        APP_SKIP(self, "the server takes its replies one at a time");
    const double gap = effect_of(self, reversal);
    if (gap <= rounding)
        APP_PASS(self, "with the replies in reverse order, the next model is the same within rounding");
    /* An adaptive server may magnify rounding, so measure what noise of that size does. */
    const double moved =
        model_distance(app_model_after(self, 1), app_trace_training(app_source(self), 1, 0)->sent);
    if (gap <= 10 * effect_of(self, perturbing(0, 4 * reversed->epsilon)))
        app_conclude(self, gap < 0.01 * moved ? CASE_HELD : CASE_UNCLEAR,
                     REORDERED ", and rounding the replies does as much", gap, moved);
    if (rejects_outliers(self))
        APP_WARN(self, "the server bounds outliers, and such a rule may break ties or draw noise by order",
                 REORDERED, gap, moved);
    APP_FAIL(self, REORDERED, gap, moved);
}

const app_relation app_client_order = {
    APP_RELATION("client_order", client_order, "The order in which replies arrive does not matter."),
    .base.usual_cause = "one reply overwrites the others, or weights are paired with replies by position",
};
