/* The gradient of a dense layer's weights: for each output, the samples' rows weighted by their deltas.
 *
 * Behind a ReLU about half of the deltas are zero. Their rows are left out, which changes no sum as long as
 * they are finite. */
#pragma once

#include "nn/kernels/dense.h"
#include "nn/kernels/gather.h"
#include "nn/kernels/optimizers.h"

/* Adam's step for some weights from `place`, whose averages are at `averages`. */
INLINE void adam_update(const weight_update *update, vec *gradient, size_t place, size_t averages,
                        size_t vectors)
{
    if (update->earlier)
        unrolled_for (size_t v = 0; v < vectors; v++) {
            float *earlier = update->earlier + place + v * LANES;
            gradient[v] += load(earlier);
            store(earlier, splat(0));
        }
    adam_tile(update->target + place, gradient, adam_from(update->adam, averages), vectors);
}

/* `vectors` vectors of each output's weights, from input `first`. */
INLINE void gradient_strip(const nn_layer *layer, const dense_job *job, const weight_update *update,
                           size_t first, size_t vectors)
{
    const size_t pitch = row_pitch(layer->inputs), outputs = layer->outputs;
    const char *rows = fresh(job->rows + first);
    const float *delta = job->delta;
    const sample_set *contributors = job->contributors;
    const upcoming_samples next = job->upcoming;
    const float scale = update->scale;
    float *to = update->target + layer->weights + first;
    for (size_t output = 0; output < outputs; output++, delta += CHUNK, to += pitch) {
        if (output < next.n)
            prefetch_bytes(next.samples[output].pixels + first * next.feature_size,
                           vectors * LANES * next.feature_size);
        unrolled_for (size_t i = 0; i < vectors * LANES; i += MAX_LANES)
            __builtin_prefetch(to + 2 * pitch + i);
        vec sums[GRADIENT_TILE_VECTORS];
        unrolled_for (size_t v = 0; v < vectors; v++)
            sums[v] = splat(0);
        for (sample_set left = contributors[output]; left; left &= left - 1) {
            const size_t sample = (unsigned)__builtin_ctz(left);
            const float *row = fresh(rows + sample * pitch * sizeof(float));
            unrolled_for (size_t v = 0; v < vectors; v++)
                sums[v] = multiply_add(splat(delta[sample]), load(row + v * LANES), sums[v]);
        }
        if (update->adam) {
            adam_update(update, sums, (size_t)(to - update->target),
                        layer->weights + first * outputs + output * vectors * LANES, vectors);
        } else {
            unrolled_for (size_t v = 0; v < vectors; v++)
                store(to + v * LANES, multiply_add(splat(scale), sums[v], load(to + v * LANES)));
        }
    }
}

static void dense_update(const nn_layer *layer, const dense_job *job, const weight_update *update)
{
    const sample_set present = (sample_set)-1 >> (CHUNK - job->n_samples);
    for (size_t output = 0; output < layer->outputs; output++)
        job->contributors[output] =
            (nonzero_samples(job->delta + output * CHUNK) | *job->non_finite) & present;
    const size_t width = layer->inputs + 1; /* With the bias. */
    for (size_t first = 0; first < width; first += GRADIENT_TILE_VECTORS * LANES) {
        const size_t wanted = smaller(GRADIENT_TILE_VECTORS, vectors_for(width - first));
        /* This compiles a strip of each width. */
        unrolled_for (size_t vectors = 1; vectors <= GRADIENT_TILE_VECTORS; vectors++)
            if (vectors == wanted)
                gradient_strip(layer, job, update, first, vectors);
    }
}
