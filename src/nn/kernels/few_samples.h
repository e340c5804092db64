/* The sums of product.h for so few samples that most lanes would idle. Here each lane is a row. */
#pragma once

#include "nn/kernels/product.h"

/* A sum waits for its last term, so two squares of weights take turns. */
enum { FEW_SQUARES = 2, FEW_SAMPLES = LANES > 4 ? 4 : 2 };

/* FEW_SQUARES * LANES rows from `row`, for a depth of whole vectors. */
INLINE void multiply_rows(const product *p, size_t row, size_t n)
{
    vec sums[FEW_SQUARES][FEW_SAMPLES] = { 0 };
    for (size_t k = 0; k < p->depth; k += LANES)
        unrolled_for (size_t i = 0; i < FEW_SQUARES; i++) {
            vec square[LANES];
            load_transposed(square, fresh(p->weights + (row + i * LANES) * p->row_step + k), p->row_step);
            const float *column = fresh(p->columns + k * CHUNK);
            unrolled_for (size_t j = 0; j < LANES; j++)
                unrolled_for (size_t s = 0; s < n; s++)
                    sums[i][s] = multiply_add(square[j], splat(column[j * CHUNK + s]), sums[i][s]);
        }
    for (size_t i = 0; i < FEW_SQUARES * LANES; i++)
        for (size_t s = 0; s < n; s++)
            p->result[(row + i) * CHUNK + s] = sums[i / LANES][s][i % LANES];
}

static bool has_few_samples(const product *p)
{
    return p->n_samples <= FEW_SAMPLES && p->rows % (FEW_SQUARES * LANES) == 0 && p->depth > LANES;
}

/* The usual kernel adds the terms after the last whole vector, and finishes the sums. */
static void multiply_few_samples(product whole)
{
    product most = whole;
    most.depth -= whole.depth % LANES;
    fetch_upcoming(&whole, 0, FEW_SAMPLES);
    for (size_t row = 0; row < whole.rows; row += FEW_SQUARES * LANES)
        unrolled_for (size_t n = 1; n <= FEW_SAMPLES; n++)
            if (n == whole.n_samples)
                multiply_rows(&most, row, n);
    whole.depth -= most.depth;
    whole.weights += most.depth;
    whole.columns += most.depth * CHUNK;
    multiply_block(whole, most.depth);
}
