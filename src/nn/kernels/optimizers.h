/* The optimizers' steps, on arrays that are whole vectors. */
#pragma once

#include "nn/kernels/types.h"

static void sgd(float *weights, float *gradient, float rate, size_t n)
{
    for (size_t i = 0; i < n; i += LANES) {
        store(weights + i, multiply_add(splat(-rate), load(gradient + i), load(weights + i)));
        store(gradient + i, splat(0));
    }
}

/* The job whose averages start `offset` floats later. */
INLINE adam_job adam_from(const adam_job *job, size_t offset)
{
    return (adam_job){ job->mean + offset, job->square + offset, job->step_size, job->square_correction };
}

/* Steps at most GRADIENT_TILE_VECTORS vectors of weights. Square roots and quotients are slow to come, so
 * each has a loop of their own.
 *
 * The averages of a weight whose gradient has died decay for ever. They are flushed to zero before they
 * turn subnormal, at sizes that vanish beside epsilon. */
INLINE void adam_tile(float *weights, const vec *gradient, adam_job job, size_t vectors)
{
    enum { AHEAD = 256 };
    const float epsilon = 1e-8F;
    vec means[GRADIENT_TILE_VECTORS], roots[GRADIENT_TILE_VECTORS];
    unrolled_for (size_t v = 0; v < vectors; v++, job.mean += LANES, job.square += LANES) {
        if (v * LANES % MAX_LANES == 0) {
            __builtin_prefetch(job.mean + AHEAD);
            __builtin_prefetch(job.square + AHEAD);
        }
        const vec slope = flush_below(gradient[v], 0x1p-56F);
        const vec mean = load(job.mean) * (float)ADAM_MEAN_DECAY + slope * (float)(1 - ADAM_MEAN_DECAY);
        const vec square =
            load(job.square) * (float)ADAM_SQUARE_DECAY + slope * (float)(1 - ADAM_SQUARE_DECAY) * slope;
        store(job.mean, flush_below(mean, 0x1p-72F));
        store(job.square, flush_below(square, 0x1p-124F));
        means[v] = mean;
        roots[v] = square_root(square);
    }
    unrolled_for (size_t v = 0; v < vectors; v++, weights += LANES) {
        const vec step = means[v] / (roots[v] * job.square_correction + epsilon);
        store(weights, load(weights) - step * job.step_size);
    }
}

static void adam(float *weights, float *gradient, const adam_job *job, size_t n)
{
    for (size_t i = 0; i < n; i += LANES)
        adam_tile(weights + i, (const vec *)(gradient + i), adam_from(job, i), 1);
    memset(gradient, 0, n * sizeof *gradient);
}
