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

/* The averages of a weight whose gradient has died decay for ever. They are flushed to zero before they
 * turn subnormal, at sizes that vanish beside epsilon. */
static void adam(float *weights, float *gradient, const adam_job *job, size_t n)
{
    const float epsilon = 1e-8F;
    const adam_job state = *job;
    for (size_t i = 0; i < n; i += LANES) {
        const vec slope = flush_below(load(gradient + i), 0x1p-56F);
        const vec mean = load(state.mean + i) * (float)ADAM_MEAN_DECAY + slope * (float)(1 - ADAM_MEAN_DECAY);
        const vec square = load(state.square + i) * (float)ADAM_SQUARE_DECAY +
                           slope * (float)(1 - ADAM_SQUARE_DECAY) * slope;
        const vec step = mean / (square_root(square) * state.square_correction + epsilon);
        store(weights + i, load(weights + i) - step * state.step_size);
        store(state.mean + i, flush_below(mean, 0x1p-72F));
        store(state.square + i, flush_below(square, 0x1p-124F));
        store(gradient + i, splat(0));
    }
}
