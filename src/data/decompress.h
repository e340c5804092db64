/* Compressed data that is read a piece at a time, so that little is unpacked of what will be refused. */
#pragma once

#include <glib.h>

/* "gzip", "bzip2", "xz" or "zstd", by the first bytes; else NULL. */
const char *decompress_kind(GBytes *packed);

/* The first `most` bytes, or all if there are fewer. A NUL follows them. Messages start with `name`. */
GBytes *decompress_start(GBytes *packed, const char *name, size_t most, GError **error);
