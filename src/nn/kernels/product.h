/* The matrix product of a dense layer's weights and one chunk's columns. */
#pragma once

#include "nn/kernels/gather.h"

enum {
    MATRIX_TILE_ROWS = 8, /* At most: each takes a register for its address. */
    DEPTH_BLOCK = 128,    /* Features whose columns stay in the first-level cache while the weights pass. */
};

/* What happens to the finished sums on their way to the result. */
typedef enum {
    KEEP_SUMS,
    ADD_BIAS, /* It follows the row's weights. */
    ADD_BIAS_RECTIFY,
    ZERO_WHERE_INACTIVE, /* Where the result holds an output of ReLU that lets no gradient through. */
} finish;

/* result[row][sample] is the sum, in order of depth, of weights[row][depth] * columns[depth][sample].
 * The weights are broadcast, so the steps may read them either way round. */
typedef struct {
    size_t rows, depth, n_samples;
    const float *weights;
    size_t row_step, depth_step;
    const float *columns;
    float *result;
    finish finish;
    float *first_sums;         /* With a bias: receives the first row as it is without. */
    upcoming_samples upcoming; /* Fetched a few at a time, so that no load has to wait for them. */
} product;

/* With `resumes`, the sums go on from what the result holds. */
INLINE void multiply_tile(const product *p, bool resumes, size_t row, size_t rows, size_t vectors)
{
    const float *weights = p->weights + row * p->row_step, *column = p->columns;
    float *result = p->result + row * CHUNK;
    vec sums[MATRIX_TILE_ROWS][MATRIX_TILE_VECTORS];
    unrolled_for (size_t r = 0; r < rows; r++)
        unrolled_for (size_t v = 0; v < vectors; v++)
            sums[r][v] = resumes ? load(result + r * CHUNK + v * LANES) : splat(0);
    for (size_t k = 0; k < p->depth; k++, weights += p->depth_step, column += CHUNK) {
        unrolled_for (size_t sum = 0; sum < rows * vectors; sum++) {
            /* The fewer of weights and vectors stay in registers while the others pass by. */
            const size_t r = rows > vectors ? sum / vectors : sum % rows;
            const size_t v = rows > vectors ? sum % vectors : sum / rows;
            sums[r][v] = plus_product(sums[r][v], splat(weights[r * p->row_step]), load(column + v * LANES));
        }
    }
#define STORE_EACH(value) \
    unrolled_for (size_t r = 0; r < rows; r++) \
        unrolled_for (size_t v = 0; v < vectors; v++) \
    store(result + r * CHUNK + v * LANES, value)
    if (row == 0 && p->first_sums)
        unrolled_for (size_t v = 0; v < vectors; v++)
            store(p->first_sums + v * LANES, sums[0][v]);
    if (p->finish == ADD_BIAS_RECTIFY)
        STORE_EACH(relu(sums[r][v] + weights[r * p->row_step]));
    else if (p->finish == ADD_BIAS)
        STORE_EACH(sums[r][v] + weights[r * p->row_step]);
    else if (p->finish == ZERO_WHERE_INACTIVE)
        STORE_EACH(zero_where(load(result + r * CHUNK + v * LANES) <= 0, sums[r][v]));
    else
        STORE_EACH(sums[r][v]);
#undef STORE_EACH
}

/* This block's features of the next `count` upcoming samples. `done` is the depth of the blocks before. */
INLINE void fetch_upcoming(product *p, size_t done, size_t count)
{
    upcoming_samples *next = &p->upcoming;
    for (; count > 0 && next->n > 0; count--, next->n--, next->samples++)
        prefetch_bytes(next->samples->pixels + done * next->feature_size, p->depth * next->feature_size);
}

/* Every row, for the next `vectors` vectors of samples. */
INLINE void multiply_strip(product *p, size_t done, size_t vectors)
{
    const size_t rows = smaller(MATRIX_TILE_SUMS / vectors, MATRIX_TILE_ROWS);
    size_t row = 0;
    for (; row + rows <= p->rows; row += rows) {
        fetch_upcoming(p, done, (rows + 3) / 4);
        multiply_tile(p, done > 0, row, rows, vectors);
    }
    fetch_upcoming(p, done, CHUNK);
    for (; row + 2 <= p->rows; row += 2)
        multiply_tile(p, done > 0, row, 2, vectors);
    if (row < p->rows)
        multiply_tile(p, done > 0, row, 1, vectors);
    p->columns += vectors * LANES;
    p->result += vectors * LANES;
    if (p->first_sums)
        p->first_sums += vectors * LANES;
}

static void multiply_block(product p, size_t done)
{
    size_t vectors = vectors_for(p.n_samples);
    for (; vectors >= MATRIX_TILE_VECTORS; vectors -= MATRIX_TILE_VECTORS)
        multiply_strip(&p, done, MATRIX_TILE_VECTORS);
    if (MATRIX_TILE_VECTORS > 2 && vectors >= 2)
        multiply_strip(&p, done, 2);
    if (vectors % 2 == 1)
        multiply_strip(&p, done, 1);
}

static void multiply(product whole)
{
    /* Unfinished sums would take the place of the outputs of ReLU. */
    const size_t most = whole.finish == ZERO_WHERE_INACTIVE ? whole.depth : DEPTH_BLOCK;
    for (size_t done = 0; done < whole.depth; done += most) {
        product block = whole;
        block.depth = smaller(most, whole.depth - done);
        block.weights += done * whole.depth_step;
        block.columns += done * CHUNK;
        if (done + most < whole.depth)
            block.finish = KEEP_SUMS;
        multiply_block(block, done);
    }
}
