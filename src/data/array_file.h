/* The bytes of a file that should hold one array, gzipped or not. */
#pragma once

#include <glib.h>

/* Unpacks no more than a .npy or IDX header declares. Of other gzip data it returns only the start, which is
 * enough to say what it is not. */
GBytes *array_file_load(const char *path, GError **error);
