/* What one relation ran on: the keys of its evidence's `setup`, whichever they are. */
#include "report/html/parts.h"

enum { MOST_LETTERS = 160 };

/* As it would be written on one line of a config. */
static void append_flow(GString *text, json_t *value)
{
    const char *key, *comma = "";
    size_t index;
    json_t *item;
    if (json_is_object(value)) {
        g_string_append_c(text, '{');
        json_object_foreach (value, key, item) {
            g_string_append_printf(text, "%s%s: ", comma, key);
            append_flow(text, item);
            comma = ", ";
        }
        g_string_append_c(text, '}');
    } else if (json_is_array(value)) {
        g_string_append_c(text, '[');
        json_array_foreach (value, index, item)
            append_flow(g_string_append(text, index ? ", " : ""), item);
        g_string_append_c(text, ']');
    } else {
        g_autofree char *written =
            json_is_string(value) ? g_strdup(json_string_value(value)) : g_strchomp(json_to_text(value));
        g_string_append(text, written);
    }
}

static void append_value(GString *out, const char *name, json_t *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_flow(text, value);
    if (g_utf8_strlen(text->str, -1) > MOST_LETTERS)
        g_string_append(
            g_string_truncate(text, g_utf8_offset_to_pointer(text->str, MOST_LETTERS) - text->str), "…");
    if (*name)
        markup(out, "<span><span class=\"name\">%s</span> %s</span> ", name, text->str);
    else
        markup(out, "<span>%s</span> ", text->str);
}

/* Maps, and lists of maps, are taken apart, so that one long value does not crowd out those after it. */
static void append_values(GString *out, const char *name, json_t *value)
{
    const char *key;
    size_t index;
    json_t *item;
    if (json_is_object(value)) {
        json_object_foreach (value, key, item) {
            g_autofree char *path = g_strconcat(name, *name ? "." : "", key, NULL);
            append_values(out, path, item);
        }
    } else if (json_is_object(json_array_get(value, 0))) {
        json_array_foreach (value, index, item)
            append_value(out, name, item);
    } else {
        append_value(out, name, value);
    }
}

void html_setup(GString *out, const outcome *result)
{
    json_t *setup = json_object_get(result->evidence, "setup"), *value;
    const char *key;
    if (!json_object_size(setup))
        return;
    markup(out, "<dl class=\"setup\">\n");
    json_object_foreach (setup, key, value) {
        markup(out, "<dt>%s</dt><dd>", key);
        append_values(out, "", value);
        markup(out, "</dd>\n");
    }
    markup(out, "</dl>\n");
}
