/* The forward and backward passes: which kernel runs when. */
#include <math.h>

#include "nn/workspace.h"

static void convolve_group(nn_workspace *work, const nn_sample *chunk, size_t first, size_t n)
{
    const nn_kernels *kernels = work->kernels;
    const nn_layer *layers = work->network.layers;
    const size_t n_convolutions = work->network.n_convolutions, features = layers[n_convolutions].inputs;
    kernels->gather_planes(work->buffers[0].input + first * layers->inputs * plane_area(layers->in), layers,
                           chunk + first, smaller(kernels->lanes, n - first));
    for (size_t i = 0; i < n_convolutions; i++) {
        const conv_job job = conv_job_of(work, i, first, n);
        kernels->conv_forward(&layers[i], &job);
    }
    kernels->copy_vectors(work->buffers[n_convolutions].input + first, CHUNK,
                          work->flattened.input + first * features, kernels->lanes, features);
}

static void gather_for_dense(nn_workspace *work, const nn_sample *chunk, size_t n)
{
    const layer_buffers *first = work->buffers;
    const size_t features = work->network.layers->inputs;
    if (work->model.features > 0)
        work->kernels->gather_features(first->rows, features, chunk, n);
    else
        work->kernels->gather_rows(first->rows, work->model.channels, chunk, n);
    work->kernels->transpose(first->input, CHUNK, first->rows, row_pitch(features), n, features);
}

/* Returns the logits, as columns. */
static float *forward(nn_workspace *work, const nn_sample *chunk, size_t n)
{
    const nn_network *network = &work->network;
    if (network->n_convolutions == 0)
        gather_for_dense(work, chunk, n);
    else
        for (size_t first = 0; first < n; first += work->kernels->lanes)
            convolve_group(work, chunk, first, n);
    for (size_t i = network->n_convolutions; i < network->n_layers; i++) {
        const dense_job job = dense_job_of(work, i, n);
        work->kernels->dense_forward(&network->layers[i], &job);
    }
    return work->buffers[network->n_layers].input;
}

/* Turns the logits into the gradient of the batch's mean loss. */
static void loss_backward(const nn_workspace *work, float *logits, const nn_sample *chunk, size_t n,
                          size_t batch_size)
{
    const size_t lanes = work->kernels->lanes;
    if (work->model.classes == NN_NUMERIC)
        for (size_t s = 0; s < n; s++)
            logits[s] = (logits[s] - chunk[s].target) * (2 / (float)batch_size);
    else
        for (size_t first = 0; first < n; first += lanes)
            work->kernels->loss_gradient(logits + first, work->model.classes, chunk + first,
                                         smaller(lanes, n - first), 1 / (float)batch_size);
}

void dense_backward(nn_workspace *work, size_t index, size_t n, const weight_update *update)
{
    const nn_layer *layer = &work->network.layers[index];
    const dense_job job = dense_job_of(work, index, n);
    /* First, because the update may change the weights that this reads. */
    if (index > 0) {
        work->kernels->transpose(work->buffers[index].rows, row_pitch(layer->inputs), job.input, CHUNK,
                                 layer->inputs, n);
        work->kernels->dense_input_gradient(layer, &job, index > work->network.n_convolutions);
    }
    work->kernels->dense_update(layer, &job, update);
}

static void dense_layers_backward(nn_workspace *work, size_t n, const weight_update *update)
{
    const nn_network *network = &work->network;
    /* Not on images: it rounds otherwise, and their models' bits are released. */
    if (work->model.features > 0 && network->n_layers == 2 && work->model.outputs <= 2) {
        dense_job job = dense_job_of(work, 0, n);
        job.delta = work->buffers[2].input;
        work->kernels->two_layer_update(network->layers, &job, update);
        return;
    }
    for (size_t i = network->n_layers; i-- > network->n_convolutions;)
        dense_backward(work, i, n, update);
}

static void conv_backward(nn_workspace *work, size_t n)
{
    const nn_layer *layers = work->network.layers;
    const size_t lanes = work->kernels->lanes, n_convolutions = work->network.n_convolutions;
    for (size_t first = 0; first < n; first += lanes) {
        work->kernels->copy_vectors(work->flattened.input_gradient, lanes,
                                    work->buffers[n_convolutions].input + first, CHUNK,
                                    layers[n_convolutions].inputs);
        for (size_t i = n_convolutions; i-- > 0;) {
            const conv_job job = conv_job_of(work, i, first, n);
            work->kernels->conv_backward(&layers[i], &job);
        }
    }
}

static void advance_adam(nn_workspace *work)
{
    work->mean_decay_power *= ADAM_MEAN_DECAY;
    work->square_decay_power *= ADAM_SQUARE_DECAY;
    work->adam.step_size = (float)(work->rate / (1 - work->mean_decay_power));
    work->adam.square_correction = (float)(1 / sqrt(1 - work->square_decay_power));
}

/* Adam steps the dense layers during a batch's last chunk, and SGD during its only one. */
static weight_update update_for(nn_workspace *work, bool is_first, bool is_last)
{
    if (work->optimizer == NN_ADAM && is_last)
        return (weight_update){ work->weights, .adam = &work->adam,
                                .earlier = is_first ? NULL : work->gradient };
    if (is_first && is_last)
        return (weight_update){ work->weights, .scale = (float)-work->rate };
    return (weight_update){ work->gradient, .scale = 1 };
}

/* The batch is the first n of the `n_known` samples. */
static void step(nn_workspace *work, const nn_sample *batch, size_t n, size_t n_known)
{
    const nn_network *network = &work->network;
    const size_t feature_size = work->model.features > 0 ? sizeof *batch->features : sizeof *batch->pixels;
    if (work->optimizer == NN_ADAM)
        advance_adam(work);
    for (size_t done = 0; done < n; done += CHUNK) {
        const size_t count = smaller(CHUNK, n - done), end = done + count;
        const weight_update update = update_for(work, done == 0, end == n);
        work->upcoming = (upcoming_samples){ batch + end, smaller(count, n_known - end), feature_size };
        loss_backward(work, forward(work, batch + done, count), batch + done, count, n);
        dense_layers_backward(work, count, &update);
        if (network->n_convolutions > 0)
            conv_backward(work, count);
    }
    if (work->optimizer == NN_ADAM)
        work->kernels->adam(work->weights, work->gradient, &work->adam, network->n_conv_weights);
    else
        work->kernels->sgd(work->weights, work->gradient, (float)work->rate,
                           n <= CHUNK ? network->n_conv_weights : network->n_weights);
}

void nn_step(nn_workspace *work, const nn_sample *batch, size_t n)
{
    step(work, batch, n, n);
}

void nn_train(nn_workspace *work, const nn_sample *samples, size_t n, size_t batch_size)
{
    for (size_t done = 0; done < n; done += batch_size)
        step(work, samples + done, smaller(batch_size, n - done), n - done);
}

static void score(const nn_workspace *work, float *logits, const nn_sample *chunk, size_t n,
                  uint32_t *predictions, float *losses)
{
    const size_t lanes = work->kernels->lanes;
    if (work->model.classes == NN_NUMERIC) {
        for (size_t s = 0; s < n; s++) {
            const float residual = logits[s] - chunk[s].target;
            predictions[s] = 0;
            losses[s] = residual * residual;
        }
        work->kernels->unify_nans(losses, n);
    } else {
        for (size_t first = 0; first < n; first += lanes)
            work->kernels->score(logits + first, work->model.classes, chunk + first,
                                 smaller(lanes, n - first), predictions + first, losses + first);
    }
}

void nn_evaluate(nn_workspace *work, const nn_sample *samples, size_t n, uint32_t *predictions, float *losses)
{
    for (size_t done = 0; done < n; done += CHUNK) {
        const size_t count = smaller(CHUNK, n - done);
        score(work, forward(work, samples + done, count), samples + done, count, predictions + done,
              losses + done);
    }
}

void nn_logits(nn_workspace *work, const nn_sample *samples, size_t n, float *logits)
{
    const size_t outputs = work->model.outputs;
    for (size_t done = 0; done < n; done += CHUNK) {
        const size_t count = smaller(CHUNK, n - done);
        const float *columns = forward(work, samples + done, count);
        for (size_t s = 0; s < count; s++)
            for (size_t i = 0; i < outputs; i++)
                logits[(done + s) * outputs + i] = columns[i * CHUNK + s];
    }
    work->kernels->unify_nans(logits, n * outputs);
}
