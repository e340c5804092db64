#include "data/images/idx.h"

#include <string.h>

#include "base/error.h"

/* Two zeros, the items' type and the number of dimensions; then each length, all big-endian. */
enum { TYPE_AT = 2, N_DIMS_AT = 3, MAGIC_SIZE = 4 };

static const npy_array types[] = {
    [0x08] = { .kind = 'u', .item_size = 1 }, [0x09] = { .kind = 'i', .item_size = 1 },
    [0x0B] = { .kind = 'i', .item_size = 2 }, [0x0C] = { .kind = 'i', .item_size = 4 },
    [0x0D] = { .kind = 'f', .item_size = 4 }, [0x0E] = { .kind = 'f', .item_size = 8 },
};

gboolean idx_has_magic(GBytes *file)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    return size >= MAGIC_SIZE && bytes[0] == 0 && bytes[1] == 0 && bytes[TYPE_AT] < G_N_ELEMENTS(types) &&
           types[bytes[TYPE_AT]].kind && bytes[N_DIMS_AT] <= NPY_MAX_DIMS;
}

/* Returns where the items start, or 0 if the header is cut short. */
static size_t read_header(GBytes *file, npy_array *header)
{
    size_t size, offset = MAGIC_SIZE;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    *header = types[bytes[TYPE_AT]];
    header->big_endian = TRUE;
    header->n_dims = bytes[N_DIMS_AT];
    if (size < offset + header->n_dims * sizeof(uint32_t))
        return 0;
    for (size_t d = 0; d < header->n_dims; d++, offset += sizeof(uint32_t)) {
        uint32_t length;
        memcpy(&length, bytes + offset, sizeof length);
        header->shape[d] = GUINT32_FROM_BE(length);
    }
    return offset;
}

double idx_declared_size(GBytes *start)
{
    npy_array header;
    const size_t offset = read_header(start, &header);
    return offset ? (double)offset + npy_data_size(&header) : 0;
}

npy_array *idx_parse(GBytes *file, const char *name, GError **error)
{
    npy_array header;
    const size_t offset = read_header(file, &header);
    if (!offset)
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT, "%s: its IDX header is cut short", name);
    return offset ? npy_from_header(&header, file, offset, name, error) : NULL;
}
