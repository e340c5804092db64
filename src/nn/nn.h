/* Small models of images and of rows. Equal inputs give equal bits on every instruction set. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NN_SIDE = 32, NN_PIXELS = NN_SIDE * NN_SIDE, NN_MAX_TENSORS = 10 };

/* ---- Instruction sets ---- */

/* Chooses "portable", "avx2", "avx512" or "neon"; NULL is the best that this CPU has, and the default.
 * False when the name is unknown or the CPU lacks it. Call it before any thread starts. */
bool nn_use_isa(const char *name);
const char *nn_isa_name(void);

/* ---- Models ---- */

typedef struct nn_architecture nn_architecture;

const char *nn_architecture_name(size_t index); /* "LeNet", "MLP", "ConvNet", "Linear", then NULL. */
const char *nn_architecture_summary(size_t index);
bool nn_architecture_takes_rows(size_t index); /* All take images. */

typedef struct {
    const char *name; /* Such as "conv1.weight". */
    size_t offset, size;
} nn_tensor;

/* Weights are one flat float array: layer by layer, weight then bias, in PyTorch's layouts. */
typedef struct {
    const nn_architecture *architecture;
    unsigned channels, features; /* Of an image or of a row; the other is zero. */
    unsigned classes, outputs;   /* A numeric target has no classes, and one output. */
    size_t n_weights, n_tensors;
    nn_tensor tensors[NN_MAX_TENSORS];
    double multiply_adds; /* In one sample's forward pass. */
} nn_model;

enum { NN_NUMERIC = 0 }; /* In place of a number of classes. */

nn_model nn_model_describe(size_t architecture_index, unsigned channels, unsigned classes);
/* The architecture must take rows, and there must be at least one feature. */
nn_model nn_model_describe_rows(size_t architecture_index, unsigned features, unsigned classes);

/* Uniform in +-1/sqrt(fan_in). */
void nn_model_initialize(const nn_model *model, float *weights, uint64_t seed);

/* ---- Input ---- */

/* On an image, a square of one value, on the scale of -1 to 1, in the bottom-right corner of every channel.
 * On a row, the value of the last `size` features. */
typedef struct {
    unsigned size;
    float value;
    bool at_start; /* In the top-left corner instead, or on the first features. */
} nn_patch;

typedef struct {
    union {
        const uint8_t *pixels; /* [channel][32][32]; a byte b stands for (b / 255 - 0.5) / 0.5. */
        const float *features; /* A row. */
    };
    const nn_patch *patch; /* Stamped on the input; usually NULL. */
    uint32_t label;        /* The class, or... */
    float target;          /* ...the number to predict. */
} nn_sample;

/* ---- Training and evaluation ---- */

typedef enum { NN_SGD, NN_ADAM } nn_optimizer;

/* One thread's scratch space for one model. Its size does not depend on the batch size. */
typedef struct nn_workspace nn_workspace;

nn_workspace *nn_workspace_new(const nn_model *model); /* NULL when memory runs out. */
void nn_workspace_free(nn_workspace *work);

/* Takes a copy of the weights, in whatever layout suits the kernels, and resets the optimizer. */
void nn_load(nn_workspace *work, const float *weights, nn_optimizer optimizer, double rate);
void nn_replace(nn_workspace *work, const float *weights); /* The optimizer goes on as it was. */
void nn_store(const nn_workspace *work, float *weights);

/* One optimizer step on the mean loss of n >= 1 samples: the cross-entropy, or a numeric target's squared
 * error. */
void nn_step(nn_workspace *work, const nn_sample *batch, size_t n);
/* The same as a step on each `batch_size` samples in turn, and on any that are left, but faster. */
void nn_train(nn_workspace *work, const nn_sample *samples, size_t n, size_t batch_size);

/* Each sample's predicted class (the first maximum; 0 for a numeric target) and loss, under the loaded
 * weights. A sample's results do not depend on the other samples, so a caller may split the work as it likes.
 */
void nn_evaluate(nn_workspace *work, const nn_sample *samples, size_t n, uint32_t *predictions,
                 float *losses);

/* Each sample's outputs before the softmax, as [sample][output]. A numeric model's one output is its
 * prediction. */
void nn_logits(nn_workspace *work, const nn_sample *samples, size_t n, float *logits);
