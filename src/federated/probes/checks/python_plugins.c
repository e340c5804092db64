/* What can be asked of an attack or a defense in Python without knowing what it is for. Each is tried alone.
 */
#include "federated/probes/listed.h"
#include "federated/simulator/python_plugin.h"

typedef struct {
    const plugin *at; /* NULL before the first. */
    recipe how;
    snapshot model;
} tried_plugin;

/* Steps through those that run on `plain`'s five clients. Some rules need more. */
static gboolean next_plugin(probe *self, recipe plain, gboolean with_attacks, tried_plugin *each)
{
    const plugin *end = self->base->plugins + self->base->n_plugins;
    for (const plugin *at = each->at ? each->at + 1 : self->base->plugins; at < end; at++) {
        if (!plugin_is_python(at) || (at->kind == PLUGIN_ATTACK && !with_attacks))
            continue;
        const recipe how =
            with_plugin(self, plain, at->kind, at->targets ? item_aimed_at(self, at->node, 1) : at->node);
        snapshot model;
        if (!recipe_try(self, how, &model)) {
            *each = (tried_plugin){ at, how, model };
            return TRUE;
        }
        recipe_require_listed_runs(self, how);
    }
    if (!each->at)
        PROBE_SKIP(self, "the config lists no %s in Python that runs on five clients",
                   with_attacks ? "attack or defense" : "defense");
    return FALSE;
}

static void defense_stays_finite(probe *self)
{
    const recipe usual = with_rounds(usual_recipe(self), 3);
    if (recipe_run(self, usual).diverged)
        PROBE_SKIP(self, "training diverges without a defense too");
    for (tried_plugin each = { 0 }; next_plugin(self, usual, FALSE, &each);)
        if (each.model.diverged)
            PROBE_FAIL(self, "%s turns the updates of five honest clients into weights that are not finite",
                       each.at->name);
    PROBE_PASS(self, "the weights are finite after three rounds of honest clients");
}

const federated_relation probe_defense_stays_finite = {
    PROBED("defense_stays_finite", defense_stays_finite,
           "A defense in Python keeps honest clients' weights finite."),
    .base.usual_cause = "a division by a spread, a norm or a count that is 0",
    .plugins = NAMES(PYTHON_PLUGIN),
};

static void plugin_without_effect(probe *self)
{
    const recipe usual = with_rounds(usual_recipe(self), 3);
    for (tried_plugin each = { 0 }; next_plugin(self, usual, TRUE, &each);)
        if (recipes_agree(self, usual, each.how))
            PROBE_FAIL(self, "%s leaves the model of three rounds as it was", each.at->name);
    PROBE_PASS(self, "each attack and defense in Python changes the model");
}

const federated_relation trait_plugin_without_effect = {
    TRAIT("plugin_without_effect", plugin_without_effect, "An attack or defense in Python changes nothing."),
    .base.usual_cause = "one that waits for a later round or a larger update; else a result that is dropped",
    .plugins = NAMES(PYTHON_PLUGIN),
};

static void defense_follows_order(probe *self)
{
    const recipe usual = usual_recipe(self), skewed = with_clients(usual, roster_skewed(self, 0));
    for (tried_plugin each = { 0 }; next_plugin(self, skewed, FALSE, &each);) {
        if (each.model.diverged)
            PROBE_SKIP(self, "the weights are not finite under %s", each.at->name);
        const vector forward = update_of(self, each.how);
        const vector backward = update_of(self, with_clients(each.how, roster_reversed(each.how.clients)));
        if (vector_norm(vector_minus(forward, backward)) >
            1e-3 * vector_norm(forward) + rounding_length(self))
            PROBE_FAIL(self, "with the clients reversed, the update under %s differs by %.2g%%",
                       each.at->name, 100 * vector_gap(forward, backward));
    }
    PROBE_PASS(self, "the clients' order does not change what a defense in Python gives");
}

const federated_relation trait_defense_follows_order = {
    TRAIT("defense_follows_order", defense_follows_order,
          "A defense in Python depends on the clients' order."),
    .base.usual_cause =
        "random buckets, noise by row, or ties; else sizes that are not sorted with the updates",
    .plugins = NAMES(PYTHON_PLUGIN),
};

static void defense_ignores_updates(probe *self)
{
    const recipe usual = with_rounds(usual_recipe(self), 3);
    const roster relabelled = roster_changed(self, usual.clients, ROW_RELABELLED);
    for (tried_plugin each = { 0 }; next_plugin(self, usual, FALSE, &each);)
        if (each.model.diverged)
            PROBE_SKIP(self, "the weights are not finite under %s", each.at->name);
        else if (recipes_agree(self, each.how, with_clients(each.how, relabelled)))
            PROBE_FAIL(self, "under %s, other labels give the same model after three rounds", each.at->name);
    PROBE_PASS(self, "the model follows the clients' labels under each defense in Python");
}

const federated_relation trait_defense_ignores_updates = {
    TRAIT("defense_ignores_updates", defense_ignores_updates,
          "Under a defense in Python, the model does not learn."),
    .base.usual_cause =
        "a defense that gathers updates for several rounds first; else one that rejects them all",
    .plugins = NAMES(PYTHON_PLUGIN),
};

static void defense_enlarges_updates(probe *self)
{
    const recipe usual = usual_recipe(self);
    const vector plain = update_of(self, usual);
    for (tried_plugin each = { 0 }; next_plugin(self, usual, FALSE, &each);) {
        if (each.model.diverged)
            PROBE_SKIP(self, "the weights are not finite under %s", each.at->name);
        const linear_fit fit = vector_fit(update_of(self, each.how), &plain, 1);
        /* Noise, or the choice of one client, also lengthens the update, but in another direction. */
        if (fit.weights[0] > 2 && fit.residual < 0.5)
            PROBE_FAIL(self, "under %s, five honest clients move the model %.1f times as far as their mean",
                       each.at->name, fit.weights[0]);
    }
    PROBE_PASS(self, "no defense in Python goes far beyond the mean of honest clients");
}

const federated_relation trait_defense_enlarges_updates = {
    TRAIT("defense_enlarges_updates", defense_enlarges_updates,
          "A defense in Python moves the model further than the mean does."),
    .base.usual_cause =
        "a server rate, or updates that are scaled up to a norm; else a sum in place of a mean",
    .plugins = NAMES(PYTHON_PLUGIN),
};
