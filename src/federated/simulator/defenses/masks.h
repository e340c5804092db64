/* The random masks that pairs of clients share. Masking works block by block, so that it stays in cache. */
#pragma once

#include "federated/simulator/federation.h"

enum { MASK_BLOCK = 1024 };

typedef struct {
    size_t index, start, length; /* `length` is MASK_BLOCK but for the last. */
} mask_block;

static inline size_t mask_block_count(const federation *run)
{
    return (run->n_weights + MASK_BLOCK - 1) / MASK_BLOCK;
}

static inline mask_block mask_block_at(const federation *run, size_t index)
{
    return (mask_block){ index, index * MASK_BLOCK, MIN(MASK_BLOCK, run->n_weights - index * MASK_BLOCK) };
}

/* The ChaCha20 bytes that clients `low` and `high` share for one block of this round. */
void mask_draw(void *out, size_t size, const federation *run, uint64_t seed, size_t low, size_t high,
               mask_block block);

/* The uploads by client id, NULL for an id that sent none. `n_ids` may be more than there are. */
upload **uploads_by_id(upload *all, size_t count, size_t n_ids);

size_t uploads_total_rows(const upload *all, size_t count);

/* Ranks NaN above every number, so that it reaches the metrics. */
static inline double larger_size(double size, double value)
{
    return isnan(size) || fabs(value) <= size ? size : fabs(value);
}
