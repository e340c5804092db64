/* Arrays of numbers, and NumPy's .npy files of them. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "base/text.h"

enum { NPY_MAX_DIMS = 8 };
#define NPY_MAX_BYTES ((size_t)2 << 30) /* Of a file, and of what it unpacks to. */

typedef struct {
    char kind; /* NumPy's letter: 'b' boolean, 'i' signed, 'u' unsigned or 'f' floating. Only npy_parse_any
                * gives others: 'c' complex, 'S' bytes and 'U' text. */
    gboolean big_endian;
    size_t item_size; /* In bytes. */
    size_t n_dims;
    size_t shape[NPY_MAX_DIMS];
    size_t n_items;
    GBytes *data; /* The items, with the last index varying fastest. */
} npy_array;

/* Reads a .npy file, gzipped or not, in either byte order and either index order. */
npy_array *npy_read(const char *path, GError **error);
void npy_free(npy_array *array);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(npy_array, npy_free)

/* Converts `count` items from the one at `first`. */
void npy_to_double(const npy_array *array, size_t first, size_t count, double *out);

static inline gboolean npy_holds_numbers(const npy_array *array)
{
    return array->kind != 'c' && array->kind != 'S' && array->kind != 'U';
}

/* One item of that type. */
double npy_item_to_double(const npy_array *type, const void *item);

/* A row's type is an array without data. These two have this machine's byte order. */
npy_array npy_scalar_type(char kind, size_t item_size);
npy_array npy_vector_type(char kind, size_t item_size, size_t length);
npy_array npy_row_type(const npy_array *array);

/* Rows of zeros, to fill through npy_items. NULL when memory is short. */
npy_array *npy_new(const npy_array *row_type, size_t n_rows);
void *npy_items(const npy_array *array);

/* As NumPy's dtype.str: "<f4". */
number_text npy_type_text(const npy_array *array);

/* As NumPy prints it: "(60000, 28, 28)". */
char *npy_shape_text(const npy_array *array);

gboolean npy_write_rows(const char *path, const npy_array *row_type, const void *rows, size_t n_rows,
                        GError **error);
gboolean npy_write_float32(const char *path, const float *items, const size_t *shape, size_t n_dims,
                           GError **error);
gboolean npy_write_uint8(const char *path, const uint8_t *items, const size_t *shape, size_t n_dims,
                         GError **error);
gboolean npy_write_int64(const char *path, const int64_t *items, const size_t *shape, size_t n_dims,
                         GError **error);

/* For readers of several formats. Messages start with `name`. */

gboolean npy_has_magic(GBytes *file);
npy_array *npy_parse(GBytes *file, const char *name, GError **error);
npy_array *npy_parse_any(GBytes *file, const char *name,
                         GError **error); /* Also texts and complex numbers. */

/* The array whose type and shape are `header`'s, and whose items are exactly the file's bytes from `offset`.
 */
npy_array *npy_from_header(const npy_array *header, GBytes *file, size_t offset, const char *name,
                           GError **error);
