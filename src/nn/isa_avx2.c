/* The kernels for AVX2 with FMA: 16 registers of 8 floats. isa_portable.c says what each primitive means. */
#ifdef __x86_64__
#include <immintrin.h>

enum {
    LANES = 8,
    CONV_TILE_CHANNELS = 3,
    INPUT_TILE_COLUMNS = 2,
    MATRIX_TILE_SUMS = 12,
    MATRIX_TILE_VECTORS = 4,
    GRADIENT_TILE_VECTORS = 12
};
#include "nn/kernels/types.h"

INLINE vec multiply_add(vec a, vec b, vec addend)
{
    return _mm256_fmadd_ps(a, b, addend);
}

INLINE vec plus_product(vec sum, vec a, vec b)
{
    __asm__("vfmadd231ps %2, %1, %0" : "+x"(sum) : "x"(a), "x"(b));
    return sum;
}

INLINE vec square_root(vec value)
{
    return _mm256_sqrt_ps(value);
}

INLINE vec relu(vec value)
{
    return _mm256_max_ps(splat(0), value);
}

INLINE uint16_t active_lanes(vec value)
{
    return (uint16_t)_mm256_movemask_ps(_mm256_cmp_ps(value, splat(0), _CMP_NLE_UQ));
}

INLINE vec keep_lanes(uint16_t lanes, vec value)
{
    const int_vec lane_bits = { 1, 2, 4, 8, 16, 32, 64, 128 };
    return zero_where(((int_vec)_mm256_set1_epi16((short)lanes) & lane_bits) == 0, value);
}

INLINE vec load_bytes(const uint8_t *from)
{
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadu_si64(from)));
}

INLINE double_vec load_doubles(const float *from)
{
    return _mm256_cvtps_pd(_mm_loadu_ps(from));
}

INLINE void order_pair(int_vec *low, int_vec *high)
{
    const __m256i a = (__m256i)*low, b = (__m256i)*high;
    *low = (int_vec)_mm256_min_epi32(a, b);
    *high = (int_vec)_mm256_max_epi32(a, b);
}

/* Transposes the four 4x4 quarters in place, then swaps the two that lie off the diagonal. */
INLINE void transpose_square(vec rows[LANES])
{
    vec quarters[LANES];
    unrolled_for (size_t i = 0; i < LANES; i += 4) {
        const vec front_even = _mm256_unpacklo_ps(rows[i], rows[i + 2]);
        const vec back_even = _mm256_unpackhi_ps(rows[i], rows[i + 2]);
        const vec front_odd = _mm256_unpacklo_ps(rows[i + 1], rows[i + 3]);
        const vec back_odd = _mm256_unpackhi_ps(rows[i + 1], rows[i + 3]);
        quarters[i] = _mm256_unpacklo_ps(front_even, front_odd);
        quarters[i + 1] = _mm256_unpackhi_ps(front_even, front_odd);
        quarters[i + 2] = _mm256_unpacklo_ps(back_even, back_odd);
        quarters[i + 3] = _mm256_unpackhi_ps(back_even, back_odd);
    }
    unrolled_for (size_t i = 0; i < 4; i++) {
        rows[i] = _mm256_permute2f128_ps(quarters[i], quarters[i + 4], 0x20);
        rows[i + 4] = _mm256_permute2f128_ps(quarters[i], quarters[i + 4], 0x31);
    }
}

#include "nn/kernels/table.h"

const nn_kernels nn_kernels_avx2 = KERNEL_TABLE("avx2");
#endif
