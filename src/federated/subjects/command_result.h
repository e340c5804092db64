/* The {result} file of the user's own program, and the arrays that it names. */
#pragma once

#include "federated/result.h"

enum { COMMAND_RESULT_MAX_BYTES = 64 << 20 };

/* An object whose "final" is one too. */
json_t *command_result_read(const char *path, GError **error);

/* The file that it names under `key`, from `folder`; NULL if that is no text. Free with g_free. */
char *command_result_path(const json_t *answer, const char *key, const char *folder);

/* Adds it as the snapshot of `round`. Its paths are relative to `folder`. */
gboolean command_result_collect(const json_t *answer, const char *folder, unsigned round,
                                result_writer *writer, GError **error);
