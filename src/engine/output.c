#include "engine/output.h"

#include <string.h>

/* The items follow, padded to a multiple of 8 bytes. */
typedef struct {
    char name[OUTPUT_NAME_SIZE];
    uint32_t type, count;
} array_header;

size_t output_array_size(const output_array *array)
{
    static const size_t item_sizes[] = {
        [ITEMS_UINT32] = 4, [ITEMS_FLOAT32] = 4, [ITEMS_FLOAT64] = 8, [ITEMS_TEXT] = 1
    };
    return array->count * item_sizes[array->type];
}

static size_t padded(size_t size)
{
    return (size + 7) / 8 * 8;
}

output_writer *output_new(size_t n_arrays, size_t n_bytes)
{
    return g_byte_array_sized_new(n_arrays * (sizeof(array_header) + 4) + n_bytes);
}

void *output_add(output_writer *output, const char *name, item_type type, const void *items, size_t count)
{
    const size_t start = output->len, size = output_array_size(&(output_array){ NULL, count, type });
    g_assert(strlen(name) < OUTPUT_NAME_SIZE && start + sizeof(array_header) + padded(size) <= G_MAXUINT);
    g_byte_array_set_size(output, start + sizeof(array_header) + padded(size));
    array_header *header = (array_header *)(output->data + start);
    memset(header, 0, output->len - start);
    memcpy(header->name, name, strlen(name) + 1);
    header->type = type;
    header->count = count;
    return items ? memcpy(header + 1, items, size) : header + 1;
}

void output_add_text(output_writer *output, const char *name, const char *text)
{
    output_add(output, name, ITEMS_TEXT, text, strlen(text) + 1);
}

static output_array find_array(const guint8 *bytes, size_t size, const char *name)
{
    for (size_t at = 0; at < size;) {
        const array_header *header = (const array_header *)(bytes + at);
        const output_array array = { header + 1, header->count, header->type };
        if (header->name[0] == name[0] && strcmp(header->name, name) == 0)
            return array;
        at += sizeof *header + padded(output_array_size(&array));
    }
    return (output_array){ 0 };
}

output_array output_find(GBytes *output, const char *name)
{
    size_t size;
    const guint8 *bytes = g_bytes_get_data(output, &size);
    return find_array(bytes, size, name);
}

const char *output_text(GBytes *output, const char *name)
{
    return output_find(output, name).items;
}

void *output_edit(output_writer *output, const char *name)
{
    return (void *)find_array(output->data, output->len, name).items;
}
