#include "data/array_file.h"

#include "base/error.h"
#include "data/decompress.h"
#include "data/images/idx.h"
#include "data/unpack.h"

GBytes *array_file_load(const char *path, GError **error)
{
    g_autoptr(GBytes) file = map_file(path, NPY_MAX_BYTES, error);
    if (!file || g_strcmp0(decompress_kind(file), "gzip") != 0)
        return g_steal_pointer(&file);
    g_autoptr(GBytes) start = decompress_start(file, path, NPY_MAX_HEADER_BYTES, error);
    if (!start)
        return NULL;
    const double declared = idx_has_magic(start) ? idx_declared_size(start) : npy_declared_size(start);
    if (declared == 0)
        return g_steal_pointer(&start);
    /* With room to spare, a file that is only a little too long gets the more exact message. */
    const size_t limit = (size_t)MIN(declared + NPY_MAX_HEADER_BYTES, (double)NPY_MAX_BYTES);
    g_autoptr(GError) cause = NULL;
    GBytes *contents = unpack_bytes(file, path, limit, &cause);
    if (!contents && cause->code == ERROR_INPUT && limit < NPY_MAX_BYTES)
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT,
                    "%s: its gzip data is cut short or damaged, or holds more than the %.0f bytes that its "
                    "header declares",
                    path, declared);
    else if (!contents)
        g_propagate_error(error, g_steal_pointer(&cause));
    return contents;
}
