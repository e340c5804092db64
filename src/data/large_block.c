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
