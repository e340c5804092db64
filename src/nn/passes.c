/* The forward and backward passes: which kernel runs when. */
#include <math.h>
#include <string.h>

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
    kernels->transpose(work->buffers[n_convolutions].input + first * row_pitch(features), row_pitch(features),
                       work->flattened.input + first * features, kernels->lanes, features, kernels->lanes);
}

static void forward(nn_workspace *work, const nn_sample *chunk, size_t n)
{
    const nn_network *network = &work->network;
    if (work->model.features > 0)
        work->kernels->gather_features(work->buffers[0].input, work->model.features, chunk, n);
    else if (network->n_convolutions == 0)
        work->kernels->gather_rows(work->buffers[0].input, work->model.channels, chunk, n);
    else
        for (size_t first = 0; first < n; first += work->kernels->lanes)
            convolve_group(work, chunk, first, n);
    for (size_t i = network->n_convolutions; i < network->n_layers; i++) {
        const dense_job job = dense_job_of(work, i, n);
        work->kernels->dense_forward(&network->layers[i], &job);
    }
}

/* The logits of the group that starts at sample `first`, as [class][lane]. */
static float *group_logits(nn_workspace *work, size_t first)
{
    const size_t lanes = work->kernels->lanes, classes = work->model.classes, pitch = row_pitch(classes);
    work->kernels->transpose(work->scratch, lanes,
                             work->buffers[work->network.n_layers].input + first * pitch, pitch, lanes,
                             classes);
    return work->scratch;
}

/* How far the output for a chunk's sample lies above its numeric target. */
static float residual(const nn_workspace *work, const nn_sample *chunk, size_t sample)
{
    return work->buffers[work->network.n_layers].input[sample * row_pitch(1)] - chunk[sample].target;
}

static void squared_error_backward(nn_workspace *work, const nn_sample *chunk, size_t n, size_t batch_size)
{
    float *delta = work->buffers[work->network.n_layers].input_gradient;
    for (size_t s = 0; s < n; s++)
        delta[s * row_pitch(1)] = residual(work, chunk, s) * (2 / (float)batch_size);
}

static void cross_entropy_backward(nn_workspace *work, const nn_sample *chunk, size_t n, size_t batch_size)
{
    const size_t lanes = work->kernels->lanes, classes = work->model.classes, pitch = row_pitch(classes);
    float *delta = work->buffers[work->network.n_layers].input_gradient;
    for (size_t first = 0; first < n; first += lanes) {
        float *logits = group_logits(work, first);
        work->kernels->loss_gradient(logits, classes, chunk + first, smaller(lanes, n - first),
                                     1 / (float)batch_size);
        work->kernels->transpose(delta + first * pitch, pitch, logits, lanes, classes, lanes);
    }
}

static void dense_backward(nn_workspace *work, size_t n, float scale, float *target)
{
    const nn_network *network = &work->network;
    for (size_t i = network->n_layers; i-- > network->n_convolutions;) {
        const dense_job job = dense_job_of(work, i, n);
        /* First, because the target may be the weights that this reads. */
        if (i > 0)
            work->kernels->dense_input_gradient(&network->layers[i], &job, i > network->n_convolutions,
                                                work->buffers[i].input_gradient, work->scratch);
        work->kernels->dense_add_gradient(&network->layers[i], &job, scale, target);
    }
}

static void conv_backward(nn_workspace *work, size_t n)
{
    const nn_layer *layers = work->network.layers;
    const size_t lanes = work->kernels->lanes, n_convolutions = work->network.n_convolutions;
    const size_t features = layers[n_convolutions].inputs, pitch = row_pitch(features);
    for (size_t first = 0; first < n; first += lanes) {
        work->kernels->transpose(work->flattened.input_gradient, lanes,
                                 work->buffers[n_convolutions].input_gradient + first * pitch, pitch, lanes,
                                 features);
        for (size_t i = n_convolutions; i-- > 0;) {
            const conv_job job = conv_job_of(work, i, first, n);
            work->kernels->conv_backward(&layers[i], &job);
        }
    }
}

static void adam_step(nn_workspace *work)
{
    work->mean_decay_power *= ADAM_MEAN_DECAY;
    work->square_decay_power *= ADAM_SQUARE_DECAY;
    work->adam.step_size = (float)(work->rate / (1 - work->mean_decay_power));
    work->adam.square_correction = (float)(1 / sqrt(1 - work->square_decay_power));
    work->kernels->adam(work->weights, work->gradient, &work->adam, work->network.n_weights);
}

void nn_step(nn_workspace *work, const nn_sample *batch, size_t n)
{
    /* With SGD on a single chunk, the dense layers' gradients go straight into their weights. */
    const bool fused = work->optimizer == NN_SGD && n <= CHUNK;
    for (size_t done = 0; done < n; done += CHUNK) {
        const size_t count = smaller(CHUNK, n - done);
        forward(work, batch + done, count);
        if (work->model.classes == NN_NUMERIC)
            squared_error_backward(work, batch + done, count, n);
        else
            cross_entropy_backward(work, batch + done, count, n);
        dense_backward(work, count, fused ? (float)-work->rate : 1, fused ? work->weights : work->gradient);
        if (work->network.n_convolutions > 0)
            conv_backward(work, count);
    }
    if (work->optimizer == NN_ADAM)
        adam_step(work);
    else
        work->kernels->sgd(work->weights, work->gradient, (float)work->rate,
                           fused ? work->network.n_conv_weights : work->network.n_weights);
}

static void score_numbers(nn_workspace *work, const nn_sample *chunk, size_t n, uint32_t *predictions,
                          float *losses)
{
    for (size_t s = 0; s < n; s++) {
        predictions[s] = 0;
        losses[s] = residual(work, chunk, s) * residual(work, chunk, s);
    }
    work->kernels->unify_nans(losses, n);
}

static void score_classes(nn_workspace *work, const nn_sample *chunk, size_t n, uint32_t *predictions,
                          float *losses)
{
    const size_t lanes = work->kernels->lanes;
    for (size_t first = 0; first < n; first += lanes)
        work->kernels->score(group_logits(work, first), work->model.classes, chunk + first,
                             smaller(lanes, n - first), predictions + first, losses + first);
}

void nn_evaluate(nn_workspace *work, const nn_sample *samples, size_t n, uint32_t *predictions, float *losses)
{
    for (size_t done = 0; done < n; done += CHUNK) {
        const size_t count = smaller(CHUNK, n - done);
        forward(work, samples + done, count);
        if (work->model.classes == NN_NUMERIC)
            score_numbers(work, samples + done, count, predictions + done, losses + done);
        else
            score_classes(work, samples + done, count, predictions + done, losses + done);
    }
}

void nn_logits(nn_workspace *work, const nn_sample *samples, size_t n, float *logits)
{
    const size_t outputs = work->model.outputs;
    const float *rows = work->buffers[work->network.n_layers].input;
    for (size_t done = 0; done < n; done++) {
        if (done % CHUNK == 0)
            forward(work, samples + done, smaller(CHUNK, n - done));
        memcpy(logits + done * outputs, rows + done % CHUNK * row_pitch(outputs), outputs * sizeof *logits);
    }
    work->kernels->unify_nans(logits, n * outputs);
}
