/* The gradient of two dense layers that end in one number: a prediction, or the difference of two logits.
 *
 * A hidden unit's delta is then its weight in that number, times the sample's slope, where ReLU lets it
 * through. So the units differ only in which samples they add up. Every subset of four samples is added up
 * once, and a unit takes one such sum in place of four samples. */
#pragma once

#include "nn/kernels/dense_gradient.h"

enum {
    GROUP = 4, /* It is part of the order of sums. */
    SUBSETS = 1 << GROUP,
    SUBSET_VECTORS =
        LANES > 8 ? 2 : 4, /* All groups' sums then fill at most half of the first-level cache. */
};

typedef vec subset_sums[SUBSETS][SUBSET_VECTORS];

/* Vector `v` of a group's sums, of which `n` samples may be left. A sample outside a subset still counts zero
 * times, so that an infinity or a NaN in it spreads. */
INLINE void add_up_subsets(subset_sums sums, size_t v, const float *rows, size_t pitch, const float *slopes,
                           size_t n)
{
    vec inputs[GROUP], subsets[SUBSETS];
    subsets[0] = splat(0);
    unrolled_for (size_t s = 0; s < GROUP; s++) {
        inputs[s] = s < n ? load(rows + s * pitch + v * LANES) : splat(0);
        subsets[0] = multiply_add(inputs[s], splat(0), subsets[0]);
    }
    unrolled_for (size_t s = 0; s < GROUP; s++)
        unrolled_for (size_t i = 0; i < 1U << s; i++)
            subsets[i + (1U << s)] = multiply_add(splat(slopes[s]), inputs[s], subsets[i]);
    unrolled_for (size_t i = 0; i < SUBSETS; i++)
        sums[i][v] = subsets[i];
}

/* The sum of one group's active samples. Written so, its place takes a shift and a mask. */
INLINE const vec *subset_of(const void *groups, size_t group, uint64_t active)
{
    const size_t size = SUBSET_VECTORS * sizeof(vec);
    const char *subset =
        fresh((const char *)groups + ((active * size >> group * GROUP) & (SUBSETS - 1) * size));
    return (const vec *)(subset + group * sizeof(subset_sums));
}

/* As gradient_strip. */
INLINE void hidden_strip(const nn_layer *layers, dense_job job, weight_update update, const float *slopes,
                         size_t first, size_t vectors)
{
    const nn_layer layer = layers[0], last = layers[1];
    const size_t pitch = row_pitch(layer.inputs);
    _Alignas(64) subset_sums groups[CHUNK / GROUP];
    for (size_t s = 0; s < job.n_samples; s += GROUP)
        for (size_t v = 0; v < vectors; v++)
            add_up_subsets(groups[s / GROUP], v, job.rows + s * pitch + first, pitch, slopes + s,
                           job.n_samples - s);
    const float *onward = job.weights + last.weights;
    for (size_t output = 0; output < layer.outputs; output++, onward++) {
        const sample_set active = job.contributors[output];
        vec sums[SUBSET_VECTORS];
        unrolled_for (size_t group = 0; group < CHUNK / GROUP; group++) {
            if (group > 0 && group * GROUP >= job.n_samples)
                break;
            const vec *subset = subset_of(groups, group, active);
            unrolled_for (size_t v = 0; v < vectors; v++)
                sums[v] = group ? sums[v] + subset[v] : subset[v];
        }
        const float weight = last.outputs == 2 ? *onward - onward[row_pitch(last.inputs)] : *onward;
        unrolled_for (size_t v = 0; v < vectors; v++)
            sums[v] *= weight;
        apply_gradient(&layer, &update, sums, output, first, vectors);
    }
}

/* Adds the second half to the first until one is left. Done across vectors and then across lanes, that is the
 * same order for any number of lanes. */
INLINE vec fold(vec *terms, size_t n)
{
    unrolled_for (size_t round = 1; round <= (size_t)__builtin_ctzl(n); round++)
        unrolled_for (size_t i = 0; i < n >> round; i++)
            terms[i] += terms[i + (n >> round)];
    return *terms;
}

/* From the hidden units' columns, which need not become rows. */
INLINE void last_layer_update(nn_layer last, dense_job job, weight_update update, const float *slopes)
{
    const sample_set present = present_samples(&job);
    for (size_t first = 0; first < last.inputs + 1; first += LANES) {
        vec square[LANES];
        unrolled_for (size_t i = 0; i < LANES; i++) {
            vec terms[CHUNK / LANES];
            unrolled_for (size_t s = 0; s < CHUNK; s += LANES) {
                const vec term = load(job.output + (first + i) * CHUNK + s) * load(slopes + s);
                terms[s / LANES] = job.n_samples == CHUNK ? term : keep_lanes((uint16_t)(present >> s), term);
            }
            square[i] = fold(terms, CHUNK / LANES);
        }
        transpose_square(square);
        const vec sum = fold(square, LANES);
        for (size_t output = 0; output < last.outputs; output++)
            apply_gradient(&last, &update, (vec[]){ output ? -sum : sum }, output, first, 1);
    }
}

INLINE void update_both(const nn_layer *layers, dense_job job, const weight_update *update,
                        const float *slopes, size_t n_samples)
{
    job.n_samples = n_samples;
    const size_t width = layers->inputs + 1; /* With the bias. */
    for (size_t first = 0; first < width; first += SUBSET_VECTORS * LANES) {
        const size_t wanted = smaller(SUBSET_VECTORS, vectors_for(width - first));
        unrolled_for (size_t vectors = 1; vectors <= SUBSET_VECTORS; vectors++)
            if (vectors == wanted)
                hidden_strip(layers, job, *update, slopes, first, vectors);
    }
    last_layer_update(layers[1], job, *update, slopes);
}

static void two_layer_update(const nn_layer *layers, const dense_job *job, const weight_update *update)
{
    /* The gradients of two logits are each other's negatives, but for rounding. */
    float slopes[CHUNK];
    for (size_t s = 0; s < CHUNK; s += LANES) {
        const vec slope = load(job->delta + s);
        store(slopes + s, layers[1].outputs == 2 ? (slope - load(job->delta + CHUNK + s)) / 2 : slope);
    }
    find_contributors(job, job->output, layers->outputs, 0);
    if (job->n_samples == CHUNK) /* The usual size is compiled by itself. */
        update_both(layers, *job, update, slopes, CHUNK);
    else
        update_both(layers, *job, update, slopes, job->n_samples);
}
