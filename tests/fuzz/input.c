#include "input.h"

#include <string.h>

#include "base/files.h"
#include "base/scratch.h"
#include "data/images/image_data.h"
#include "data/rows/raw_data.h"

static scratch_folder *scratch;

static void remove_folder(void)
{
    scratch_free(scratch);
}

const char *input_folder(void)
{
    if (!scratch) {
        scratch = scratch_new(NULL);
        g_assert_nonnull(scratch);
        atexit(remove_folder);
    }
    return scratch->path;
}

const char *input_path(const char *name)
{
    g_autofree char *path = g_build_filename(input_folder(), name, NULL);
    return g_intern_string(path);
}

void input_write(const uint8_t *bytes, size_t size, const char *const *names)
{
    static const char mark[] = "@@@@";
    for (const uint8_t *end = bytes + size; *names; names++) {
        const uint8_t *cut = names[1] ? memmem(bytes, end - bytes, mark, strlen(mark)) : NULL;
        /* A file that is cut to nothing and written again makes some file systems wait for the disk. */
        remove(input_path(*names));
        g_assert_true(files_write_scratch(input_path(*names), bytes, (cut ? cut : end) - bytes, NULL));
        bytes = cut ? cut + strlen(mark) : end;
    }
}

void input_try_arrays(const uint8_t *bytes, size_t size, gboolean (*has_magic)(GBytes *),
                      npy_array *(*parse)(GBytes *, const char *, GError **))
{
    GError *error = NULL;
    g_autoptr(GBytes) whole = g_bytes_new(bytes, size);
    if (!has_magic(whole))
        return;
    g_autoptr(npy_array) array = parse(whole, "input", &error);
    if (input_accepted(array != NULL, &error)) {
        g_assert_cmpuint(array->n_items * array->item_size, ==, g_bytes_get_size(array->data));
        g_autofree double *items = g_new(double, array->n_items + 1);
        npy_to_double(array, 0, array->n_items, items);
    }
    INPUT_WRITE(bytes, size, "x", "y");
    const char *x = input_path("x"), *y = input_path("y");
    g_autoptr(labelled_data) data = image_data_read(&(image_files){ x, y, x, y }, &error);
    if (input_accepted(data != NULL, &error))
        for (size_t row = 0; row < data->train.n_rows; row++)
            g_assert_cmpuint(data->train.labels[row], <, data->classes);
    g_autoptr(labelled_data) raw =
        raw_data_read((const char *[]){ x, y, x, y }, READ_AS_IT_LOOKS, size % 2, &error);
    if (input_accepted(raw != NULL, &error))
        for (size_t row = 0; row < raw->train.n_rows; row++)
            g_assert_cmpuint(raw->train.labels[row], <, raw->classes);
}
