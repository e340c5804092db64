/* The contents of a large binary file, whether or not gzip has compressed it. */
#pragma once

#include <glib.h>

/* `bytes` themselves unless they are gzip data. Refuses more than `limit` bytes. Messages start with `name`.
 * A NUL follows what was unpacked. */
GBytes *unpack_bytes(GBytes *bytes, const char *name, size_t limit, GError **error);

/* A file as it is, mapped rather than copied. */
GBytes *map_file(const char *path, size_t limit, GError **error);

GBytes *unpack_file(const char *path, size_t limit, GError **error);
