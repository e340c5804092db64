#include "federated/run_table.h"

#include "base/text.h"
#include "base/text_table.h"

enum { LINE_WIDTH = 100, MOST_IDS_SHOWN = 20 };

static void append_value(GString *out, json_t *value)
{
    const char *key;
    size_t index;
    json_t *item;
    if (json_is_string(value)) {
        g_string_append(out, json_string_value(value));
    } else if (json_is_real(value)) {
        g_string_append(out, text_from_double(json_real_value(value)).text);
    } else if (json_is_array(value)) {
        g_string_append_c(out, '[');
        json_array_foreach (value, index, item)
            append_value(g_string_append(out, index ? " " : ""), item);
        g_string_append_c(out, ']');
    } else if (json_is_object(value)) {
        const size_t start = g_string_append_c(out, '{')->len;
        json_object_foreach (value, key, item)
            if (!json_is_null(item)) {
                g_string_append(out, out->len > start ? " " : "");
                if (!g_str_equal(key, "name") && !g_str_equal(key, "params"))
                    g_string_append_printf(out, "%s=", key);
                append_value(out, item);
            }
        g_string_append_c(out, '}');
    } else {
        g_autofree char *text = value ? json_dumps(value, JSON_ENCODE_ANY) : g_strdup("-");
        g_string_append(out, text);
    }
}

/* Each key that any row has, in the order of first appearance. */
static json_t *all_keys(const json_t *rows)
{
    json_t *keys = json_object();
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_update_missing(keys, json_array_get(rows, i));
    return keys;
}

static gboolean is_shared(const json_t *rows, const char *key, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!json_equal(json_object_get(json_array_get(rows, i), key), value))
            return FALSE;
    return TRUE;
}

/* Prints the shared settings, and removes them from `columns`. */
static void print_shared(const json_t *settings, json_t *columns, GString *out)
{
    const char *key;
    json_t *value;
    void *next;
    size_t line_start = out->len;
    json_object_foreach_safe(columns, next, key, value)
    {
        if (!is_shared(settings, key, value))
            continue;
        g_autoptr(GString) setting = g_string_new(NULL);
        g_string_printf(setting, "  %s=", key);
        append_value(setting, value);
        if (out->len > line_start && out->len - line_start + setting->len > LINE_WIDTH)
            line_start = g_string_append_c(out, '\n')->len;
        if (!json_is_false(value) && !json_is_null(value))
            g_string_append(out, setting->str);
        json_object_del(columns, key);
    }
    g_string_append(out, "\n\n");
}

void run_table_print(const json_t *settings, const json_t *metrics, GString *out)
{
    g_autoptr(json_t) columns = all_keys(settings);
    g_autoptr(json_t) metric_columns = all_keys(metrics);
    print_shared(settings, columns, out);

    g_autoptr(text_table) table = text_table_new();
    const char *key;
    json_t *value;
    text_table_cell(table, "run");
    json_object_foreach (columns, key, value)
        text_table_cell(table, "%s", key);
    json_object_foreach (metric_columns, key, value)
        text_table_cell(table, "%s", key);
    text_table_end_row(table);
    for (size_t i = 0; i < json_array_size(settings); i++) {
        text_table_cell(table, "%zu", i + 1);
        json_object_foreach (columns, key, value) {
            g_autoptr(GString) cell = g_string_new(NULL);
            append_value(cell, json_object_get(json_array_get(settings, i), key));
            text_table_cell(table, "%s", cell->str);
        }
        json_object_foreach (metric_columns, key, value) {
            json_t *metric = json_object_get(json_array_get(metrics, i), key);
            g_autoptr(GString) cell = g_string_new(NULL);
            if (json_is_number(metric))
                g_string_printf(cell, "%.4g", json_number_value(metric));
            else if (json_is_array(metric) && json_is_integer(json_array_get(metric, 0)) &&
                     json_array_size(metric) <= MOST_IDS_SHOWN)
                append_value(cell, metric);
            else
                g_string_assign(cell, json_is_null(metric) ? "not finite" : "-");
            text_table_cell(table, "%s", cell->str);
        }
        text_table_end_row(table);
    }
    text_table_print(table, "  ", out);
}
