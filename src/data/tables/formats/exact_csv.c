/* The CSV that write.c makes. Every line but a blank one is a row, even if all its cells are missing. */
#include "data/tables/sheet.h"

static gboolean open_exact(sheet *file, GError **error)
{
    file->separator = ',';
    file->decimal = '.';
    file->header = file->verbatim = file->takes_infinity = TRUE;
    g_autoptr(record) names = record_new();
    if (!record_read_delimited(names, &file->rows, ',', error))
        return FALSE;
    for (size_t column = 0; column < record_width(names); column++)
        sheet_add_column(file, record_text(names, column), KIND_UNDECLARED);
    return TRUE;
}

static gboolean read_row(const sheet *file, text_cursor *cursor, record *row, GError **error)
{
    return record_read_delimited(row, cursor, ',', error) &&
           (!record_width(row) || record_width(row) == sheet_width(file) ||
            record_fail(row, 0, error, "%zu fields, but the header has %zu", record_width(row),
                        sheet_width(file)));
}

const sheet_format format_exact_csv = { .name = "csv", .open = open_exact, .read_row = read_row };
