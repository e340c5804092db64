/* The gradient of a dense layer's weights: for each output, the samples' rows weighted by their deltas.
 *
 * Behind a ReLU about half of the deltas are zero. Their rows are left out, which changes no sum as long as
 * they are finite. */
#pragma once

#include "nn/kernels/dense.h"
#include "nn/kernels/optimizers.h"

/* Takes the gradient of `vectors` vectors of one output's weights, from input `first`. */
INLINE void apply_gradient(const nn_layer *layer, const weight_update *update, vec *gradient, size_t output,
                           size_t first, size_t vectors)
{
    const size_t place = layer->weights + output * row_pitch(layer->inputs) + first;
    float *to = update->target + place;
    if (!update->adam) {
        unrolled_for (size_t v = 0; v < vectors; v++)
            store(to + v * LANES, multiply_add(splat(update->scale), gradient[v], load(to + v * LANES)));
        return;
    }
    if (update->earlier)
        unrolled_for (size_t v = 0; v < vectors; v++) {
            float *earlier = update->earlier + place + v * LANES;
            gradient[v] += load(earlier);
            store(earlier, splat(0));
        }
    const size_t averages = layer->weights + first * layer->outputs + output * vectors * LANES;
    adam_tile(to, gradient, adam_from(update->adam, averages), vectors);
}

/* `vectors` vectors of each output's weights, from input `first`. The arguments are copies, which no store
 * can change. */
INLINE void gradient_strip(nn_layer layer, dense_job job, weight_update update, size_t first, size_t vectors)
{
    const size_t pitch = row_pitch(layer.inputs);
    const char *rows = fresh(job.rows + first);
    const float *delta = job.delta, *ahead = update.target + layer.weights + first + 2 * pitch;
    for (size_t output = 0; output < layer.outputs; output++, delta += CHUNK, ahead += pitch) {
        if (!job.contributors[output] && !update.adam && isfinite(update.scale))
            continue; /* Adding zero changes nothing. */
        unrolled_for (size_t i = 0; i < vectors * LANES; i += MAX_LANES)
            __builtin_prefetch(ahead + i);
        vec sums[GRADIENT_TILE_VECTORS];
        unrolled_for (size_t v = 0; v < vectors; v++)
            sums[v] = splat(0);
        for (sample_set left = job.contributors[output]; left; left &= left - 1) {
            const size_t sample = (unsigned)__builtin_ctz(left);
            const float *row = fresh(rows + sample * pitch * sizeof(float));
            unrolled_for (size_t v = 0; v < vectors; v++)
                sums[v] = multiply_add(splat(delta[sample]), load(row + v * LANES), sums[v]);
        }
        apply_gradient(&layer, &update, sums, output, first, vectors);
    }
}

INLINE sample_set present_samples(const dense_job *job)
{
    return (sample_set)-1 >> (CHUNK - job->n_samples);
}

/* For each of the columns, the samples that are not zero in it, and those in `always`. */
static void find_contributors(const dense_job *job, const float *columns, size_t n, sample_set always)
{
    const sample_set present = present_samples(job);
    for (size_t i = 0; i < n; i++)
        job->contributors[i] = (nonzero_samples(columns + i * CHUNK) | always) & present;
}

static void dense_update(const nn_layer *layer, const dense_job *job, const weight_update *update)
{
    find_contributors(job, job->delta, layer->outputs, *job->non_finite);
    const size_t width = layer->inputs + 1; /* With the bias. */
    for (size_t first = 0; first < width; first += GRADIENT_TILE_VECTORS * LANES) {
        const size_t wanted = smaller(GRADIENT_TILE_VECTORS, vectors_for(width - first));
        /* This compiles a strip of each width. */
        unrolled_for (size_t vectors = 1; vectors <= GRADIENT_TILE_VECTORS; vectors++)
            if (vectors == wanted)
                gradient_strip(*layer, *job, *update, first, vectors);
    }
}
