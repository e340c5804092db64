#include "data/tables/selection.h"

#include "base/error.h"
#include "base/text.h"
#include "data/tables/cell.h"

enum { NAMES_SHOWN = 20 };

void selection_clear(selection *chosen)
{
    g_free(chosen->attributes);
    table_free(chosen->table);
}

/* "NA" may well be a class, so only the user's own marks take a label away. */
const char *selection_label(const sheet *file, const selection *chosen, const record *row)
{
    if (chosen->label == NO_COLUMN)
        return NULL;
    const char *text = record_text(row, chosen->label);
    const char *const *marks = file->options->missing;
    const gboolean literal = file->verbatim || file->format == &format_arff;
    const gboolean marked = marks ? g_strv_contains(marks, text) : !literal && g_str_equal(text, "?");
    return *text && !marked ? text : NULL;
}

static char *list_names(const sheet *file)
{
    GString *list = g_string_new(NULL);
    for (size_t column = 0; column < MIN(sheet_width(file), NAMES_SHOWN); column++)
        g_string_append_printf(list, "%s%s", column ? ", " : "",
                               cell_shorten(sheet_column_at(file, column)->name).text);
    return g_string_free(g_string_append(list, sheet_width(file) > NAMES_SHOWN ? ", ..." : ""), FALSE);
}

static gboolean resolve(const sheet *file, const char *option, const char *typed, size_t *column,
                        GError **error)
{
    guint64 position = 0;
    *column = sheet_find_column(file, typed);
    if (*column == NO_COLUMN && g_ascii_string_to_unsigned(typed, 10, 1, sheet_width(file), &position, NULL))
        *column = position - 1;
    if (*column != NO_COLUMN)
        return TRUE;
    g_autofree char *names = list_names(file);
    return FAIL(error, ERROR_INPUT,
                "%s: has no column '%s' for the option '%s'; give a position from 1 to %zu, "
                "or one of %s",
                file->path, typed, option, sheet_width(file), names);
}

static gboolean mark_columns(const sheet *file, const char *option, const char *const *typed,
                             gboolean *marked, GError **error)
{
    for (size_t column = 0; typed && *typed; typed++) {
        if (!resolve(file, option, *typed, &column, error))
            return FALSE;
        marked[column] = TRUE;
    }
    return TRUE;
}

static gboolean leave_out_row_names(const sheet *file, size_t column)
{
    const sheet_column *found = sheet_column_at(file, column);
    const char *const *ignore = file->options->ignore;
    if (found->role == ROLE_DATA || (ignore && !*ignore))
        return FALSE;
    sheet_note(file,
               "column %zu ('%s') is left out, as %s; to keep it, give the option 'ignore' an empty list",
               column + 1, cell_shorten(found->name).text,
               found->role == ROLE_INDEX ? "it is an unnamed row index" : "it seems to identify the rows");
    return TRUE;
}

gboolean select_by_options(const sheet *file, selection *chosen, GError **error)
{
    const table_options *options = file->options;
    const size_t width = sheet_width(file);
    if (width < 2 && !options->unlabelled)
        return FAIL(
            error, ERROR_INPUT,
            "%s: found one column, but a table needs attributes and a label; if it has more, give the "
            "option 'separator'",
            file->path);
    g_autofree gboolean *ignored = g_new0(gboolean, width);
    g_autofree gboolean *nominal = g_new0(gboolean, width);
    if (!mark_columns(file, "ignore", options->ignore, ignored, error) ||
        !mark_columns(file, "nominal", options->nominal, nominal, error))
        return FALSE;
    chosen->label = file->label_first ? 0 : width - 1;
    while (chosen->label && ignored[chosen->label])
        chosen->label--;
    if (options->label && !resolve(file, "label", options->label, &chosen->label, error))
        return FALSE;
    if (options->unlabelled)
        *chosen = (selection){ .label = NO_COLUMN, .keeps_unlabelled = TRUE };
    else if (ignored[chosen->label])
        return FAIL(error, ERROR_INPUT, "%s: '%s' is the label, so take it out of the option 'ignore'",
                    file->path, sheet_column_at(file, chosen->label)->name);

    chosen->attributes = g_new(selected_column, width);
    for (size_t column = 0; column < width; column++)
        if (column != chosen->label && !ignored[column] &&
            (nominal[column] || !leave_out_row_names(file, column)))
            chosen->attributes[chosen->n_attributes++] =
                (selected_column){ column, .kind = nominal[column] ? KIND_NOMINAL
                                                                   : sheet_column_at(file, column)->kind };
    return chosen->n_attributes ||
           FAIL(error, ERROR_INPUT, "%s: no column is left besides the label; check the option 'ignore'",
                file->path);
}

/* The schema's kinds, with the columns in order. */
static void start_from(const data_table *schema, selection *chosen)
{
    chosen->keeps_unlabelled = TRUE;
    chosen->n_attributes = schema->n_columns;
    chosen->attributes = g_new(selected_column, schema->n_columns + 1);
    for (size_t i = 0; i < schema->n_columns; i++)
        chosen->attributes[i] =
            (selected_column){ i, .kind = schema->columns[i].nominal ? KIND_NOMINAL : KIND_NUMERIC };
}

gboolean select_in_order(const sheet *file, const data_table *schema, selection *chosen, GError **error)
{
    start_from(schema, chosen);
    const size_t width = sheet_width(file);
    chosen->label = width > schema->n_columns ? schema->n_columns : NO_COLUMN;
    return width == schema->n_columns || width == schema->n_columns + 1 ||
           FAIL(error, ERROR_INPUT,
                "%s: has %zu column%s; expected %zu attribute%s, with or without the label", file->path,
                width, text_plural(width), schema->n_columns, text_plural(schema->n_columns));
}

static gboolean select_by_name(const sheet *file, const data_table *train, selection *chosen, GError **error)
{
    start_from(train, chosen);
    chosen->label = sheet_find_column(file, train->label_name);
    for (size_t i = 0; i < train->n_columns; i++) {
        chosen->attributes[i].column = sheet_find_column(file, train->columns[i].name);
        if (chosen->attributes[i].column == NO_COLUMN) {
            g_autofree char *names = list_names(file);
            return FAIL(error, ERROR_INPUT, "%s: lacks the training table's column '%s'; its own are %s",
                        file->path, train->columns[i].name, names);
        }
    }
    const size_t n_unused =
        sheet_width(file) - MIN(sheet_width(file), train->n_columns + (chosen->label != NO_COLUMN));
    if (n_unused)
        sheet_note(file, "left out %zu column%s that the training table does not use", n_unused,
                   text_plural(n_unused));
    return TRUE;
}

/* The test file has the training file's columns, with or without the label. */
static void select_by_position(const sheet *file, const data_table *train, selection *chosen)
{
    const GPtrArray *names = file->training->file_columns;
    const gboolean has_label = sheet_width(file) == names->len;
    start_from(train, chosen);
    chosen->label = NO_COLUMN;
    for (size_t i = 0, column = 0, attribute = 0; i < names->len; i++, column++) {
        if (attribute < train->n_columns && g_str_equal(names->pdata[i], train->columns[attribute].name))
            chosen->attributes[attribute++].column = column;
        else if (g_str_equal(names->pdata[i], train->label_name) && has_label)
            chosen->label = column;
        else if (g_str_equal(names->pdata[i], train->label_name))
            column--;
    }
}

gboolean select_like_training(const sheet *file, const data_table *train, selection *chosen, GError **error)
{
    if (file->header && file->training->header)
        return select_by_name(file, train, chosen, error);
    const size_t width = sheet_width(file), expected = file->training->file_columns->len;
    if (width != expected && width + 1 != expected)
        return FAIL(
            error, ERROR_INPUT,
            "%s: has %zu column%s; without headers to match them by, it needs the training file's %zu, "
            "or all of them but the label",
            file->path, width, text_plural(width), expected);
    if (file->header || file->training->header)
        sheet_note(file, "only one of the two files has a header, so the columns are matched by position");
    select_by_position(file, train, chosen);
    return TRUE;
}
