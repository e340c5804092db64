/* Delimited text as people and their programs save it. */
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "data/tables/cell.h"
#include "data/tables/formats/csv_sample.h"

enum { MOST_FOOTER_LINES = 20 };

static gboolean read_thousands(sheet *file, GError **error)
{
    const char *mark = file->options->thousands;
    if (!mark)
        return TRUE;
    if (!g_strv_contains((const char *const[]){ ",", ".", "'", " ", "space", NULL }, mark))
        return FAIL(error, ERROR_INPUT,
                    "%s: the option 'thousands' must be a comma, a point, an apostrophe or space, not '%s'",
                    file->path, mark);
    file->thousands = mark[1] ? ' ' : *mark;
    if (file->thousands == file->decimal)
        return FAIL(error, ERROR_INPUT, "%s: the options 'thousands' and 'decimal' must differ", file->path);
    if (strchr(",.", file->thousands))
        file->decimal = file->thousands == ',' ? '.' : ',';
    return TRUE;
}

static void drop_thousands(const sheet *file, const record *row)
{
    for (size_t i = 0; file->thousands && i < record_width(row); i++)
        cell_drop_thousands(record_text(row, i), file->thousands);
}

static gboolean read_options(sheet *file, GError **error)
{
    const char *separator = file->options->separator, *decimal = file->options->decimal;
    if (decimal && !g_str_equal(decimal, ".") && !g_str_equal(decimal, ","))
        return FAIL(error, ERROR_INPUT, "%s: the option 'decimal' must be '.' or ',', not '%s'", file->path,
                    decimal);
    file->decimal = decimal ? *decimal : 0;
    if (!separator)
        return TRUE;
    if (g_str_equal(separator, "tab") || g_str_equal(separator, "\\t"))
        separator = "\t";
    else if (g_str_equal(separator, "space"))
        separator = " ";
    file->separator = *separator;
    return (strlen(separator) == 1 && g_str_is_ascii(separator) && !strchr("\"\r\n", *separator)) ||
           FAIL(error, ERROR_INPUT,
                "%s: the option 'separator' must be tab, space or one character other than a quote, not '%s'",
                file->path, separator);
}

static size_t count_filled(const record *row)
{
    size_t n_filled = 0;
    for (size_t i = 0; i < record_width(row); i++)
        n_filled += *record_text(row, i) != '\0';
    return n_filled;
}

/* A comment, or one text by itself, which a spreadsheet pads with separators. */
static gboolean is_remark(const record *row, size_t width)
{
    const char *first = record_text(row, 0);
    const gboolean lone_text = count_filled(row) == 1 && cell_classify(first, NULL) == CELL_TEXT;
    return csv_row_fits(row, width) ? lone_text && width > 2 : lone_text || *first == '#';
}

/* Also a line such as "Exported,today". */
static gboolean may_be_title(const record *row, size_t width)
{
    return !csv_row_fits(row, width) || (count_filled(row) <= 2 && !*record_text(row, width - 1));
}

/* R's write.table gives the row names no field in the header. */
static gboolean lacks_index_name(const csv_sample *sample, size_t index)
{
    const record *row = csv_sample_row(sample, index);
    for (size_t i = 0; i < record_width(row); i++)
        if (cell_classify(record_text(row, i), NULL) != CELL_TEXT)
            return FALSE;
    return record_width(row) + 1 == sample->width && (sample->width > 2 || record_at(row, 0)->quoted) &&
           *record_text(row, 0) != '#' && csv_starts_with_row_names(sample, index + 1);
}

/* A header that leaves the index or the label unnamed has the shape of a title. */
static gboolean is_short_header(const sheet *file, const csv_sample *sample, size_t index)
{
    const record *row = csv_sample_row(sample, index);
    if (!csv_row_fits(row, sample->width))
        return lacks_index_name(sample, index);
    return count_filled(row) + 1 == sample->width && csv_judge_header(file, sample, index) == HEADER_CERTAIN;
}

/* The table's first row. Lines that could be damaged rows are skipped only above a header. */
static size_t find_top(const sheet *file, const csv_sample *sample, header_verdict *verdict)
{
    const table_header given = table_is_builtin(file->path) ? TABLE_HEADER_YES : file->options->header;
    size_t top = 0;
    while (top + 1 < sample->rows->len && may_be_title(csv_sample_row(sample, top), sample->width))
        top++;
    *verdict = given != TABLE_HEADER_NO && csv_row_fits(csv_sample_row(sample, top), sample->width)
                   ? csv_judge_header(file, sample, top)
                   : HEADER_NONE;
    if (given != TABLE_HEADER_NO && *verdict != HEADER_CERTAIN && top &&
        is_short_header(file, sample, top - 1)) {
        *verdict = HEADER_CERTAIN;
        return top - 1;
    }
    if (*verdict == HEADER_NONE)
        for (top = 0; top + 1 < sample->rows->len && is_remark(csv_sample_row(sample, top), sample->width);)
            top++;
    if (given == TABLE_HEADER_YES)
        *verdict = HEADER_CERTAIN;
    return top;
}

static gboolean check_width(const record *row, size_t width, GError **error)
{
    const size_t found = record_width(row);
    if (csv_row_fits(row, width))
        return TRUE;
    return record_fail(row, MIN(found, width), error,
                       "the line that starts with '%s' has %zu field%s, but most rows have %zu; %s",
                       cell_shorten(record_text(row, 0)).text, found, text_plural(found), width,
                       found < width
                           ? "complete it or remove it"
                           : "remove the extra ones, or put quotes around a value that holds the separator");
}

static gboolean add_columns(sheet *file, const csv_sample *sample, size_t top, GError **error)
{
    const record *names = file->header ? csv_sample_row(sample, top) : NULL;
    const size_t n_unnamed = names && lacks_index_name(sample, top);
    if (names && !check_width(names, sample->width - n_unnamed, error))
        return FALSE;
    gboolean leading = file->header;
    for (size_t column = 0; column < sample->width; column++) {
        const char *name = names && column >= n_unnamed ? record_text(names, column - n_unnamed) : "";
        leading &= !*name || g_str_has_prefix(name, "Unnamed: 0");
        sheet_add_column(file, name, KIND_UNDECLARED)->role = leading ? ROLE_INDEX : ROLE_DATA;
    }
    sheet_column *first = sheet_column_at(file, 0);
    if (first->role == ROLE_DATA &&
        csv_starts_with_identifier(sample, top + file->header, names ? first->name : NULL))
        first->role = ROLE_IDENTIFIER;
    return TRUE;
}

/* Moves to the next row, whose quoted fields may go on over several lines. */
static void skip_row(text_cursor *cursor, char separator)
{
    const char *start = cursor->at;
    for (gboolean quoted = FALSE;; cursor->at++) {
        cursor->at += strcspn(cursor->at, "\"\r\n");
        if (!*cursor->at || (!quoted && *cursor->at != '"'))
            break;
        if (*cursor->at != '"') {
            cursor->line += *cursor->at == '\n' || cursor->at[1] != '\n';
        } else if (quoted) {
            quoted = cursor->at[1] == '"';
            cursor->at += quoted;
        } else {
            const char *before = cursor->at;
            while (before > start && before[-1] != separator && strchr(" \t", before[-1]))
                before--;
            quoted = before == start || before[-1] == separator;
        }
    }
    cursor_skip_line(cursor);
}

/* A source or a remark. Set apart by an empty line, it may hold separators. */
static gboolean is_footer_line(const sheet *file, const record *row, gboolean is_set_apart)
{
    return record_width(row) < sheet_width(file) &&
           (is_remark(row, sheet_width(file)) ||
            (is_set_apart && cell_classify(record_text(row, 0), NULL) == CELL_TEXT));
}

/* Looks at the lines from `cursor` to the end. */
static void find_footer(sheet *file, text_cursor cursor)
{
    g_autoptr(record) row = record_new();
    cell_excerpt first = { "" };
    size_t line = 0;
    for (gboolean is_set_apart = FALSE; *cursor.at;) {
        const char *start = cursor.at;
        if (!csv_read_trimmed(row, &cursor, file->separator, NULL)) {
            file->footer = NULL;
            return;
        }
        if (!record_width(row)) {
            is_set_apart = TRUE;
        } else if (!is_footer_line(file, row, is_set_apart)) {
            is_set_apart = FALSE;
            file->footer = NULL;
        } else if (!file->footer) {
            file->footer = start;
            first = cell_shorten(record_text(row, 0));
            line = row->line;
        }
    }
    if (file->footer)
        sheet_note(file, "the text below the table ('%s'), from line %zu on, is left out", first.text, line);
}

/* Far quicker than splitting the rows, so that a table past the limits is refused at once. */
static gboolean measure_rows(sheet *file, GError **error)
{
    const char blanks[] = { ' ', '\t', file->separator, '\0' };
    text_cursor latest[MOST_FOOTER_LINES];
    size_t n_rows = 0;
    for (text_cursor cursor = file->rows; *cursor.at; skip_row(&cursor, file->separator))
        if (!strchr("\r\n", cursor.at[strspn(cursor.at, blanks)]))
            latest[n_rows++ % MOST_FOOTER_LINES] = cursor;
    if (n_rows)
        find_footer(file, latest[n_rows < MOST_FOOTER_LINES ? 0 : n_rows % MOST_FOOTER_LINES]);
    return sheet_check_size(file, n_rows, sheet_width(file), error);
}

static gboolean open_csv(sheet *file, GError **error)
{
    if (!read_options(file, error) || !read_thousands(file, error))
        return FALSE;
    g_autoptr(csv_sample) sample = csv_sample_take(file->rows, file->separator);
    if (sample->error) {
        g_propagate_error(error, g_steal_pointer(&sample->error));
        return FALSE;
    }
    if (!sample->rows->len)
        return FAIL(error, ERROR_INPUT, "%s: is empty; a table needs at least one row", file->path);
    file->separator = sample->separator;
    for (size_t i = 0; i < sample->rows->len; i++)
        drop_thousands(file, csv_sample_row(sample, i));

    header_verdict verdict = HEADER_NONE;
    const size_t top = find_top(file, sample, &verdict);
    const size_t line = csv_sample_row(sample, top)->line;
    if (top)
        sheet_note(file, "the table starts at line %zu; the text above it ('%s') is left out", line,
                   cell_shorten(record_text(csv_sample_row(sample, 0), 0)).text);
    if (verdict != HEADER_CERTAIN && file->options->header == TABLE_HEADER_GUESS)
        sheet_note(file, "guessed that line %zu is %s; if not, set the option 'header' to %s", line,
                   verdict == HEADER_LIKELY ? "a header" : "data, with no header",
                   verdict == HEADER_LIKELY ? "false" : "true");
    file->header = verdict != HEADER_NONE;
    file->rows = g_array_index(sample->starts, text_cursor, top + file->header);
    return add_columns(file, sample, top, error) && measure_rows(file, error);
}

/* As when files are joined. A table of texts would take it for a row. */
static gboolean repeats_header(const sheet *file, const record *row)
{
    for (size_t column = 0; column < sheet_width(file); column++)
        if (sheet_column_at(file, column)->role != ROLE_INDEX &&
            !g_str_equal(record_text(row, column), sheet_column_at(file, column)->name))
            return FALSE;
    return file->header && cell_classify(record_text(row, sheet_width(file) - 1), NULL) == CELL_TEXT;
}

static gboolean read_row(const sheet *file, text_cursor *cursor, record *row, GError **error)
{
    if (!csv_read_trimmed(row, cursor, file->separator, error))
        return FALSE;
    if (!record_width(row))
        return TRUE;
    drop_thousands(file, row);
    return check_width(row, sheet_width(file), error) &&
           (!repeats_header(file, row) ||
            record_fail(row, 0, error, "the header is repeated; remove this line"));
}

const sheet_format format_csv = { .name = "csv", .open = open_csv, .read_row = read_row };
