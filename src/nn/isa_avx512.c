/* The kernels for AVX-512: 32 registers of 16 floats. isa_portable.c says what each primitive means. */
#ifdef __x86_64__
#include <immintrin.h>

enum {
    LANES = 16,
    CONV_TILE_CHANNELS = 6,
    INPUT_TILE_COLUMNS = 4,
    MATRIX_TILE_SUMS = 16,
    MATRIX_TILE_VECTORS = 2,
    GRADIENT_TILE_VECTORS = 8
};
#include "nn/kernels/types.h"

INLINE vec multiply_add(vec a, vec b, vec addend)
{
    return _mm512_fmadd_ps(a, b, addend);
}

INLINE vec plus_product(vec sum, vec a, vec b)
{
    __asm__("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
}

INLINE vec square_root(vec value)
{
    return _mm512_sqrt_ps(value);
}

INLINE vec relu(vec value)
{
    return _mm512_max_ps(splat(0), value);
}

INLINE uint16_t active_lanes(vec value)
{
    return _mm512_cmp_ps_mask(value, splat(0), _CMP_NLE_UQ);
}

INLINE vec keep_lanes(uint16_t lanes, vec value)
{
    return _mm512_maskz_mov_ps(lanes, value);
}

INLINE vec load_bytes(const uint8_t *from)
{
    return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)from)));
}

INLINE double_vec load_doubles(const float *from)
{
    return _mm512_cvtps_pd(_mm256_loadu_ps(from));
}

INLINE void order_pair(int_vec *low, int_vec *high)
{
    const __m512i a = (__m512i)*low, b = (__m512i)*high;
    *low = (int_vec)_mm512_min_epi32(a, b);
    *high = (int_vec)_mm512_max_epi32(a, b);
}

/* Interleaving the top half of the rows with the bottom half, four times over, transposes them. */
INLINE void transpose_square(vec rows[LANES])
{
    const int_vec front = { 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23 }, back = front + 8;
    unrolled_for (int round = 0; round < 4; round++) {
        vec mixed[LANES];
        unrolled_for (size_t i = 0; i < LANES / 2; i++) {
            mixed[2 * i] = _mm512_permutex2var_ps(rows[i], (__m512i)front, rows[i + LANES / 2]);
            mixed[2 * i + 1] = _mm512_permutex2var_ps(rows[i], (__m512i)back, rows[i + LANES / 2]);
        }
        unrolled_for (size_t i = 0; i < LANES; i++)
            rows[i] = mixed[i];
    }
}

#include "nn/kernels/table.h"

const nn_kernels nn_kernels_avx512 = KERNEL_TABLE("avx512");
#endif
