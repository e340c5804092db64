/* exp, log and the sigmoid on vectors, from operations that round alike everywhere. Good to a few ulp. */
#pragma once

#include "nn/kernels/types.h"

/* Probabilities and gradients below this count as zero. Their products with weights stay normal. */
#define NEGLIGIBLE 0x1p-64F

/* The coefficients start with the highest power's. */
INLINE vec polynomial(vec x, const float *coefficients, size_t n)
{
    vec sum = splat(coefficients[0]);
    unrolled_for (size_t i = 1; i < n; i++)
        sum = multiply_add(sum, x, splat(coefficients[i]));
    return sum;
}
#define POLYNOMIAL(x, coefficients) polynomial(x, coefficients, sizeof coefficients / sizeof *coefficients)

/* Replaces each of n <= TOGETHER values, which are at most 0 or NaN. A negligible result is zero.
 * Each step waits for the one before, so several vectors take the steps together. */
enum { TOGETHER = 4 };
INLINE void exp_of_negatives(vec *x, size_t n)
{
    static const float taylor[] = { 1.F / 5040, 1.F / 720, 1.F / 120, 1.F / 24, 1.F / 6, 1.F / 2, 1, 1 };
    const float ln2_high = 0x1.62e4p-1F, ln2_low = 0x1.7f7d1cp-20F;
    const float rounder = 0x1.8p23F; /* Adding it rounds to an integer, which lands in the low bits. */
    vec power_of_two[TOGETHER], rest[TOGETHER];
    unrolled_for (size_t i = 0; i < n; i++) {
        const int_vec vanishes = x[i] < -44.F;
        const vec kept = zero_where(vanishes, x[i]);
        const vec shifted = multiply_add(kept, splat((float)M_LOG2E), splat(rounder)),
                  exponent = shifted - rounder;
        rest[i] = multiply_add(exponent, splat(-ln2_low), multiply_add(exponent, splat(-ln2_high), kept));
        power_of_two[i] = zero_where(vanishes, (vec)(((bits_vec)shifted + 127) << 23));
        x[i] = splat(taylor[0]);
    }
    unrolled_for (size_t term = 1; term < sizeof taylor / sizeof *taylor; term++)
        unrolled_for (size_t i = 0; i < n; i++)
            x[i] = multiply_add(x[i], rest[i], splat(taylor[term]));
    unrolled_for (size_t i = 0; i < n; i++)
        x[i] *= power_of_two[i];
}

INLINE vec exp_of_negative(vec x)
{
    exp_of_negatives(&x, 1);
    return x;
}

/* For positive normal x, or NaN. */
INLINE vec logarithm(vec x)
{
    static const float atanh_series[] = { 2.F / 9, 2.F / 7, 2.F / 5, 2.F / 3, 2 };
    /* x = mantissa * 2^exponent, with the mantissa between sqrt(1/2) and sqrt(2). */
    const int_vec exponent = (int_vec)((bits_vec)x - (bits_vec)splat((float)M_SQRT1_2)) >> 23;
    const vec mantissa = (vec)((bits_vec)x - ((bits_vec)exponent << 23));
    const vec ratio = (mantissa - 1) / (mantissa + 1);
    const vec result = multiply_add(__builtin_convertvector(exponent, vec), splat((float)M_LN2),
                                    ratio * POLYNOMIAL(ratio * ratio, atanh_series));
    return choose(is_nan(x), x, result);
}

INLINE void sigmoids(vec out[TOGETHER], const vec x[TOGETHER])
{
    unrolled_for (size_t i = 0; i < TOGETHER; i++)
        out[i] = (vec)((int_vec)x[i] | INT32_MIN);
    exp_of_negatives(out, TOGETHER);
    unrolled_for (size_t i = 0; i < TOGETHER; i++)
        out[i] = choose(x[i] < 0, out[i], splat(1)) / (1 + out[i]);
}
