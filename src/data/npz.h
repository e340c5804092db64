/* NumPy's .npz files: named .npy files in a zip archive. */
#pragma once

#include "data/npy.h"

typedef struct {
    char *name; /* Without ".npy". */
    npy_array *array;
} npz_member;

gboolean npz_has_magic(GBytes *file);

/* An array of npz_member, in the order they were saved. Messages start with `name`. */
GArray *npz_parse(GBytes *file, const char *name, GError **error);
