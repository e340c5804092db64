#include "base/files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/system.h"

enum { MOST_DEVICE_BYTES = 16 << 20 }; /* A terminal gives less, and /dev/zero never ends. */

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

gboolean files_make_folder(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0777) == 0 ||
           FAIL(error, ERROR_SYSTEM, "%s: cannot create this folder: %s", path, g_strerror(errno));
}

gboolean files_write_atomically(const char *path, const void *bytes, size_t size, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) cause = NULL;
    if (!files_make_folder(folder, error))
        return FALSE;
    return g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0666,
                                    &cause) ||
           FAIL(error, ERROR_SYSTEM, "%s: cannot write: %s", path, cause->message);
}

gboolean files_write_scratch(const char *path, const void *bytes, size_t size, GError **error)
{
    g_autoptr(FILE) file = fopen(path, "wbe");
    return (file && fwrite(bytes, 1, size, file) == size && fflush(file) == 0) ||
           FAIL(error, ERROR_SYSTEM, "%s: cannot write: %s", path, g_strerror(errno));
}

/* Reads at most one byte past the limit. NULL when memory is short. */
static char *read_all(FILE *file, size_t expected, size_t limit, size_t *size)
{
    g_autofree char *contents = NULL;
    *size = 0;
    for (size_t room = expected + 1; !contents || (!feof(file) && !ferror(file) && *size <= limit);
         room = MIN(2 * room + BUFSIZ, limit + 1)) {
        char *larger = g_try_realloc(contents, room + 1);
        if (!larger)
            return NULL;
        contents = larger;
        system_prefer_huge_pages(contents, expected);
        *size += fread(contents + *size, 1, room - *size, file);
    }
    contents[*size] = '\0';
    return g_steal_pointer(&contents);
}

GBytes *files_read(const char *path, size_t limit, GError **error)
{
    g_autoptr(FILE) file = fopen(path, "rbe");
    struct stat status = { 0 };
    const gboolean is_open = file && fstat(fileno(file), &status) == 0;
    const gboolean is_device = S_ISCHR(status.st_mode);
    if (is_device)
        limit = MIN(limit, MOST_DEVICE_BYTES);
    size_t size = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    g_autofree char *contents = is_open && size <= limit ? read_all(file, size, limit, &size) : NULL;
    if (size <= limit && (!contents || ferror(file))) {
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT, "%s: cannot read: %s", path, g_strerror(errno));
        return NULL;
    }
    if (size <= limit)
        return g_bytes_new_take(g_steal_pointer(&contents), size);
    g_autofree char *most = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    g_set_error(error, INSTAR_ERROR, ERROR_INPUT, "%s: larger than the limit of %s%s", path, most,
                is_device ? " for a device" : "");
    return NULL;
}

char *files_resolve(const char *folder, const char *path)
{
    if (g_str_has_prefix(path, "~/"))
        return g_build_filename(g_get_home_dir(), path + 2, NULL);
    if (g_path_is_absolute(path) || g_str_equal(folder, "."))
        return g_strdup(path);
    return g_build_filename(folder, path, NULL);
}

char *files_stem(const char *path)
{
    char *name = g_path_get_basename(path);
    char *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = '\0';
    return name;
}

char *files_find_companion(const char *name)
{
    g_autofree char *self = g_file_read_link(SYSTEM_OWN_PROGRAM, NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : ".");
    static const char *const places[] = { ".", "../libexec/instar" };
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(folder, places[i], name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}
