#include "federated/simulator/federation.h"
#include "nn/vector.h"

enum { SIGMA, SEED };
static const param_spec params[] = {
    [SIGMA] = { "sigma", PARAM_REAL, "0.1", .summary = "The noise's standard deviation." },
    [SEED] = { "seed", PARAM_INTEGER, "0", .summary = "For the noise, with the run's seed." },
    { 0 },
};

static void edit(const plugin *self, const federation *run, upload *sent)
{
    rng stream = federation_stream(run, self, self->args[SEED].integer, sent->id);
    vector_add_gaussian(sent->weights, (float)self->args[SIGMA].real, rng_next(&stream), run->n_weights);
}

const plugin_def attack_gaussian = {
    .name = "gaussian",
    .summary = "Add Gaussian noise to every weight.",
    .params = params,
    .breaks = { [PROPERTY_SPLIT_FREE] = "draws noise for each client" },
    .neutral = NAMES("sigma", "0.0"),
    .edit = edit,
};
