/* libdeflate rather than zlib: it is several times faster, and every run on MNIST starts by unpacking 55 MB.
 */
#include "data/unpack.h"

#include <errno.h>
#include <libdeflate.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "data/large_block.h"

typedef struct libdeflate_decompressor decompressor;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(decompressor, libdeflate_free_decompressor)

/* gzip ends with the unpacked size of its last member, which is nearly always its only one. */
static size_t claimed_size(const guint8 *bytes, size_t size)
{
    guint32 claim;
    memcpy(&claim, bytes + size - sizeof claim, sizeof claim);
    return GUINT32_FROM_LE(claim);
}

static enum libdeflate_result inflate_members(GBytes *packed, guint8 *out, size_t room, size_t *n_out)
{
    g_autoptr(decompressor) inflater = libdeflate_alloc_decompressor();
    size_t left;
    const guint8 *in = g_bytes_get_data(packed, &left);
    enum libdeflate_result result = LIBDEFLATE_SUCCESS;
    for (*n_out = 0; left > 0 && result == LIBDEFLATE_SUCCESS;) {
        size_t taken = 0, given = 0;
        result =
            libdeflate_gzip_decompress_ex(inflater, in, left, out + *n_out, room - *n_out, &taken, &given);
        in += taken;
        left -= taken;
        *n_out += given;
    }
    return result;
}

GBytes *unpack_bytes(GBytes *bytes, const char *name, size_t limit, GError **error)
{
    size_t size;
    const guint8 *start = g_bytes_get_data(bytes, &size);
    const gboolean is_gzip = size >= 4 && start[0] == 0x1f && start[1] == 0x8b;
    if (!is_gzip)
        return g_bytes_ref(bytes);
    enum libdeflate_result result = LIBDEFLATE_INSUFFICIENT_SPACE;
    for (size_t room = MAX(claimed_size(start, size), 1); room <= limit; room = MIN(4 * room, limit)) {
        g_autofree guint8 *out = large_block_try_new(room + 1);
        if (!out) {
            g_set_error(error, INSTAR_ERROR, ERROR_SYSTEM, "%s: not enough memory to unpack it", name);
            return NULL;
        }
        result = inflate_members(bytes, out, room, &size);
        if (result == LIBDEFLATE_SUCCESS) {
            out[size] = '\0';
            return g_bytes_new_take(g_steal_pointer(&out), size);
        }
        if (result != LIBDEFLATE_INSUFFICIENT_SPACE || room == limit)
            break;
    }
    g_autofree char *most = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT,
                    "%s: its gzip data is cut short, or unpacks to more than the limit of %s", name, most);
    else
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT, "%s: its gzip data is cut short or damaged", name);
    return NULL;
}

static gboolean check_mappable(const char *path, size_t limit, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL(error, ERROR_INPUT, "%s: cannot read: %s", path, g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL(error, ERROR_INPUT, "%s: cannot read: not a regular file", path);
    g_autofree char *most = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    return (size_t)status.st_size <= limit ||
           FAIL(error, ERROR_INPUT, "%s: larger than the limit of %s", path, most);
}

GBytes *map_file(const char *path, size_t limit, GError **error)
{
    if (!check_mappable(path, limit, error))
        return NULL;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &cause);
    if (!file)
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT, "%s: cannot read: %s", path, cause->message);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

GBytes *unpack_file(const char *path, size_t limit, GError **error)
{
    g_autoptr(GBytes) bytes = map_file(path, limit, error);
    return bytes ? unpack_bytes(bytes, path, limit, error) : NULL;
}
