#include "federated/counterexamples/saved_data.h"

#include <string.h>

#include "data/images/own_array.h"
#include "nn/nn.h"

enum { MOST_CLASSES = 1 << 16 };

static const char misshapen[] = "its rows or labels have the wrong type or shape";

static npy_array *read_array(const counterexample *saved, const char *prefix, const char *name,
                             GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s%s.npy", saved->folder, prefix, name);
    g_autoptr(npy_array) array = own_array_read_any(path, error);
    return !array || (array->n_dims && array->n_items) || DAMAGED(error, saved->folder, misshapen)
               ? g_steal_pointer(&array)
               : NULL;
}

static uint8_t *copy_items(const npy_array *array)
{
    return g_memdup2(npy_items(array), array->n_items * array->item_size);
}

/* The first array sets the type, and later ones must have it. */
static gboolean take_row_type(npy_array *type, const npy_array *array)
{
    const npy_array row = npy_row_type(array);
    if (!type->kind)
        *type = row;
    return row.kind == type->kind && row.big_endian == type->big_endian && row.item_size == type->item_size &&
           row.n_dims == type->n_dims && memcmp(row.shape, type->shape, sizeof row.shape) == 0;
}

static gboolean take_image_type(labelled_data *data, const npy_array *x)
{
    if (x->kind != 'u' || x->item_size != 1 || x->n_dims != 4 || (x->shape[1] != 1 && x->shape[1] != 3) ||
        x->shape[2] != NN_SIDE || x->shape[3] != NN_SIDE || (data->channels && data->channels != x->shape[1]))
        return FALSE;
    data->channels = x->shape[1];
    return TRUE;
}

static gboolean read_rows(const counterexample *saved, const char *prefix, labelled_data *data, row_set *out,
                          GError **error)
{
    const gboolean are_images = data->form == FORM_IMAGES;
    g_autoptr(npy_array) x = read_array(saved, prefix, "x", error);
    g_autoptr(npy_array) y = x ? read_array(saved, prefix, "y", error) : NULL;
    g_autoptr(npy_array) labels = y ? read_array(saved, prefix, are_images ? "y" : "labels", error) : NULL;
    if (!labels)
        return FALSE;
    const size_t n_rows = x->shape[0];
    if (y->shape[0] != n_rows || labels->n_items != n_rows || !npy_holds_numbers(labels) ||
        !(are_images ? take_image_type(data, x)
                     : take_row_type(&data->x_row, x) && take_row_type(&data->y_row, y)))
        return DAMAGED(error, saved->folder, misshapen);
    uint32_t *classes = g_new(uint32_t, n_rows);
    *out = (row_set){ n_rows, classes, copy_items(x), are_images ? NULL : copy_items(y) };
    for (size_t row = 0; row < n_rows; row++) {
        double label;
        npy_to_double(labels, row, 1, &label);
        if (!(label >= 0 && label < data->classes))
            return DAMAGED(error, saved->folder, "a label is none of its classes");
        classes[row] = (uint32_t)label;
    }
    return TRUE;
}

static int find_word(const char *word, const char *(*name)(size_t index))
{
    for (int index = 0; name(index); index++)
        if (g_str_equal(name(index), word))
            return index;
    return -1;
}

static gboolean read_targets(const counterexample *saved, json_t *rows, labelled_data *data, GError **error)
{
    const char *form, *target;
    int outputs;
    if (json_unpack(rows, "{ss,ss,si,sF,sF}", "form", &form, "target", &target, "outputs", &outputs,
                    "target_mean", &data->target_mean, "target_scale", &data->target_scale) ||
        find_word(form, data_form_name) <= FORM_IMAGES || find_word(target, data_target_name) < 0 ||
        outputs < 1 || !(data->target_scale > 0))
        return DAMAGED(error, saved->path, "what it says of its rows is wrong");
    data->form = find_word(form, data_form_name);
    data->target = find_word(target, data_target_name);
    data->n_outputs = outputs;
    g_autoptr(npy_array) typical = read_array(saved, "typical_", "y", error);
    if (!typical)
        return FALSE;
    data->typical_y = copy_items(typical);
    data->y_row = npy_row_type(typical);
    const gboolean is_one_number = data->y_row.n_items == 1 && npy_holds_numbers(typical);
    return (typical->shape[0] == data->classes && (data->target != TARGET_NUMBER || is_one_number)) ||
           DAMAGED(error, saved->folder, misshapen);
}

labelled_data *saved_data_load(const counterexample *saved, int classes, GError **error)
{
    g_autoptr(labelled_data) data = g_new0(labelled_data, 1);
    json_t *rows = json_object_get(saved->json, "rows");
    data->classes = classes;
    const gboolean is_read = ((classes >= 2 && classes <= MOST_CLASSES) ||
                              DAMAGED(error, saved->path, "its number of classes is wrong")) &&
                             (!rows || read_targets(saved, rows, data, error)) &&
                             read_rows(saved, "", data, &data->train, error) &&
                             read_rows(saved, "test_", data, &data->test, error);
    return is_read ? g_steal_pointer(&data) : NULL;
}
