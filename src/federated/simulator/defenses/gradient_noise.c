#include "federated/simulator/defenses/norm_clip.h"
#include "nn/vector.h"

enum { LIMIT, SIGMA, SEED };
static const param_spec params[] = {
    [LIMIT] = { "clip_norm", PARAM_REAL, "1.0", .summary = "The longest update allowed, even at sigma 0." },
    [SIGMA] = { "sigma", PARAM_REAL, "0.01", .summary = "Absolute, not a multiple of clip_norm." },
    [SEED] = { "seed", PARAM_INTEGER, "0", .summary = "For the noise, with the run's seed." },
    { 0 },
};

static void edit(const plugin *self, const federation *run, upload *sent)
{
    clip_update(run, sent, self->args[LIMIT].real);
    rng stream = federation_stream(run, self, self->args[SEED].integer, sent->id);
    if (self->args[SIGMA].real > 0)
        vector_add_gaussian(sent->weights, (float)self->args[SIGMA].real, rng_next(&stream), run->n_weights);
}

const plugin_def defense_gradient_noise = {
    .name = "gradient_noise",
    .summary = "Clip each client's update, then add Gaussian noise.",
    .params = params,
    .breaks = { [PROPERTY_SPLIT_FREE] = "clips and draws noise for each client" },
    .neutral = NAMES("clip_norm", "1e9", "sigma", "0.0"),
    .edit = edit,
};
