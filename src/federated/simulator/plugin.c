#include "federated/simulator/plugin.h"

#include <string.h>

#include "federated/simulator/python_plugin.h"
#include "federated/subjects/framework.h"

enum { MAX_PLUGINS = 64 };

static const char *attack_name(size_t index)
{
    return all_attacks[index] ? all_attacks[index]->name : NULL;
}

static const char *defense_name(size_t index)
{
    return all_defenses[index] ? all_defenses[index]->name : NULL;
}

const plugin_kind_def plugin_kinds[] = {
    [PLUGIN_ATTACK] = { "attack", KEY_ATTACKS, all_attacks, attack_name,
                        NAMES("name", PYTHON_PLUGIN, "params", "target_clients"), &attack_python },
    [PLUGIN_DEFENSE] = { "defense", KEY_DEFENSES, all_defenses, defense_name,
                         NAMES("name", PYTHON_PLUGIN, "params"), &defense_python },
};

static gboolean read_targets(plugin *self, const run_spec *spec, GError **error)
{
    if (!self->targets)
        return !(self->def && self->def->needs_targets) ||
               FAIL_AT(self->node, error, "%s needs target_clients, the list of attackers", self->name);
    if (self->def && self->def->passive)
        return FAIL_AT(self->targets, error, "%s has no attacking clients; its parameters name the victim",
                       self->name);
    if (!node_expect_list(self->targets, "target_clients", error))
        return FALSE;
    self->is_target = g_new0(guint8, spec->n_clients);
    for (size_t i = 0; i < self->targets->count; i++) {
        const config_node *item = self->targets->items[i];
        g_autofree char *typed = node_to_text(item);
        gint64 id;
        if (!node_to_integer(item, &id) || id < 0 || (size_t)id >= spec->n_clients)
            return FAIL_AT(item, error,
                           "target_clients names client %s, but with num_clients %zu ids are 0 to %zu", typed,
                           spec->n_clients, spec->n_clients - 1);
        if (self->is_target[id]++)
            return FAIL_AT(item, error, "target_clients names client %s twice", typed);
    }
    return TRUE;
}

/* A command's parameters are its own. Those that are also ours tell which relations apply. */
static void read_known_params(plugin *self, const config_node *params)
{
    params_set_defaults(self->def->params, self->args);
    for (size_t row = 0; self->def->params[row].name; row++) {
        const config_node *node = node_get(params, self->def->params[row].name);
        param_value value;
        if (node && param_parse(&self->def->params[row], node, &value, NULL))
            self->args[row] = value;
    }
}

static gboolean read_plugin(plugin *self, const run_spec *spec, GError **error)
{
    const plugin_kind_def *kind_def = &plugin_kinds[self->kind];
    const char *kind = kind_def->name;
    const config_node *name = node_get(self->node, "name"), *params = node_get(self->node, "params");
    if (self->node->kind == NODE_SCALAR)
        return FAIL_AT(self->node, error, "write each %s as {%s: %s}", kind,
                       strstr(self->node->text, ".py") ? PYTHON_PLUGIN : "name", self->node->text);
    g_autofree char *entry = g_strdup_printf("this %s, whose own options go under 'params'", kind);
    if (!node_check_keys(self->node, kind_def->entry_keys, entry, error) ||
        !node_expect_map(params, "params", error))
        return FALSE;
    self->targets = node_get(self->node, "target_clients");
    if (node_get(self->node, PYTHON_PLUGIN))
        return python_plugin_read(self, spec, error) && read_targets(self, spec, error);
    if (!name || name->kind != NODE_SCALAR)
        return FAIL_AT(self->node, error, "this %s needs a name; 'instar list' shows them", kind);

    const gboolean unchecked = run_spec_can(spec, SUBJECT_OWNS_MODEL);
    if (!unchecked && strstr(name->text, ".py:"))
        return FAIL_AT(name, error, "write your own %s as {python: %s}", kind, name->text);
    const int index = choose(name, kind, kind_def->choices, NULL, unchecked ? NULL : error);
    self->def = index < 0 ? NULL : kind_def->registry[index];
    self->name = self->def ? self->def->name : name->text;
    if (unchecked && self->def)
        read_known_params(self, params);
    if (!unchecked &&
        !(self->def && params_read(self->def->params, params, NULL, self->name, self->args, error)))
        return FALSE;
    return read_targets(self, spec, error);
}

gboolean plugins_read(run_spec *spec, GError **error)
{
    for (plugin_kind kind = PLUGIN_ATTACK; kind <= PLUGIN_DEFENSE; kind++) {
        const config_node *list = spec->keys[plugin_kinds[kind].key].node;
        const char *key = run_keys[plugin_kinds[kind].key].name;
        if (!node_expect_list(list, key, error))
            return FALSE;
        if (node_count(list) > MAX_PLUGINS)
            return FAIL_AT(list, error, "%s may hold %d items at most", key, MAX_PLUGINS);
        spec->plugins = g_renew(plugin, spec->plugins, spec->n_plugins + node_count(list));
        for (size_t i = 0; i < node_count(list); i++) {
            plugin *self = &spec->plugins[spec->n_plugins++];
            *self = (plugin){ .kind = kind, .position = i, .node = list->items[i] };
            if (!read_plugin(self, spec, error))
                return FALSE;
        }
    }
    return TRUE;
}

static json_t *params_to_json(const plugin *self, gboolean as_written)
{
    const config_node *written = node_get(self->node, "params");
    if (as_written && written)
        return node_to_json(written);
    json_t *params = json_object();
    for (size_t row = 0; !as_written && self->def->params[row].name; row++)
        json_object_set_new(params, self->def->params[row].name,
                            param_to_json(&self->def->params[row], &self->args[row]));
    return params;
}

json_t *plugin_to_json(const plugin *self, gboolean as_written)
{
    const char *key = plugin_is_python(self) ? PYTHON_PLUGIN : "name";
    as_written |= plugin_is_python(self);
    const char *name = as_written ? node_get(self->node, key)->text : self->name;
    json_t *entry =
        json_pack("{so,so}", key, json_from_text(name), "params", params_to_json(self, as_written));
    if (self->kind == PLUGIN_ATTACK)
        json_object_set_new(entry, "target_clients", node_to_json(self->targets));
    return entry;
}

json_t *plugins_to_json(const run_spec *spec, plugin_kind kind)
{
    json_t *list = json_array();
    for (size_t i = 0; i < spec->n_plugins; i++)
        if (spec->plugins[i].kind == kind)
            json_array_append_new(list,
                                  plugin_to_json(&spec->plugins[i], run_spec_can(spec, SUBJECT_OWNS_MODEL)));
    return list;
}

gboolean plugin_targets(const plugin *self, unsigned client_id)
{
    return !self->targets || self->is_target[client_id];
}

gboolean plugin_is_masking(const plugin *self)
{
    return self->def && self->def->rounding_bound;
}

gboolean plugin_is_users(const plugin *self)
{
    return !self->def || plugin_is_python(self);
}

double plugin_number(const plugin *self, const char *param)
{
    return self->args[params_find(self->def->params, param)].real;
}

const char *plugin_why_idle(const plugin *self, const run_spec *spec)
{
    if (run_spec_can(spec, SUBJECT_OWNS_MODEL))
        return NULL;
    for (const plugin *earlier = spec->plugins; self->def->on_server && earlier != self; earlier++)
        if (earlier->kind == PLUGIN_DEFENSE && earlier->def->on_server && !earlier->def->only_drops &&
            !plugin_is_python(earlier) && spec->n_per_round >= 3)
            return "gets only one upload, as an earlier defense has merged them";
    return self->def->idle ? self->def->idle(self, spec) : NULL;
}

static const char *plugin_breaks(const plugin *self, const run_spec *spec, run_property property)
{
    if (property == PROPERTY_SPLIT_FREE && self->targets)
        return "acts on chosen clients, and so on other rows once they are dealt out anew";
    if (!self->def)
        return NULL;
    if (self->def->breaks[property] || !self->def->breaks_here)
        return self->def->breaks[property];
    return self->def->breaks_here(self, spec, property);
}

char *run_spec_lacks(const run_spec *spec, run_property property)
{
    /* Instar draws by id. The user's program may as well draw by place. */
    if (spec->n_per_round < spec->n_clients &&
        (property != PROPERTY_ORDER_FREE || run_spec_can(spec, SUBJECT_OWNS_MODEL)))
        return g_strdup("clients_per_round leaves clients out of a round");
    for (size_t i = 0; i < spec->n_plugins; i++) {
        const char *reason = plugin_breaks(&spec->plugins[i], spec, property);
        if (reason)
            return g_strdup_printf("%s %s", spec->plugins[i].name, reason);
    }
    return spec->framework->lacks ? spec->framework->lacks(spec, property) : NULL;
}

const config_node *plugin_neutral_item(node_arena *arena, const plugin *self)
{
    const config_node *params = node_get(self->node, "params");
    for (const char *const *item = self->def->neutral; *item; item += 2)
        params = node_with(arena, params, item[0],
                           *item[1] ? node_scalar(arena, self->node, "%s", item[1]) : NULL);
    return node_with(arena, self->node, "params", params);
}
