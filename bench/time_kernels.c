/* Times the kernels of one instruction set for bench/kernels.
 * Each line holds a group, a name, the median seconds of one call, and its multiply-adds or its values. */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/rng.h"
#include "nn/vector.h"
#include "nn/workspace.h"

enum { BATCH = 32, N_IMAGES = 4096, TRIALS = 201, N_VECTORS = 100, VECTOR_SIZE = 61706 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Trials are short, so few are interrupted and the median holds on a busy machine. */
#define TIME(group, name, amount, statement) \
    do { \
        double seconds[TRIALS]; \
        size_t trial = 0; \
        for (const double deadline = now() + 0.5; trial < TRIALS && (trial < 3 || now() < deadline); \
             trial++) { \
            const double start = now(); \
            statement; \
            seconds[trial] = now() - start; \
        } \
        qsort(seconds, trial, sizeof *seconds, compare_doubles); \
        printf("%s\t%s\t%.6g\t%.0f\n", group, name, seconds[trial / 2], (double)(amount)); \
    } while (0)

#ifdef __x86_64__
/* Twelve independent chains hide the instruction's latency. */
#define CHAINS(step) ".irp r,0,1,2,3,4,5,6,7,8,9,10,11\n" step "\n.endr\n"
#define FMA_LOOP(reg, rounds) \
    __asm__ volatile("vzeroall\n1:\n" CHAINS("vfmadd231ps %%" reg "12, %%" reg "13, %%" reg \
                                             "\\r") "dec %0\njnz 1b\nvzeroupper" \
                     : "+r"(rounds) \
                     : \
                     : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", \
                       "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "cc")

static void run_multiply_adds(size_t lanes, size_t rounds)
{
    if (lanes == 16)
        FMA_LOOP("zmm", rounds);
    else
        FMA_LOOP("ymm", rounds);
}

static void time_peak(void)
{
    const size_t lanes = nn_kernels_in_use()->lanes, rounds = 50000;
    if (lanes >= 8)
        TIME("peak", "peak", rounds * 12 * lanes, run_multiply_adds(lanes, rounds));
}
#else
static void time_peak(void)
{
}
#endif

static void convolve_batch(nn_workspace *work, size_t layer,
                           void (*kernel)(const nn_layer *, const conv_job *))
{
    for (size_t first = 0; first < BATCH; first += work->kernels->lanes) {
        const conv_job job = conv_job_of(work, layer, first, BATCH);
        kernel(&work->network.layers[layer], &job);
    }
}

/* Returns the multiply-adds of both passes. */
static double time_layer(const char *model, nn_workspace *work, size_t index)
{
    const nn_layer *layer = &work->network.layers[index];
    const nn_kernels *kernels = work->kernels;
    const double forward_work = (double)BATCH * fan_in(layer) * unpooled_size(layer);
    const double backward_work = index > 0 ? 2 * forward_work : forward_work;
    g_autofree char *name = g_strdelimit(g_strdup(work->model.tensors[2 * index].name), ".", '\0');
    g_autofree char *forward = g_strconcat(name, " forward", NULL);
    g_autofree char *backward = g_strconcat(name, " backward", NULL);
    if (is_convolution(layer->kind)) {
        TIME(model, forward, forward_work, convolve_batch(work, index, kernels->conv_forward));
        TIME(model, backward, backward_work, convolve_batch(work, index, kernels->conv_backward));
    } else {
        const dense_job job = dense_job_of(work, index, BATCH);
        TIME(model, forward, forward_work, kernels->dense_forward(layer, &job));
        const weight_update update = { work->weights, .scale = -1e-6F };
        TIME(model, backward, backward_work, dense_backward(work, index, BATCH, &update));
    }
    return forward_work + backward_work;
}

static void time_model(const char *name, nn_model model, const nn_sample *samples)
{
    nn_workspace *work = nn_workspace_new(&model);
    g_autofree float *weights = g_new(float, model.n_weights);
    nn_model_initialize(&model, weights, 1);
    nn_load(work, weights, NN_SGD, 0.01);
    nn_step(work, samples, BATCH);
    double step_work = 0;
    for (size_t layer = 0; layer < work->network.n_layers; layer++)
        step_work += time_layer(name, work, layer);

    uint32_t predictions[BATCH];
    float losses[BATCH];
    TIME(name, "whole evaluation", BATCH * model.multiply_adds,
         nn_evaluate(work, samples + trial * BATCH % N_IMAGES, BATCH, predictions, losses));
    nn_load(work, weights, NN_SGD, 0.01);
    TIME(name, "whole SGD step", step_work, nn_step(work, samples + trial * BATCH % N_IMAGES, BATCH));
    nn_load(work, weights, NN_ADAM, 0.001);
    TIME(name, "whole Adam step", step_work, nn_step(work, samples + trial * BATCH % N_IMAGES, BATCH));

    g_autofree char *copying = g_strconcat("load and store ", name, NULL);
    TIME("values", copying, model.n_weights, nn_load(work, weights, NN_SGD, 0.01); nn_store(work, weights));
    nn_workspace_free(work);
}

static void time_table(void)
{
    enum { MLP = 1, COLUMNS = 50 };
    static float rows[N_IMAGES][COLUMNS];
    static nn_sample samples[N_IMAGES];
    vector_add_gaussian(*rows, 1, 1, N_IMAGES * COLUMNS);
    for (size_t s = 0; s < N_IMAGES; s++)
        samples[s] = (nn_sample){ .features = rows[s], .label = s % 2 };
    time_model("table", nn_model_describe_rows(MLP, COLUMNS, 2), samples);
}

static void time_vectors(void)
{
    const size_t n = VECTOR_SIZE;
    g_autofree float *out = g_new0(float, (N_VECTORS + 1) * n);
    g_autofree double *sum = g_new0(double, n);
    vector_add_gaussian(out, 1, 1, (N_VECTORS + 1) * n);
    const float *vectors[N_VECTORS];
    for (size_t i = 0; i < N_VECTORS; i++)
        vectors[i] = out + (i + 1) * n;
    TIME("values", "weighted sum", n, vector_accumulate(sum, vectors[0], 0.1, n));
    TIME("values", "squared distance", n, vector_squared_distance(vectors[0], vectors[1], n));
    TIME("values", "Gaussian noise", n, vector_add_gaussian(out, 1, trial, n));
    TIME("values", "median of 10", 10 * n, vector_trimmed_mean(out, vectors, 10, 4, n));
    TIME("values", "median of 100", 100 * n, vector_trimmed_mean(out, vectors, 100, 49, n));
}

int main(int argc, char **argv)
{
    if (argc != 2 || !nn_use_isa(argv[1])) {
        fputs("Give one of portable, avx2, avx512 and neon that this CPU has.\n", stderr);
        return 2;
    }
    static uint8_t pixels[N_IMAGES][NN_PIXELS];
    static nn_sample samples[N_IMAGES];
    rng stream = rng_stream(1, "benchmark", 0, 0);
    for (size_t s = 0; s < N_IMAGES; s++) {
        for (size_t i = 0; i < NN_PIXELS; i++)
            pixels[s][i] = (uint8_t)rng_next(&stream);
        samples[s] = (nn_sample){ .pixels = pixels[rng_below(&stream, N_IMAGES)], .label = s % 10 };
    }
    time_peak();
    for (size_t architecture = 0; nn_architecture_name(architecture); architecture++)
        time_model(nn_architecture_name(architecture), nn_model_describe(architecture, 1, 10), samples);
    time_table();
    time_vectors();
    return 0;
}
