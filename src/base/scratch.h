/* A private folder below TMPDIR that goes, with all it holds, when it is freed. */
#pragma once

#include <glib.h>

typedef struct {
    char *path; /* Absolute. */
    int lock;   /* Held as long as this process lives; or -1. */
} scratch_folder;

scratch_folder *scratch_new(GError **error);
void scratch_free(scratch_folder *scratch); /* Accepts NULL. */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scratch_folder, scratch_free)

/* The path of `name` in the folder. Free with g_free. */
char *scratch_path(const scratch_folder *scratch, const char *name);

/* Writes out an embedded file, such as "python/instar/worker/main.py", and everything else below its top
 * folder, which it may import. One in a folder tools/ stands alone. Returns the file's path. Free with
 * g_free. */
char *scratch_unpack(const scratch_folder *scratch, const char *name, GError **error);

/* Removes a file or a whole folder, as far as it can. Follows no links. */
void scratch_remove(const char *path);

/* Removes the scratch folders of this user's processes that died with their guard. */
void scratch_remove_abandoned(void);
