#include "federated/config/parameter.h"

#include <string.h>

#include "config/suggest.h"
#include "federated/simulator/python_plugin.h"
#include "federated/subjects/framework.h"

static gboolean is_targets(const plugin *owner, const char *field)
{
    return owner->kind == PLUGIN_ATTACK && g_str_equal(field, "target_clients");
}

static gboolean has_field(const plugin *owner, const char *field)
{
    return is_targets(owner, field) || node_get(node_get(owner->node, "params"), field) ||
           (owner->def && params_find(owner->def->params, field) >= 0);
}

static gboolean is_selected(const plugin *candidate, const char *selector)
{
    guint64 position;
    if (g_ascii_string_to_unsigned(selector, 10, 0, G_MAXINT, &position, NULL))
        return position == candidate->position;
    const char *name = plugin_is_python(candidate) ? strrchr(candidate->name, ':') + 1 : candidate->name;
    return g_ascii_strcasecmp(selector, name) == 0;
}

static gboolean refuse_field(const config_node *name, const plugin *owner, const char *field, GError **error)
{
    g_autofree const char **known =
        params_names(owner->def->params, owner->kind == PLUGIN_ATTACK ? NAMES("target_clients") : NULL);
    g_autofree char *advice = known[0] ? suggest(field, known) : g_strdup("it has none");
    return FAIL_AT(name, error, "%s has no parameter '%s'; %s", owner->name, field, advice);
}

/* As in FLTest, "defense.X" means the first defense's X. If that has none, it means the only X there is. */
static gboolean find_in_plugins(const config_node *name, const run_spec *base, plugin_kind kind,
                                const char *rest, gboolean prefer_masking, parameter_address *out,
                                GError **error)
{
    const char *dot = strchr(rest, '.'), *field = dot ? dot + 1 : rest, *word = plugin_kinds[kind].name;
    g_autofree char *selector = dot ? g_strndup(rest, dot - rest) : NULL;
    const plugin *first = NULL, *holder = NULL, *masking = NULL;
    size_t n_holders = 0;
    for (size_t i = 0; i < base->n_plugins; i++) {
        const plugin *candidate = &base->plugins[i];
        if (candidate->kind != kind || (selector && !is_selected(candidate, selector)))
            continue;
        first = first ? first : candidate;
        if (has_field(candidate, field) && n_holders++ == 0)
            holder = candidate;
        if (prefer_masking && !masking && plugin_is_masking(candidate))
            masking = candidate;
    }
    if (!first && selector)
        return FAIL_AT(name, error,
                       "the run has no %s '%s'; give a name from its list, or a place counted from 0", word,
                       selector);
    if (!first)
        return FAIL_AT(name, error, "'%s' needs the run to have a%s %s, and it has none", name->text,
                       kind == PLUGIN_ATTACK ? "n" : "", word);
    if (!masking && n_holders > 1 && (holder != first || selector))
        return FAIL_AT(name, error, "'%s' fits several %ss; give the place, counted from 0, as in %s.%zu.%s",
                       name->text, word, word, holder->position, field);
    *out = (parameter_address){ plugin_kinds[kind].key, masking ? masking : holder ? holder : first, field };
    return run_spec_can(base, SUBJECT_OWNS_MODEL) || plugin_is_python(out->owner) ||
           has_field(out->owner, field) || refuse_field(name, out->owner, field, error);
}

static gboolean find_key(const config_node *name, parameter_address *out, GError **error)
{
    const int key = run_key_find(name->text);
    if (key >= KEY_TIMEOUT || key == KEY_METRICS)
        return FAIL_AT(name, error, "'%s' has no bearing on training, so sweeping it would test nothing",
                       name->text);
    *out = (parameter_address){ .key = key };
    if (key >= 0)
        return TRUE;
    const char *dot = strchr(name->text, '.');
    if (dot) {
        g_autofree char *head = g_strndup(name->text, dot - name->text);
        g_autofree char *advice = suggest(head, NAMES("attack", "defense", "params"));
        return FAIL_AT(name, error, "a dotted parameter cannot start with '%s'; %s", head, advice);
    }
    g_autofree const char **known = params_names(run_keys, NULL);
    known[KEY_ATTACKS] = NULL;
    g_autofree char *advice = suggest(name->text, known);
    return FAIL_AT(name, error, "unknown parameter '%s'; %s (or attack.%s, defense.%s, params.%s)",
                   name->text, advice, name->text, name->text, name->text);
}

gboolean parameter_find(const config_node *name, const run_spec *base, gboolean prefer_masking,
                        parameter_address *out, GError **error)
{
    const char *dot = strchr(name->text, '.');
    if (g_str_has_suffix(name->text, ".") || strstr(name->text, ".."))
        return FAIL_AT(name, error, "a part of the parameter '%s' is missing", name->text);
    if (g_str_has_prefix(name->text, "attack."))
        return find_in_plugins(name, base, PLUGIN_ATTACK, dot + 1, FALSE, out, error);
    if (g_str_has_prefix(name->text, "defense."))
        return find_in_plugins(name, base, PLUGIN_DEFENSE, dot + 1, prefer_masking, out, error);
    if (!g_str_has_prefix(name->text, "params."))
        return find_key(name, out, error);
    *out = (parameter_address){ .key = KEY_PARAMS, .field = dot + 1 };
    return TRUE;
}

static const config_node *set_below(node_arena *arena, const config_node *map, const char *path,
                                    const config_node *value)
{
    const char *dot = strchr(path, '.');
    if (map && map->kind != NODE_MAP)
        map = NULL;
    if (!dot || node_get(map, path))
        return node_with(arena, map, path, value);
    g_autofree char *head = g_strndup(path, dot - path);
    return node_with(arena, map, head, set_below(arena, node_get(map, head), dot + 1, value));
}

const config_node *parameter_set(node_arena *arena, const config_node *settings,
                                 const parameter_address *address, const config_node *value)
{
    const char *key = run_keys[address->key].name;
    const config_node *old = node_get(settings, key);
    if (address->owner) {
        const size_t position = address->owner->position;
        const config_node *entry = old->items[position];
        if (is_targets(address->owner, address->field))
            entry = node_with(arena, entry, address->field, value);
        else
            entry = node_with(arena, entry, "params",
                              set_below(arena, node_get(entry, "params"), address->field, value));
        value = node_with_item(arena, old, position, entry);
    } else if (address->field) {
        value = set_below(arena, old, address->field, value);
    }
    return node_with(arena, settings, key, value);
}
