#include "data/tables/record.h"

#include <csv.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"

/* A long line goes to libcsv in pieces, so that one past the limits is refused before it is all copied. */
enum { PIECE_BYTES = 1 << 16, PARSER_BLOCK_BYTES = 1024 };
enum { BLOCK_BYTES = 64 };
enum { SYMBOL_FOR_NUL = 0x2400 };
enum { STRICT_OPTIONS = CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL };

typedef struct csv_parser csv_parser;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(csv_parser, csv_free)

record *record_new(void)
{
    record *row = g_new0(record, 1);
    row->bytes = g_string_new(NULL);
    row->fields = g_array_new(FALSE, FALSE, sizeof(record_field));
    return row;
}

void record_free(record *row)
{
    g_string_free(row->bytes, TRUE);
    g_array_unref(row->fields);
    g_free(row);
}

record_field record_store(record *row, const char *text, size_t length)
{
    const record_field field = { .offset = row->bytes->len };
    g_string_append_len(row->bytes, text, (gssize)length);
    g_string_append_c(row->bytes, '\0');
    return field;
}

gboolean record_fail(const record *row, size_t index, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return FAIL(error, ERROR_INPUT, "%s:%zu:%zu: %s", row->path, row->line, index + 1, message);
}

void cursor_skip_line(text_cursor *cursor)
{
    const char *end = cursor->at + strcspn(cursor->at, "\r\n");
    cursor->at = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
    cursor->line++;
}

static void start_record(record *row, const text_cursor *cursor)
{
    row->path = cursor->path;
    row->line = cursor->line;
    row->has_stray_quote = row->is_bare = FALSE;
    g_string_truncate(row->bytes, 0);
    g_array_set_size(row->fields, 0);
}

static gboolean within_limits(const record *row, size_t field_bytes, GError **error)
{
    if (field_bytes > MAX_FIELD_BYTES)
        return record_fail(row, record_width(row), error,
                           "this field is longer than the limit of 1 MiB; is a closing quote missing?");
    return record_width(row) <= MAX_FIELDS ||
           record_fail(row, MAX_FIELDS, error, "more fields than the limit of %d columns", MAX_FIELDS);
}

static gboolean fail_quote(const record *row, GError **error)
{
    return record_fail(row, record_width(row), error,
                       "a quote is misplaced or never closed; put the whole field in quotes, and double each "
                       "quote inside it");
}

typedef struct {
    record *row;
    size_t longest;
    gboolean ended;
} delimited_state;

static void take_field(void *text, size_t length, void *data)
{
    delimited_state *state = data;
    state->longest = MAX(state->longest, length);
    if (state->longest > MAX_FIELD_BYTES)
        return;
    const record_field field = record_store(state->row, text, length);
    g_array_append_val(state->row->fields, field);
}

static void end_row(G_GNUC_UNUSED int terminator, void *data)
{
    ((delimited_state *)data)->ended = TRUE;
}

typedef signed char byte_vec __attribute__((vector_size(16)));
typedef uint64_t word_vec __attribute__((vector_size(16)));

/* Turns a block's separators into NULs, and returns a bit for each. `unusual` notes any other byte that is a
 * control character or not ASCII. */
static uint64_t cut_block(char *block, signed char separator, word_vec *unusual)
{
    uint64_t cuts = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < BLOCK_BYTES; i += sizeof(byte_vec)) {
        byte_vec bytes;
        memcpy(&bytes, block + i, sizeof bytes);
        const byte_vec is_cut = bytes == separator;
        *unusual |= (word_vec)((bytes < ' ') & ~is_cut);
        bytes &= ~is_cut;
        memcpy(block + i, &bytes, sizeof bytes);
        /* The product gathers the lowest bits of eight bytes in the highest byte. */
        for (size_t half = 0; half < 2; half++)
            cuts |=
                GUINT64_TO_LE(((word_vec)(is_cut & 1))[half]) * 0x0102040810204080U >> 56 << (i + 8 * half);
    }
    return cuts;
}

/* Most lines have nothing to unquote, and are too short to pass a limit. Splitting those in place is many
 * times faster than libcsv. */
static gboolean split_plain_line(record *row, text_cursor *cursor, char separator)
{
    const size_t length = strcspn(cursor->at, "\" \r\n");
    if (!length || length >= MAX_FIELDS || !strchr("\r\n", cursor->at[length]))
        return FALSE;
    char *line = g_string_set_size(row->bytes, length + BLOCK_BYTES)->str;
    memcpy(line, cursor->at, length);
    memset(line + length, separator == 'a' ? 'b' : 'a', BLOCK_BYTES); /* Neither cut nor unusual. */
    cursor->at += length;
    cursor_skip_line(cursor);
    record_field *const fields = (record_field *)g_array_set_size(row->fields, length + 1)->data,
                        *next = fields;
    word_vec unusual = { 0 };
    *next++ = (record_field){ 0 };
    for (size_t start = 0; start < length; start += BLOCK_BYTES)
        for (uint64_t cuts = cut_block(line + start, separator, &unusual); cuts; cuts &= cuts - 1)
            *next++ = (record_field){ .offset = start + __builtin_ctzll(cuts) + 1 };
    line[length] = '\0';
    g_array_set_size(row->fields, next - fields);
    row->is_bare = !(unusual[0] | unusual[1]);
    return TRUE;
}

/* A quote inside a field that does not start with one is text, as in 2" pipe. libcsv's lenient mode would
 * also let a quoted field go on after its closing quote, so it is used for that one character only. */
static gboolean parse_piece(csv_parser *parser, const char *piece, size_t length, delimited_state *state)
{
    for (size_t done = 0;
         (done += csv_parse(parser, piece + done, length - done, take_field, end_row, state)) < length;
         done++) {
        if (parser->quoted || piece[done] != '"')
            return FALSE;
        csv_set_opts(parser, STRICT_OPTIONS & ~CSV_STRICT);
        csv_parse(parser, piece + done, 1, take_field, end_row, state);
        csv_set_opts(parser, STRICT_OPTIONS);
        state->row->has_stray_quote = TRUE;
    }
    return TRUE;
}

gboolean record_read_delimited(record *row, text_cursor *cursor, char separator, GError **error)
{
    start_record(row, cursor);
    if (split_plain_line(row, cursor, separator))
        return TRUE;
    g_auto(csv_parser) parser = { 0 };
    csv_init(&parser, STRICT_OPTIONS);
    csv_set_delim(&parser, separator);
    csv_set_blk_size(&parser, PARSER_BLOCK_BYTES);
    delimited_state state = { .row = row };
    while (*cursor->at && !state.ended) {
        const char *piece = cursor->at;
        for (cursor_skip_line(cursor); piece < cursor->at;) {
            const size_t length = MIN(cursor->at - piece, PIECE_BYTES);
            if (!parse_piece(&parser, piece, length, &state))
                return fail_quote(row, error);
            if (!within_limits(row, MAX(state.longest, parser.entry_pos), error))
                return FALSE;
            piece += length;
        }
    }
    return csv_fini(&parser, take_field, end_row, &state) == 0 ? within_limits(row, 0, error)
                                                               : fail_quote(row, error);
}

typedef struct {
    const char *spaces, *quotes;
    const char *line_ends; /* With the start of a comment. */
    const char *word_ends; /* Spaces, line ends, and characters that are words by themselves. */
    gboolean backslashes;
} word_rules;

static const word_rules rules_of[] = {
    [WORDS_PLAIN] = { " \t", "\"", "\r\n", " \t\r\n", FALSE },
    [WORDS_ARFF] = { " \t\f,", "'\"", "\r\n%", " \t\f,\r\n%{}", TRUE },
    [WORDS_LIBSVM] = { " \t", "", "\r\n#", " \t\r\n#", FALSE },
};

/* As Java's StreamTokenizer, with which Weka reads. `at` follows the backslash; returns its last character.
 */
static const char *store_escape(record *row, const char *at)
{
    static const char letters[] = "abfnrtv", meanings[] = "\a\b\f\n\r\t\v";
    const size_t n_digits = MIN(strspn(at, "01234567"), *at <= '3' ? 3U : 2U);
    gunichar code = 0;
    for (size_t i = 0; i < n_digits; i++)
        code = code * 8 + (at[i] - '0');
    const char *letter = strchr(letters, *at);
    if (n_digits)
        g_string_append_unichar(row->bytes, code ? code : SYMBOL_FOR_NUL);
    else
        g_string_append_c(row->bytes, letter ? meanings[letter - letters] : *at);
    return at + MAX(n_digits, 1) - 1;
}

/* Returns what follows the closing quote, or NULL when the line has none. */
static const char *store_quoted(record *row, const char *at, gboolean backslashes)
{
    const char quote = *at++;
    for (; !strchr("\r\n", *at); at++) {
        if (*at == quote && *++at != quote) {
            g_string_append_c(row->bytes, '\0');
            return at;
        }
        if (backslashes && *at == '\\' && !strchr("\r\n", at[1]))
            at = store_escape(row, at + 1);
        else
            g_string_append_c(row->bytes, *at);
    }
    return NULL;
}

gboolean record_read_words(record *row, text_cursor *cursor, word_syntax syntax, GError **error)
{
    const word_rules *rules = &rules_of[syntax];
    start_record(row, cursor);
    const char *at = cursor->at;
    cursor_skip_line(cursor);
    for (at += strspn(at, rules->spaces); !strchr(rules->line_ends, *at); at += strspn(at, rules->spaces)) {
        const record_field field = { row->bytes->len, strchr(rules->quotes, *at) != NULL };
        if (field.quoted) {
            at = store_quoted(row, at, rules->backslashes);
            if (!at || !strchr(rules->word_ends, *at))
                return fail_quote(row, error);
        } else {
            const size_t length = strcspn(at + 1, rules->word_ends) + 1;
            const size_t taken = strchr(rules->word_ends, *at) ? 1 : MIN(length, MAX_FIELD_BYTES + 1);
            record_store(row, at, taken);
            at += taken;
        }
        if (!within_limits(row, row->bytes->len - field.offset - 1, error))
            return FALSE;
        g_array_append_val(row->fields, field);
    }
    return within_limits(row, 0, error);
}
