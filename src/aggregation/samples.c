#include "aggregation/samples.h"

#include <math.h>

#include "base/rng.h"

/* Fine enough that values hardly ever tie, and coarse enough that a shifted one still fits a float32. */
static const double grid = 0x1p-16;

/* Bulyan needs 4f + 3 clients, and a rule that trims a tenth needs 10 to trim one. */
static size_t count_clients(const aggregator_settings *settings, size_t index)
{
    if (settings->n_clients)
        return settings->n_clients;
    if (settings->kind == KIND_ROBUST)
        return MAX(10, 4 * settings->n_byzantine + 3) + index % 4;
    return index + 1 == N_SAMPLES ? 130 : 2 + (index + 2) % 11;
}

/* A robust rule's clients have nearly one size, so that the bad ones are a minority by weight too. The sizes
 * add up to an odd number, which leaves a weighted median no tie. */
static void draw_sizes(client_round *drawn, gboolean is_plain, rng *stream)
{
    const uint64_t least = drawn->n_byzantine ? 100 : 2;
    const uint64_t range = drawn->n_byzantine || is_plain ? 8 : 5000;
    uint64_t total = 0;
    for (size_t client = 0; client < drawn->n_clients; client++) {
        const uint64_t size = least + rng_below(stream, range);
        drawn->sizes[client] = (double)size;
        total += size;
    }
    drawn->sizes[0] += total % 2 == 0;
}

client_round *sample_draw(const aggregator_settings *settings, gboolean has_sizes, size_t index)
{
    rng stream = rng_stream(settings->seed, "round", index, 0);
    client_round *drawn = round_new(NULL, count_clients(settings, index),
                                    ROUND_MAX_WIDTH - rng_below(&stream, ROUND_MAX_WIDTH - 2));
    drawn->n_byzantine = settings->n_byzantine;
    /* Krum needs 2f + 3. */
    drawn->fewest_clients = settings->n_clients     ? settings->n_clients
                            : settings->n_byzantine ? 2 * settings->n_byzantine + 3
                                                    : 2;
    /* A mean has no ties, so its first rounds can have small whole numbers, which are easier to follow. */
    const gboolean is_plain = settings->kind == KIND_MEAN && index < N_SAMPLES / 3;
    for (size_t i = 0; i < drawn->width; i++) {
        const double centre = rng_gaussian(&stream);
        for (size_t client = 0; client < drawn->n_clients; client++) {
            const double value = centre + rng_gaussian(&stream);
            /* Adding 0 turns -0 into 0. */
            round_update(drawn, client)[i] = (is_plain ? round(4 * value) : round(value / grid) * grid) + 0.0;
        }
    }
    for (size_t client = 0; client < drawn->n_clients; client++)
        drawn->sizes[client] = 1;
    if (has_sizes)
        draw_sizes(drawn, is_plain, &stream);
    return drawn;
}
