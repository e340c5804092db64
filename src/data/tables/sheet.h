/* A file of any format as named columns and rows of text. Types and the label are decided above this. */
#pragma once

#include "data/tables/convert.h"
#include "data/tables/record.h"
#include "data/tables/table.h"

enum { MAX_ROWS = 10 * 1000 * 1000, MAX_CELLS = 250 * 1000 * 1000 };

typedef enum { KIND_UNDECLARED, KIND_NUMERIC, KIND_NOMINAL } column_kind;

typedef enum {
    ROLE_DATA,
    ROLE_INDEX,      /* Has no name of its own, as R and pandas write row names. */
    ROLE_IDENTIFIER, /* Looks as if it only tells the rows apart. */
} column_role;

typedef struct {
    const char *name; /* Distinct, and never empty. */
    column_kind kind;
    column_role role;
    GPtrArray *declared; /* The only values allowed, or NULL. */
} sheet_column;

typedef struct sheet sheet;

typedef struct {
    const char *name;
    gboolean (*recognizes)(const sheet *file);
    /* Adds the columns, moves `rows` to the first row, and refuses a table past the limits. */
    gboolean (*open)(sheet *file, GError **error);
    /* Leaves one field a column, or none for a line that holds no row. */
    gboolean (*read_row)(const sheet *file, text_cursor *cursor, record *row, GError **error);
} sheet_format;

extern const sheet_format format_arff, format_libsvm, format_csv, format_exact_csv, format_converted;

struct sheet {
    const char *path;
    const table_options *options;
    const table_reading *training; /* For a file of test rows; else NULL. */
    const sheet_format *format;
    GBytes *bytes;
    text_cursor rows;
    size_t n_expected_rows; /* From a quick count, or 0. */
    GArray *columns;
    GHashTable *positions; /* Each name's column, counted from 1. */
    GStringChunk *texts;
    GPtrArray *notes;
    char separator, decimal; /* 0 while unknown. */
    char thousands;          /* 0 unless the user names it. */
    const char *footer;      /* Where the rows end, if text follows them. */
    gboolean header;
    gboolean label_first;
    gboolean takes_infinity; /* Spelled as in Java. */
    gboolean verbatim;       /* No text is a missing mark, and none is normalized. */
    size_t first_index;      /* LIBSVM's: 0 or 1. */

    const converted_format *converted; /* NULL unless the text is a converter's. */
    json_t *remarks;
    table_options converted_options;
};

/* `format` NULL chooses by content. The arguments must outlive the sheet. */
sheet *sheet_open(const char *path, const sheet_format *format, const table_options *options,
                  const table_reading *training, GError **error);
void sheet_free(sheet *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sheet, sheet_free)

static inline size_t sheet_width(const sheet *file)
{
    return file->columns->len;
}

static inline sheet_column *sheet_column_at(const sheet *file, size_t index)
{
    return &g_array_index(file->columns, sheet_column, index);
}

#define NO_COLUMN SIZE_MAX

/* The column of that name; failing that, the only one that has it in other letter case; or NO_COLUMN. */
size_t sheet_find_column(const sheet *file, const char *name);

/* Calls `visit` for each row. */
typedef gboolean (*row_visitor)(const record *row, void *data, GError **error);
gboolean sheet_walk(const sheet *file, row_visitor visit, void *data, GError **error);

/* Something that the user should know about how the file was read. */
void sheet_note(const sheet *file, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "" or, for a text like "1,234,567", a clause that starts with "; " and names the option that reads it. */
const char *sheet_advise_thousands(const sheet *file, const char *text);

/* For formats */

/* Makes an empty or repeated name distinct. The result is valid until the next call. */
sheet_column *sheet_add_column(sheet *file, const char *name, column_kind kind);

/* Also notes the rows as expected. */
gboolean sheet_check_size(sheet *file, size_t n_rows, size_t n_columns, GError **error);

/* Makes a sparse row dense: each field moves to its column, and the others take what is left unsaid. */
typedef struct {
    size_t column;
    record_field field;
} sparse_cell;
gboolean sheet_spread_row(const sheet *file, record *row, const sparse_cell *cells, size_t n_cells,
                          GError **error);
