#include "data/images/dataset_store.h"

#include <libdeflate.h>
#include <string.h>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "data/images/download.h"
#include "data/images/untar.h"
#include "data/unpack.h"

/* Above every published file, and what it unpacks to. */
#define MAX_FILE_BYTES ((size_t)256 << 20)

/* NULL when it is unset or empty. */
static const char *setting(const char *variable)
{
    const char *value = g_getenv(variable);
    return value && *value ? value : NULL;
}

static char *cache_folder(const dataset_def *dataset)
{
    return g_build_filename(g_get_user_cache_dir(), "instar", "data", dataset->name, NULL);
}

/* NULL without INSTAR_DATA_DIR. */
static char *users_folder(const dataset_def *dataset)
{
    const char *typed = setting("INSTAR_DATA_DIR");
    g_autofree char *parent = typed ? files_resolve(".", typed) : NULL;
    return parent ? g_build_filename(parent, dataset->name, NULL) : NULL;
}

static GPtrArray *search_folders(const dataset_def *dataset)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    char *users = users_folder(dataset);
    if (users)
        g_ptr_array_add(folders, users);
    for (const char *const *share = g_get_system_data_dirs(); dataset->system_folder && *share; share++)
        g_ptr_array_add(folders, g_build_filename(*share, dataset->system_folder, NULL));
    g_ptr_array_add(folders, cache_folder(dataset));
    return folders;
}

/* A file may be as published, gunzipped, or in the folder that tar makes. NULL when it is nowhere. */
static char *find_file(const dataset_def *dataset, const char *name)
{
    g_autoptr(GPtrArray) folders = search_folders(dataset);
    g_autofree char *unpacked = g_str_has_suffix(name, ".gz")
                                    ? g_strndup(name, strlen(name) - strlen(".gz"))
                                    : g_build_filename(dataset->archive.folder, name, NULL);
    for (size_t i = 0; i < 2 * folders->len; i++) {
        g_autofree char *path = g_build_filename(folders->pdata[i / 2], i % 2 ? unpacked : name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static char *url_of(const dataset_def *dataset, const char *name)
{
    const char *mirror = setting("INSTAR_DATA_MIRROR");
    return mirror ? g_build_path("/", mirror, dataset->name, name, NULL)
                  : g_build_path("/", dataset->publisher, name, NULL);
}

static gboolean check_sha256(GBytes *bytes, const char *expected, const char *name, GError **error)
{
    const sha256_text found = hash_sha256(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return g_str_equal(found.hex, expected) ||
           FAIL(error, ERROR_INPUT, "%s: not the published file: its SHA-256 is %s, not %s", name, found.hex,
                expected);
}

static gboolean cache_file(const dataset_def *dataset, const dataset_file *file, progress *bar,
                           GError **error)
{
    g_autofree char *url = url_of(dataset, file->name);
    g_autoptr(GBytes) packed = download(url, file->name, MAX_FILE_BYTES, bar, error);
    g_autoptr(GBytes) contents = packed ? unpack_bytes(packed, url, MAX_FILE_BYTES, error) : NULL;
    g_autofree char *folder = cache_folder(dataset);
    g_autofree char *path = g_build_filename(folder, file->name, NULL);
    return contents && check_sha256(contents, file->sha256, url, error) &&
           files_write_atomically(path, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed), error);
}

/* Takes the archive from this machine if someone has put it there. */
static gboolean cache_archive(const dataset_def *dataset, progress *bar, GError **error)
{
    const dataset_archive *archive = &dataset->archive;
    g_autofree char *path = find_file(dataset, archive->name);
    g_autofree char *url = url_of(dataset, archive->name);
    g_autoptr(GBytes) bytes = path ? map_file(path, MAX_FILE_BYTES, error)
                                   : download(url, archive->name, MAX_FILE_BYTES, bar, error);
    const char *members[DATASET_MAX_FILES + 1];
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        members[i] = dataset->files[i].name;
    g_autofree char *folder = cache_folder(dataset);
    return bytes && check_sha256(bytes, archive->sha256, path ? path : url, error) &&
           untar(bytes, path ? path : url, members, folder, error);
}

static void explain_manual_download(const dataset_def *dataset, const GError *cause, GError **error)
{
    g_autofree char *users = users_folder(dataset);
    g_autofree char *cache = cache_folder(dataset);
    g_autoptr(GString) urls = g_string_new(NULL);
    if (dataset->archive.name)
        g_string_printf(urls, "  %s/%s\n", dataset->publisher, dataset->archive.name);
    for (const dataset_file *file = dataset->files; !dataset->archive.name && file->name; file++) {
        g_autofree char *path = find_file(dataset, file->name);
        if (!path)
            g_string_append_printf(urls, "  %s/%s\n", dataset->publisher, file->name);
    }
    g_set_error(
        error, INSTAR_ERROR, cause->code,
        "cannot get the data set '%s': %s\nTo supply it by hand, download\n%sinto %s/, or into %s%s/.\n"
        "The data set 'digits' is built in and needs no download.",
        dataset->name, cause->message, urls->str, cache, users ? "" : "$INSTAR_DATA_DIR/",
        users ? users : dataset->name);
}

GStrv dataset_locate(const dataset_def *dataset, progress *bar, GError **error)
{
    g_auto(GStrv) paths = g_new0(char *, DATASET_MAX_FILES + 1);
    g_autofree char *cache = cache_folder(dataset);
    g_autoptr(GError) cause = NULL;
    for (size_t i = 0; dataset->files[i].name && !cause; i++) {
        const dataset_file *file = &dataset->files[i];
        paths[i] = find_file(dataset, file->name);
        if (!paths[i] && (dataset->archive.name ? cache_archive(dataset, bar, &cause)
                                                : cache_file(dataset, file, bar, &cause)))
            paths[i] = g_build_filename(cache, file->name, NULL);
    }
    if (!cause)
        return g_steal_pointer(&paths);
    if (cause->code == ERROR_INTERRUPTED)
        g_propagate_error(error, g_steal_pointer(&cause));
    else
        explain_manual_download(dataset, cause, error);
    return NULL;
}

#define REMEDY "; replace it, or delete it so that Instar downloads it"

static gboolean check_contents(const dataset_def *dataset, const dataset_file *file, GBytes *contents,
                               const char *path, GError **error)
{
    size_t size;
    const void *bytes = g_bytes_get_data(contents, &size);
    if (size != file->size)
        return FAIL(error, ERROR_INPUT, "%s: not %s's file: it holds %zu bytes, not %zu", path, dataset->name,
                    size, file->size);
    return !file->sha256 || libdeflate_crc32(0, bytes, size) == file->crc32 ||
           FAIL(error, ERROR_INPUT, "%s: not %s's file: its checksum differs", path, dataset->name);
}

GBytes *dataset_open_file(const dataset_def *dataset, size_t index, const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) contents = unpack_file(path, MAX_FILE_BYTES, &cause);
    if (contents && check_contents(dataset, &dataset->files[index], contents, path, &cause))
        return g_steal_pointer(&contents);
    g_set_error(error, INSTAR_ERROR, cause->code, "%s%s", cause->message,
                cause->code == ERROR_INPUT ? REMEDY : "");
    return NULL;
}

gboolean dataset_check_labels(const dataset_def *dataset, const uint8_t *labels, size_t count, size_t stride,
                              const char *path, GError **error)
{
    for (size_t i = 0; i < count; i++)
        if (labels[i * stride] >= dataset->classes)
            return FAIL(error, ERROR_INPUT, "%s: not %s's file: it has the label %u" REMEDY, path,
                        dataset->name, labels[i * stride]);
    return TRUE;
}
