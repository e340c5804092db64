#include "data/rows/fixed_shuffle.h"

#include <glib.h>

#define WIDE(high, low) ((unsigned __int128)(high) << 64 | (low))

/* PCG64 (O'Neill's XSL RR 128/64), whose outputs NumPy hands out in two halves, the lower first. */
typedef struct {
    unsigned __int128 state, increment;
    uint64_t output;
    gboolean half_left;
} pcg64;

static uint32_t next_half(pcg64 *stream)
{
    stream->half_left = !stream->half_left;
    if (!stream->half_left)
        return stream->output >> 32;
    stream->state = stream->state * WIDE(0x2360ed051fc65da4, 0x4385df649fccf645) + stream->increment;
    const uint64_t folded = (uint64_t)(stream->state >> 64) ^ (uint64_t)stream->state;
    const unsigned turn = stream->state >> 122;
    stream->output = folded >> turn | folded << (-turn & 63);
    return (uint32_t)stream->output;
}

static uint32_t next_up_to(pcg64 *stream, uint32_t most)
{
    const uint32_t mask = UINT32_MAX >> __builtin_clz(most);
    uint32_t value;
    do
        value = next_half(stream) & mask;
    while (value > most);
    return value;
}

uint32_t *fixed_shuffle_places(size_t n_rows)
{
    pcg64 seeded_with_42 = { .state = WIDE(0xcea44f6798798f2a, 0xacbc7c9d68860ac8),
                             .increment = WIDE(0xfa505436c9a8416e, 0x66caf2e28d25abff) };
    g_autofree uint32_t *unplaced = g_new(uint32_t, n_rows);
    uint32_t *places = g_new(uint32_t, n_rows);
    for (size_t i = 0; i < n_rows; i++)
        unplaced[i] = i;
    for (size_t place = n_rows; place-- > 0;) {
        const uint32_t pick = place ? next_up_to(&seeded_with_42, place) : 0;
        places[unplaced[pick]] = place;
        unplaced[pick] = unplaced[place];
    }
    return places;
}
