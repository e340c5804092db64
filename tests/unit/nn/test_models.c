/* Each instruction set must reach the same pinned bits. tests/nn checks the values against PyTorch. */
#include <math.h>

#include "base/rng.h"
#include "isas.h"
#include "nn/vector.h"

enum { LENET, MLP, CONVNET, N_MODELS, LINEAR = N_MODELS, N_SAMPLES = 37 };

typedef struct {
    nn_model model;
    nn_workspace *work;
    float *weights;
    uint8_t *pixels;
    nn_sample samples[N_SAMPLES];
} fixture;

static void fixture_clear(fixture *f)
{
    nn_workspace_free(f->work);
    g_free(f->weights);
    g_free(f->pixels);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fixture, fixture_clear)

static fixture fixture_new(size_t architecture, unsigned channels, unsigned classes)
{
    static const nn_patch patch = { .size = 4, .value = 1 };
    fixture f = { .model = nn_model_describe(architecture, channels, classes) };
    const size_t image_size = channels * NN_PIXELS;
    f.work = nn_workspace_new(&f.model);
    f.weights = g_new(float, f.model.n_weights);
    f.pixels = g_new(uint8_t, N_SAMPLES * image_size);
    nn_model_initialize(&f.model, f.weights, 1);
    rng stream = rng_stream(1, "test", 0, 0);
    for (size_t i = 0; i < N_SAMPLES * image_size; i++)
        f.pixels[i] = rng_below(&stream, 256);
    for (size_t s = 0; s < N_SAMPLES; s++)
        f.samples[s] = (nn_sample){ .pixels = f.pixels + s * image_size,
                                    .patch = s % 5 ? NULL : &patch,
                                    .label = s * 7 % classes };
    return f;
}

static void train_and_hash(fixture *f, nn_optimizer optimizer, double rate, const size_t *batch_sizes,
                           GChecksum *checksum)
{
    struct {
        uint32_t predictions[3];
        float losses[3];
    } scores;
    nn_load(f->work, f->weights, optimizer, rate);
    for (; *batch_sizes; batch_sizes++)
        nn_step(f->work, f->samples + N_SAMPLES - *batch_sizes, *batch_sizes);
    nn_store(f->work, f->weights);
    nn_evaluate(f->work, f->samples, G_N_ELEMENTS(scores.losses), scores.predictions, scores.losses);
    g_checksum_update(checksum, (const guchar *)f->weights, f->model.n_weights * sizeof(float));
    g_checksum_update(checksum, (const guchar *)&scores, sizeof scores);
}

static void test_training_reaches_the_pinned_bits(void)
{
    static const char *const pinned[N_MODELS] = {
        "336a5a3f45c8a3692efe5ac9fcd96acc3a97de061ab95012ca5299daa4242921",
        "db4fd0293579f51cd741a4ebda0f07c1954493dc4bec758495085258f833791f",
        "6ffbd6d0f8d7fdf8842740b5bfd208b942d48b1904153dcd6d052bba78ed5981",
    };
    for (size_t m = 0; m < N_MODELS; m++) {
        g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
        g_auto(fixture) grey = fixture_new(m, 1, 10), colour = fixture_new(m, 3, 37);
        train_and_hash(&grey, NN_SGD, 0.1, (const size_t[]){ 19, 37, 1, 0 }, checksum);
        train_and_hash(&colour, NN_ADAM, 0.001, (const size_t[]){ 11, 2, 0 }, checksum);
        assert_sha256(checksum, pinned[m]);
    }
}

static void test_divergence_shows_and_leaves_no_trace_in_the_workspace(void)
{
    for (size_t m = 0; m < N_MODELS; m++) {
        g_auto(fixture) used = fixture_new(m, 1, 3), fresh = fixture_new(m, 1, 3);
        g_autofree float *diverged = g_memdup2(used.weights, used.model.n_weights * sizeof(float));
        diverged[0] = -NAN;
        nn_load(used.work, diverged, m == MLP ? NN_ADAM : NN_SGD, 0.1);
        nn_step(used.work, used.samples, 7);
        nn_store(used.work, diverged);
        g_assert_true(isnan(diverged[used.model.n_weights - 1]));
        for (size_t i = 0; i < used.model.n_weights; i++)
            if (isnan(diverged[i]))
                g_assert_cmpmem(&diverged[i], sizeof(float), &(float){ NAN }, sizeof(float));

        g_autoptr(GChecksum) after = g_checksum_new(G_CHECKSUM_SHA256);
        g_autoptr(GChecksum) alone = g_checksum_new(G_CHECKSUM_SHA256);
        train_and_hash(&used, NN_ADAM, 0.01, (const size_t[]){ 3, 0 }, after);
        train_and_hash(&fresh, NN_ADAM, 0.01, (const size_t[]){ 3, 0 }, alone);
        assert_sha256(after, g_checksum_get_string(alone));
    }
}

static void test_a_score_does_not_depend_on_the_other_samples(void)
{
    enum { SPLIT = 30 };
    for (size_t m = 0; m < N_MODELS; m++) {
        g_auto(fixture) f = fixture_new(m, 1, 10);
        uint32_t predictions[N_SAMPLES], tail_predictions[N_SAMPLES - SPLIT];
        float losses[N_SAMPLES], tail_losses[N_SAMPLES - SPLIT];
        f.samples[SPLIT - 1].patch = &(const nn_patch){ .size = 40, .value = NAN };
        nn_load(f.work, f.weights, NN_SGD, 0);
        nn_evaluate(f.work, f.samples, N_SAMPLES, predictions, losses);
        nn_evaluate(f.work, f.samples + SPLIT, N_SAMPLES - SPLIT, tail_predictions, tail_losses);
        g_assert_true(isnan(losses[SPLIT - 1]));
        g_assert_cmpmem(predictions + SPLIT, sizeof tail_predictions, tail_predictions,
                        sizeof tail_predictions);
        g_assert_cmpmem(losses + SPLIT, sizeof tail_losses, tail_losses, sizeof tail_losses);
    }
}

static void test_training_on_rows_reaches_the_pinned_bits(void)
{
    enum { FEATURES = 103, BATCH = 33 };
    g_autofree float *rows = g_new0(float, N_SAMPLES *FEATURES);
    vector_add_gaussian(rows, 1, 1, N_SAMPLES * FEATURES);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (unsigned kind = 0; kind < 6; kind++) {
        const unsigned classes = (const unsigned[]){ NN_NUMERIC, 2, 3 }[kind % 3];
        g_auto(fixture) f = { .model = nn_model_describe_rows(kind / 3 ? LINEAR : MLP, FEATURES, classes) };
        f.work = nn_workspace_new(&f.model);
        f.weights = g_new(float, f.model.n_weights);
        nn_model_initialize(&f.model, f.weights, 1);
        for (size_t s = 0; s < N_SAMPLES; s++)
            f.samples[s] = (nn_sample){ .features = rows + s * FEATURES,
                                        .label = s % MAX(classes, 1),
                                        .target = rows[s] };
        train_and_hash(&f, NN_SGD, 0.01, (const size_t[]){ 19, BATCH, 1, 0 }, checksum);
        train_and_hash(&f, NN_ADAM, 0.001, (const size_t[]){ BATCH, 2, 0 }, checksum);
    }
    assert_sha256(checksum, "081c4e0ca3886a3589f28736cc2a9df655f2964539d2f0530617a5e4a4b6c892");
}

static void test_an_epoch_is_its_steps(void)
{
    enum { BATCH = 16 };
    g_auto(fixture) whole = fixture_new(LINEAR, 1, 10), stepped = fixture_new(LINEAR, 1, 10);
    nn_load(whole.work, whole.weights, NN_ADAM, 0.01);
    nn_train(whole.work, whole.samples, N_SAMPLES, BATCH);
    nn_store(whole.work, whole.weights);
    nn_load(stepped.work, stepped.weights, NN_ADAM, 0.01);
    for (size_t done = 0; done < N_SAMPLES; done += BATCH)
        nn_step(stepped.work, stepped.samples + done, MIN(BATCH, N_SAMPLES - done));
    nn_store(stepped.work, stepped.weights);
    const size_t size = whole.model.n_weights * sizeof(float);
    g_assert_cmpmem(whole.weights, size, stepped.weights, size);
}

static void test_initial_weights_fill_their_bounds(void)
{
    const size_t sizes[N_MODELS] = { 61706, 132490, 18838 };
    for (size_t m = 0; m < N_MODELS; m++) {
        g_auto(fixture) f = fixture_new(m, 1, 10);
        g_assert_cmpuint(f.model.n_weights, ==, sizes[m]);
        for (const nn_tensor *weight = f.model.tensors; weight < f.model.tensors + f.model.n_tensors;
             weight += 2) {
            const nn_tensor *bias = weight + 1;
            const double bound = sqrt((double)bias->size / weight->size);
            double least = 0, greatest = 0;
            for (size_t i = weight->offset; i < bias->offset + bias->size; i++) {
                least = fmin(least, f.weights[i] / bound);
                greatest = fmax(greatest, f.weights[i] / bound);
            }
            g_assert_cmpfloat_with_epsilon(least, -0.95, 0.050001);
            g_assert_cmpfloat_with_epsilon(greatest, 0.95, 0.050001);
        }
    }
}

static void test_an_unknown_isa_is_refused(void)
{
    g_assert_true(nn_use_isa("portable"));
    g_assert_false(nn_use_isa("sse9"));
    g_assert_cmpstr(nn_isa_name(), ==, "portable");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_test_on_each_isa("pinned-training", test_training_reaches_the_pinned_bits);
    add_test_on_each_isa("pinned-rows", test_training_on_rows_reaches_the_pinned_bits);
    add_test_on_each_isa("divergence", test_divergence_shows_and_leaves_no_trace_in_the_workspace);
    add_test_on_each_isa("independent-scores", test_a_score_does_not_depend_on_the_other_samples);
    g_test_add_func("/nn/epoch", test_an_epoch_is_its_steps);
    g_test_add_func("/nn/initial-weights", test_initial_weights_fill_their_bounds);
    g_test_add_func("/nn/unknown-isa", test_an_unknown_isa_is_refused);
    return g_test_run();
}
