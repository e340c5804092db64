#include "federated/simulator/defenses/norm_clip.h"

#include "nn/vector.h"

enum { LIMIT };
static const param_spec params[] = {
    [LIMIT] = { "clip_norm", PARAM_REAL, "1.0", .summary = "The longest update allowed." },
    { 0 },
};

void clip_update(const federation *run, upload *sent, double limit)
{
    const double norm = sqrt(vector_squared_distance(sent->weights, run->global, run->n_weights));
    if (norm > limit)
        vector_scale_from(sent->weights, run->global, (float)(limit / norm), run->n_weights);
}

static void edit(const plugin *self, const federation *run, upload *sent)
{
    clip_update(run, sent, self->args[LIMIT].real);
}

const plugin_def defense_norm_clip = {
    .name = "norm_clip",
    .summary = "Limit the L2 norm of each client's update.",
    .params = params,
    .breaks = { [PROPERTY_SPLIT_FREE] = "clips each client's update apart" },
    .neutral = NAMES("clip_norm", "1e9"),
    .edit = edit,
};
