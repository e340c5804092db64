#include "data/large_block.h"

#include <glib.h>

#include "base/system.h"

void *large_block_try_new(size_t size)
{
    void *block = g_try_malloc(size);
    if (block)
        system_prefer_huge_pages(block, size);
    return block;
}

void *large_block_try_zeros(size_t count, size_t size)
{
    void *block = g_try_malloc0_n(count, size);
    if (block)
        system_prefer_huge_pages(block, count * size);
    return block;
}
