#include "config/node.h"

#include <math.h>
#include <string.h>

#include "config/suggest.h"

gboolean node_locate_error(const config_node *node, GError **error)
{
    if (node->line)
        g_prefix_error(error, "%s:%u:%u: ", node->file, node->line, node->column);
    else if (node->file)
        g_prefix_error(error, "%s: ", node->file);
    return FALSE;
}

void node_set_error(const config_node *node, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(INSTAR_ERROR, ERROR_INPUT, format, arguments));
    va_end(arguments);
    node_locate_error(node, error);
}

const config_node *node_get(const config_node *map, const char *key)
{
    for (size_t i = 0; map && map->kind == NODE_MAP && i < map->count; i++)
        if (g_str_equal(map->keys[i]->text, key))
            return map->items[i]->kind == NODE_NULL ? NULL : map->items[i];
    return NULL;
}

gboolean node_expect_list(const config_node *node, const char *what, GError **error)
{
    return !node || node->kind == NODE_NULL || node->kind == NODE_LIST ||
           FAIL_AT(node, error, "%s must be a list: write [a, b], or start each item with '- '", what);
}

gboolean node_expect_map(const config_node *node, const char *what, GError **error)
{
    return !node || node->kind == NODE_NULL || node->kind == NODE_MAP ||
           FAIL_AT(node, error, "%s must be a mapping: write 'key: value', with a space after the colon",
                   what);
}

size_t node_count(const config_node *node)
{
    return node ? node->count : 0;
}

gboolean node_check_keys(const config_node *map, const char *const *known, const char *what, GError **error)
{
    if (!node_expect_map(map, what, error))
        return FALSE;
    for (size_t i = 0; i < node_count(map); i++) {
        const config_node *key = map->keys[i];
        if (g_strv_contains(known, key->text))
            continue;
        g_autofree char *advice = suggest(key->text, known);
        return FAIL_AT(key, error, "unknown key '%s' in %s; %s", key->text, what, advice);
    }
    return TRUE;
}

char **node_to_strings(const config_node *list, const char *what, GError **error)
{
    if (!node_expect_list(list, what, error))
        return NULL;
    g_auto(GStrv) strings = g_new0(char *, node_count(list) + 1);
    for (size_t i = 0; i < node_count(list); i++) {
        if (!list->items[i]->text) {
            node_set_error(list->items[i], error, "each item of %s must be text; put it in quotes", what);
            return NULL;
        }
        strings[i] = g_strdup(list->items[i]->text);
    }
    return g_steal_pointer(&strings);
}

static gboolean is_any_of(const char *text, const char *const *words)
{
    return find_name(text, words) >= 0;
}

/* The text without the underscores that YAML 1.1 allows between digits. NULL if no decimal number. */
static char *decimal_text(const config_node *node)
{
    if (node->kind != NODE_SCALAR ||
        !g_regex_match_simple("^[-+]?(\\d[\\d_]*\\.?[\\d_]*|\\.\\d[\\d_]*)([eE][-+]?\\d+)?\\z", node->text,
                              G_REGEX_RAW, 0))
        return NULL;
    GString *digits = g_string_new(node->text);
    g_string_replace(digits, "_", "", 0);
    return g_string_free(digits, FALSE);
}

gboolean node_to_real(const config_node *node, double *out)
{
    if (node->kind == NODE_SCALAR &&
        is_any_of(node->text, (const char *const[]){ ".nan", ".inf", "+.inf", "-.inf", NULL })) {
        *out = g_ascii_strtod(strchr(node->text, '.') + 1, NULL) * (*node->text == '-' ? -1 : 1);
        return TRUE;
    }
    g_autofree char *digits = decimal_text(node);
    if (digits)
        *out = g_ascii_strtod(digits, NULL);
    return digits != NULL;
}

gboolean node_to_integer(const config_node *node, gint64 *out)
{
    g_autofree char *digits = decimal_text(node);
    if (!digits || g_ascii_string_to_signed(digits, 10, G_MININT64, G_MAXINT64, out, NULL))
        return digits != NULL;
    const double real = g_ascii_strtod(digits, NULL);
    if (real != floor(real) || fabs(real) > 0x1p53)
        return FALSE;
    *out = (gint64)real;
    return TRUE;
}

gboolean node_to_bool(const config_node *node, gboolean *out)
{
    if (node->kind != NODE_SCALAR)
        return FALSE;
    *out = is_any_of(node->text, (const char *const[]){ "true", "yes", "on", NULL });
    return *out || is_any_of(node->text, (const char *const[]){ "false", "no", "off", NULL });
}

static json_t *scalar_to_json(const config_node *node)
{
    gint64 integer;
    double real;
    gboolean truth;
    if (node->quoted)
        return json_from_text(node->text);
    if (!strpbrk(node->text, ".eE") && node_to_integer(node, &integer))
        return json_integer(integer);
    if (node_to_real(node, &real))
        return json_from_double(real);
    return node_to_bool(node, &truth) ? json_boolean(truth) : json_from_text(node->text);
}

json_t *node_to_json(const config_node *node)
{
    if (!node || node->kind == NODE_NULL)
        return json_null();
    if (node->kind == NODE_SCALAR)
        return scalar_to_json(node);
    json_t *collection = node->kind == NODE_LIST ? json_array() : json_object();
    for (size_t i = 0; i < node->count; i++) {
        if (node->kind == NODE_LIST)
            json_array_append_new(collection, node_to_json(node->items[i]));
        else
            json_object_set_new(collection, node->keys[i]->text, node_to_json(node->items[i]));
    }
    return collection;
}

char *node_to_text(const config_node *node)
{
    if (node->kind == NODE_NULL || node->kind == NODE_SCALAR)
        return g_strdup(node->kind == NODE_NULL ? "null" : node->text);
    GString *text = g_string_new(node->kind == NODE_LIST ? "[" : "{");
    for (size_t i = 0; i < node->count; i++) {
        g_autofree char *item = node_to_text(node->items[i]);
        g_string_append(text, i ? ", " : "");
        if (node->kind == NODE_MAP)
            g_string_append_printf(text, "%s: ", node->keys[i]->text);
        g_string_append(text, item);
    }
    g_string_append_c(text, node->kind == NODE_LIST ? ']' : '}');
    return g_string_free(text, FALSE);
}

gboolean node_to_optional_strings(const config_node *node, const char *what, char ***out, GError **error)
{
    if (node && node->kind == NODE_SCALAR)
        *out = g_strdupv((char *[]){ (char *)node->text, NULL });
    else if (node)
        *out = node_to_strings(node, what, error);
    return !node || *out;
}
