#include "base/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/error.h"
#include "base/files.h"
#include "base/guard.h"

/* Locks may not reach the other machines that share a TMPDIR, so the mark names this one. */
static char *owner_mark(const char *path)
{
    return g_strdup_printf("%s/.locked-on-%s", path, g_get_host_name());
}

/* A descriptor, or -1 if another process has the lock. */
static int lock_folder(const char *path)
{
    const int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0)
        return fd;
    close(fd);
    return -1;
}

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
    guard_watch_folder(path);
    scratch->lock = lock_folder(path);
    g_autofree char *mark = owner_mark(path);
    if (scratch->lock >= 0)
        files_write_scratch(mark, "", 0, NULL);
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
    guard_forget_folder(scratch->path);
    if (scratch->lock >= 0)
        close(scratch->lock);
    g_free(scratch->path);
    g_free(scratch);
}

void scratch_remove_abandoned(void)
{
    g_autoptr(GDir) parent = g_dir_open(g_get_tmp_dir(), 0, NULL);
    for (const char *name; parent && (name = g_dir_read_name(parent));) {
        g_autofree char *path = g_build_filename(g_get_tmp_dir(), name, NULL);
        g_autofree char *mark = owner_mark(path);
        struct stat status;
        const gboolean is_ours = g_pattern_match_simple("instar-??????", name) && lstat(path, &status) == 0 &&
                                 status.st_uid == getuid() && access(mark, F_OK) == 0;
        const int lock = is_ours ? lock_folder(path) : -1;
        if (lock >= 0) {
            scratch_remove(path);
            close(lock);
        }
    }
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
    g_autofree char *prefix =
        strstr(name, "/tools/") ? g_strdup(name) : g_strndup(name, strcspn(name, "/") + 1);
    for (const embedded_file *file = all_embedded_files; file->name; file++)
        if (g_str_has_prefix(file->name, prefix) && !unpack_file(scratch, file, error))
            return NULL;
    return scratch_path(scratch, name);
}
