/* Allocates a workspace, and moves weights into and out of it. */
#include "nn/workspace.h"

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

static void allocate_columns(nn_workspace *work, size_t layer)
{
    const size_t features = work->network.layers[layer].inputs, pitch = row_pitch(features);
    layer_buffers *buffers = &work->buffers[layer];
    buffers->input = allocate_floats(work, CHUNK * pitch);
    buffers->rows = allocate_floats(work, CHUNK * pitch);
    for (size_t s = 0; s < CHUNK && !work->out_of_memory; s++)
        buffers->input[features * CHUNK + s] = buffers->rows[s * pitch + features] = 1;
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
    size_t delta_size = 0, scratch_size = 0, most_outputs = 0;
    for (size_t i = 0; i < network->n_layers; i++) {
        const nn_layer *layer = &network->layers[i];
        if (is_convolution(layer->kind)) {
            allocate_planes(work, i);
            delta_size = larger(delta_size, lanes * unpooled_size(layer));
            scratch_size = larger(scratch_size, lanes * whole_vectors(layer->outputs * fan_in(layer)));
        } else {
            allocate_columns(work, i);
            most_outputs = larger(most_outputs, layer->outputs);
        }
    }
    work->buffers[network->n_layers].input = allocate_floats(work, (size_t)CHUNK * work->model.outputs);
    work->contributors = allocate(work, most_outputs, sizeof *work->contributors);
    if (network->n_convolutions > 0) {
        work->scratch = allocate_floats(work, scratch_size);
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
    layer_buffers *own = &work->buffers[layer];
    const layer_buffers *next = own + 1;
    return (dense_job){
        .weights = work->weights,
        .input = own->input,
        .output = next->input,
        .non_finite = &own->non_finite,
        .rows = own->rows,
        .delta = next->input,
        .contributors = work->contributors,
        .upcoming = layer == 0 ? work->upcoming : (upcoming_samples){ 0 },
        .n_samples = n,
    };
}

/* Where the kernels keep a tensor: in `count` equal pieces. */
typedef struct {
    float *start;
    size_t count, pitch;
} pieces;

static pieces pieces_of(const nn_workspace *work, size_t tensor)
{
    const nn_layer *layer = &work->network.layers[tensor / 2];
    const bool is_bias = tensor % 2 == 1;
    if (is_convolution(layer->kind))
        return (pieces){ work->weights + (is_bias ? layer->bias : layer->weights), 1, 0 };
    return (pieces){ work->weights + layer->weights + (is_bias ? layer->inputs : 0), layer->outputs,
                     row_pitch(layer->inputs) };
}

void nn_replace(nn_workspace *work, const float *weights)
{
    for (size_t t = 0; t < work->model.n_tensors; t++) {
        const pieces kept = pieces_of(work, t);
        const size_t size = work->model.tensors[t].size / kept.count;
        for (size_t i = 0; i < kept.count; i++, weights += size)
            memcpy(kept.start + i * kept.pitch, weights, size * sizeof *weights);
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
    float *to = weights;
    for (size_t t = 0; t < work->model.n_tensors; t++) {
        const pieces kept = pieces_of(work, t);
        const size_t size = work->model.tensors[t].size / kept.count;
        for (size_t i = 0; i < kept.count; i++, to += size)
            memcpy(to, kept.start + i * kept.pitch, size * sizeof *to);
    }
    work->kernels->unify_nans(weights, work->model.n_weights);
}
