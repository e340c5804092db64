/* A dense layer's outputs and the gradient at its inputs. Each lane is a sample; weights are broadcast. */
#pragma once

#include "nn/kernels/product.h"

/* A bit for each of a column's samples that is not zero. */
INLINE sample_set nonzero_samples(const float *column)
{
    sample_set samples = 0;
    unrolled_for (size_t s = 0; s < CHUNK; s += LANES)
        samples |= (sample_set)active_lanes(magnitude(load(column + s))) << s;
    return samples;
}

static sample_set non_finite_samples(const float *column)
{
    float nan_or_zero[CHUNK];
    for (size_t s = 0; s < CHUNK; s += LANES)
        store(nan_or_zero + s, load(column + s) * 0);
    return nonzero_samples(nan_or_zero);
}

static void dense_forward(const nn_layer *layer, const dense_job *job)
{
    const size_t pitch = row_pitch(layer->inputs), outputs = layer->outputs;
    const float *weights = job->weights + layer->weights;
    float *column = job->output;
    multiply((product){ outputs, layer->inputs, job->n_samples, weights, pitch, 1, job->input, column });
    /* An input that is not finite spoils every sum of its sample, so the first sum shows it. */
    *job->non_finite = non_finite_samples(column);
    const bool rectifies = layer->kind == DENSE_RELU;
    const float *bias = weights + layer->inputs;
    for (size_t output = 0; output < outputs; output++, column += CHUNK, bias += pitch) {
        const vec offset = splat(*bias);
        unrolled_for (size_t s = 0; s < CHUNK; s += LANES)
            store(column + s, rectifies ? relu(load(column + s) + offset) : load(column + s) + offset);
    }
}

static void dense_input_gradient(const nn_layer *layer, const dense_job *job, bool through_relu)
{
    const float *input = job->input, *end = input + layer->inputs * CHUNK;
    float *column = job->input_gradient;
    multiply((product){ layer->inputs, layer->outputs, job->n_samples, job->weights + layer->weights, 1,
                        row_pitch(layer->inputs), job->delta, column });
    for (; through_relu && input < end; input += CHUNK, column += CHUNK)
        unrolled_for (size_t s = 0; s < CHUNK; s += LANES)
            store(column + s, zero_where(load(input + s) <= 0, load(column + s)));
}
