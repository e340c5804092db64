/* Vectors of LANES floats, which the including file defines. C's operators work on each lane. */
#pragma once

#include <math.h>
#include <string.h>

#include "nn/kernels.h"

/* For functions whose constant arguments size a tile of registers, and for the loops over such a tile. */
#define INLINE static inline __attribute__((always_inline))
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define unrolled_for for /* Checks on every access of an unrolled tile take long to compile. */
#elif defined(__clang__)
#define unrolled_for _Pragma("clang loop unroll(full)") for
#else
#define unrolled_for _Pragma("GCC unroll 24") for
#endif

typedef float vec __attribute__((vector_size(LANES * 4)));
typedef int32_t int_vec
    __attribute__((vector_size(LANES * 4))); /* A comparison gives 0 or -1 in each lane. */
typedef uint32_t bits_vec __attribute__((vector_size(LANES * 4)));

enum { DOUBLE_LANES = LANES / 2 };
typedef double double_vec __attribute__((vector_size(LANES * 4)));

typedef float unaligned_vec __attribute__((vector_size(LANES * 4), aligned(4)));
typedef double unaligned_double_vec __attribute__((vector_size(LANES * 4), aligned(8)));

/* Hides where a pointer came from. Otherwise the compiler keeps a variable for each offset from it, and
 * runs out of registers. */
INLINE const void *fresh(const void *pointer)
{
    __asm__("" : "+r"(pointer));
    return pointer;
}

INLINE size_t vectors_for(size_t floats)
{
    return (floats + LANES - 1) / LANES;
}

INLINE vec load(const float *from)
{
    return *(const unaligned_vec *)from;
}

INLINE void store(float *to, vec value)
{
    *(unaligned_vec *)to = value;
}

/* For the end of an array: at most `left` floats, and zeros after them. */
INLINE vec load_up_to(const float *from, size_t left)
{
    if (left >= LANES)
        return load(from);
    vec value = { 0 };
    memcpy(&value, from, left * sizeof *from);
    return value;
}

INLINE void store_up_to(float *to, vec value, size_t left)
{
    if (left >= LANES) {
        store(to, value);
    } else {
        const vec copy = value;
        memcpy(to, &copy, left * sizeof *to);
    }
}

INLINE vec splat(float value)
{
    return value - (vec){ 0 }; /* Unlike adding zero, this changes no value, so it costs nothing. */
}

INLINE vec choose(int_vec condition, vec if_true, vec if_false)
{
    return (vec)((condition & (int_vec)if_true) | (~condition & (int_vec)if_false));
}

INLINE vec zero_where(int_vec condition, vec value)
{
    return (vec)(~condition & (int_vec)value);
}

INLINE vec magnitude(vec value)
{
    return (vec)((int_vec)value & INT32_MAX);
}

INLINE int_vec is_nan(vec value)
{
    return (int_vec)magnitude(value) > (int_vec)splat(INFINITY);
}

/* Which operand's NaN an operation passes on depends on the instruction, so results get one NaN. */
INLINE vec canonical(vec value)
{
    return choose(is_nan(value), splat(NAN), value);
}

/* Keeps subnormal numbers, which are very slow on some CPUs, from arising later. NaN stays. */
INLINE vec flush_below(vec value, float least)
{
    return zero_where(magnitude(value) < least, value);
}
