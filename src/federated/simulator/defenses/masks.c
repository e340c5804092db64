#include "federated/simulator/defenses/masks.h"

#include <sodium.h>

void mask_draw(void *out, size_t size, const federation *run, uint64_t seed, size_t low, size_t high,
               mask_block block)
{
    /* A real protocol agrees on this key in secret. Here it only has to be the pair's own. */
    const uint64_t key[4] = { seed, run->round, low, high }, nonce = block.index;
    G_STATIC_ASSERT(sizeof key == crypto_stream_chacha20_KEYBYTES);
    crypto_stream_chacha20(out, size, (const unsigned char *)&nonce, (const unsigned char *)key);
}

upload **uploads_by_id(upload *all, size_t count, size_t n_ids)
{
    upload **by_id = g_new0(upload *, n_ids);
    for (size_t k = 0; k < count; k++)
        if (all[k].id < n_ids)
            by_id[all[k].id] = &all[k];
    return by_id;
}

size_t uploads_total_rows(const upload *all, size_t count)
{
    size_t total = 0;
    for (size_t k = 0; k < count; k++)
        total += all[k].n_rows;
    return total;
}
