/* What a workspace holds. Private to src/nn and its benchmark. */
#pragma once

#include "nn/kernels.h"

typedef struct {
    /* A convolution's is planes, group after group. A dense layer's is columns, which the backward pass turns
     * into their gradient: after another dense layer, that one's delta. */
    float *input;
    float *input_gradient; /* Of a convolution: one group's planes. */
    uint16_t *active;
    float *rows;
    sample_set non_finite;
} layer_buffers;

enum { MAX_ALLOCATIONS = 3 * MAX_LAYERS + 12 };

struct nn_workspace {
    const nn_kernels *kernels;
    nn_model model;
    nn_network network;

    layer_buffers buffers[MAX_LAYERS + 1]; /* The last layer's output is the input of one past it. */
    layer_buffers
        flattened; /* The first dense layer's input as planes, which is how a convolution sees it. */
    float *conv_delta, *scratch;
    sample_set *contributors;
    upcoming_samples upcoming;

    float *weights;
    float *gradient; /* Zero between steps. */
    nn_optimizer optimizer;
    double rate;
    adam_job adam;
    double mean_decay_power, square_decay_power;

    void *allocations[MAX_ALLOCATIONS];
    size_t n_allocations;
    bool out_of_memory;
};

/* The buffers of a convolution for the group that starts at sample `first` of a chunk of `n`. */
conv_job conv_job_of(nn_workspace *work, size_t layer, size_t first, size_t n);
dense_job dense_job_of(nn_workspace *work, size_t layer, size_t n);

/* Both gradients of one dense layer, for a chunk of `n`. */
void dense_backward(nn_workspace *work, size_t index, size_t n, const weight_update *update);
