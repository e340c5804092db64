/* The kernels of one instruction set. docs/kernels.md explains the layouts and why the bits are equal.
 *
 * "Rows" are [sample][row_pitch(features)], and "columns" are [feature][CHUNK]. In both, a feature that is
 * always one follows the others; the bias is its weight. "Planes" are [channel][row][column][lane] and hold
 * one group of samples, a sample in each lane of a vector. */
#pragma once

#include "nn/layer.h"

/* One convolution's buffers for one group. */
typedef struct {
    const float *weights; /* The whole network's. */
    const float *input;
    float *output;
    uint16_t *active; /* For each unpooled output, a bit for each lane that ReLU let through. */

    float *gradient; /* The whole network's; it is added to. */
    const float *output_gradient;
    float *input_gradient; /* NULL in the first layer. */
    float *delta;          /* Scratch: the gradient before the activation, as unpooled planes. */
    float *scratch;
    size_t n_samples;
} conv_job;

/* A bit for each sample of a chunk. */
typedef uint32_t sample_set;
_Static_assert(CHUNK == 8 * sizeof(sample_set), "a sample_set has a bit for each sample");

/* The next chunk's samples, whose inputs a kernel may fetch into the cache while it computes. */
typedef struct {
    const nn_sample *samples;
    size_t n, feature_size; /* In bytes. */
} upcoming_samples;

/* One dense layer's buffers for one chunk. All but `rows` are columns. */
typedef struct {
    const float *weights; /* The whole network's. */
    float *input, *output;
    sample_set
        *non_finite; /* From the forward pass: at least the samples with an input that is not finite. */

    const float *rows;         /* The input again. */
    const float *delta;        /* The gradient before the activation. */
    sample_set *contributors;  /* Scratch, for each output. */
    upcoming_samples upcoming; /* None after the first layer. */
    size_t n_samples;
} dense_job;

typedef struct {
    /* The moving averages of the gradient and of its square. Within a dense layer's part, they lie in the
     * order in which the kernel comes to them. */
    float *mean, *square;
    float step_size, square_correction;
} adam_job;

/* What becomes of a dense layer's gradient. The arrays are the whole network's. */
typedef struct {
    float *target; /* The weights, or a sum of gradients. */
    float scale;   /* Without Adam, this multiple of the gradient is added to the target. */
    const adam_job *adam;
    float *earlier; /* For Adam: NULL, or the gradient of the batch's other chunks, which is left zero. */
} weight_update;

#define ADAM_MEAN_DECAY 0.9
#define ADAM_SQUARE_DECAY 0.999

typedef struct {
    const char *name;
    size_t lanes;

    /* Both sizes are rounded up to whole vectors. */
    void (*transpose)(float *to, size_t to_pitch, const float *from, size_t from_pitch, size_t rows,
                      size_t columns);
    /* One vector from each of n places. */
    void (*copy_vectors)(float *to, size_t to_pitch, const float *from, size_t from_pitch, size_t n);
    void (*gather_rows)(float *rows, size_t channels, const nn_sample *samples, size_t n);
    void (*gather_features)(float *rows, size_t features, const nn_sample *samples, size_t n);
    void (*gather_planes)(float *planes, const nn_layer *first, const nn_sample *samples, size_t n);

    void (*conv_forward)(const nn_layer *layer, const conv_job *job);
    void (*conv_backward)(const nn_layer *layer, const conv_job *job);

    void (*dense_forward)(const nn_layer *layer, const dense_job *job);
    /* With `through_relu`, the result is the delta of the layer that made the input. It replaces the input.
     */
    void (*dense_input_gradient)(const nn_layer *layer, const dense_job *job, bool through_relu);
    void (*dense_update)(const nn_layer *layer, const dense_job *job, const weight_update *update);
    /* All of that for two layers that end in one or two outputs. The job is the first's, with the second's
     * delta. */
    void (*two_layer_update)(const nn_layer *layers, const dense_job *job, const weight_update *update);

    /* These two take one group's part of the logits' columns. The first turns them into their gradient. */
    void (*loss_gradient)(float *logits, size_t classes, const nn_sample *samples, size_t n, float scale);
    void (*score)(float *logits, size_t classes, const nn_sample *samples, size_t n, uint32_t *predictions,
                  float *losses);

    /* Both leave the gradient zero. */
    void (*sgd)(float *weights, float *gradient, float rate, size_t n);
    void (*adam)(float *weights, float *gradient, const adam_job *job, size_t n);

    /* Gives every NaN the same bits. */
    void (*unify_nans)(float *values, size_t n);

    /* See vector.h. */
    void (*accumulate)(double *sum, const float *values, double weight, size_t n);
    double (*squared_distance)(const float *a, const float *b, size_t n);
    void (*scale_from)(float *values, const float *origin, float factor, size_t n);
    void (*add_gaussian)(float *values, float sigma, uint64_t key, size_t n);
    int (*trimmed_mean)(float *out, const float *const *vectors, size_t count, size_t trim, size_t n);
} nn_kernels;

extern const nn_kernels nn_kernels_portable, nn_kernels_avx2, nn_kernels_avx512, nn_kernels_neon;

const nn_kernels *nn_kernels_in_use(void);
