/* A convolution with its bias, activation and pooling. Each lane is a sample; weights are broadcast. */
#pragma once

#include "nn/kernels/functions.h"

/* The registers hold a square of 2x2 outputs, which is what pooling needs, for several channels. */
enum { SQUARE = TOGETHER };

/* Where a pooled output's bits are in `active`. The next channel's follow them. */
INLINE size_t active_index(const nn_layer *layer, size_t channel, size_t y, size_t x)
{
    return ((y * layer->out.side + x) * layer->outputs + channel) * SQUARE;
}

/* One square of `channels` output channels from `first`. `row` is the first input under it. */
INLINE void convolve_tile(vec squares[][SQUARE], const nn_layer *layer, const float *weights, const vec *row,
                          size_t first, size_t channels)
{
    const size_t pitch = plane_pitch(layer->in), stride = layer->stride;
    const size_t filter_size = layer->inputs * FILTER_TAPS;
    const float *taps = weights + layer->weights + first * filter_size;
    vec sums[CONV_TILE_CHANNELS][SQUARE];
    unrolled_for (size_t c = 0; c < channels; c++)
        unrolled_for (size_t i = 0; i < SQUARE; i++)
            sums[c][i] = splat(weights[layer->bias + first + c]);

    for (size_t input = 0; input < layer->inputs; input++, row += (pitch - FILTER_SIDE) * pitch)
        for (size_t ky = 0; ky < FILTER_SIDE; ky++, row += pitch, taps += FILTER_SIDE) {
            const vec *pixels[SQUARE];
            const float *filters[CONV_TILE_CHANNELS];
            unrolled_for (size_t i = 0; i < SQUARE; i++)
                pixels[i] = fresh(i == 0 ? row : i == 2 ? row + pitch * stride : pixels[i - 1] + stride);
            unrolled_for (size_t c = 0; c < channels; c++)
                filters[c] = fresh(c == 0 ? taps : filters[c - 1] + filter_size);
            unrolled_for (size_t kx = 0; kx < FILTER_SIDE; kx++)
                unrolled_for (size_t sum = 0; sum < channels * SQUARE; sum++) {
                    /* The fewer of pixels and taps stay in registers while the others pass by. */
                    const size_t c = channels > SQUARE ? sum / SQUARE : sum % channels;
                    const size_t i = channels > SQUARE ? sum % SQUARE : sum / channels;
                    sums[c][i] = plus_product(sums[c][i], splat(filters[c][kx]), pixels[i][kx]);
                }
        }

    unrolled_for (size_t c = 0; c < channels; c++)
        unrolled_for (size_t i = 0; i < SQUARE; i++)
            squares[first + c][i] = sums[c][i];
}

static void finish_relu_pool(const nn_layer *layer, const conv_job *job, vec squares[][SQUARE], size_t y,
                             size_t x)
{
    /* Volatile, or the compiler spends more on merging these stores than they cost. */
    volatile uint16_t *active = job->active + active_index(layer, 0, y / 2, x / 2);
    vec *output = (vec *)job->output + plane_index(layer->out, 0, y / 2, x / 2);
    const size_t area = plane_area(layer->out);
    for (size_t c = 0; c < layer->outputs; c++, output += area) {
        const vec *sums = squares[c];
        unrolled_for (size_t i = 0; i < SQUARE; i++)
            *active++ = active_lanes(sums[i]);
        *output = ((relu(sums[0]) + relu(sums[1])) + (relu(sums[2]) + relu(sums[3]))) * 0.25F;
    }
}

static void finish_sigmoid(const nn_layer *layer, const conv_job *job, vec squares[][SQUARE], size_t y,
                           size_t x)
{
    vec *output = (vec *)job->output + plane_index(layer->out, 0, y, x);
    const size_t area = plane_area(layer->out), pitch = plane_pitch(layer->out);
    for (size_t c = 0; c < layer->outputs; c++, output += area) {
        vec values[SQUARE];
        sigmoids(values, squares[c]);
        unrolled_for (size_t i = 0; i < SQUARE; i++)
            output[i / 2 * pitch + i % 2] = values[i];
    }
}

static void conv_forward(const nn_layer *layer, const conv_job *job)
{
    enum { WIDE = CONV_TILE_CHANNELS, NARROW = WIDE > 4 ? 4 : 2 };
    vec(*squares)[SQUARE] = (vec(*)[SQUARE])job->scratch;
    size_t n_narrow = 0;
    while ((layer->outputs - n_narrow) % WIDE != 0)
        n_narrow += NARROW;
    for (size_t y = 0; y < layer->unpooled_side; y += 2)
        for (size_t x = 0; x < layer->unpooled_side; x += 2) {
            const vec *corner = (const vec *)job->input + (y * plane_pitch(layer->in) + x) * layer->stride;
            for (size_t first = 0; first < n_narrow; first += NARROW)
                convolve_tile(squares, layer, job->weights, corner, first, NARROW);
            for (size_t first = n_narrow; first < layer->outputs; first += WIDE)
                convolve_tile(squares, layer, job->weights, corner, first, WIDE);
            if (layer->kind == CONV_RELU_POOL)
                finish_relu_pool(layer, job, squares, y, x);
            else
                finish_sigmoid(layer, job, squares, y, x);
        }
}
