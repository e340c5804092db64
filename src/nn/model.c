/* The architectures, and the shapes that follow from them. */
#include <math.h>

#include "base/rng.h"
#include "nn/layer.h"

typedef struct {
    const char *weight_name, *bias_name;
    layer_kind kind;
    size_t outputs; /* The logits have one for each class. */
    size_t stride, padding;
} layer_recipe;

struct nn_architecture {
    const char *name, *summary;
    layer_recipe layers[MAX_LAYERS]; /* Up to the logits. */
};

#define NAMED(layer) layer ".weight", layer ".bias"

static const nn_architecture architectures[] = {
    { "LeNet",
      "Two convolutions with ReLU and average pooling, then three dense layers.",
      { { NAMED("conv1"), CONV_RELU_POOL, .outputs = 6, .stride = 1 },
        { NAMED("conv2"), CONV_RELU_POOL, .outputs = 16, .stride = 1 },
        { NAMED("fc1"), DENSE_RELU, .outputs = 120 },
        { NAMED("fc2"), DENSE_RELU, .outputs = 84 },
        { NAMED("fc3"), .kind = DENSE_LOGITS } } },
    { "MLP",
      "One hidden layer of 128 units with ReLU.",
      { { NAMED("fc1"), DENSE_RELU, .outputs = 128 }, { NAMED("fc2"), .kind = DENSE_LOGITS } } },
    { "ConvNet",
      "Four convolutions of 12 channels with sigmoids, then one dense layer.",
      { { NAMED("conv1"), CONV_SIGMOID, .outputs = 12, .stride = 2, .padding = 2 },
        { NAMED("conv2"), CONV_SIGMOID, .outputs = 12, .stride = 2, .padding = 2 },
        { NAMED("conv3"), CONV_SIGMOID, .outputs = 12, .stride = 1, .padding = 2 },
        { NAMED("conv4"), CONV_SIGMOID, .outputs = 12, .stride = 1, .padding = 2 },
        { NAMED("fc"), .kind = DENSE_LOGITS } } },
    { "Linear",
      "One dense layer: logistic regression, or linear regression for a numeric target.",
      { { NAMED("fc"), .kind = DENSE_LOGITS } } },
};
enum { N_ARCHITECTURES = sizeof architectures / sizeof *architectures };

const char *nn_architecture_name(size_t index)
{
    return index < N_ARCHITECTURES ? architectures[index].name : NULL;
}

const char *nn_architecture_summary(size_t index)
{
    return index < N_ARCHITECTURES ? architectures[index].summary : NULL;
}

bool nn_architecture_takes_rows(size_t index)
{
    return !is_convolution(architectures[index].layers[0].kind);
}

static nn_layer shape_convolution(const layer_recipe *recipe, size_t channels, size_t side)
{
    nn_layer layer = { recipe->kind, channels, recipe->outputs, .stride = recipe->stride };
    layer.in = (plane_shape){ side, recipe->padding };
    layer.unpooled_side = (plane_pitch(layer.in) - FILTER_SIDE) / layer.stride + 1;
    layer.out.side = layer.unpooled_side / (layer.kind == CONV_RELU_POOL ? 2 : 1);
    layer.out.margin = recipe[1].padding;
    return layer;
}

nn_network nn_network_of(const nn_model *model)
{
    nn_network network = { 0 };
    /* A row is an image of one pixel, with a channel for each feature. */
    size_t channels = model->features ? model->features : model->channels,
           side = model->features ? 1 : NN_SIDE;
    for (const layer_recipe *recipe = model->architecture->layers;; recipe++) {
        nn_layer *layer = &network.layers[network.n_layers++];
        const bool is_last = recipe->kind == DENSE_LOGITS, convolves = is_convolution(recipe->kind);
        if (convolves)
            *layer = shape_convolution(recipe, channels, side);
        else
            *layer = (nn_layer){ recipe->kind, channels * side * side,
                                 .outputs = is_last ? model->outputs : recipe->outputs };
        layer->weights = network.n_weights;
        if (convolves) {
            layer->bias = layer->weights + whole_vectors(fan_in(layer) * layer->outputs);
            network.n_weights = network.n_conv_weights = layer->bias + whole_vectors(layer->outputs);
            network.n_convolutions++;
        } else {
            network.n_weights += layer->outputs * row_pitch(layer->inputs);
        }
        if (is_last)
            return network;
        channels = layer->outputs;
        side = convolves ? layer->out.side : 1;
    }
}

static void add_tensor(nn_model *model, const char *name, size_t size)
{
    model->tensors[model->n_tensors++] = (nn_tensor){ name, model->n_weights, size };
    model->n_weights += size;
}

static nn_model with_tensors(nn_model model)
{
    model.outputs = model.classes == NN_NUMERIC ? 1 : model.classes;
    const nn_network network = nn_network_of(&model);
    for (size_t i = 0; i < network.n_layers; i++) {
        const nn_layer *layer = &network.layers[i];
        add_tensor(&model, model.architecture->layers[i].weight_name, fan_in(layer) * layer->outputs);
        add_tensor(&model, model.architecture->layers[i].bias_name, layer->outputs);
        model.multiply_adds += (double)(fan_in(layer) * unpooled_size(layer));
    }
    return model;
}

nn_model nn_model_describe(size_t architecture_index, unsigned channels, unsigned classes)
{
    return with_tensors(
        (nn_model){ &architectures[architecture_index], .channels = channels, .classes = classes });
}

nn_model nn_model_describe_rows(size_t architecture_index, unsigned features, unsigned classes)
{
    return with_tensors(
        (nn_model){ &architectures[architecture_index], .features = features, .classes = classes });
}

void nn_model_initialize(const nn_model *model, float *weights, uint64_t seed)
{
    const nn_network network = nn_network_of(model);
    for (size_t t = 0; t < model->n_tensors; t++) {
        const nn_tensor *tensor = &model->tensors[t];
        const double bound = 1 / sqrt((double)fan_in(&network.layers[t / 2]));
        rng stream = rng_stream(seed, "initial weights", t, 0);
        for (size_t i = 0; i < tensor->size; i++)
            weights[tensor->offset + i] = (float)((2 * rng_uniform(&stream) - 1) * bound);
    }
}
