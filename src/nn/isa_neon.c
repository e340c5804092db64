/* The kernels for 64-bit Arm: 32 registers of 4 floats. isa_portable.c says what each primitive means. */
#ifdef __aarch64__
#include <arm_neon.h>

enum {
    LANES = 4,
    CONV_TILE_CHANNELS = 6,
    INPUT_TILE_COLUMNS = 4,
    MATRIX_TILE_SUMS = 16,
    MATRIX_TILE_VECTORS = 4,
    GRADIENT_TILE_VECTORS = 12
};
#include "nn/kernels/types.h"

static const uint32x4_t lane_bits = { 1, 2, 4, 8 };

INLINE vec multiply_add(vec a, vec b, vec addend)
{
    return vfmaq_f32(addend, a, b);
}

INLINE vec plus_product(vec sum, vec a, vec b)
{
    return vfmaq_f32(sum, a, b);
}

INLINE vec square_root(vec value)
{
    return vsqrtq_f32(value);
}

/* Arm's maximum would turn -0 into 0, which the other instruction sets do not. */
INLINE vec relu(vec value)
{
    return zero_where((int_vec)vcltzq_f32(value), value);
}

INLINE uint16_t active_lanes(vec value)
{
    return (uint16_t)vaddvq_u32(vbicq_u32(lane_bits, vclezq_f32(value)));
}

INLINE vec keep_lanes(uint16_t lanes, vec value)
{
    return (vec)vandq_u32(vtstq_u32(vdupq_n_u32(lanes), lane_bits), (uint32x4_t)value);
}

INLINE vec load_bytes(const uint8_t *from)
{
    uint32_t four;
    memcpy(&four, from, sizeof four);
    return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(four)))));
}

INLINE double_vec load_doubles(const float *from)
{
    return vcvt_f64_f32(vld1_f32(from));
}

INLINE void order_pair(int_vec *low, int_vec *high)
{
    const int32x4_t a = *low, b = *high;
    *low = vminq_s32(a, b);
    *high = vmaxq_s32(a, b);
}

/* Interleaving the top half of the rows with the bottom half, twice over, transposes them. */
INLINE void transpose_square(vec rows[LANES])
{
    const float32x4x2_t even = vzipq_f32(rows[0], rows[2]), odd = vzipq_f32(rows[1], rows[3]);
    unrolled_for (size_t i = 0; i < 2; i++) {
        rows[2 * i] = vzip1q_f32(even.val[i], odd.val[i]);
        rows[2 * i + 1] = vzip2q_f32(even.val[i], odd.val[i]);
    }
}

#include "nn/kernels/table.h"

const nn_kernels nn_kernels_neon = KERNEL_TABLE("neon");
#endif
