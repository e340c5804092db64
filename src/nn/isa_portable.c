/* The kernels for any CPU. These primitives define what the other instruction sets must compute. */
enum {
    LANES = 4,
    CONV_TILE_CHANNELS = 2,
    INPUT_TILE_COLUMNS = 2,
    MATRIX_TILE_SUMS = 8,
    MATRIX_TILE_VECTORS = 2,
    GRADIENT_TILE_VECTORS = 4
};
#include "nn/kernels/types.h"

#include "nn/kernels/portable_fma.h"

/* For the sums of a tile. The x86 versions name the instruction, or the compiler shuffles and spills them. */
INLINE vec plus_product(vec sum, vec a, vec b)
{
    return multiply_add(a, b, sum);
}

INLINE vec square_root(vec value)
{
    return (vec){ sqrtf(value[0]), sqrtf(value[1]), sqrtf(value[2]), sqrtf(value[3]) };
}

/* NaN passes, as in PyTorch. */
INLINE vec relu(vec value)
{
    return zero_where(value < 0, value);
}

/* A bit for each lane through which ReLU passes a gradient: those that are positive or NaN. */
INLINE uint16_t active_lanes(vec value)
{
    const int_vec bits = ~(value <= 0) & (int_vec){ 1, 2, 4, 8 };
    return (uint16_t)(bits[0] | bits[1] | bits[2] | bits[3]);
}

/* Zero in the lanes whose bit is clear. */
INLINE vec keep_lanes(uint16_t lanes, vec value)
{
    return zero_where(((int_vec){ 1, 2, 4, 8 } & lanes) == 0, value);
}

INLINE vec load_bytes(const uint8_t *from)
{
    return (vec){ from[0], from[1], from[2], from[3] };
}

INLINE double_vec load_doubles(const float *from)
{
    return (double_vec){ from[0], from[1] };
}

/* Leaves each lane's lesser value in `low` and its greater in `high`. */
INLINE void order_pair(int_vec *low, int_vec *high)
{
    const int_vec swap = (*low ^ *high) & (*low > *high);
    *low ^= swap;
    *high ^= swap;
}

INLINE void transpose_square(vec rows[LANES])
{
    const vec a = rows[0], b = rows[1], c = rows[2], d = rows[3];
    unrolled_for (size_t i = 0; i < LANES; i++)
        rows[i] = (vec){ a[i], b[i], c[i], d[i] };
}

#include "nn/kernels/table.h"

const nn_kernels nn_kernels_portable = KERNEL_TABLE("portable");
