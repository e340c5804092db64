#include "base/scratch.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/error.h"
#include "base/files.h"

scratch_folder *scratch_new(GError **error)
{
    g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    g_autofree char *path = g_build_filename(parent, "instar-XXXXXX", NULL);
    if (!g_mkdtemp(path)) {
        g_set_error(error, INSTAR_ERROR, ERROR_SYSTEM,
                    "%s: cannot create a scratch folder: %s; set TMPDIR to a folder that you can write",
                    parent, g_strerror(errno));
        return NULL;
    }
    scratch_folder *scratch = g_new(scratch_folder, 1);
    scratch->path = g_steal_pointer(&path);
    return scratch;
}

void scratch_remove(const char *path)
{
    struct stat status;
    if (unlink(path) == 0 || lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return;
    chmod(path, S_IRWXU); /* A subject may have left it read-only. */
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        scratch_remove(inner);
    }
    rmdir(path);
}

void scratch_free(scratch_folder *scratch)
{
    if (!scratch)
        return;
    scratch_remove(scratch->path);
    g_free(scratch->path);
    g_free(scratch);
}

char *scratch_path(const scratch_folder *scratch, const char *name)
{
    return g_build_filename(scratch->path, name, NULL);
}

static gboolean unpack_file(const scratch_folder *scratch, const embedded_file *file, GError **error)
{
    g_autofree char *path = scratch_path(scratch, file->name);
    g_autofree char *folder = g_path_get_dirname(path);
    return files_make_folder(folder, error) &&
           files_write_scratch(path, file->start, (size_t)(file->end - file->start), error);
}

char *scratch_unpack(const scratch_folder *scratch, const char *name, GError **error)
{
    const size_t top_folder_length = strcspn(name, "/") + 1;
    for (const embedded_file *file = all_embedded_files; file->name; file++)
        if (strncmp(file->name, name, top_folder_length) == 0 && !unpack_file(scratch, file, error))
            return NULL;
    return scratch_path(scratch, name);
}
