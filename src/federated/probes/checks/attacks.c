/* A simulated attack does what it says, to the clients that it names. */
#include "federated/probes/listed.h"

#define MEASURED_ATTACKS "sign_flip", "label_flip", "gaussian", "outlier"

static recipe attacked(probe *self, recipe how, const config_node *item, int target)
{
    return with_plugin(self, how, PLUGIN_ATTACK, item_aimed_at(self, item, target));
}

static int lone_target(probe *self)
{
    return lone_step_of(self)->how.clients.count == 1 ? 0 : EVERY_CLIENT;
}

static void check_sign_flip(probe *self, const plugin *attack)
{
    const lone_step *step = lone_step_of(self);
    const config_node *item = item_with(self, attack->node, "scale", 2);
    /* A model that starts at 0 is its own first update, so it may take two rounds to tell them apart. */
    const gboolean starts_at_zero = vector_norm(controls_of(self)->start) == 0;
    const recipe how = with_rounds(step->how, starts_at_zero && rounds_are_steady(self) ? 2 : 1);
    const vector honest = update_of(self, how);
    const linear_fit fit =
        vector_fit(update_of(self, attacked(self, how, item, lone_target(self))), &honest, 1);
    if (step->is_linear ? fit.residual > 0.1 || !is_near(fit.weights[0], -2, 0.1) : fit.weights[0] > 0)
        PROBE_FAIL(
            self,
            "sign_flip at scale 2 gives %.3g times the honest update, and %.0f%% of it points elsewhere",
            fit.weights[0], 100 * fit.residual);
}

/* Labels that are changed in place shift again in each round and epoch. */
static void check_label_flip(probe *self, const plugin *attack)
{
    const recipe how = with_epochs(with_rounds(lone_step_of(self)->how, 2), 2);
    const config_node *item =
        item_with(self, item_named(self, node_get(attack->node, "name")->text), "shift", 1);
    const recipe flipped = attacked(self, how, item, lone_target(self));
    const recipe relabelled = with_clients(how, roster_changed(self, how.clients, ROW_RELABELLED));
    const double gap = vector_gap(update_of(self, flipped), update_of(self, relabelled));
    if (gap > 0.05 + 2 * lone_step_of(self)->noise)
        PROBE_FAIL(self, "label_flip with shift 1 is %.0f%% away from training on shifted labels", 100 * gap);
}

static void check_added(probe *self, const plugin *attack, const char *param)
{
    const lone_step *step = lone_step_of(self);
    const double size = 4 * vector_norm(step->update) / sqrt((double)controls_of(self)->n_trained);
    vector added[2];
    for (size_t i = 0; i < 2; i++) {
        const config_node *item = item_with(self, attack->node, param, i ? size / 2 : size);
        added[i] =
            vector_minus(update_of(self, attacked(self, step->how, item, lone_target(self))), step->update);
        if (is_still(self, added[i]))
            PROBE_FAIL(self, "%s with %s %.2g changes nothing", attack->name, param, size);
    }
    if (g_str_equal(param, "offset") && vector_mean(added[0]) < 0)
        PROBE_FAIL(self, "a positive offset of outlier lowers the weights");
    const double ratio = vector_norm(added[0]) / vector_norm(added[1]);
    /* One that sends noise alone takes the honest update away as well. */
    if (step->is_linear && (ratio < 1.5 || ratio > 2.4))
        PROBE_FAIL(self, "twice the %s of %s has %.2f times the effect", param, attack->name, ratio);
}

static void attack_effect(probe *self)
{
    require_listed(self, NAMES(MEASURED_ATTACKS));
    const plugin *attack;
    if ((attack = find_listed(self, NAMES("sign_flip"))))
        check_sign_flip(self, attack);
    if ((attack = find_listed(self, NAMES("label_flip"))) &&
        !node_get(node_get(attack->node, "params"), "mapping") &&
        data_classes_are_outputs(self->data->source))
        check_label_flip(self, attack);
    if ((attack = find_listed(self, NAMES("gaussian"))))
        check_added(self, attack, "sigma");
    if ((attack = find_listed(self, NAMES("outlier"))))
        check_added(self, attack, "offset");
    PROBE_PASS(self, "each attack changes one client's update as it should");
}

const federated_relation probe_attack_effect = {
    PROBED("attack_effect", attack_effect,
           "sign_flip, label_flip, gaussian and outlier do what their names say."),
    .base.usual_cause =
        "an attack on the weights in place of the update, one whose result or parameter is dropped, "
        "or labels that are changed in place",
    .plugins = NAMES(MEASURED_ATTACKS),
};

/* The attacker is client 0, and comes last. What it adds to the joint update is what it adds alone. */
static void check_target(probe *self, const client_mix *mix, const config_node *item, const char *name)
{
    const recipe reversed = with_clients(mix->how, roster_reversed(mix->how.clients));
    const vector alone =
        vector_minus(update_of(self, attacked(self, mix->alone[0], item, EVERY_CLIENT)), mix->parts[0]);
    const vector joint =
        vector_minus(update_of(self, attacked(self, reversed, item, 0)), update_of(self, reversed));
    if (is_still(self, alone))
        return;
    const linear_fit fit = vector_fit(joint, &alone, 1);
    const double share = mix->fit.weights[0];
    /* The other attacks add the same numbers, or random ones, whoever they act on. */
    const gboolean is_anothers = g_str_equal(name, "sign_flip") && mix->is_exact && fit.residual > 0.8;
    if (is_anothers || vector_norm(joint) > 3 * share * vector_norm(alone) ||
        vector_norm(joint) < 0.3 * share * vector_norm(alone))
        PROBE_FAIL(
            self,
            "%s on client 0, which weighs %.2f, has %.2f of the effect that it has on that client alone%s",
            name, share, vector_norm(joint) / vector_norm(alone),
            fit.residual > 0.8 ? ", and in another direction" : "");
}

/* The last client of a sample has an id that is no place in it. */
static void check_sampled_target(probe *self, const client_mix *mix, const plugin *attack)
{
    int last = N_CLIENTS - 1;
    while (!mix->is_used[last])
        last--;
    if (recipes_agree(self, mix->how, attacked(self, mix->how, attack->node, last)))
        PROBE_FAIL(self, "client %d takes part in the round, yet %s on it changes nothing", last,
                   attack->name);
}

static void attack_targets(probe *self)
{
    require_listed(self, NAMES(MEASURED_ATTACKS));
    const client_mix *mix = mix_of(self);
    const plugin *attack = find_listed(self, NAMES(MEASURED_ATTACKS));
    const double small = vector_norm(mix->parts[0]) / sqrt((double)controls_of(self)->n_trained);
    const config_node *item =
        g_str_equal(attack->name, "gaussian")  ? item_with(self, attack->node, "sigma", small)
        : g_str_equal(attack->name, "outlier") ? item_with(self, attack->node, "offset", small)
                                               : attack->node;
    const recipe lone = mix->alone[0];
    if (lone.clients.count == 1 && recipes_agree(self, lone, attacked(self, lone, item, EVERY_CLIENT)) &&
        !recipes_agree(self, lone, attacked(self, lone, item, 0)))
        PROBE_FAIL(self, "%s without target_clients acts on nobody, and should act on all", attack->name);
    if (mix->is_mix && mix->n_used && mix->n_used < N_CLIENTS)
        check_sampled_target(self, scattered_mix_of(self), attack);
    if (mix->is_mix && mix->n_used == N_CLIENTS && lone_step_of(self)->is_linear &&
        mix->alone[0].clients.count == 1) {
        check_target(self, mix, item, attack->name);
        PROBE_PASS(self, "%s acts on the client that it names, and on no other", attack->name);
    }
    const recipe how = with_rounds(usual_recipe(self), 3);
    const recipe first = attacked(self, how, attack->node, 3), second = attacked(self, how, attack->node, 4);
    if (recipes_agree(self, how, first))
        PROBE_SKIP(self, "the attacker takes no part in three rounds");
    PROBE_JUDGE(self, !recipes_agree(self, first, second), "%s on client 3 and on client 4 give %s models",
                attack->name, recipes_agree(self, first, second) ? "equal" : "different");
}

const federated_relation probe_attack_targets = {
    PROBED("attack_targets", attack_targets, "An attack acts on the clients that it names, by their ids."),
    .base.usual_cause = "target_clients that are ignored, or matched to places and not to ids",
    .plugins = NAMES(MEASURED_ATTACKS),
};

/* Masking has its own relations, and one client has nothing to trim. */
static gboolean has_neutral_values(const plugin *each)
{
    return each->def && each->def->neutral && !each->def->passive && !plugin_is_masking(each) &&
           !each->def->ignores_sizes;
}

static recipe with_neutral(probe *self, recipe how, const plugin *each, int target)
{
    const config_node *item = plugin_neutral_item(self->runs->own_setup->arena, each);
    return with_plugin(self, how, each->kind, item_aimed_at(self, item, target));
}

/* One run in place of one for each. A program may apply only one attack to a client, so each has its own. */
static gboolean are_neutral_together(probe *self, const plugin *first, const plugin *end)
{
    const client_mix *mix = mix_of(self);
    recipe all = mix->how;
    int n_unattacked = N_CLIENTS;
    for (const plugin *each = first; each < end; each++)
        if (has_neutral_values(each))
            all = with_neutral(self, all, each, each->kind == PLUGIN_ATTACK ? --n_unattacked : EVERY_CLIENT);
    snapshot model;
    return mix->n_used == N_CLIENTS && n_unattacked >= 0 && !recipe_try(self, all, &model) &&
           !model.diverged && vector_gap(mix->joint, update_of(self, all)) < 0.003;
}

static void neutral_setting(probe *self)
{
    static const char held[] = "at their do-nothing values, the attacks and defenses change nothing";
    const plugin *first = self->base->plugins, *end = first + self->base->n_plugins;
    size_t n_listed = 0, n_checked = 0;
    for (const plugin *each = first; each < end; each++)
        n_listed += has_neutral_values(each);
    if (n_listed > 2 && are_neutral_together(self, first, end))
        PROBE_PASS(self, held);
    for (const plugin *each = first; each < end; each++) {
        if (!has_neutral_values(each))
            continue;
        const recipe plain = lone_step_of(self)->how, neutral = with_neutral(self, plain, each, EVERY_CLIENT);
        snapshot model;
        if (recipe_try(self, neutral, &model))
            continue;
        const double gap = vector_gap(update_of(self, plain), update_of(self, neutral));
        if (gap > 0.05 + 2 * lone_step_of(self)->noise && !controls_of(self)->drifts)
            PROBE_FAIL(self, "%s at its do-nothing values changes the update by %.0f%%", each->name,
                       100 * gap);
        n_checked++;
    }
    if (!n_checked)
        PROBE_SKIP(self, "the config lists no attack or defense that has do-nothing values");
    PROBE_PASS(self, held);
}

const federated_relation probe_neutral_setting = {
    PROBED("neutral_setting", neutral_setting,
           "An attack or defense at its do-nothing values changes nothing."),
    .base.usual_cause = "a parameter that is ignored, or clipping that also lengthens a short update",
    .plugins = NAMES(MEASURED_ATTACKS, "backdoor", "model_replacement", "norm_clip", "gradient_noise"),
};
