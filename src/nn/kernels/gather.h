/* Kernels that move data: from samples to rows or planes, and between the layouts. */
#pragma once

#include "nn/kernels/types.h"

INLINE void load_transposed(vec square[LANES], const float *from, size_t pitch)
{
    unrolled_for (size_t i = 0; i < LANES; i++)
        square[i] = load(from + i * pitch);
    transpose_square(square);
}

static void transpose(float *to, size_t to_pitch, const float *from, size_t from_pitch, size_t rows,
                      size_t columns)
{
    for (size_t row = 0; row < rows; row += LANES)
        for (size_t column = 0; column < columns; column += LANES) {
            vec square[LANES];
            load_transposed(square, from + row * from_pitch + column, from_pitch);
            unrolled_for (size_t i = 0; i < LANES; i++)
                store(to + (column + i) * to_pitch + row, square[i]);
        }
}

static void copy_vectors(float *to, size_t to_pitch, const float *from, size_t from_pitch, size_t n)
{
    for (size_t i = 0; i < n; i++)
        store(to + i * to_pitch, load(from + i * from_pitch));
}

INLINE vec load_pixels(const uint8_t *bytes)
{
    return (load_bytes(bytes) - 127.5F) * (1 / 127.5F);
}

/* A batch's samples lie anywhere in memory. Asking for all at once overlaps the waits. */
INLINE void prefetch_bytes(const void *start, size_t size)
{
    for (size_t i = 0; i < size; i += 64)
        __builtin_prefetch((const char *)start + i);
    __builtin_prefetch((const char *)start + size - 1);
}

INLINE void prefetch_images(const nn_sample *samples, size_t n, size_t channels)
{
    for (size_t s = 0; s < n; s++)
        prefetch_bytes(samples[s].pixels, channels * NN_PIXELS);
}

/* `step` is the number of floats from one pixel of the image to the next. */
static void stamp_patch(float *image, size_t step, plane_shape plane, size_t channels, const nn_patch *patch)
{
    const size_t size = smaller(patch->size, NN_SIDE), start = patch->at_start ? 0 : NN_SIDE - size;
    for (size_t channel = 0; channel < channels; channel++)
        for (size_t y = start; y < start + size; y++)
            for (size_t x = start; x < start + size; x++)
                image[plane_index(plane, channel, y, x) * step] = patch->value;
}

static void gather_rows(float *rows, size_t channels, const nn_sample *samples, size_t n)
{
    prefetch_images(samples, n, channels);
    for (size_t s = 0; s < n; s++) {
        float *row = rows + s * row_pitch(channels * NN_PIXELS);
        const uint8_t *pixels = samples[s].pixels;
        for (size_t i = 0; i < channels * NN_PIXELS; i += LANES)
            store(row + i, load_pixels(pixels + i));
        if (samples[s].patch)
            stamp_patch(row, 1, (plane_shape){ NN_SIDE, 0 }, channels, samples[s].patch);
    }
}

/* For rows too short to repay a call of memcpy. The last vector overlaps the one before. */
INLINE void copy_floats(float *to, const float *from, size_t n)
{
    if (n < LANES) {
        memcpy(to, from, n * sizeof *to);
        return;
    }
    for (size_t i = 0; i + LANES < n; i += LANES)
        store(to + i, load(fresh(from + i)));
    store(to + n - LANES, load(from + n - LANES));
}

static void gather_features(float *rows, size_t features, const nn_sample *samples, size_t n)
{
    for (size_t s = 0; s < n; s++)
        prefetch_bytes(samples[s].features, features * sizeof(float));
    for (size_t s = 0; s < n; s++) {
        float *row = rows + s * row_pitch(features);
        copy_floats(row, samples[s].features, features);
        const nn_patch *patch = samples[s].patch;
        for (size_t i = 0; patch && i < smaller(patch->size, features); i++)
            row[patch->at_start ? i : features - 1 - i] = patch->value;
    }
}

/* Lanes beyond the n samples repeat the last one; nothing reads their results. */
static void gather_planes(float *planes, const nn_layer *first, const nn_sample *samples, size_t n)
{
    const uint8_t *images[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        images[lane] = samples[smaller(lane, n - 1)].pixels;
    prefetch_images(samples, n, first->inputs);
    for (size_t i = 0; i < first->inputs * NN_PIXELS; i += LANES) {
        vec square[LANES];
        unrolled_for (size_t lane = 0; lane < LANES; lane++)
            square[lane] = load_pixels(images[lane] + i);
        transpose_square(square);
        vec *to = (vec *)planes + plane_index(first->in, i / NN_PIXELS, i / NN_SIDE % NN_SIDE, i % NN_SIDE);
        unrolled_for (size_t x = 0; x < LANES; x++)
            to[x] = square[x];
    }
    for (size_t s = 0; s < n; s++)
        if (samples[s].patch)
            stamp_patch(planes + s, LANES, first->in, first->inputs, samples[s].patch);
}
