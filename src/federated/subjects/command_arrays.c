#include "federated/subjects/command_arrays.h"

#include "base/error.h"
#include "data/array_file.h"
#include "data/npz.h"

/* With the weights, they must fit into one output. */
enum { MOST_BYTES_OF_UPLOADS = 1 << 30 };

/* Floats keep their precision, so that model_sha256 is the hash of the weights as they were saved. Integers
 * beside floats are counters, and must not make a float32 model look more precise than it is. */
static item_type common_type(const npz_member *parts, size_t n_parts)
{
    size_t widest_float = 0;
    for (size_t i = 0; i < n_parts; i++)
        if (parts[i].array->kind == 'f')
            widest_float = MAX(widest_float, parts[i].array->item_size);
    return widest_float && widest_float <= sizeof(float) ? ITEMS_FLOAT32 : ITEMS_FLOAT64;
}

/* NULL if there are no items, or too many. */
static void *concatenate(const npz_member *parts, size_t n_parts, size_t most_bytes, output_array *out)
{
    output_array whole = { .type = common_type(parts, n_parts) };
    for (size_t i = 0; i < n_parts; i++)
        whole.count += parts[i].array->n_items;
    void *items = output_array_size(&whole) <= most_bytes ? g_try_malloc(output_array_size(&whole)) : NULL;
    if (!items)
        return NULL;
    for (size_t i = 0, at = 0; i < n_parts; i++)
        for (size_t k = 0; k < parts[i].array->n_items; k++, at++) {
            double value;
            npy_to_double(parts[i].array, k, 1, &value);
            if (whole.type == ITEMS_FLOAT64)
                ((double *)items)[at] = value;
            else
                ((float *)items)[at] = (float)value;
        }
    *out = (output_array){ items, whole.count, whole.type };
    return items;
}

static void *read_flat_weights(GBytes *file, const char *path, snapshot *model, GError **error)
{
    g_autoptr(npy_array) array = npy_parse(file, path, error);
    return array && array->kind == 'f'
               ? concatenate(&(npz_member){ .array = array }, 1, NPY_MAX_BYTES, &model->weights)
               : NULL;
}

static void *read_named_weights(GBytes *file, const char *path, snapshot *model, GError **error)
{
    g_autoptr(GArray) members = npz_parse(file, path, error);
    const npz_member *parts = members ? (const npz_member *)members->data : NULL;
    void *items = parts ? concatenate(parts, members->len, NPY_MAX_BYTES, &model->weights) : NULL;
    if (!items)
        return NULL;
    model->tensors = json_array();
    for (guint i = 0; i < members->len; i++)
        json_array_append_new(model->tensors, json_pack("[oI]", json_from_text(parts[i].name),
                                                        (json_int_t)parts[i].array->n_items));
    return items;
}

void *command_weights_read(const char *path, snapshot *model, GError **error)
{
    g_autoptr(GBytes) file =
        path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? array_file_load(path, error) : NULL;
    void *items = NULL;
    if (file)
        items = (npz_has_magic(file) ? read_named_weights : read_flat_weights)(file, path, model, error);
    if (!items && !*error)
        g_set_error(error, INSTAR_ERROR, ERROR_SUBJECT,
                    "\"weights\" in {result} must be the path of a .npy file of float32 or float64 values, "
                    "or of an .npz file of arrays, and '%s' is not",
                    path ? path : "its value");
    return items;
}

void *command_uploads_read(const char *path, snapshot *model)
{
    g_autoptr(npy_array) array = path ? npy_read(path, NULL) : NULL;
    void *items = array && array->n_dims >= 2 ? concatenate(&(npz_member){ .array = array }, 1,
                                                            MOST_BYTES_OF_UPLOADS, &model->uploads)
                                              : NULL;
    model->n_uploads = items ? array->shape[0] : 0;
    return items;
}
