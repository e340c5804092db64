/* Every kernel, compiled over the primitives of the instruction set that includes this file. */
#pragma once

#include "nn/kernels/arithmetic.h"
#include "nn/kernels/conv_backward.h"
#include "nn/kernels/conv_forward.h"
#include "nn/kernels/dense.h"
#include "nn/kernels/dense_gradient.h"
#include "nn/kernels/gather.h"
#include "nn/kernels/gaussian.h"
#include "nn/kernels/loss.h"
#include "nn/kernels/optimizers.h"
#include "nn/kernels/trimmed_mean.h"
#include "nn/kernels/two_layer_gradient.h"

#define KERNEL_TABLE(isa_name) \
    { \
        .name = isa_name, .lanes = LANES, .transpose = transpose, .copy_vectors = copy_vectors, \
        .gather_rows = gather_rows, .gather_features = gather_features, .gather_planes = gather_planes, \
        .conv_forward = conv_forward, .conv_backward = conv_backward, .dense_forward = dense_forward, \
        .dense_input_gradient = dense_input_gradient, .dense_update = dense_update, \
        .two_layer_update = two_layer_update, .loss_gradient = loss_gradient, .score = score, .sgd = sgd, \
        .adam = adam, .unify_nans = unify_nans, .accumulate = accumulate, \
        .squared_distance = squared_distance, .scale_from = scale_from, .add_gaussian = add_gaussian, \
        .trimmed_mean = trimmed_mean, \
    }
