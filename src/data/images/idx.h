/* IDX, the format of MNIST's files. */
#pragma once

#include "data/npy.h"

gboolean idx_has_magic(GBytes *file);

/* `file` must have the magic. Messages start with `name`. */
npy_array *idx_parse(GBytes *file, const char *name, GError **error);

/* As npy_declared_size, for a `start` that has the magic. */
double idx_declared_size(GBytes *start);
