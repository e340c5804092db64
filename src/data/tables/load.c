#include "data/tables/load.h"

#include <string.h>

#include "base/embedded.h"
#include "base/error.h"
#include "base/files.h"
#include "data/decompress.h"
#include "data/unpack.h"

#define MAX_FILE_BYTES ((size_t)1 << 31)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Tables shrink about tenfold. A small file that claims far more is refused before it fills the memory. */
enum { ALWAYS_UNPACKED = 64 << 20, MOST_GROWTH = 200 };

static const embedded_file *find_builtin(const char *name)
{
    g_autofree char *path = g_strconcat("data/", name, ".csv", NULL);
    return embedded_find(path);
}

gboolean table_is_builtin(const char *name)
{
    return find_builtin(name) != NULL;
}

/* Takes `bytes`, and is FALSE for NULL. */
static gboolean replace_bytes(sheet *file, GBytes *bytes)
{
    if (!bytes)
        return FALSE;
    g_clear_pointer(&file->bytes, g_bytes_unref);
    file->bytes = bytes;
    file->rows = (text_cursor){ file->path, g_bytes_get_size(bytes) ? g_bytes_get_data(bytes, NULL) : "", 1 };
    return TRUE;
}

static gboolean unpack(sheet *file, GError **error)
{
    const char *kind = decompress_kind(file->bytes);
    if (!kind)
        return TRUE;
    const size_t limit = CLAMP(MOST_GROWTH * g_bytes_get_size(file->bytes), ALWAYS_UNPACKED, MAX_FILE_BYTES);
    /* libarchive does not compare gzip's checksum. */
    if (g_str_equal(kind, "gzip")) {
        g_autoptr(GError) cause = NULL;
        return replace_bytes(file, unpack_bytes(file->bytes, file->path, limit, &cause)) ||
               FAIL(error, cause->code, "%s; if it is sound, unpack it first", cause->message);
    }
    return replace_bytes(file, decompress_start(file->bytes, file->path, limit + 1, error)) &&
           (g_bytes_get_size(file->bytes) <= limit ||
            FAIL(error, ERROR_INPUT,
                 "%s: unpacks to more than the limit of %zu MiB; if it is sound, unpack it first", file->path,
                 limit >> 20));
}

static gboolean decode(sheet *file, GError **error)
{
    const char *encoding = file->options->encoding;
    if (!encoding)
        return TRUE;
    g_autoptr(GError) cause = NULL;
    gsize size = 0;
    char *text = g_convert(file->rows.at, (gssize)g_bytes_get_size(file->bytes), "UTF-8", encoding, NULL,
                           &size, &cause);
    return text ? replace_bytes(file, g_bytes_new_take(text, size))
                : FAIL(error, ERROR_INPUT, "%s: cannot read it as %s (%s); check the option 'encoding'",
                       file->path, encoding, cause->message);
}

/* The length of a start that is plain ASCII. GLib would check it one byte at a time. */
static size_t ascii_start(const char *text, size_t size)
{
    size_t length = 0;
    for (uint64_t word; length + sizeof word <= size; length += sizeof word) {
        memcpy(&word, text + length, sizeof word);
        if ((word | (word - 0x0101010101010101U)) & 0x8080808080808080U)
            break;
    }
    return length;
}

static gboolean check_text(const sheet *file, GError **error)
{
    const char *bad = NULL;
    const size_t size = g_bytes_get_size(file->bytes), ascii = ascii_start(file->rows.at, size);
    if (g_utf8_validate_len(file->rows.at + ascii, size - ascii, &bad))
        return TRUE;
    const char *other = convert_describe_unread(file->bytes);
    if (other)
        return FAIL(error, ERROR_INPUT, "%s: is %s", file->path, other);
    text_cursor line = file->rows;
    while (line.at + strcspn(line.at, "\r\n") < bad)
        cursor_skip_line(&line);
    return FAIL(error, ERROR_INPUT,
                "%s:%zu:%td: %s is not UTF-8 text; save the table as CSV in UTF-8, or give the option "
                "'encoding', such as windows-1252 or UTF-16",
                file->path, line.line, bad - line.at + 1, *bad ? "this byte" : "this NUL byte");
}

/* DOS ends a text with Ctrl-Z. */
static void drop_end_mark(sheet *file)
{
    const char *mark = strchr(file->rows.at, '\x1a');
    if (!mark || mark[strspn(mark, "\r\n\x1a")])
        return;
    const size_t size = mark - file->rows.at;
    replace_bytes(file, g_bytes_new_take(g_strndup(file->rows.at, size), size));
}

static gboolean read_text(sheet *file, GError **error)
{
    if (!decode(file, error) || !check_text(file, error))
        return FALSE;
    if (!file->format)
        drop_end_mark(file);
    if (g_str_has_prefix(file->rows.at, BYTE_ORDER_MARK))
        file->rows.at += strlen(BYTE_ORDER_MARK);
    if (!file->format && !file->options->separator)
        file->converted = convert_find_text(file->rows.at, file->path);
    return TRUE;
}

gboolean sheet_load(sheet *file, GError **error)
{
    const embedded_file *builtin = find_builtin(file->path);
    if (builtin)
        return replace_bytes(file, g_bytes_new_static(builtin->start, builtin->end - builtin->start));
    if (!replace_bytes(file, files_read(file->path, MAX_FILE_BYTES, error)))
        return FALSE;
    if (file->format)
        return read_text(file, error);
    if (!unpack(file, error))
        return FALSE;
    file->converted = convert_find_binary(file->bytes);
    if (!file->converted && !read_text(file, error))
        return FALSE;
    const gboolean has_commas =
        !g_strcmp0(file->options->decimal, ",") || !g_strcmp0(file->options->thousands, ".");
    return !file->converted || (replace_bytes(file, convert_to_csv(file->converted, file->bytes, file->path,
                                                                   has_commas ? "," : ".", MAX_FILE_BYTES,
                                                                   &file->remarks, error)) &&
                                check_text(file, error));
}
