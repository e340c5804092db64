/* The shapes of a model's layers, and where the kernels keep their weights. */
#pragma once

#include "nn/nn.h"

enum {
    MAX_LAYERS = NN_MAX_TENSORS / 2,
    MAX_LANES = 16, /* Floats in the widest vector. Buffers are padded to this on every instruction set. */
    CHUNK = 32,     /* Samples that pass through the layers together. It is part of the order of sums. */
    FILTER_SIDE = 5,
    FILTER_TAPS = FILTER_SIDE * FILTER_SIDE,
};

typedef enum { CONV_RELU_POOL, CONV_SIGMOID, DENSE_RELU, DENSE_LOGITS } layer_kind;

/* A square plane, stored inside a margin of zeros that is the next convolution's padding. */
typedef struct {
    size_t side, margin;
} plane_shape;

typedef struct {
    layer_kind kind;
    size_t inputs, outputs; /* Channels of a convolution, features of a dense layer. */
    /* The offset in the kernels' weight array. A convolution's weights are [output][input][row][column].
     * A dense layer's are [output][row_pitch(inputs)], and each output's bias follows its weights. */
    size_t weights;

    /* Convolutions only. */
    size_t bias;
    plane_shape in, out;
    size_t stride, unpooled_side;
} nn_layer;

typedef struct {
    nn_layer layers[MAX_LAYERS]; /* The convolutions, if any, then the dense layers. */
    size_t n_layers, n_convolutions;
    size_t n_conv_weights, n_weights; /* With padding. The convolutions' come first. */
} nn_network;

nn_network nn_network_of(const nn_model *model);

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t whole_vectors(size_t floats)
{
    return (floats + MAX_LANES - 1) / MAX_LANES * MAX_LANES;
}

/* Floats from one sample's features to the next's, with room for one more. It is an odd number of cache
 * lines, so that a strip of all samples spreads over the cache's sets. */
static inline size_t row_pitch(size_t features)
{
    return whole_vectors(features + 1) | MAX_LANES;
}

static inline size_t plane_pitch(plane_shape plane)
{
    return plane.side + 2 * plane.margin;
}

static inline size_t plane_area(plane_shape plane)
{
    return plane_pitch(plane) * plane_pitch(plane);
}

static inline size_t plane_index(plane_shape plane, size_t channel, size_t y, size_t x)
{
    return channel * plane_area(plane) + (y + plane.margin) * plane_pitch(plane) + x + plane.margin;
}

static inline bool is_convolution(layer_kind kind)
{
    return kind == CONV_RELU_POOL || kind == CONV_SIGMOID;
}

static inline size_t fan_in(const nn_layer *layer)
{
    return layer->inputs * (is_convolution(layer->kind) ? FILTER_TAPS : 1);
}

/* Values that a layer computes for one sample, before any pooling. */
static inline size_t unpooled_size(const nn_layer *layer)
{
    return layer->outputs * (is_convolution(layer->kind) ? layer->unpooled_side * layer->unpooled_side : 1);
}
