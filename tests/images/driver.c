/* Shows the tests what the readers of src/data make of a file.
 *
 *   load NAME                  a named data set, as .npy files in the working directory
 *   read X Y TEST_X TEST_Y     the same for a user's own files
 *   copy IN OUT                any .npy file as float32
 *   archive SHA256             the paths of "sample", which is a.bin and b.bin in sample.tar.gz */
#include <stdio.h>

#include "data/images/dataset_store.h"
#include "data/images/resize.h"
#include "data/npy.h"

enum { MAX_IMAGES_WRITTEN = 1500 };

static gboolean write_set(const row_set *set, size_t channels, const char *x, const char *y, GError **error)
{
    const size_t shape[] = { MIN(set->n_rows, MAX_IMAGES_WRITTEN), channels, RESIZED_SIDE, RESIZED_SIDE };
    const size_t n_pixels = shape[0] * channels * RESIZED_PIXELS;
    g_autofree float *pixels = g_new(float, n_pixels);
    g_autofree int64_t *labels = g_new(int64_t, set->n_rows);
    for (size_t i = 0; i < n_pixels; i++)
        pixels[i] = set->x[i];
    for (size_t i = 0; i < set->n_rows; i++)
        labels[i] = set->labels[i];
    return npy_write_float32(x, pixels, shape, G_N_ELEMENTS(shape), error) &&
           npy_write_int64(y, labels, &set->n_rows, 1, error);
}

static void write_data(labelled_data *loaded, GError **error)
{
    g_autoptr(labelled_data) data = loaded;
    if (data && write_set(&data->train, data->channels, "out/x.npy", "out/y.npy", error) &&
        write_set(&data->test, data->channels, "out/test_x.npy", "out/test_y.npy", error))
        printf("%u\n", data->classes);
}

static void copy(const char *in, const char *out, GError **error)
{
    g_autoptr(npy_array) array = npy_read(in, error);
    if (!array)
        return;
    g_autofree float *items = g_new(float, array->n_items);
    for (size_t i = 0; i < array->n_items; i++) {
        double item;
        npy_to_double(array, i, 1, &item);
        items[i] = (float)item;
    }
    npy_write_float32(out, items, array->shape, array->n_dims, error);
}

static void locate_sample(const char *sha256, GError **error)
{
    const dataset_def sample = {
        .name = "sample",
        .publisher = "https://publisher.invalid",
        .archive = { "sample.tar.gz", sha256, "sample-bin" },
        .files = { { .name = "a.bin" }, { .name = "b.bin" } },
    };
    g_auto(GStrv) paths = dataset_locate(&sample, NULL, error);
    for (char **path = paths; path && *path; path++)
        puts(*path);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc == 3 && g_str_equal(argv[1], "load"))
        write_data(image_data_load(argv[2], NULL, NULL, &error), &error);
    else if (argc == 6 && g_str_equal(argv[1], "read"))
        write_data(image_data_read(&(image_files){ argv[2], argv[3], argv[4], argv[5] }, &error), &error);
    else if (argc == 4 && g_str_equal(argv[1], "copy"))
        copy(argv[2], argv[3], &error);
    else if (argc == 3 && g_str_equal(argv[1], "archive"))
        locate_sample(argv[2], &error);
    else
        g_error("unknown command");
    if (error)
        fprintf(stderr, "%s\n", error->message);
    return error ? 2 : 0;
}
