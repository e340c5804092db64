/* The CSV that a converter wrote, with what the converter knows about its columns. */
#include "data/tables/sheet.h"

static gboolean open_converted(sheet *file, GError **error)
{
    const gboolean has_names = file->converted->has_names;
    file->converted_options = *file->options;
    file->options = &file->converted_options;
    file->converted_options.separator = ",";
    if (has_names) {
        file->converted_options.header = TABLE_HEADER_YES;
        file->rows.line = 0;
    }
    size_t index;
    json_t *item;
    json_array_foreach (json_object_get(file->remarks, "notes"), index, item)
        sheet_note(file, "%s", json_string_value(item));
    if (!format_csv.open(file, error))
        return FALSE;
    json_array_foreach (json_object_get(file->remarks, "text_columns"), index, item)
        if ((size_t)json_integer_value(item) < sheet_width(file))
            sheet_column_at(file, json_integer_value(item))->kind = KIND_NOMINAL;
    const size_t n_index_columns = json_integer_value(json_object_get(file->remarks, "n_index_columns"));
    for (size_t column = 0; column < MIN(n_index_columns, sheet_width(file)); column++)
        sheet_column_at(file, column)->role = ROLE_IDENTIFIER;
    return TRUE;
}

static gboolean read_row(const sheet *file, text_cursor *cursor, record *row, GError **error)
{
    return format_csv.read_row(file, cursor, row, error);
}

const sheet_format format_converted = { .open = open_converted, .read_row = read_row };
