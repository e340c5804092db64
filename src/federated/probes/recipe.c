#include "federated/probes/recipe.h"

#include <string.h>

static node_arena *nodes(const probe *self)
{
    return self->runs->own_setup->arena;
}

/* Whole numbers get a point too, as Python tells 1 from 1.0. */
static const config_node *real_node(const probe *self, double value)
{
    const gboolean is_whole = value == rint(value) && fabs(value) < 1e15;
    return node_scalar(nodes(self), self->base->settings, is_whole ? "%.1f" : "%.17g", value);
}

/* A setting that was written as a whole number may be a count, and then has to stay one. */
static const config_node *with_number(const probe *self, const config_node *map, const char *name,
                                      double value, gboolean is_count)
{
    const config_node *former = node_get(map, name);
    is_count |= former && former->text && !strpbrk(former->text, ".eE");
    return node_with(nodes(self), map, name,
                     is_count && value == rint(value) && fabs(value) < 1e15
                         ? node_scalar(nodes(self), self->base->settings, "%.0f", value)
                         : real_node(self, value));
}

recipe with_param(probe *self, recipe how, const char *name, double value)
{
    how.params =
        with_number(self, how.params ? how.params : self->base->keys[KEY_PARAMS].node, name, value, FALSE);
    return how;
}

recipe with_plugin(probe *self, recipe how, plugin_kind kind, const config_node *item)
{
    const config_node **list = kind == PLUGIN_ATTACK ? &how.attacks : &how.defenses;
    *list = node_with_item(nodes(self), *list, node_count(*list), item);
    return how;
}

const config_node *item_named(probe *self, const char *name)
{
    return node_with(nodes(self), NULL, "name", node_scalar(nodes(self), self->base->settings, "%s", name));
}

const config_node *item_with(probe *self, const config_node *item, const char *param, double value)
{
    const gboolean is_count = g_strv_contains(NAMES("seed", "shift", "trim", "num_byzantine"), param);
    return node_with(nodes(self), item, "params",
                     with_number(self, node_get(item, "params"), param, value, is_count));
}

const config_node *item_aimed_at(probe *self, const config_node *item, int client_id)
{
    const config_node *id = node_scalar(nodes(self), item, "%d", client_id);
    return node_with(nodes(self), item, "target_clients",
                     client_id == EVERY_CLIENT ? NULL : node_with_item(nodes(self), NULL, 0, id));
}

static const client_choice *choose_clients(const probe *self, const recipe *how)
{
    size_t n_rows = 0;
    for (size_t k = 0; k < how->clients.count; k++)
        n_rows += how->clients.at[k].n_rows;
    client_choice *chosen =
        scenario_keep(self->runs->own_setup, client_choice_new(&self->data->sets[how->is_planted][how->test],
                                                               how->clients.count, n_rows));
    /* A run is known by its digest, and these rows' numbers mean other rows elsewhere. */
    chosen->digest = (self->data->seed * 2 + how->is_planted) * N_TEST_KINDS * 1024 + (how->test + 1) * 256;
    for (const client *each = how->clients.at; each < how->clients.at + how->clients.count; each++)
        client_choice_add(chosen, each->id, each->rows, each->n_rows);
    return chosen;
}

static const run_spec *make_spec(probe *self, const recipe *how)
{
    scenario *setup = self->runs->own_setup;
    const client_choice *chosen = choose_clients(self, how);
    const config_node *settings = variant_reseed(setup, self->base, how->later_seed).settings;
    settings = scenario_with_number(setup, settings, "num_clients", how->clients.count);
    settings = scenario_with_number(setup, settings, "num_rounds", MAX(how->rounds, 1));
    settings = scenario_with_number(setup, settings, "client_epochs", MAX(how->epochs, 1));
    settings = scenario_with_number(setup, settings, "client_batch_size", how->batch_size);
    settings = scenario_with_number(setup, settings, "max_test_data_size", chosen->data->test.n_rows);
    settings =
        node_with(nodes(self), settings, "client_lr", real_node(self, probe_true_rate(self, how->rate)));
    if (self->base->keys[KEY_CLIENTS_PER_ROUND].set)
        settings = scenario_with_number(setup, settings, "clients_per_round",
                                        how->per_round ? how->per_round : how->clients.count);
    settings = node_with(nodes(self), settings, "attacks", how->attacks);
    settings = node_with(nodes(self), settings, "defenses", how->defenses);
    settings = node_with(nodes(self), settings, "metrics", NULL);
    if (how->params)
        settings = node_with(nodes(self), settings, "params", how->params);
    run_spec *spec = scenario_bound_spec(setup, settings, (client_layout){ .chosen = chosen });
    if (spec) { /* No config may say 0. */
        spec->keys[KEY_ROUNDS].integer = spec->n_rounds = how->rounds;
        spec->keys[KEY_EPOCHS].integer = how->epochs;
    }
    return spec;
}

const char *recipe_try(probe *self, recipe how, snapshot *model)
{
    const run_spec *spec = make_spec(self, &how);
    const char *failure = "its settings do not suit so few clients";
    *model = (snapshot){ 0 };
    if (spec)
        probe_train(self, spec, how.is_fresh, model, &failure);
    return failure;
}

static gboolean names_plugin(const config_node *item, const plugin *listed)
{
    const config_node *name = node_get(item, "name");
    return g_ascii_strcasecmp((name ? name : node_get(item, "python"))->text, listed->name) == 0;
}

/* Whether the program also stops on the config's own clients, with these plugins as the config has them. */
static const char *fails_as_listed(probe *self, const recipe *how)
{
    const run_spec *base = self->base;
    recipe listed = { 0 };
    for (const plugin *each = base->plugins; each < base->plugins + base->n_plugins; each++) {
        const config_node *items = each->kind == PLUGIN_ATTACK ? how->attacks : how->defenses;
        for (size_t i = 0; i < node_count(items); i++)
            if (names_plugin(items->items[i], each)) {
                listed = with_plugin(self, listed, each->kind, each->node);
                break;
            }
    }
    if (!listed.attacks && !listed.defenses)
        return NULL;
    scenario *setup = self->runs->own_setup;
    const config_node *settings = scenario_with_number(setup, base->settings, "num_rounds", 1);
    settings = node_with(nodes(self), settings, "attacks", listed.attacks);
    settings = node_with(nodes(self), settings, "defenses", listed.defenses);
    const run_spec *spec =
        scenario_bound_spec(setup, node_with(nodes(self), settings, "metrics", NULL), base->layout);
    snapshot model;
    const char *failure = NULL;
    if (spec)
        probe_train(self, spec, FALSE, &model, &failure);
    return failure;
}

void recipe_require_listed_runs(probe *self, recipe how)
{
    const char *failure = fails_as_listed(self, &how);
    if (failure)
        probe_error(self, failure,
                    probe_is_of_own_code(self)
                        ? "\nAttacks and defenses are passed on as written, with no defaults filled in."
                        : "");
}

snapshot recipe_run(probe *self, recipe how)
{
    snapshot model;
    const char *failure = recipe_try(self, how, &model);
    if (failure)
        recipe_require_listed_runs(self, how);
    if (failure)
        PROBE_UNCLEAR(self, "a run stopped (clients: %zu, rounds: %u, rate: %g): %s", how.clients.count,
                      how.rounds, probe_true_rate(self, how.rate), failure);
    return model;
}

vector recipe_weights(probe *self, recipe how)
{
    const snapshot model = recipe_run(self, how);
    if (!model.weights.items)
        PROBE_UNCLEAR(self, "the program returns no \"weights\"");
    return vector_from(self->arena, &model.weights);
}

gboolean recipes_agree(probe *self, recipe a, recipe b)
{
    const snapshot first = recipe_run(self, a), second = recipe_run(self, b);
    return snapshots_are_equal(&first, &second);
}
