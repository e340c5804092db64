#include "data/rows/raw_data.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "data/images/own_array.h"
#include "data/large_block.h"
#include "data/rows/fixed_shuffle.h"
#include "data/rows/ranks.h"
#include "data/rows/targets.h"

static gboolean check_rows(const npy_array *array, const char *name, GError **error)
{
    g_autofree char *shape = npy_shape_text(array);
    if (!array->n_dims || !array->n_items)
        return FAIL(error, ERROR_INPUT, "%s: the shape %s holds no rows, or empty ones", name, shape);
    return array->shape[0] <= DATA_MAX_ROWS ||
           FAIL(error, ERROR_INPUT, "%s: the shape %s is past the limit of %d rows", name, shape,
                DATA_MAX_ROWS);
}

static gboolean check_as_many(const npy_array *x, const npy_array *y, const char *x_name, const char *y_name,
                              GError **error)
{
    return x->shape[0] == y->shape[0] ||
           FAIL(error, ERROR_INPUT, "%s: has %zu row%s, but %s has %zu; save one target for each row", y_name,
                y->shape[0], text_plural(y->shape[0]), x_name, x->shape[0]);
}

static gboolean is_text(const npy_array *array)
{
    return array->kind == 'U' || array->kind == 'S';
}

/* NumPy gives each array of texts the width of its longest. */
static gboolean check_alike(const npy_array *train, const npy_array *test, const char *train_name,
                            const char *test_name, GError **error)
{
    if (train->kind == test->kind && train->big_endian == test->big_endian &&
        (train->item_size == test->item_size || is_text(train)) && train->n_dims == test->n_dims &&
        memcmp(train->shape + 1, test->shape + 1, (train->n_dims - 1) * sizeof *train->shape) == 0)
        return TRUE;
    g_autofree char *shape = npy_shape_text(train), *test_shape = npy_shape_text(test);
    return FAIL(error, ERROR_INPUT,
                "%s: is %s of shape %s, but %s is %s of shape %s; save their rows with one type and shape",
                test_name, npy_type_text(test).text, test_shape, train_name, npy_type_text(train).text,
                shape);
}

static npy_array row_of(const npy_array *train, const npy_array *test)
{
    npy_array row = npy_row_type(train);
    row.item_size = MAX(train->item_size, test->item_size);
    return row;
}

/* `places` is NULL to keep the order. */
static void copy_rows(uint8_t *out, const npy_array *array, const npy_array *row_type, const uint32_t *places)
{
    const uint8_t *items = g_bytes_get_data(array->data, NULL);
    const size_t size = row_type->n_items * row_type->item_size, narrow = array->item_size;
    for (size_t row = 0; row < array->shape[0]; row++) {
        uint8_t *to = out + (places ? places[row] : row) * size;
        if (narrow == row_type->item_size) {
            memcpy(to, items + row * size, size);
            continue;
        }
        memset(to, 0, size);
        for (size_t i = 0; i < row_type->n_items; i++)
            memcpy(to + i * row_type->item_size, items + (row * row_type->n_items + i) * narrow, narrow);
    }
}

static gboolean fill_set(labelled_data *data, row_set *set, const npy_array *x, const npy_array *y,
                         const uint32_t *labels, const uint32_t *places, GError **error)
{
    const size_t n_rows = x->shape[0];
    uint8_t *x_rows = large_block_try_new(n_rows * data_x_size(data)),
            *y_rows = g_try_malloc(n_rows * data_y_size(data));
    uint32_t *placed = g_new(uint32_t, n_rows);
    *set = (row_set){ n_rows, placed, x_rows, y_rows };
    if (!x_rows || !y_rows)
        return FAIL(error, ERROR_SYSTEM, "not enough memory for %zu rows", n_rows);
    copy_rows(x_rows, x, &data->x_row, places);
    copy_rows(y_rows, y, &data->y_row, places);
    for (size_t row = 0; row < n_rows; row++)
        placed[places ? places[row] : row] = labels[row];
    return TRUE;
}

static npy_array *join_targets(const labelled_data *data, const npy_array *y, const npy_array *test_y)
{
    npy_array *both = npy_new(&data->y_row, y->shape[0] + test_y->shape[0]);
    if (both) {
        copy_rows(npy_items(both), y, &data->y_row, NULL);
        copy_rows((uint8_t *)npy_items(both) + y->shape[0] * data_y_size(data), test_y, &data->y_row, NULL);
    }
    return both;
}

static gboolean check_varies(const uint32_t *labels, size_t n_rows, const char *name, GError **error)
{
    for (size_t row = 1; row < n_rows; row++)
        if (labels[row] != labels[0])
            return TRUE;
    return FAIL(error, ERROR_INPUT,
                "%s: all training rows have about the same target, and only test rows another", name);
}

labelled_data *raw_data_new(npy_array *const arrays[N_RAW_PARTS], const char *const names[N_RAW_PARTS],
                            target_reading reading, GError **error)
{
    for (raw_part part = 0; part < N_RAW_PARTS; part++)
        if (!check_rows(arrays[part], names[part], error))
            return NULL;
    const npy_array *x = arrays[RAW_X], *y = arrays[RAW_Y], *test_x = arrays[RAW_TEST_X],
                    *test_y = arrays[RAW_TEST_Y];
    if (!check_as_many(x, y, names[RAW_X], names[RAW_Y], error) ||
        !check_as_many(test_x, test_y, names[RAW_TEST_X], names[RAW_TEST_Y], error) ||
        !check_alike(x, test_x, names[RAW_X], names[RAW_TEST_X], error) ||
        !check_alike(y, test_y, names[RAW_Y], names[RAW_TEST_Y], error))
        return NULL;
    g_autoptr(labelled_data) data = g_new(labelled_data, 1);
    *data = (labelled_data){ .form = FORM_RAW, .x_row = row_of(x, test_x), .y_row = row_of(y, test_y) };
    g_autoptr(npy_array) targets = join_targets(data, y, test_y);
    if (!targets)
        g_set_error(error, INSTAR_ERROR, ERROR_SYSTEM, "%s: not enough memory to read it", names[RAW_Y]);
    g_autofree uint32_t *labels = targets ? targets_label(data, targets, reading, names[RAW_Y], error) : NULL;
    g_autofree uint32_t *places = fixed_shuffle_places(x->shape[0]);
    return labels && check_varies(labels, x->shape[0], names[RAW_Y], error) &&
                   fill_set(data, &data->train, x, y, labels, places, error) &&
                   fill_set(data, &data->test, test_x, test_y, labels + x->shape[0], NULL, error)
               ? g_steal_pointer(&data)
               : NULL;
}

static gboolean convert_to_floats(npy_array **array, const char *path, GError **error)
{
    if (!npy_holds_numbers(*array) || !(*array)->n_dims || !(*array)->n_items)
        return TRUE; /* It is refused later. */
    npy_array row = npy_row_type(*array);
    row.kind = 'f';
    row.item_size = sizeof(float);
    row.big_endian = G_BYTE_ORDER == G_BIG_ENDIAN;
    g_autoptr(npy_array) saved = *array;
    if (!(*array = npy_new(&row, saved->shape[0])))
        return FAIL(error, ERROR_SYSTEM, "%s: not enough memory to read it", path);
    float *floats = npy_items(*array);
    const uint8_t *items = g_bytes_get_data(saved->data, NULL);
    for (size_t i = 0; i < saved->n_items; i++)
        if (!isfinite(floats[i] = (float)npy_item_to_double(saved, items + i * saved->item_size)))
            return FAIL(error, ERROR_INPUT,
                        "%s: the row at index %zu has a value that is no finite float32, which the built-in "
                        "models need; fill the gaps",
                        path, i / row.n_items);
    return TRUE;
}

labelled_data *raw_data_read(const char *const paths[N_RAW_PARTS], target_reading reading, gboolean as_floats,
                             GError **error)
{
    npy_array *arrays[N_RAW_PARTS] = { 0 };
    gboolean is_read = TRUE;
    for (raw_part part = 0; is_read && part < N_RAW_PARTS; part++)
        is_read = (arrays[part] = own_array_read_any(paths[part], error)) &&
                  (!as_floats || part == RAW_Y || part == RAW_TEST_Y ||
                   convert_to_floats(&arrays[part], paths[part], error));
    labelled_data *data = is_read ? raw_data_new(arrays, paths, reading, error) : NULL;
    for (raw_part part = 0; part < N_RAW_PARTS; part++)
        npy_free(arrays[part]);
    return data;
}

uint32_t *sites_read(const char *path, size_t n_rows, size_t *n_sites, GError **error)
{
    g_autoptr(npy_array) ids = own_array_read_any(path, error);
    if (!ids)
        return NULL;
    if (ids->n_dims && ids->shape[0] == n_rows && ids->n_items == n_rows)
        return rank_rows(ids, n_sites, NULL);
    g_autofree char *shape = npy_shape_text(ids);
    g_set_error(error, INSTAR_ERROR, ERROR_INPUT,
                "%s: has the shape %s; save one id for each of the %zu rows", path, shape, n_rows);
    return NULL;
}
