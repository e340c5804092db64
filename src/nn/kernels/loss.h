/* Softmax cross-entropy, with a sample in each lane. */
#pragma once

#include "nn/kernels/functions.h"

/* Vectors from one class's logits to the next's. */
enum { NEXT_CLASS = CHUNK / LANES };

typedef struct {
    int_vec label, prediction;
    vec label_logit; /* Less the greatest logit. */
    vec total;       /* Of the exponentials. */
} softmax_summary;

/* Replaces each logit by the exponential of its distance from the greatest. */
static softmax_summary exponentiate(vec *logits, size_t classes, const nn_sample *samples, size_t n)
{
    softmax_summary summary = { 0 };
    for (size_t s = 0; s < n; s++)
        summary.label[s] = (int32_t)samples[s].label;
    vec greatest = logits[0];
    for (int32_t c = 1; c < (int32_t)classes; c++) {
        /* As in PyTorch, the first NaN counts as the maximum. */
        const int_vec wins = ~(logits[c * NEXT_CLASS] <= greatest) & ~is_nan(greatest);
        greatest = choose(wins, logits[c * NEXT_CLASS], greatest);
        summary.prediction = (wins & c) | (~wins & summary.prediction);
    }
    for (int32_t c = 0; c < (int32_t)classes; c++) {
        const vec shifted = logits[c * NEXT_CLASS] - greatest;
        summary.label_logit = choose(summary.label == c, shifted, summary.label_logit);
        logits[c * NEXT_CLASS] = exp_of_negative(shifted);
        summary.total += logits[c * NEXT_CLASS];
    }
    return summary;
}

static void loss_gradient(float *logits, size_t classes, const nn_sample *samples, size_t n, float scale)
{
    vec *values = (vec *)logits;
    const softmax_summary summary = exponentiate(values, classes, samples, n);
    for (int32_t c = 0; c < (int32_t)classes; c++)
        values[c * NEXT_CLASS] =
            (values[c * NEXT_CLASS] / summary.total - zero_where(summary.label != c, splat(1))) * scale;
}

static void score(float *logits, size_t classes, const nn_sample *samples, size_t n, uint32_t *predictions,
                  float *losses)
{
    const softmax_summary summary = exponentiate((vec *)logits, classes, samples, n);
    store_up_to(losses, canonical(logarithm(summary.total) - summary.label_logit), n);
    for (size_t s = 0; s < n; s++)
        predictions[s] = (uint32_t)summary.prediction[s];
}
