#include "data/tables/sheet.h"

#include <string.h>

#include "base/error.h"
#include "base/interrupt.h"
#include "data/tables/cell.h"
#include "data/tables/load.h"

/* In the order in which they are tried. CSV is what none of them recognizes. */
static const sheet_format *const marked_formats[] = { &format_arff, &format_libsvm };

static const sheet_format *choose_format(const sheet *file)
{
    if (file->converted)
        return &format_converted;
    for (size_t i = 0; i < G_N_ELEMENTS(marked_formats); i++)
        if (marked_formats[i]->recognizes(file))
            return marked_formats[i];
    return &format_csv;
}

static void clear_column(void *column)
{
    g_clear_pointer(&((sheet_column *)column)->declared, g_ptr_array_unref);
}

sheet *sheet_open(const char *path, const sheet_format *format, const table_options *options,
                  const table_reading *training, GError **error)
{
    g_autoptr(sheet) file = g_new(sheet, 1);
    *file = (sheet){
        .path = path,
        .options = options,
        .training = training,
        .format = format,
        .columns = g_array_new(FALSE, FALSE, sizeof(sheet_column)),
        .positions = g_hash_table_new(g_str_hash, g_str_equal),
        .texts = g_string_chunk_new(1024),
        .notes = g_ptr_array_new_with_free_func(g_free),
    };
    g_array_set_clear_func(file->columns, clear_column);
    if (!sheet_load(file, error))
        return NULL;
    file->format = format ? format : choose_format(file);
    return file->format->open(file, error) ? g_steal_pointer(&file) : NULL;
}

void sheet_free(sheet *file)
{
    g_bytes_unref(file->bytes);
    json_decref(file->remarks);
    g_array_unref(file->columns);
    g_hash_table_unref(file->positions);
    g_string_chunk_free(file->texts);
    g_ptr_array_unref(file->notes);
    g_free(file);
}

void sheet_note(const sheet *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(file->notes, g_strdup_printf("%s: %s", file->path, message));
}

const char *sheet_advise_thousands(const sheet *file, const char *text)
{
#define ADVICE(name, flag) \
    "; if " name " sets off thousands, give the option 'thousands' (--thousands " flag ")"
    switch (file->separator ? cell_thousands_mark(text) : 0) {
    case ',':
        return ADVICE("the comma", "','");
    case '.':
        return ADVICE("the point", "'.'");
    case '\'':
        return ADVICE("the apostrophe", "\"'\"");
    case ' ':
        return ADVICE("the space", "space");
    default:
        return "";
    }
}

sheet_column *sheet_add_column(sheet *file, const char *name, column_kind kind)
{
    const size_t position = sheet_width(file) + 1;
    g_autofree char *normal = file->verbatim ? g_strdup(name) : g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
    g_autoptr(GString) distinct = g_string_new(normal);
    if (!*name)
        g_string_printf(distinct, "column_%zu", position);
    while (!file->verbatim && g_hash_table_contains(file->positions, distinct->str))
        g_string_append_printf(distinct, "_%zu", position);
    if (*name && !g_str_equal(normal, distinct->str))
        sheet_note(file, "the name '%s' is repeated, so column %zu is called '%s'", cell_shorten(name).text,
                   position, cell_shorten(distinct->str).text);
    char *kept = g_string_chunk_insert(file->texts, distinct->str);
    g_hash_table_insert(file->positions, kept, GSIZE_TO_POINTER(position));
    const sheet_column column = { .name = kept, .kind = kind };
    g_array_append_val(file->columns, column);
    return sheet_column_at(file, position - 1);
}

size_t sheet_find_column(const sheet *file, const char *name)
{
    g_autofree char *normal = g_utf8_normalize(name, -1, G_NORMALIZE_NFC);
    if (!normal)
        return NO_COLUMN;
    size_t position = GPOINTER_TO_SIZE(g_hash_table_lookup(file->positions, normal));
    if (position)
        return position - 1;
    size_t n_alike = 0;
    for (size_t column = 0; column < sheet_width(file); column++)
        if (g_ascii_strcasecmp(sheet_column_at(file, column)->name, normal) == 0) {
            position = column;
            n_alike++;
        }
    return n_alike == 1 ? position : NO_COLUMN;
}

gboolean sheet_check_size(sheet *file, size_t n_rows, size_t n_columns, GError **error)
{
    file->n_expected_rows = n_rows;
    if (n_columns > MAX_FIELDS)
        return FAIL(error, ERROR_INPUT, "%s: more columns than the limit of %d; use fewer", file->path,
                    MAX_FIELDS);
    if (n_rows > MAX_ROWS)
        return FAIL(error, ERROR_INPUT, "%s: more rows than the limit of %d; use a sample of them",
                    file->path, MAX_ROWS);
    return n_rows * n_columns <= MAX_CELLS ||
           FAIL(error, ERROR_INPUT,
                "%s: more cells than the limit of %d, zeros included; with %zu columns, use at most %zu rows",
                file->path, MAX_CELLS, n_columns, MAX_CELLS / n_columns);
}

gboolean sheet_walk(const sheet *file, row_visitor visit, void *data, GError **error)
{
    g_autoptr(record) row = record_new();
    for (text_cursor cursor = file->rows; *cursor.at && cursor.at != file->footer;) {
        if (!interrupt_check(error) || !file->format->read_row(file, &cursor, row, error))
            return FALSE;
        if (record_width(row) && !visit(row, data, error))
            return FALSE;
    }
    return TRUE;
}

/* Zero, or the first declared value. A column of free text has no such value, so its cell is missing. */
static const char *unsaid_text(const sheet_column *column)
{
    if (column->declared && column->declared->len)
        return column->declared->pdata[0];
    return column->kind == KIND_NUMERIC ? "0" : "";
}

gboolean sheet_spread_row(const sheet *file, record *row, const sparse_cell *cells, size_t n_cells,
                          GError **error)
{
    const size_t first_unsaid = row->bytes->len;
    g_array_set_size(row->fields, sheet_width(file));
    const char *stored = NULL;
    record_field field = { 0 };
    for (size_t column = 0; column < sheet_width(file); column++) {
        const char *text = unsaid_text(sheet_column_at(file, column));
        if (text != stored)
            field = record_store(row, text, strlen(text));
        stored = text;
        *record_at(row, column) = field;
    }
    for (const sparse_cell *cell = cells; cell < cells + n_cells; cell++) {
        if (record_at(row, cell->column)->offset < first_unsaid)
            return record_fail(row, cell->column, error, "'%s' has two values in this row; remove one",
                               sheet_column_at(file, cell->column)->name);
        *record_at(row, cell->column) = cell->field;
    }
    return TRUE;
}
