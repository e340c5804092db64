/* The matrix product of a dense layer's weights and one chunk's columns. */
#pragma once

#include "nn/kernels/types.h"

enum {
    MATRIX_TILE_ROWS = 8, /* At most: each takes a register for its address. */
    DEPTH_BLOCK = 128,    /* Features whose columns stay in the first-level cache while the weights pass. */
};

/* result[row][sample] is the sum, in order of depth, of weights[row][depth] * columns[depth][sample].
 * The weights are broadcast, so the steps may read them either way round. */
typedef struct {
    size_t rows, depth, n_samples;
    const float *weights;
    size_t row_step, depth_step;
    const float *columns;
    float *result;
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
    unrolled_for (size_t r = 0; r < rows; r++)
        unrolled_for (size_t v = 0; v < vectors; v++)
            store(result + r * CHUNK + v * LANES, sums[r][v]);
}

/* Every row, for the next `vectors` vectors of samples. */
INLINE void multiply_strip(product *p, bool resumes, size_t vectors)
{
    const size_t rows = smaller(MATRIX_TILE_SUMS / vectors, MATRIX_TILE_ROWS);
    size_t row = 0;
    for (; row + rows <= p->rows; row += rows)
        multiply_tile(p, resumes, row, rows, vectors);
    for (; row + 2 <= p->rows; row += 2)
        multiply_tile(p, resumes, row, 2, vectors);
    if (row < p->rows)
        multiply_tile(p, resumes, row, 1, vectors);
    p->columns += vectors * LANES;
    p->result += vectors * LANES;
}

static void multiply_block(product p, bool resumes)
{
    size_t vectors = vectors_for(p.n_samples);
    for (; vectors >= MATRIX_TILE_VECTORS; vectors -= MATRIX_TILE_VECTORS)
        multiply_strip(&p, resumes, MATRIX_TILE_VECTORS);
    if (MATRIX_TILE_VECTORS > 2 && vectors >= 2)
        multiply_strip(&p, resumes, 2);
    if (vectors % 2 == 1)
        multiply_strip(&p, resumes, 1);
}

static void multiply(product whole)
{
    for (size_t done = 0; done < whole.depth; done += DEPTH_BLOCK) {
        product block = whole;
        block.depth = smaller(DEPTH_BLOCK, whole.depth - done);
        block.weights += done * whole.depth_step;
        block.columns += done * CHUNK;
        multiply_block(block, done > 0);
    }
}
