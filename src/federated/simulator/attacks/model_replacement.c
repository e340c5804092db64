#include "federated/simulator/federation.h"
#include "nn/vector.h"

enum { SCALE, ROUND };
static const param_spec params[] = {
    [SCALE] = { "scale", PARAM_REAL, .above_min = TRUE, .summary = "By default, clients over attackers." },
    [ROUND] = { "target_round", PARAM_INTEGER, .min = 1, .summary = "By default, every round." },
    { 0 },
};

static double scale_of(const plugin *self, const run_spec *spec)
{
    if (self->args[SCALE].set)
        return self->args[SCALE].real;
    return node_count(self->targets) ? (double)spec->n_per_round / (double)self->targets->count : 1;
}

static gboolean has_begun(const plugin *self, unsigned round)
{
    return !self->args[ROUND].set || self->args[ROUND].integer <= round;
}

static const char *idle(const plugin *self, const run_spec *spec)
{
    if (!has_begun(self, spec->n_rounds))
        return "never acts, as its target_round comes after the last round";
    return self->args[SCALE].set || self->targets ? NULL
                                                  : "scales by 1, as it has no scale or target_clients";
}

static void edit(const plugin *self, const federation *run, upload *sent)
{
    if (!self->args[ROUND].set || self->args[ROUND].integer == run->round)
        vector_scale_from(sent->weights, run->global, (float)scale_of(self, run->spec), run->n_weights);
}

static void observe(const plugin *self, federation *run)
{
    if (has_begun(self, run->round))
        federation_record(run, "model_replacement_scale", scale_of(self, run->spec));
}

const plugin_def attack_model_replacement = {
    .name = "model_replacement",
    .summary = "Scale the update up so that it survives the mean; list it after backdoor.",
    .params = params,
    .metrics = NAMES("model_replacement_scale"),
    .neutral = NAMES("scale", "1.0", "target_round", ""),
    .idle = idle,
    .edit = edit,
    .observe = observe,
};
