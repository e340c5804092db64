/* Pillow filters the rows and then the columns with a triangle, in 22-bit fixed point, and rounds each pass
 * to bytes. */
#include "data/images/resize.h"

#include <math.h>
#include <string.h>

enum { SIDE = RESIZED_SIDE, WEIGHT_BITS = 22, MAX_TAPS = 2 * RESIZE_MAX_SIDE / SIDE + 1 };

/* When no side shrinks, each weight is a multiple of 1/64, so 16-bit sums are exact. */
enum { SHORT_WEIGHT_BITS = 6, SHORT_HALF = 1 << (SHORT_WEIGHT_BITS - 1) };

enum { BLOCK = 8, N_BLOCKS = SIDE / BLOCK };
typedef uint16_t block __attribute__((vector_size(BLOCK * sizeof(uint16_t))));

typedef struct {
    size_t first, count;
    uint32_t weights[MAX_TAPS];
} taps;

struct resizer {
    size_t height, width;
    taps across[SIDE], down[SIDE];
    /* For enlarging: diagonals[d][x] weighs input x - d in output x. Whole rows then multiply as vectors. */
    uint16_t diagonals[SIDE][SIDE];
};

static taps taps_for(size_t position, size_t length)
{
    const double scale = (double)length / SIDE, reach = MAX(scale, 1), slope = 1 / reach;
    const double centre = ((double)position + 0.5) * scale;
    taps result = { .first = (size_t)MAX(centre - reach + 0.5, 0) };
    result.count = MIN((size_t)(centre + reach + 0.5), length) - result.first;
    double weights[MAX_TAPS], total = 0;
    for (size_t t = 0; t < result.count; t++) {
        weights[t] = MAX(1 - fabs(((double)(result.first + t) - centre + 0.5) * slope), 0);
        total += weights[t];
    }
    for (size_t t = 0; t < result.count; t++)
        result.weights[t] = (uint32_t)lround(weights[t] / total * (1 << WEIGHT_BITS));
    return result;
}

static uint16_t short_weight(const taps *filter, size_t tap)
{
    return filter->weights[tap] >> (WEIGHT_BITS - SHORT_WEIGHT_BITS);
}

static gboolean only_enlarges(const resizer *plan)
{
    return plan->height <= SIDE && plan->width <= SIDE;
}

resizer *resizer_new(size_t height, size_t width)
{
    resizer *plan = g_new0(resizer, 1);
    plan->height = height;
    plan->width = width;
    for (size_t i = 0; i < SIDE; i++) {
        plan->across[i] = taps_for(i, width);
        plan->down[i] = taps_for(i, height);
        const taps *filter = &plan->across[i];
        for (size_t t = 0; only_enlarges(plan) && t < filter->count && filter->first + t <= i; t++)
            plan->diagonals[i - filter->first - t][i] = short_weight(filter, t);
    }
    return plan;
}

static block load_block(const uint16_t *values)
{
    block loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

/* Filters one block of columns in every row. Only a few diagonals cross a block. */
static void enlarge_columns(const resizer *plan, size_t b, const uint16_t *in, block rows[][N_BLOCKS])
{
    const size_t x = b * BLOCK, height = plan->height, width = plan->width;
    const size_t last = x + BLOCK - 1, highest = last - plan->across[last].first;
    const size_t lowest = MAX(x - plan->across[x].first, 1) - 1;
    for (size_t y = 0; y < height; y++)
        rows[y][b] = (block){ 0 } + SHORT_HALF;
    for (size_t d = lowest; d <= highest; d++) {
        const block weights = load_block(&plan->diagonals[d][x]);
        for (size_t y = 0; y < height; y++)
            rows[y][b] += weights * load_block(in + y * width + x - d);
    }
}

static void enlarge(const resizer *plan, const uint8_t *restrict in, uint8_t *restrict out)
{
    /* The margins are read only under weights of zero. */
    uint8_t bytes[RESIZED_PIXELS] = { 0 };
    uint16_t wide[SIDE + RESIZED_PIXELS];
    memcpy(bytes, in, plan->height * plan->width);
    memset(wide, 0, SIDE * sizeof *wide);
    for (size_t i = 0; i < RESIZED_PIXELS; i++)
        wide[SIDE + i] = bytes[i];
    block rows[SIDE + 1][N_BLOCKS];
    memset(rows[plan->height], 0, sizeof rows[0]);
    for (size_t b = 0; b < N_BLOCKS; b++)
        enlarge_columns(plan, b, wide + SIDE, rows);
    for (size_t y = 0; y < SIDE; y++) {
        const taps *filter = &plan->down[y];
        const block *upper = rows[filter->first], *lower = rows[filter->first + 1];
        const uint16_t above = short_weight(filter, 0), below = short_weight(filter, 1);
#pragma GCC unroll 4
        for (size_t b = 0; b < N_BLOCKS; b++) {
            const block sum = (upper[b] >> SHORT_WEIGHT_BITS) * above +
                              (lower[b] >> SHORT_WEIGHT_BITS) * below + SHORT_HALF;
            memcpy(wide + y * SIDE + b * BLOCK, &sum, sizeof sum);
        }
    }
    for (size_t i = 0; i < RESIZED_PIXELS; i++)
        out[i] = wide[i] >> SHORT_WEIGHT_BITS;
}

static uint8_t filter_line(const taps *filter, const uint8_t *line, size_t stride)
{
    uint32_t sum = 1 << (WEIGHT_BITS - 1);
    for (size_t t = 0; t < filter->count; t++)
        sum += filter->weights[t] * line[(filter->first + t) * stride];
    return sum >> WEIGHT_BITS;
}

static void resample(const resizer *plan, const uint8_t *in, uint8_t *out)
{
    uint8_t rows[RESIZE_MAX_SIDE * SIDE];
    for (size_t i = 0; i < plan->height * SIDE; i++)
        rows[i] = filter_line(&plan->across[i % SIDE], in + i / SIDE * plan->width, 1);
    for (size_t i = 0; i < RESIZED_PIXELS; i++)
        out[i] = filter_line(&plan->down[i / SIDE], rows + i % SIDE, SIDE);
}

void resizer_apply(const resizer *plan, const uint8_t *in, uint8_t *out)
{
    if (plan->height == SIDE && plan->width == SIDE)
        memcpy(out, in, RESIZED_PIXELS);
    else if (only_enlarges(plan))
        enlarge(plan, in, out);
    else
        resample(plan, in, out);
}
