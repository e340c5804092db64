/* The weights and uploads that a {result} names. */
#pragma once

#include "federated/result.h"

/* Each sets those fields of the snapshot that it is named for, and returns the block behind them, to free
 * with g_free. */

/* From a .npy file, or from an .npz, which also sets model->tensors to a new reference. */
void *command_weights_read(const char *path, snapshot *model, GError **error);

/* NULL unless it is a .npy file with rows. Uploads are optional, so that is no error. */
void *command_uploads_read(const char *path, snapshot *model);
