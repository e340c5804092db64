#pragma once

#include <stddef.h>

/* g_try_malloc for a block of many megabytes that is about to be filled. It asks for huge pages, as page
 * faults would otherwise take a quarter of the time that a data set needs to load. */
void *large_block_try_new(size_t size);
void *large_block_try_zeros(size_t count, size_t size); /* The same for g_try_malloc0_n. */
