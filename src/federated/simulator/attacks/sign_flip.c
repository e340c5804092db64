#include "federated/simulator/federation.h"
#include "nn/vector.h"

enum { SCALE };
static const param_spec params[] = {
    [SCALE] = { "scale", PARAM_REAL, "1.0", -INFINITY, .summary = "Times the honest update's length." },
    { 0 },
};

static void edit(const plugin *self, const federation *run, upload *sent)
{
    vector_scale_from(sent->weights, run->global, (float)-self->args[SCALE].real, run->n_weights);
}

const plugin_def attack_sign_flip = {
    .name = "sign_flip",
    .summary = "Send the honest update reversed and scaled.",
    .params = params,
    .neutral = NAMES("scale", "-1.0"),
    .edit = edit,
};
