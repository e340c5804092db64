#include "data/npy.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/files.h"
#include "data/array_file.h"
#include "data/large_block.h"

#define MAGIC "\x93NUMPY"
enum { MAGIC_SIZE = 6, LENGTH_OFFSET = 8, MAX_HEADER_SIZE = 65535, HEADER_ALIGNMENT = 64 };

void npy_free(npy_array *array)
{
    if (array)
        g_bytes_unref(array->data);
    g_free(array);
}

char *npy_shape_text(const npy_array *array)
{
    GString *text = g_string_new("(");
    for (size_t d = 0; d < array->n_dims; d++)
        g_string_append_printf(text, "%s%zu", d ? ", " : "", array->shape[d]);
    return g_string_free(g_string_append(text, array->n_dims == 1 ? ",)" : ")"), FALSE);
}

number_text npy_type_text(const npy_array *array)
{
    number_text type;
    const gboolean has_order = array->item_size > 1 && array->kind != 'S';
    g_snprintf(type.text, sizeof type.text, "%c%c%zu",
               !has_order          ? '|'
               : array->big_endian ? '>'
                                   : '<',
               array->kind, array->item_size / (array->kind == 'U' ? 4 : 1));
    return type;
}

npy_array npy_scalar_type(char kind, size_t item_size)
{
    return (npy_array){ kind, G_BYTE_ORDER == G_BIG_ENDIAN, item_size, .n_items = 1 };
}

npy_array npy_vector_type(char kind, size_t item_size, size_t length)
{
    return (npy_array){ kind, G_BYTE_ORDER == G_BIG_ENDIAN, item_size, 1, { length }, .n_items = length };
}

npy_array npy_row_type(const npy_array *array)
{
    npy_array row = { array->kind, array->big_endian, array->item_size, array->n_dims - 1, .n_items = 1 };
    for (size_t d = 0; d < row.n_dims; d++)
        row.n_items *= row.shape[d] = array->shape[d + 1];
    return row;
}

static npy_array stack_type(const npy_array *row_type, size_t n_rows)
{
    g_assert(row_type->n_dims < NPY_MAX_DIMS);
    npy_array array = { row_type->kind,       row_type->big_endian, row_type->item_size,
                        row_type->n_dims + 1, { n_rows },           .n_items = n_rows * row_type->n_items };
    memcpy(array.shape + 1, row_type->shape, row_type->n_dims * sizeof *array.shape);
    return array;
}

npy_array *npy_new(const npy_array *row_type, size_t n_rows)
{
    npy_array array = stack_type(row_type, n_rows);
    void *items = large_block_try_zeros(array.n_items + 1, array.item_size);
    if (!items)
        return NULL;
    array.data = g_bytes_new_take(items, array.n_items * array.item_size);
    return g_memdup2(&array, sizeof array);
}

void *npy_items(const npy_array *array)
{
    return (void *)g_bytes_get_data(array->data, NULL);
}

static uint64_t load_bits(const uint8_t *bytes, size_t size, gboolean big_endian)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | bytes[big_endian ? i : size - 1 - i];
    return bits;
}

static double from_float16(uint64_t bits)
{
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                             : exponent == 0 ? ldexp(fraction, -24)
                                             : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

static double from_bits(uint64_t bits, char kind, size_t size)
{
    const union {
        uint32_t bits;
        float value;
    } narrow = { (uint32_t)bits };
    const union {
        uint64_t bits;
        double value;
    } wide = { bits };
    if (kind == 'f')
        return size == 8 ? wide.value : size == 4 ? narrow.value : from_float16(bits);
    const uint64_t sign = kind == 'i' ? (uint64_t)1 << (8 * size - 1) : 0;
    return sign ? (double)(int64_t)((bits ^ sign) - sign) : (double)bits;
}

double npy_item_to_double(const npy_array *type, const void *item)
{
    return from_bits(load_bits(item, type->item_size, type->big_endian), type->kind, type->item_size);
}

void npy_to_double(const npy_array *array, size_t first, size_t count, double *out)
{
    const size_t size = array->item_size;
    const uint8_t *items = g_bytes_get_data(array->data, NULL);
    for (size_t i = 0; i < count; i++)
        out[i] = npy_item_to_double(array, items + (first + i) * size);
}

double npy_data_size(const npy_array *header)
{
    double size = (double)header->item_size;
    for (size_t d = 0; d < header->n_dims; d++)
        size *= (double)header->shape[d];
    return size;
}

static gboolean check_size(const npy_array *header, size_t held, const char *name, GError **error)
{
    const double needed = npy_data_size(header);
    if (needed == (double)held)
        return TRUE;
    g_autofree char *shape = npy_shape_text(header);
    return FAIL(error, ERROR_INPUT, "%s: its shape %s needs %.0f bytes of data, but it holds %zu; %s", name,
                shape, needed, held,
                needed > (double)held ? "it is cut short or damaged" : "save one array in each file");
}

npy_array *npy_from_header(const npy_array *header, GBytes *file, size_t offset, const char *name,
                           GError **error)
{
    const size_t held = g_bytes_get_size(file) - offset;
    if (!check_size(header, held, name, error))
        return NULL;
    npy_array *array = g_memdup2(header, sizeof *header);
    array->n_items = held / header->item_size;
    array->data = g_bytes_new_from_bytes(file, offset, held);
    return array;
}

static gboolean reorder_from_fortran(npy_array *array, const char *name, GError **error)
{
    size_t n_bytes;
    const uint8_t *from = g_bytes_get_data(array->data, &n_bytes);
    uint8_t *to = g_try_malloc(n_bytes + 1);
    if (!to)
        return FAIL(error, ERROR_SYSTEM, "%s: not enough memory to read it", name);
    for (size_t i = 0; i < array->n_items; i++) {
        size_t source = 0, rest = i;
        for (size_t d = array->n_dims; d-- > 0; rest /= array->shape[d])
            source = source * array->shape[d] + rest % array->shape[d];
        memcpy(to + i * array->item_size, from + source * array->item_size, array->item_size);
    }
    g_bytes_unref(array->data);
    array->data = g_bytes_new_take(to, n_bytes);
    return TRUE;
}

/* The header is a Python dict. Returns the pattern's one group where it matches the key's value, or NULL. */
static char *header_value(const char *header, const char *key, const char *pattern)
{
    g_autofree char *whole = g_strdup_printf("['\"]%s['\"]\\s*:\\s*%s", key, pattern);
    g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static gboolean parse_type(const char *header, gboolean takes_any, npy_array *out, const char *name,
                           GError **error)
{
    g_autofree char *type = header_value(header, "descr", "['\"]([<>|](?:b1|[iu][1248]|f[248]))['\"]");
    if (!type && takes_any)
        type = header_value(header, "descr", "['\"]([<>|](?:c8|c16|[SU][1-9][0-9]{0,6}))['\"]");
    if (type) {
        *out = (npy_array){ .big_endian = type[0] == '>',
                            .kind = type[1],
                            .item_size = g_ascii_strtoull(type + 2, NULL, 10) * (type[1] == 'U' ? 4 : 1) };
        return TRUE;
    }
    g_autofree char *letter = header_value(header, "descr", "(?:['\"][<>|])?(.)");
    const char *what = !letter                 ? "items of no stated type"
                       : *letter == 'O'        ? "pickled Python objects"
                       : *letter == '['        ? "records with named fields"
                       : strchr("SU", *letter) ? "text"
                                               : "items of an unusual type";
    return FAIL(error, ERROR_INPUT, "%s: holds %s; save an array of plain integers or floats%s", name, what,
                takes_any ? ", or of texts as astype(str) gives them" : "");
}

static gboolean parse_shape(const char *lengths, npy_array *out, const char *name, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(lengths, ", L", -1); /* Python 2 wrote 60000L. */
    for (char **word = words; *word; word++) {
        if (!**word)
            continue;
        if (out->n_dims == NPY_MAX_DIMS)
            return FAIL(error, ERROR_INPUT, "%s: has more than %d dimensions", name, NPY_MAX_DIMS);
        out->shape[out->n_dims++] = g_ascii_strtoull(*word, NULL, 10);
    }
    return TRUE;
}

gboolean npy_has_magic(GBytes *file)
{
    size_t size;
    const void *start = g_bytes_get_data(file, &size);
    return size >= MAGIC_SIZE && memcmp(start, MAGIC, MAGIC_SIZE) == 0;
}

/* Empty when the file ends too soon. */
static char *header_text(GBytes *file, size_t *end)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    if (size < LENGTH_OFFSET + 4)
        return g_strdup("");
    const size_t length_size = bytes[MAGIC_SIZE] == 1 ? 2 : 4, start = LENGTH_OFFSET + length_size;
    const size_t length = load_bits(bytes + LENGTH_OFFSET, length_size, FALSE);
    *end = start + length;
    return g_strndup((const char *)bytes + start, *end <= size && length <= MAX_HEADER_SIZE ? length : 0);
}

static char *shape_lengths(const char *header)
{
    return header_value(header, "shape", "\\(([0-9, L]*)\\)");
}

double npy_declared_size(GBytes *start)
{
    size_t data_offset = 0;
    g_autofree char *text = npy_has_magic(start) ? header_text(start, &data_offset) : g_strdup("");
    g_autofree char *lengths = shape_lengths(text);
    npy_array header;
    return lengths && parse_type(text, TRUE, &header, "", NULL) && parse_shape(lengths, &header, "", NULL)
               ? (double)data_offset + npy_data_size(&header)
               : 0;
}

static npy_array *parse(GBytes *file, gboolean takes_any, const char *name, GError **error)
{
    if (!npy_has_magic(file)) {
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT, "%s: not a .npy file; write it with numpy.save", name);
        return NULL;
    }
    size_t data_offset = 0;
    g_autofree char *text = header_text(file, &data_offset);
    g_autofree char *lengths = shape_lengths(text);
    g_autofree char *fortran_order = header_value(text, "fortran_order", "(True|False)");
    if (!lengths || !fortran_order) {
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT, "%s: its .npy header is cut short or damaged", name);
        return NULL;
    }
    npy_array header;
    if (!parse_type(text, takes_any, &header, name, error) || !parse_shape(lengths, &header, name, error))
        return NULL;
    g_autoptr(npy_array) array = npy_from_header(&header, file, data_offset, name, error);
    if (array && g_str_equal(fortran_order, "True") && !reorder_from_fortran(array, name, error))
        return NULL;
    return g_steal_pointer(&array);
}

npy_array *npy_parse(GBytes *file, const char *name, GError **error)
{
    return parse(file, FALSE, name, error);
}

npy_array *npy_parse_any(GBytes *file, const char *name, GError **error)
{
    return parse(file, TRUE, name, error);
}

npy_array *npy_read(const char *path, GError **error)
{
    g_autoptr(GBytes) file = array_file_load(path, error);
    return file ? npy_parse(file, path, error) : NULL;
}

static gboolean write_items(const char *path, const npy_array *header, const void *items, GError **error)
{
    g_autofree char *shape_text = npy_shape_text(header);
    g_autoptr(GString) file = g_string_new_len(MAGIC "\1\0\0\0", LENGTH_OFFSET + 2);
    g_string_append_printf(file, "{'descr': '%s', 'fortran_order': False, 'shape': %s, }",
                           npy_type_text(header).text, shape_text);
    while ((file->len + 1) % HEADER_ALIGNMENT)
        g_string_append_c(file, ' ');
    g_string_append_c(file, '\n');
    const guint16 length = GUINT16_TO_LE(file->len - LENGTH_OFFSET - sizeof length);
    memcpy(file->str + LENGTH_OFFSET, &length, sizeof length);
    g_string_append_len(file, items, (gssize)(header->n_items * header->item_size));
    return files_write_atomically(path, file->str, file->len, error);
}

gboolean npy_write_rows(const char *path, const npy_array *row_type, const void *rows, size_t n_rows,
                        GError **error)
{
    const npy_array header = stack_type(row_type, n_rows);
    return write_items(path, &header, rows, error);
}

static gboolean write_array(const char *path, char kind, size_t item_size, const void *items,
                            const size_t *shape, size_t n_dims, GError **error)
{
    g_assert(n_dims <= NPY_MAX_DIMS);
    npy_array header = npy_scalar_type(kind, item_size);
    for (; header.n_dims < n_dims; header.n_dims++)
        header.n_items *= header.shape[header.n_dims] = shape[header.n_dims];
    return write_items(path, &header, items, error);
}

gboolean npy_write_float32(const char *path, const float *items, const size_t *shape, size_t n_dims,
                           GError **error)
{
    return write_array(path, 'f', sizeof *items, items, shape, n_dims, error);
}

gboolean npy_write_int64(const char *path, const int64_t *items, const size_t *shape, size_t n_dims,
                         GError **error)
{
    return write_array(path, 'i', sizeof *items, items, shape, n_dims, error);
}

gboolean npy_write_uint8(const char *path, const uint8_t *items, const size_t *shape, size_t n_dims,
                         GError **error)
{
    return write_array(path, 'u', sizeof *items, items, shape, n_dims, error);
}
