/* Weka's format, dense and sparse. */
#include <string.h>

#include "base/error.h"
#include "data/tables/cell.h"
#include "data/tables/sheet.h"

static gboolean is_word(const record *row, size_t index, const char *word)
{
    return index < record_width(row) && !record_at(row, index)->quoted &&
           g_ascii_strcasecmp(record_text(row, index), word) == 0;
}

static gboolean recognizes(const sheet *file)
{
    g_autoptr(record) row = record_new();
    text_cursor cursor = file->rows;
    while (*cursor.at && record_read_words(row, &cursor, WORDS_ARFF, NULL) && !record_width(row))
        continue;
    g_autofree char *name = g_ascii_strdown(file->path, -1);
    return g_str_has_suffix(name, ".arff") || is_word(row, 0, "@relation");
}

static gboolean declare_values(sheet *file, const record *row, GError **error)
{
    const size_t last = record_width(row) - 1;
    if (!is_word(row, last, "}"))
        return record_fail(row, last, error, "this list of values must end with '}' on the same line");
    GPtrArray *values = g_ptr_array_new();
    sheet_add_column(file, record_text(row, 1), KIND_NOMINAL)->declared = values;
    for (size_t i = 3; i < last; i++)
        g_ptr_array_add(values, g_string_chunk_insert(file->texts, record_text(row, i)));
    return TRUE;
}

static gboolean declare_attribute(sheet *file, const record *row, GError **error)
{
    if (is_word(row, 2, "{"))
        return declare_values(file, row, error);
    const gboolean numeric =
        is_word(row, 2, "numeric") || is_word(row, 2, "real") || is_word(row, 2, "integer");
    if (!numeric && !is_word(row, 2, "string") && !is_word(row, 2, "date"))
        return record_fail(
            row, 2, error,
            "expected a name, in quotes if it has spaces, then numeric, string, date or a list "
            "of values in braces; relational attributes are not supported");
    const sheet_column *column =
        sheet_add_column(file, record_text(row, 1), numeric ? KIND_NUMERIC : KIND_NOMINAL);
    if (is_word(row, 2, "date"))
        sheet_note(file, "the dates of '%s' are read as categories", column->name);
    return TRUE;
}

/* A short sparse file can stand for a huge table, so its size is checked before any row is spread out. */
static size_t count_rows(text_cursor cursor)
{
    size_t n_rows = 0;
    for (; *cursor.at; cursor_skip_line(&cursor))
        n_rows += !strchr("%\r\n", cursor.at[strspn(cursor.at, " \t")]);
    return n_rows;
}

static gboolean open_arff(sheet *file, GError **error)
{
    file->header = file->takes_infinity = TRUE;
    file->decimal = '.';
    g_autoptr(record) row = record_new();
    while (*file->rows.at) {
        if (!record_read_words(row, &file->rows, WORDS_ARFF, error))
            return FALSE;
        if (is_word(row, 0, "@data") && sheet_width(file) && record_width(row) == 1)
            return sheet_check_size(file, count_rows(file->rows), sheet_width(file), error);
        if (is_word(row, 0, "@attribute")) {
            if (!declare_attribute(file, row, error) || !sheet_check_size(file, 0, sheet_width(file), error))
                return FALSE;
        } else if (record_width(row) && !is_word(row, 0, "@relation")) {
            return record_fail(row, 0, error,
                               "expected @attribute lines and then @data on a line of its own, but found "
                               "'%s'; an ARFF comment starts with %%",
                               cell_shorten(record_text(row, 0)).text);
        }
    }
    return FAIL(error, ERROR_INPUT, "%s: has no @data line, so no rows; is the file complete?", file->path);
}

/* The row is "{", then pairs of an index and a value, then "}". */
static gboolean spread_pairs(const sheet *file, record *row, GError **error)
{
    const size_t n_cells = (record_width(row) - 1) / 2;
    if (record_width(row) % 2 || !is_word(row, record_width(row) - 1, "}"))
        return record_fail(row, n_cells, error, "a sparse row must read {index value, index value}");
    g_autofree sparse_cell *cells = g_new(sparse_cell, n_cells + 1);
    for (size_t i = 0; i < n_cells; i++) {
        const char *index = record_text(row, 2 * i + 1);
        guint64 column = 0;
        if (!g_ascii_string_to_unsigned(index, 10, 0, sheet_width(file) - 1, &column, NULL))
            return record_fail(row, i, error, "expected an attribute's index from 0 to %zu, but found '%s'",
                               sheet_width(file) - 1, cell_shorten(index).text);
        cells[i] = (sparse_cell){ column, *record_at(row, 2 * i + 2) };
    }
    return sheet_spread_row(file, row, cells, n_cells, error);
}

static gboolean read_row(const sheet *file, text_cursor *cursor, record *row, GError **error)
{
    if (!record_read_words(row, cursor, WORDS_ARFF, error))
        return FALSE;
    const size_t width = record_width(row);
    for (size_t i = 0; i < width; i++) {
        if (is_word(row, i, "?"))
            *record_text(row, i) = '\0';
        else if (i && is_word(row, i, "{"))
            return record_fail(row, i, error, "row weights are not supported; remove the {weight}");
    }
    if (is_word(row, 0, "{"))
        return spread_pairs(file, row, error);
    return !width || width == sheet_width(file) ||
           record_fail(row, MIN(width, sheet_width(file)), error,
                       "%zu values for %zu attributes; write ? for a missing value, and quote one that has "
                       "spaces",
                       width, sheet_width(file));
}

const sheet_format format_arff = {
    .name = "arff", .recognizes = recognizes, .open = open_arff, .read_row = read_row
};
