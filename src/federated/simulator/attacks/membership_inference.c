#include "federated/simulator/federation.h"

enum { VICTIM, MAX_SAMPLES };
static const param_spec params[] = {
    [VICTIM] = { "target_client", PARAM_INTEGER, "0", .summary = "The client whose rows are sought." },
    [MAX_SAMPLES] = { "max_samples", PARAM_INTEGER, "512", 1, .summary = "Of its rows, and of test rows." },
    { 0 },
};

static const char *idle(const plugin *self, const run_spec *spec)
{
    return run_spec_find_client(spec, self->args[VICTIM].integer)
               ? NULL
               : "records nothing, as its target_client does not exist";
}

/* The chance that a member's loss is below a stranger's, with ties counting half. */
static double area_under_curve(const float *members, size_t n_members, const float *strangers,
                               size_t n_strangers)
{
    size_t halves = 0;
    for (size_t i = 0; i < n_members; i++)
        for (size_t k = 0; k < n_strangers; k++)
            halves += (members[i] < strangers[k]) + (members[i] <= strangers[k]);
    return (double)halves / (2 * (double)n_members * (double)n_strangers);
}

static void observe(const plugin *self, federation *run)
{
    const run_spec *spec = run->spec;
    const client *victim = run_spec_find_client(spec, self->args[VICTIM].integer);
    if (!victim)
        return;
    const size_t limit = self->args[MAX_SAMPLES].integer;
    const size_t n_members = MIN(limit, victim->n_rows), n_strangers = MIN(limit, spec->n_test_rows);
    g_autofree uint32_t *rows = g_memdup2(victim->rows, victim->n_rows * sizeof *rows);
    rng stream = federation_stream(run, self, 0, victim->id);
    rng_shuffle(&stream, rows, victim->n_rows);

    g_autofree nn_sample *samples = g_new(nn_sample, n_members + n_strangers);
    g_autofree float *losses = g_new(float, n_members + n_strangers);
    for (size_t i = 0; i < n_members; i++)
        samples[i] = federation_sample(run, &spec->data->train, rows[i]);
    for (size_t i = 0; i < n_strangers; i++)
        samples[n_members + i] = federation_sample(run, &spec->data->test, i);
    const double gap =
        federation_evaluate(run, samples + n_members, n_strangers, losses + n_members).mean_loss -
        federation_evaluate(run, samples, n_members, losses).mean_loss;
    federation_record(run, "membership_inference_auc",
                      isnan(gap) ? NAN
                                 : area_under_curve(losses, n_members, losses + n_members, n_strangers));
    federation_record(run, "membership_loss_gap", gap);
}

const plugin_def attack_membership_inference = {
    .name = "membership_inference",
    .summary = "Tell a client's rows from test rows by their loss; training is untouched.",
    .params = params,
    .metrics = NAMES("membership_inference_auc", "membership_loss_gap"),
    .neutral = (const char *const[]){ NULL },
    .passive = TRUE,
    .idle = idle,
    .observe = observe,
};
