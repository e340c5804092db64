/* Allocates a workspace, and moves weights into and out of it. */
#include "nn/workspace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void *allocate(nn_workspace *work, size_t count, size_t size)
{
    const size_t bytes = whole_vectors(count) * size;
    void *memory;
    if (posix_memalign(&memory, MAX_LANES * sizeof(float), bytes) != 0) {
        work->out_of_memory = true;
        return NULL;
    }
    work->allocations[work->n_allocations++] = memory;
    return memset(memory, 0, bytes);
}

static float *allocate_floats(nn_workspace *work, size_t count)
{
    return allocate(work, count, sizeof(float));
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static void allocate_rows(nn_workspace *work, size_t layer, size_t features)
{
    work->buffers[layer].input = allocate_floats(work, CHUNK * row_pitch(features));
    if (layer > 0)
        work->buffers[layer].input_gradient = allocate_floats(work, CHUNK * row_pitch(features));
}

static void allocate_planes(nn_workspace *work, size_t index)
{
    const nn_layer *layer = &work->network.layers[index];
    const size_t lanes = work->kernels->lanes, input_size = layer->inputs * plane_area(layer->in);
    layer_buffers *buffers = &work->buffers[index];
    buffers->input = allocate_floats(work, CHUNK * input_size);
    buffers->active = allocate(work, CHUNK / lanes * unpooled_size(layer), sizeof *buffers->active);
    if (index > 0)
        buffers->input_gradient = allocate_floats(work, lanes * input_size);
}

static void allocate_activations(nn_workspace *work)
{
    const nn_network *network = &work->network;
    const size_t lanes = work->kernels->lanes;
    size_t delta_size = 0, scratch_size = 0;
    for (size_t i = 0; i < network->n_layers; i++) {
        const nn_layer *layer = &network->layers[i];
        if (is_convolution(layer->kind)) {
            allocate_planes(work, i);
            delta_size = larger(delta_size, lanes * unpooled_size(layer));
            scratch_size = larger(scratch_size, lanes * whole_vectors(layer->outputs * fan_in(layer)));
        } else {
            allocate_rows(work, i, layer->inputs);
            scratch_size =
                larger(scratch_size, CHUNK * (whole_vectors(layer->inputs) + whole_vectors(layer->outputs)));
        }
    }
    allocate_rows(work, network->n_layers, work->model.outputs);
    work->scratch = allocate_floats(work, scratch_size);
    if (network->n_convolutions > 0) {
        work->conv_delta = allocate_floats(work, delta_size);
        const size_t features = whole_vectors(network->layers[network->n_convolutions].inputs);
        work->flattened.input = allocate_floats(work, CHUNK * features);
        work->flattened.input_gradient = allocate_floats(work, lanes * features);
    }
}

nn_workspace *nn_workspace_new(const nn_model *model)
{
    nn_workspace *work = calloc(1, sizeof *work);
    if (!work)
        return NULL;
    work->kernels = nn_kernels_in_use();
    work->model = *model;
    work->network = nn_network_of(model);
    allocate_activations(work);
    work->weights = allocate_floats(work, work->network.n_weights);
    work->gradient = allocate_floats(work, work->network.n_weights);
    work->adam.mean = allocate_floats(work, work->network.n_weights);
    work->adam.square = allocate_floats(work, work->network.n_weights);
    if (!work->out_of_memory)
        return work;
    nn_workspace_free(work);
    return NULL;
}

void nn_workspace_free(nn_workspace *work)
{
    for (size_t i = 0; work && i < work->n_allocations; i++)
        free(work->allocations[i]);
    free(work);
}

conv_job conv_job_of(nn_workspace *work, size_t layer, size_t first, size_t n)
{
    const nn_layer *shape = &work->network.layers[layer];
    const layer_buffers *own = &work->buffers[layer];
    const layer_buffers *next = is_convolution(shape[1].kind) ? own + 1 : &work->flattened;
    const size_t lanes = work->kernels->lanes;
    return (conv_job){
        .weights = work->weights,
        .input = own->input + first * shape->inputs * plane_area(shape->in),
        .output = next->input + first * shape->outputs * plane_area(shape->out),
        .active = own->active + first / lanes * unpooled_size(shape),
        .gradient = work->gradient,
        .output_gradient = next->input_gradient,
        .input_gradient = own->input_gradient,
        .delta = work->conv_delta,
        .scratch = work->scratch,
        .n_samples = smaller(lanes, n - first),
    };
}

dense_job dense_job_of(nn_workspace *work, size_t layer, size_t n)
{
    const layer_buffers *own = &work->buffers[layer], *next = own + 1;
    return (dense_job){ work->weights, own->input, next->input, next->input_gradient, n };
}

static void copy_weights(const nn_kernels *kernels, float *to, const float *from, size_t n)
{
    kernels->unify_nans(memcpy(to, from, n * sizeof *to), n);
}

/* The kernel takes the whole vectors, and this the edges. */
static void transpose_exactly(const nn_kernels *kernels, float *to, size_t to_pitch, const float *from,
                              size_t from_pitch, size_t rows, size_t columns)
{
    const size_t whole_rows = rows - rows % kernels->lanes,
                 whole_columns = columns - columns % kernels->lanes;
    kernels->transpose_weights(to, to_pitch, from, from_pitch, whole_rows, whole_columns);
    for (size_t row = 0; row < rows; row++)
        for (size_t column = row < whole_rows ? whole_columns : 0; column < columns; column++) {
            const float weight = from[row * from_pitch + column];
            to[column * to_pitch + row] = isnan(weight) ? NAN : weight;
        }
}

void nn_replace(nn_workspace *work, const float *weights)
{
    for (size_t i = 0; i < work->network.n_layers; i++) {
        const nn_layer *layer = &work->network.layers[i];
        const nn_tensor *weight = &work->model.tensors[2 * i], *bias = weight + 1;
        if (is_convolution(layer->kind))
            copy_weights(work->kernels, work->weights + layer->weights, weights + weight->offset,
                         weight->size);
        else
            transpose_exactly(work->kernels, work->weights + layer->weights, whole_vectors(layer->outputs),
                              weights + weight->offset, layer->inputs, layer->outputs, layer->inputs);
        copy_weights(work->kernels, work->weights + layer->bias, weights + bias->offset, bias->size);
    }
}

void nn_load(nn_workspace *work, const float *weights, nn_optimizer optimizer, double rate)
{
    nn_replace(work, weights);
    work->optimizer = optimizer;
    work->rate = rate;
    if (optimizer == NN_ADAM) {
        memset(work->adam.mean, 0, work->network.n_weights * sizeof(float));
        memset(work->adam.square, 0, work->network.n_weights * sizeof(float));
        work->mean_decay_power = work->square_decay_power = 1;
    }
}

void nn_store(const nn_workspace *work, float *weights)
{
    for (size_t i = 0; i < work->network.n_layers; i++) {
        const nn_layer *layer = &work->network.layers[i];
        const nn_tensor *weight = &work->model.tensors[2 * i], *bias = weight + 1;
        if (is_convolution(layer->kind))
            copy_weights(work->kernels, weights + weight->offset, work->weights + layer->weights,
                         weight->size);
        else
            transpose_exactly(work->kernels, weights + weight->offset, layer->inputs,
                              work->weights + layer->weights, whole_vectors(layer->outputs), layer->inputs,
                              layer->outputs);
        copy_weights(work->kernels, weights + bias->offset, work->weights + layer->bias, bias->size);
    }
}
