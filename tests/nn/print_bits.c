/* Runs every kernel of one instruction set on seeded inputs, and prints a hash of each result.
 * It needs only the C library, so that it is cheap to cross-compile. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/rng.h"
#include "nn/nn.h"
#include "nn/vector.h"

enum { N_SAMPLES = 45, N_ROW_MODELS = 40, N_VALUES = 1003, N_VECTORS = 11 };

static void print_hash(const char *what, const void *bytes, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a. */
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
    printf("%s %016" PRIx64 "\n", what, hash);
}

static void train(const char *name, nn_model model, const nn_sample *samples, size_t n, size_t batch_size)
{
    nn_workspace *work = nn_workspace_new(&model);
    float *weights = malloc(model.n_weights * sizeof *weights), losses[N_SAMPLES];
    uint32_t predictions[N_SAMPLES];
    nn_model_initialize(&model, weights, 1);
    for (nn_optimizer optimizer = NN_SGD; optimizer <= NN_ADAM; optimizer++) {
        nn_load(work, weights, optimizer, 0.01);
        nn_train(work, samples, n, batch_size);
        nn_store(work, weights);
        print_hash(name, weights, model.n_weights * sizeof *weights);
    }
    nn_evaluate(work, samples, n, predictions, losses);
    print_hash("predictions", predictions, n * sizeof *predictions);
    print_hash("losses", losses, n * sizeof *losses);
    nn_workspace_free(work);
    free(weights);
}

static void train_on_images(rng *stream)
{
    enum { N = 6, CLASSES = 10 };
    static const nn_patch patch = { .size = 4, .value = 1 };
    static uint8_t pixels[N][NN_PIXELS];
    nn_sample samples[N];
    for (size_t s = 0; s < N; s++) {
        for (size_t i = 0; i < NN_PIXELS; i++)
            pixels[s][i] = (uint8_t)rng_next(stream);
        samples[s] = (nn_sample){ .pixels = pixels[s], .patch = s % 3 ? NULL : &patch, .label = s };
    }
    for (size_t m = 0; nn_architecture_name(m); m++)
        train(nn_architecture_name(m), nn_model_describe(m, 1, CLASSES), samples, N, N);
}

/* Every fifth table holds an infinity, from which CPUs make NaNs of different signs. */
static void train_on_rows(rng *stream, size_t index)
{
    enum { MLP = 1, LINEAR = 3 };
    const unsigned features = 1 + rng_below(stream, 150), classes = index % 3 ? 2 + rng_below(stream, 12) : 0;
    const size_t n = 1 + rng_below(stream, N_SAMPLES), architecture = index % 2 ? MLP : LINEAR;
    float *rows = calloc(n * features, sizeof *rows);
    vector_add_gaussian(rows, 1, index, n * features);
    if (index % 5 == 0)
        rows[rng_below(stream, n * features)] = INFINITY;
    nn_sample samples[N_SAMPLES];
    for (size_t s = 0; s < n; s++)
        samples[s] = (nn_sample){ .features = rows + s * features,
                                  .label = classes ? s % classes : 0,
                                  .target = (float)rng_gaussian(stream) };
    train("rows", nn_model_describe_rows(architecture, features, classes), samples, n,
          1 + rng_below(stream, N_SAMPLES));
    free(rows);
}

static void work_on_vectors(void)
{
    static float values[N_VECTORS][N_VALUES], mean[N_VALUES];
    static double sum[N_VALUES];
    const float *vectors[N_VECTORS];
    for (size_t v = 0; v < N_VECTORS; v++) {
        vector_add_gaussian(values[v], 3, v, N_VALUES);
        vectors[v] = values[v];
    }
    print_hash("noise", values, sizeof values);
    print_hash("distance", &(double){ vector_squared_distance(values[0], values[1], N_VALUES) },
               sizeof(double));
    for (size_t v = 0; v < N_VECTORS; v++) {
        values[v][0] = v % 2 ? INFINITY : -INFINITY;
        vector_accumulate(sum, values[v], 0.3, N_VALUES);
    }
    print_hash("sum", sum, sizeof sum);
    if (vector_trimmed_mean(mean, vectors, N_VECTORS, 2, N_VALUES) == 0)
        print_hash("trimmed mean", mean, sizeof mean);
    vector_scale_from(values[0], values[2], -1.7F, N_VALUES);
    print_hash("scaled", values[0], sizeof *values);
}

int main(int argc, char **argv)
{
    if (argc != 2 || !nn_use_isa(argv[1]))
        return 2;
    rng stream = rng_stream(1, "test", 0, 0);
    train_on_images(&stream);
    for (size_t i = 0; i < N_ROW_MODELS; i++)
        train_on_rows(&stream, i);
    work_on_vectors();
    return 0;
}
