/* Clients' rows as .npy files for outside programs. Runs share the files, so each is written once. */
#pragma once

#include "base/scratch.h"
#include "federated/config/spec.h"

typedef struct array_files array_files;

array_files *array_files_new(GError **error);
void array_files_free(array_files *files);

/* {x, y}: the paths of the rows. Images are float32 from -1 to 1, and their labels int64. `rows` may be NULL
 * for the first `n_rows`. Threads may call it at once. */
json_t *array_files_get(array_files *files, const labelled_data *data, const row_set *set,
                        const uint32_t *rows, size_t n_rows, GError **error);
