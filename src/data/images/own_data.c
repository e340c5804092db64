/* A user's four files as one data set. The training and test halves must agree with each other. */
#include "base/error.h"
#include "data/images/own_array.h"

static gboolean check_alike(const own_images *train, const own_images *test, const image_files *files,
                            GError **error)
{
    if (train->shape.channels != test->shape.channels)
        return FAIL(error, ERROR_INPUT,
                    "%s: has %zu-channel images, but %s has %zu-channel ones; save both alike", files->test_x,
                    test->shape.channels, files->x, train->shape.channels);
    if (train->scale.black != test->scale.black || train->scale.white != test->scale.white)
        return FAIL(
            error, ERROR_INPUT,
            "%s: its pixels seem to run from %g to %g, but those of %s from %g to %g; save both from 0 "
            "to 255",
            files->test_x, test->scale.black, test->scale.white, files->x, train->scale.black,
            train->scale.white);
    return TRUE;
}

/* Labels keep their numbers, so that a config's target_label means what it means in the files. */
static gboolean count_classes(labelled_data *data, const image_files *files, GError **error)
{
    gboolean trained[OWN_MAX_CLASSES] = { 0 };
    size_t n_distinct = 0;
    for (size_t row = 0; row < data->train.n_rows; row++) {
        const uint32_t label = data->train.labels[row];
        n_distinct += !trained[label];
        trained[label] = TRUE;
        data->classes = MAX(data->classes, label + 1);
    }
    if (n_distinct < 2)
        return FAIL(error, ERROR_INPUT, "%s: every label is %u; training needs at least two classes",
                    files->y, data->classes - 1);
    for (size_t row = 0; row < data->test.n_rows; row++)
        if (!trained[data->test.labels[row]])
            return FAIL(
                error, ERROR_INPUT,
                "%s: has the label %u, which %s lacks; number the classes alike in both, and train on "
                "each class",
                files->test_y, data->test.labels[row], files->y);
    return TRUE;
}

static gboolean fill_set(const own_images *images, const char *x, const char *y, row_set *set, GError **error)
{
    g_autofree uint32_t *labels = own_labels_read(y, images->array->shape[0], x, error);
    return labels && own_images_convert(images, labels, set, error);
}

labelled_data *image_data_read(const image_files *files, GError **error)
{
    g_auto(own_images) train = { 0 };
    g_auto(own_images) test = { 0 };
    g_autoptr(labelled_data) data = g_new0(labelled_data, 1);
    if (!own_images_read(&train, files->x, error) || !own_images_read(&test, files->test_x, error) ||
        !check_alike(&train, &test, files, error) ||
        !fill_set(&train, files->x, files->y, &data->train, error) ||
        !fill_set(&test, files->test_x, files->test_y, &data->test, error) ||
        !count_classes(data, files, error))
        return NULL;
    data->channels = train.shape.channels;
    if (train.array->n_dims == 2)
        labelled_data_note(data,
                           "%s: its rows of %zu values are read as images of %zux%zu, and resized to 32x32; "
                           "if they are no images, add raw: true to the dataset",
                           files->x, train.array->shape[1], train.shape.height, train.shape.width);
    return g_steal_pointer(&data);
}
