/* A sweep as a table: one row a value, with every digit. */
#include <string.h>

#include "base/text.h"
#include "report/sweep/sweep.h"

/* An empty cell for what is absent or not finite. */
static void append_number(GString *out, const json_t *number)
{
    if (!json_is_number(number))
        return;
    g_string_append(out, text_from_double(json_number_value(number)).text);
    if (g_str_has_suffix(out->str, ".0"))
        g_string_truncate(out, out->len - 2);
}

/* A spreadsheet would run a text that starts like a formula, quoted or not. An apostrophe prevents that. */
static void append_text(GString *out, const char *text)
{
    g_autofree char *printable = g_strdelimit(text_printable(text), "\n", ' ');
    const char first = printable[strspn(printable, " ")];
    g_string_append(out, first && strchr("=+-@", first) ? "\"'" : "\"");
    for (const char *letter = printable; *letter; letter++) {
        if (*letter == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *letter);
    }
    g_string_append_c(out, '"');
}

static void append_row(GString *out, const json_t *point, size_t n_seed_columns)
{
    static const char *const keys[] = { "mean", "mean_low", "mean_high" };
    const json_t *value = json_object_get(point, "value");
    if (json_is_string(value))
        append_text(out, json_string_value(value));
    else
        append_number(out, value);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        append_number(g_string_append_c(out, ','), json_object_get(point, keys[i]));
    g_string_append_printf(out, ",%zu", sweep_count_seeds(point));
    for (size_t i = 0; i < n_seed_columns; i++)
        append_number(g_string_append_c(out, ','), json_array_get(json_object_get(point, "seeds"), i));
    g_string_append_c(out, '\n');
}

char *sweep_to_csv(const outcome *result)
{
    size_t index, most_seeds = 0;
    json_t *point;
    json_array_foreach (sweep_points(result), index, point)
        most_seeds = MAX(most_seeds, sweep_count_seeds(point));
    GString *out = g_string_new("value,mean,low,high,n_seeds");
    for (size_t i = 1; i <= most_seeds; i++)
        g_string_append_printf(out, ",seed_%zu", i);
    g_string_append_c(out, '\n');
    json_array_foreach (sweep_points(result), index, point)
        append_row(out, point, most_seeds);
    return g_string_free(out, FALSE);
}
