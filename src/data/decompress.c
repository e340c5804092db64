#include "data/decompress.h"

#include <archive.h>
#include <string.h>

#include "base/error.h"
#include "base/interrupt.h"

enum { FIRST_ROOM = 1 << 16, MOST_AT_ONCE = 1 << 22 };

typedef struct archive stream_reader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stream_reader, archive_read_free)

typedef struct {
    const char *name, *magic;
    int filter;
} compression;

static const compression compressions[] = {
    { "gzip", "\x1f\x8b", ARCHIVE_FILTER_GZIP },
    { "bzip2", "BZh", ARCHIVE_FILTER_BZIP2 },
    { "xz", "\xfd\x37zXZ", ARCHIVE_FILTER_XZ },
    { "zstd", "\x28\xb5\x2f\xfd", ARCHIVE_FILTER_ZSTD },
    /* pzstd starts with a frame to skip. */
    { "zstd", "\x50\x2a\x4d\x18", ARCHIVE_FILTER_ZSTD },
};

static const compression *find_compression(GBytes *packed)
{
    size_t size;
    const char *start = g_bytes_get_data(packed, &size);
    for (const compression *each = compressions; each < compressions + G_N_ELEMENTS(compressions); each++)
        if (size > strlen(each->magic) && memcmp(start, each->magic, strlen(each->magic)) == 0)
            /* A text may start with bzip2's letters, but not go on with its block size. */
            return each->filter != ARCHIVE_FILTER_BZIP2 || g_ascii_isdigit(start[3]) ? each : NULL;
    return NULL;
}

const char *decompress_kind(GBytes *packed)
{
    const compression *found = find_compression(packed);
    return found ? found->name : NULL;
}

static gboolean open_stream(stream_reader *reader, const compression *kind, GBytes *packed)
{
    struct archive_entry *entry;
    archive_read_support_filter_by_code(reader, kind->filter);
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
    return archive_read_open_memory(reader, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed)) ==
               ARCHIVE_OK &&
           archive_filter_code(reader, 0) == kind->filter &&
           archive_read_next_header(reader, &entry) >= ARCHIVE_OK;
}

GBytes *decompress_start(GBytes *packed, const char *name, size_t most, GError **error)
{
    const compression *kind = find_compression(packed);
    g_autoptr(stream_reader) reader = archive_read_new();
    la_ssize_t count = open_stream(reader, kind, packed) ? 1 : -1;
    if (count > 0 && archive_format(reader) == ARCHIVE_FORMAT_EMPTY)
        return g_bytes_new_static("", 0);
    g_autofree char *out = g_malloc(1);
    size_t size = 0;
    for (size_t room = 0; count > 0 && size < most; size += MAX(count, 0)) {
        if (size == room) {
            room = MIN(MAX(2 * room, FIRST_ROOM), most);
            char *larger = g_try_realloc(out, room + 1);
            if (!larger) {
                g_set_error(error, INSTAR_ERROR, ERROR_SYSTEM, "%s: not enough memory to unpack it", name);
                return NULL;
            }
            out = larger;
        }
        if (!interrupt_check(error))
            return NULL;
        count = archive_read_data(reader, out + size, MIN(room - size, MOST_AT_ONCE));
    }
    if (count < 0) {
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT, "%s: its %s data is cut short or damaged", name,
                    kind->name);
        return NULL;
    }
    out[size] = '\0';
    return g_bytes_new_take(g_steal_pointer(&out), size);
}
