#include "engine/selection.h"

#include <string.h>

#include "config/params.h"

enum { MOST_NAMES_LISTED = 60 };

static gboolean matches(const char *pattern, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(pattern, -1);
    g_autofree char *lower_pattern = g_ascii_strdown(valid, -1);
    g_autofree char *lower_text = g_ascii_strdown(text, -1);
    return g_pattern_match_simple(lower_pattern, lower_text);
}

static gboolean add_matches(const char *pattern, const GPtrArray *checks, gboolean with_hidden,
                            GHashTable *matched)
{
    gboolean any = FALSE;
    for (guint i = 0; i < checks->len; i++) {
        check *each = checks->pdata[i];
        if ((with_hidden || !each->hidden) &&
            (matches(pattern, each->relation) || matches(pattern, each->name))) {
            g_hash_table_add(matched, each);
            any = TRUE;
        }
    }
    return any;
}

static gboolean refuse(const char *source, const char *pattern, const GPtrArray *checks, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    size_t count = 0;
    for (guint i = 0; i < checks->len; i++) {
        const check *each = checks->pdata[i];
        if (!each->hidden && ++count <= MOST_NAMES_LISTED)
            g_string_append_printf(names, "\n  %s", each->name);
    }
    if (count > MOST_NAMES_LISTED)
        g_string_append_printf(names, "\n  and %zu more, which --dry-run lists", count - MOST_NAMES_LISTED);
    return FAIL(error, ERROR_INPUT, "%s '%s' matches no relation; choose from:%s", source, pattern,
                names->str);
}

/* A hidden control answers only to its very name, so that no wildcard waives one by accident. */
static gboolean match_all(const char *source, char *const *patterns, const GPtrArray *checks,
                          gboolean names_hidden, GHashTable *matched, GError **error)
{
    for (char *const *pattern = patterns; pattern && *pattern; pattern++) {
        g_autofree char *part = g_strconcat("*", *pattern, "*", NULL);
        const gboolean with_hidden = names_hidden && !strpbrk(*pattern, "*?");
        if (!**pattern || !(add_matches(*pattern, checks, with_hidden, matched) ||
                            add_matches(part, checks, FALSE, matched)))
            return refuse(source, *pattern, checks, error);
    }
    return TRUE;
}

static gboolean match_skipped(const GPtrArray *checks, const suite_options *options,
                              const config_node *testing, GHashTable *skipped, GError **error)
{
    const config_node *node = node_get(testing, "skip");
    g_auto(GStrv) listed = node && node->kind == NODE_SCALAR
                               ? g_strdupv((char *[]){ (char *)node->text, NULL })
                               : node_to_strings(node, "testing.skip", error);
    return listed &&
           (match_all("skip", listed, checks, TRUE, skipped, error) || node_locate_error(node, error)) &&
           match_all("--skip", options->skip, checks, TRUE, skipped, error);
}

gboolean selection_apply(GPtrArray *checks, const suite_options *options, const config_node *testing,
                         GError **error)
{
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) skipped = g_hash_table_new(NULL, NULL);
    if (!match_all("--only", options->only, checks, FALSE, chosen, error) ||
        !match_skipped(checks, options, testing, skipped, error))
        return FALSE;
    gboolean any_left = FALSE;
    for (guint i = checks->len; i-- > 0;) {
        check *each = checks->pdata[i];
        const gboolean is_skipped = g_hash_table_contains(skipped, each);
        const control_kind control = check_control(each);
        if (!is_skipped && (!options->only || g_hash_table_contains(chosen, each))) {
            any_left |= !each->hidden;
        } else if (control == CONTROL_NONE || (control == CONTROL_LEARNS && is_skipped)) {
            g_ptr_array_remove_index(checks, i);
        } else {
            each->hidden = TRUE;
            each->demanded = FALSE;
            /* It must still run: chance would otherwise pass for a violation of the other relations. */
            if (is_skipped)
                each->advisory = "it is skipped";
        }
    }
    return any_left || FAIL(error, ERROR_INPUT, "every relation is skipped, so nothing would be checked");
}

gboolean selection_read_traits(const suite_options *options, const config_node *testing,
                               const char *(*trait_name)(size_t index), const char ***names, GError **error)
{
    const config_node *list = node_get(testing, "traits");
    *names = NULL;
    if (!node_expect_list(list, "testing.traits", error))
        return FALSE;
    if (!list && !options->traits)
        return TRUE;
    const size_t count = options->traits ? g_strv_length(options->traits) : list->count;
    g_autofree const char **found = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const config_node typed = { NODE_SCALAR, "--traits",
                                    .text = options->traits ? options->traits[i] : NULL };
        const int index = choose(options->traits ? &typed : list->items[i], "trait", trait_name, NULL, error);
        if (index < 0)
            return FALSE;
        found[i] = trait_name(index);
    }
    *names = g_steal_pointer(&found);
    return TRUE;
}
