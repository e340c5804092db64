#include "data/images/own_array.h"

#include <string.h>

#include "base/error.h"
#include "data/images/idx.h"
#include "data/unpack.h"

static const char *describe_other_file(GBytes *file)
{
    size_t size;
    const char *start = g_bytes_get_data(file, &size);
    if (size == 0)
        return "is empty";
    if (size >= 2 && memcmp(start, "PK", 2) == 0)
        return "is a zip archive, such as numpy.savez and torch.save write";
    return "is neither a .npy nor an IDX file";
}

static npy_array *read_file(const char *path, gboolean takes_any, GError **error)
{
    g_autoptr(GBytes) file = unpack_file(path, NPY_MAX_BYTES, error);
    if (!file)
        return NULL;
    if (npy_has_magic(file))
        return (takes_any ? npy_parse_any : npy_parse)(file, path, error);
    if (idx_has_magic(file))
        return idx_parse(file, path, error);
    g_set_error(error, INSTAR_ERROR, ERROR_INPUT,
                "%s: %s; write each array to a file of its own with numpy.save", path,
                describe_other_file(file));
    return NULL;
}

npy_array *own_array_read(const char *path, GError **error)
{
    return read_file(path, FALSE, error);
}

npy_array *own_array_read_any(const char *path, GError **error)
{
    return read_file(path, TRUE, error);
}
