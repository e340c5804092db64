/* The {result} file of the user's own program, and the weights that it names. */
#pragma once

#include "federated/result.h"

enum { COMMAND_RESULT_MAX_BYTES = 64 << 20 };

/* An object whose "final" is one too. */
json_t *command_result_read(const char *path, GError **error);

/* Adds it as the snapshot of `round`. The path of the weights is relative to `folder`. */
gboolean command_result_collect(const json_t *answer, const char *folder, unsigned round,
                                result_writer *writer, GError **error);
