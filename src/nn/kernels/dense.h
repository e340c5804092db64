/* A dense layer's outputs and the gradient at its inputs. Each lane is a sample; weights are broadcast. */
#pragma once

#include "nn/kernels/few_samples.h"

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
    float first_sums[CHUNK] = { 0 };
    const product sums = { layer->outputs,
                           layer->inputs,
                           job->n_samples,
                           job->weights + layer->weights,
                           row_pitch(layer->inputs),
                           1,
                           job->input,
                           job->output,
                           layer->kind == DENSE_RELU ? ADD_BIAS_RECTIFY : ADD_BIAS,
                           first_sums,
                           job->upcoming };
    if (has_few_samples(&sums))
        multiply_few_samples(sums);
    else
        multiply(sums);
    /* An input that is not finite spoils every sum of its sample, so the first sum shows it. */
    *job->non_finite = non_finite_samples(first_sums);
}

static void dense_input_gradient(const nn_layer *layer, const dense_job *job, bool through_relu)
{
    multiply((product){ layer->inputs, layer->outputs, job->n_samples, job->weights + layer->weights, 1,
                        row_pitch(layer->inputs), job->delta, job->input,
                        through_relu ? ZERO_WHERE_INACTIVE : KEEP_SUMS, .first_sums = NULL });
}
