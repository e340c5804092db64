#include "data/rows/labelled_data.h"

#include <string.h>

#include "data/images/resize.h"

static void row_set_clear(const row_set *set)
{
    g_free((void *)set->labels);
    g_free((void *)set->x);
    g_free((void *)set->y);
}

void labelled_data_free(labelled_data *data)
{
    if (!data)
        return;
    row_set_clear(&data->train);
    row_set_clear(&data->test);
    g_free((void *)data->typical_y);
    g_free((void *)data->sites);
    g_clear_pointer(&data->notes, g_ptr_array_unref);
    g_free(data);
}

void labelled_data_note(labelled_data *data, const char *format, ...)
{
    if (!data->notes)
        data->notes = g_ptr_array_new_with_free_func(g_free);
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(data->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

size_t data_x_size(const labelled_data *data)
{
    return data->form == FORM_IMAGES ? (size_t)data->channels * RESIZED_PIXELS
                                     : data->x_row.n_items * data->x_row.item_size;
}

size_t data_y_size(const labelled_data *data)
{
    return data->y_row.n_items * data->y_row.item_size;
}

float data_scaled_target(const labelled_data *data, const row_set *set, size_t row)
{
    const double value = npy_item_to_double(&data->y_row, set->y + row * data->y_row.item_size);
    return (float)((value - data->target_mean) / data->target_scale);
}

unsigned data_n_outputs(const labelled_data *data)
{
    return data->form == FORM_IMAGES ? data->classes : data->n_outputs;
}

const char *data_task_name(const labelled_data *data)
{
    const gboolean is_measured =
        data->target == TARGET_NUMBER || (data->target == TARGET_OTHER && data->y_row.kind == 'f');
    return is_measured ? "regression" : "classification";
}

gboolean data_classes_are_outputs(const labelled_data *data)
{
    return data->target == TARGET_CLASS && data->classes == data_n_outputs(data);
}

const char *data_form_name(size_t form)
{
    static const char *const names[] = { "images", "table", "raw", NULL };
    return names[form];
}

const char *data_target_name(size_t target)
{
    static const char *const names[] = { "class", "number", "other", NULL };
    return names[target];
}

labelled_data *labelled_data_relabel(const labelled_data *data)
{
    const size_t n_rows = data->train.n_rows, y_size = data_y_size(data);
    labelled_data *other = g_malloc(sizeof *other + n_rows * (sizeof(uint32_t) + y_size));
    uint32_t *labels = (uint32_t *)(other + 1);
    uint8_t *y = (uint8_t *)(labels + n_rows);
    for (size_t row = 0; row < n_rows; row++) {
        labels[row] = (data->train.labels[row] + 1) % data->classes;
        if (y_size)
            memcpy(y + row * y_size, data->typical_y + labels[row] * y_size, y_size);
    }
    *other = *data;
    other->train.labels = labels;
    other->train.y = y_size ? y : NULL;
    return other;
}
