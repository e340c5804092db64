/* The gradient of a dense layer's weights: for each output, the samples' rows weighted by their deltas.
 *
 * Behind a ReLU about half of the deltas are zero. Their rows are left out, which changes no sum as long as
 * they are finite. */
#pragma once

#include "nn/kernels/dense.h"
#include "nn/kernels/optimizers.h"

/* `vectors` vectors of each output's weights, from input `first`. */
INLINE void gradient_strip(const nn_layer *layer, const dense_job *job, const weight_update *update,
                           size_t first, size_t vectors)
{
    const size_t pitch = row_pitch(layer->inputs), outputs = layer->outputs;
    const float *rows = job->rows + first, *delta = job->delta;
    const sample_set *contributors = job->contributors;
    const weight_update own = *update;
    size_t place = layer->weights + first;
    for (size_t output = 0; output < outputs; output++, delta += CHUNK, place += pitch) {
        vec sums[GRADIENT_TILE_VECTORS];
        unrolled_for (size_t v = 0; v < vectors; v++)
            sums[v] = splat(0);
        unrolled_for (size_t i = 0; i < vectors * LANES; i += MAX_LANES)
            __builtin_prefetch(own.target + place + 2 * pitch + i);
        for (sample_set left = contributors[output]; left; left &= left - 1) {
            const size_t sample = (unsigned)__builtin_ctz(left);
            const float *row = fresh(rows + sample * pitch);
            unrolled_for (size_t v = 0; v < vectors; v++)
                sums[v] = multiply_add(splat(delta[sample]), load(row + v * LANES), sums[v]);
        }
        if (own.adam) {
            float gradient[GRADIENT_TILE_VECTORS * LANES];
            unrolled_for (size_t v = 0; v < vectors; v++)
                store(gradient + v * LANES, sums[v]);
            unrolled_for (size_t i = 0; i < vectors * LANES; i += MAX_LANES) {
                __builtin_prefetch(own.adam->mean + place + 2 * pitch + i);
                __builtin_prefetch(own.adam->square + place + 2 * pitch + i);
            }
            adam_part(own.target, gradient, own.adam, place, vectors * LANES);
        } else {
            float *to = own.target + place;
            unrolled_for (size_t v = 0; v < vectors; v++)
                store(to + v * LANES, multiply_add(splat(own.scale), sums[v], load(to + v * LANES)));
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
