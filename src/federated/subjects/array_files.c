#include "federated/subjects/array_files.h"

#include <glib/gstdio.h>
#include <pthread.h>
#include <string.h>

#include "base/hash.h"
#include "data/npy.h"

struct array_files {
    scratch_folder *folder;
    pthread_mutex_t lock;
    GHashTable *paths_by_rows;
};

array_files *array_files_new(GError **error)
{
    scratch_folder *folder = scratch_new(error);
    if (!folder)
        return NULL;
    array_files *files = g_new(array_files, 1);
    *files =
        (array_files){ folder, PTHREAD_MUTEX_INITIALIZER,
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)json_decref) };
    return files;
}

void array_files_free(array_files *files)
{
    scratch_free(files->folder);
    g_hash_table_unref(files->paths_by_rows);
    g_free(files);
}

static gboolean write_images(const char *x, const char *y, const labelled_data *data, const row_set *set,
                             const uint32_t *rows, size_t n_rows, GError **error)
{
    const size_t n_pixels = data_x_size(data);
    g_autofree float *images = g_try_new(float, n_rows *n_pixels);
    g_autofree int64_t *labels = g_new(int64_t, n_rows);
    if (!images)
        return FAIL(error, ERROR_SYSTEM, "no memory for %zu images", n_rows);
    for (size_t i = 0; i < n_rows; i++) {
        const size_t row = rows ? rows[i] : i;
        labels[i] = set->labels[row];
        for (size_t k = 0; k < n_pixels; k++)
            images[i * n_pixels + k] = ((float)set->x[row * n_pixels + k] / 255 - 0.5F) / 0.5F;
    }
    const size_t shape[] = { n_rows, data->channels, NN_SIDE, NN_SIDE };
    return npy_write_float32(x, images, shape, 4, error) && npy_write_int64(y, labels, shape, 1, error);
}

static gboolean write_untouched(const char *path, const npy_array *type, const uint8_t *all,
                                const uint32_t *rows, size_t n_rows, GError **error)
{
    const size_t size = type->n_items * type->item_size;
    g_autofree uint8_t *taken = g_try_malloc_n(n_rows, size);
    if (!taken)
        return FAIL(error, ERROR_SYSTEM, "no memory for %zu rows", n_rows);
    for (size_t i = 0; i < n_rows; i++)
        memcpy(taken + i * size, all + (rows ? rows[i] : i) * size, size);
    return npy_write_rows(path, type, taken, n_rows, error);
}

static json_t *write_rows(const array_files *files, const labelled_data *data, const row_set *set,
                          const uint32_t *rows, size_t n_rows, GError **error)
{
    const guint number = g_hash_table_size(files->paths_by_rows);
    g_autofree char *x = g_strdup_printf("%s/x%u.npy", files->folder->path, number);
    g_autofree char *y = g_strdup_printf("%s/y%u.npy", files->folder->path, number);
    const gboolean is_written = data->form == FORM_IMAGES
                                    ? write_images(x, y, data, set, rows, n_rows, error)
                                    : write_untouched(x, &data->x_row, set->x, rows, n_rows, error) &&
                                          write_untouched(y, &data->y_row, set->y, rows, n_rows, error);
    if (!is_written)
        return NULL;
    /* A run that changed them in place would change the next run's data. */
    g_chmod(x, 0400);
    g_chmod(y, 0400);
    return json_pack("{so,so}", "x", json_from_text(x), "y", json_from_text(y));
}

json_t *array_files_get(array_files *files, const labelled_data *data, const row_set *set,
                        const uint32_t *rows, size_t n_rows, GError **error)
{
    g_autofree char *key = g_strdup_printf("%p %zu %s", (const void *)set->labels, n_rows,
                                           rows ? hash_sha256(rows, n_rows * sizeof *rows).hex : "");
    pthread_mutex_lock(&files->lock);
    json_t *paths = g_hash_table_lookup(files->paths_by_rows, key);
    if (!paths && (paths = write_rows(files, data, set, rows, n_rows, error)))
        g_hash_table_insert(files->paths_by_rows, g_steal_pointer(&key), paths);
    paths = json_deep_copy(paths);
    pthread_mutex_unlock(&files->lock);
    return paths;
}
