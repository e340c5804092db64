/* A table of labelled rows: its form in memory, and how it is read and written. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The label of a test row that has none. A training table has no such rows. */
#define TABLE_NO_LABEL UINT32_MAX

typedef struct {
    const char *name;
    gboolean nominal;
    const char *const *values; /* Of a nominal column. Distinct and never empty; some may be in no row. */
    size_t n_values;
} table_column;

typedef struct table_store table_store;

/* A table owns its four arrays: change their items freely, or lower a count. Texts and lists of values are
 * borrowed, from literals or from `store`, which derived tables share. So a derived table copies no strings,
 * and may outlive its source. Threads may derive from one table at once. */
typedef struct {
    size_t n_rows, n_columns, n_classes;
    double *cells;         /* [row][column]. NaN is missing; a nominal cell is an index into `values`. */
    uint32_t *labels;      /* [row]: an index into `classes`. */
    table_column *columns; /* The label is not among them. */
    const char **classes;  /* Always text: "1" and "1.0" are two classes. Some may be in no row. */
    const char *label_name;
    table_store *store; /* These two belong to table.c. */
    gboolean made_store;
} data_table;

static inline double *table_row(const data_table *table, size_t row)
{
    return table->cells + row * table->n_columns;
}

/* Making tables */

/* Everything zero, and the label named "class". */
data_table *table_new(size_t n_rows, size_t n_columns, size_t n_classes);

/* For a number of rows that comes from input: FALSE when memory is short. New rows are not set. */
gboolean table_try_resize(data_table *table, size_t n_rows);

/* Has the source's label name and as many of its columns and classes as fit. The rest, and the rows, are
 * zero. */
data_table *table_derive(const data_table *source, size_t n_rows, size_t n_columns, size_t n_classes);

data_table *table_copy(const data_table *source);

/* The listed rows or columns in the listed order; repeats are allowed. All classes and values stay. */
data_table *table_take_rows(const data_table *source, const size_t *rows, size_t n_rows);
data_table *table_take_columns(const data_table *source, const size_t *columns, size_t n_columns);

void table_free(data_table *table); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(data_table, table_free)

/* Takes over a block from g_malloc, such as a new name or a list of values, and returns it.
 * It lives as long as the table or any table derived from it. */
void *table_keep(data_table *table, void *block);

size_t table_count_missing(const data_table *table);

/* The rows of each class. Free with g_free. */
size_t *table_count_classes(const data_table *table);

/* Writing, and reading back exactly */

/* Appends comma-separated UTF-8 with a header, quoted as RFC 4180 says. Numbers read back exactly,
 * a missing cell is empty, and the label comes last. */
void table_append_csv(GString *out, const data_table *table, gboolean with_label);

gboolean table_write_csv(const char *path, const data_table *table, gboolean with_label, GError **error);

/* Reads what table_write_csv wrote, with or without the label, and guesses nothing. `schema` needs no rows or
 * names: it says how many columns there are and which are nominal. Its values and classes, if it has any,
 * keep their indices; others follow in order of appearance. */
data_table *table_read_exact(const char *path, const data_table *schema, GError **error);

/* Reading users' files */

typedef enum { TABLE_HEADER_GUESS, TABLE_HEADER_YES, TABLE_HEADER_NO } table_header;

/* All zero means "work it out". A column is given by name or 1-based position. Lists end with NULL. */
typedef struct {
    const char *label;          /* Default: the last column. */
    const char *const *ignore;  /* Columns to leave out. */
    const char *const *nominal; /* Columns to read as categories even if they hold numbers. */
    const char *const *missing; /* Texts that mark a missing cell, in place of the usual ones. */
    const char *separator;      /* One character, "tab" or "space". */
    const char *decimal;        /* "." or ",". */
    const char *thousands;      /* ",", ".", "'" or "space". Default: no number has such a mark. */
    const char *encoding;       /* A name that iconv knows. Default: UTF-8. */
    table_header header;
    gboolean unlabelled; /* No column is the label. Every row gets the class "". */
} table_options;

/* How a file was read. Declare it as `g_auto(table_reading) reading = { 0 };`. */
typedef struct {
    const char *format; /* "csv", "arff", "libsvm", "parquet", "xlsx" or "jsonl". */
    char separator;     /* Of a CSV file; ' ' stands for runs of spaces. */
    char decimal;
    gboolean header;
    GPtrArray *file_columns; /* The name of each column of the file, the label and dropped ones too. */
    GPtrArray *notes; /* Lines to show the user, each starting with the path: guesses, what was left out. */
    size_t first_class_note, n_class_notes; /* Those that make sense only if the labels are classes. */
} table_reading;

void table_reading_clear(table_reading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(table_reading, table_reading_clear)

/* TRUE for "lenses", "iris" and "digits", which table_read takes in place of a path. */
gboolean table_is_builtin(const char *name);

/* Reads a file in any of those formats, compressed or not. `options` may be NULL. The result has at least one
 * row and column.
 */
data_table *table_read(const char *path, const table_options *options, table_reading *reading,
                       GError **error);

/* Reads a file of test rows for `train`, with the options and the reading that table_read had; notes are
 * added. The result has train's columns, values and classes; any that only the test file has are added to
 * both. The label column may be absent. */
data_table *table_read_test(const char *path, data_table *train, const table_options *options,
                            table_reading *reading, GError **error);
