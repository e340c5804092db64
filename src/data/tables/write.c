/* Tables as CSV, for subjects and for saved counterexamples. */
#include <math.h>
#include <string.h>

#include "base/files.h"
#include "data/tables/table.h"

static void append_text(GString *out, const char *text)
{
    const size_t length = strlen(text);
    if (length && !strpbrk(text, ",\"\r\n") && !g_ascii_isspace(text[0]) &&
        !g_ascii_isspace(text[length - 1])) {
        g_string_append_len(out, text, (gssize)length);
        return;
    }
    g_string_append_c(out, '"');
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *text);
    }
    g_string_append_c(out, '"');
}

/* Most values came from short decimals, which 15 digits give back as they were typed. */
static void append_number(GString *out, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", value), NULL) != value)
        g_ascii_formatd(text, sizeof text, "%.17g", value);
    g_string_append(out, text);
}

static void append_cell(GString *out, const table_column *column, double cell)
{
    if (isnan(cell))
        return;
    if (column->nominal)
        append_text(out, column->values[(size_t)cell]);
    else if (isinf(cell))
        g_string_append(out, cell > 0 ? "Infinity" : "-Infinity");
    else
        append_number(out, cell);
}

/* Every field is followed by a comma, and the last one becomes the line's end. */
static void end_line(GString *out, size_t line_start)
{
    g_string_truncate(out, MAX(out->len, line_start + 1) - 1);
    /* Readers skip a blank line, so a lone empty field is quoted. */
    g_string_append(out, out->len == line_start ? "\"\"\n" : "\n");
}

void table_append_csv(GString *out, const data_table *table, gboolean with_label)
{
    size_t line_start = out->len;
    for (size_t column = 0; column < table->n_columns + (with_label != 0); column++) {
        append_text(out, column < table->n_columns ? table->columns[column].name : table->label_name);
        g_string_append_c(out, ',');
    }
    end_line(out, line_start);

    for (size_t row = 0; row < table->n_rows; row++) {
        line_start = out->len;
        for (size_t column = 0; column < table->n_columns; column++) {
            append_cell(out, &table->columns[column], table_row(table, row)[column]);
            g_string_append_c(out, ',');
        }
        if (with_label) {
            if (table->labels[row] != TABLE_NO_LABEL)
                append_text(out, table->classes[table->labels[row]]);
            g_string_append_c(out, ',');
        }
        end_line(out, line_start);
    }
}

gboolean table_write_csv(const char *path, const data_table *table, gboolean with_label, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    table_append_csv(text, table, with_label);
    return files_write_atomically(path, text->str, text->len, error);
}
