/* Splitting a line of text into fields. */
#pragma once

#include <glib.h>

enum { MAX_FIELDS = 100000, MAX_FIELD_BYTES = 1 << 20 };

/* A place in NUL-terminated text, at the start of a line. */
typedef struct {
    const char *path, *at;
    size_t line;
} text_cursor;

typedef struct {
    size_t offset; /* Into the record's bytes. */
    gboolean quoted;
} record_field;

typedef struct {
    const char *path;
    size_t line; /* Where it starts. */
    GString *bytes;
    GArray *fields;
    gboolean has_stray_quote; /* One inside a field that is not quoted. */
    gboolean is_bare;         /* Known to hold no space of any kind. */
} record;

record *record_new(void);
void record_free(record *row);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(record, record_free)

static inline size_t record_width(const record *row)
{
    return row->fields->len;
}

static inline record_field *record_at(const record *row, size_t index)
{
    return &g_array_index(row->fields, record_field, index);
}

static inline char *record_text(const record *row, size_t index)
{
    return row->bytes->str + record_at(row, index)->offset;
}

/* Stores a text among the record's bytes, without adding a field. */
record_field record_store(record *row, const char *text, size_t length);

/* Sets "PATH:LINE:FIELD: message" and is FALSE. `index` counts from 0. */
gboolean record_fail(const record *row, size_t index, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Both readers take one line, and leave no fields for a blank one. Lines end with LF, CRLF or CR. */

/* RFC 4180, where a quoted field may go on over several lines. */
gboolean record_read_delimited(record *row, text_cursor *cursor, char separator, GError **error);

typedef enum { WORDS_PLAIN, WORDS_ARFF, WORDS_LIBSVM } word_syntax;

/* Words between runs of spaces and tabs. In ARFF, commas are spaces too, and each brace is a word. */
gboolean record_read_words(record *row, text_cursor *cursor, word_syntax syntax, GError **error);

/* Moves to the next line. */
void cursor_skip_line(text_cursor *cursor);
