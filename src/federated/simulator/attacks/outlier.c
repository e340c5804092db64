#include "federated/simulator/federation.h"

enum { OFFSET };
static const param_spec params[] = {
    [OFFSET] = { "offset", PARAM_REAL, "1000.0", -INFINITY, .summary = "Added to every weight." },
    { 0 },
};

static void edit(const plugin *self, const federation *run, upload *sent)
{
    for (size_t i = 0; i < run->n_weights; i++)
        sent->weights[i] += (float)self->args[OFFSET].real;
}

const plugin_def attack_outlier = {
    .name = "outlier",
    .summary = "Add a constant to every weight; the attack of outlier_bound.",
    .params = params,
    .breaks = { [PROPERTY_BLIND_TO_SIZE] = "is a second outlier" },
    .neutral = NAMES("offset", "0.0"),
    .edit = edit,
};
