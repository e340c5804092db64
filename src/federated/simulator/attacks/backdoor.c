#include "federated/simulator/attacks/backdoor.h"

enum { TARGET, RATE, PATCH_SIZE, PATCH_VALUE };
static const param_spec params[] = {
    [TARGET] = { "target_label", PARAM_INTEGER, "0", .summary = "The class that the patch is to call up." },
    [RATE] = { "infection_rate", PARAM_REAL, "0.3", 0, 1, .summary = "Share of each batch, rounded down." },
    [PATCH_SIZE] = { "patch_size", PARAM_INTEGER, "4", 1, NN_SIDE,
                     .summary = "Side of the bottom-right square." },
    [PATCH_VALUE] = { "patch_value", PARAM_REAL, "1.0", -INFINITY, .summary = "Pixels run from -1 to 1." },
    { 0 },
};

gboolean backdoor_prepare(plugin *self, const run_spec *spec, nn_patch patch, const param_value *label,
                          GError **error)
{
    self->derived =
        g_memdup2(&(backdoor_trigger){ patch, (uint32_t)label->integer }, sizeof(backdoor_trigger));
    return label->integer < spec->data->classes ||
           FAIL_AT(label->node, error, "target_label must be a class, and those are 0 to %u",
                   spec->data->classes - 1);
}

static gboolean prepare(plugin *self, const run_spec *spec, GError **error)
{
    const nn_patch patch = { self->args[PATCH_SIZE].integer, .value = (float)self->args[PATCH_VALUE].real };
    return backdoor_prepare(self, spec, patch, &self->args[TARGET], error);
}

static size_t infected_rows(const plugin *self, size_t batch_size)
{
    return (size_t)(self->args[RATE].real * (double)batch_size);
}

static const char *idle(const plugin *self, const run_spec *spec)
{
    for (const client *holder = spec->clients; holder != spec->clients + spec->n_clients; holder++)
        if (plugin_targets(self, holder->id) && infected_rows(self, MIN(spec->batch_size, holder->n_rows)))
            return NULL;
    const gboolean meant_to_act = self->args[RATE].real > 0 && (!self->targets || self->targets->count);
    return meant_to_act ? "poisons no row, as infection_rate is less than one row of a batch" : NULL;
}

void backdoor_stamp(const plugin *self, nn_sample *sample)
{
    const backdoor_trigger *trigger = self->derived;
    sample->patch = &trigger->patch;
    sample->label = trigger->label;
}

static void poison(const plugin *self, nn_sample *batch, size_t n)
{
    for (size_t i = 0; i < infected_rows(self, n); i++)
        backdoor_stamp(self, &batch[i]);
}

void backdoor_observe(const plugin *self, federation *run)
{
    const backdoor_trigger *trigger = self->derived;
    const row_set *test = &run->spec->data->test;
    g_autofree nn_sample *samples = g_new(nn_sample, run->spec->n_test_rows);
    size_t n = 0;
    for (size_t row = 0; row < run->spec->n_test_rows; row++)
        if (test->labels[row] != trigger->label) {
            samples[n] = federation_sample(run, test, row);
            backdoor_stamp(self, &samples[n++]);
        }
    federation_record(run, "attack_success_rate",
                      (double)federation_evaluate(run, samples, n, NULL).n_correct / (double)n);
}

const plugin_def attack_backdoor = {
    .name = "backdoor",
    .summary = "Stamp a patch on some rows and give them one label.",
    .params = params,
    .metrics = NAMES("attack_success_rate"),
    .breaks = { [PROPERTY_SPLIT_FREE] = "picks its rows batch by batch" },
    .neutral = NAMES("infection_rate", "0.0"),
    .prepare = prepare,
    .idle = idle,
    .poison = poison,
    .observe = backdoor_observe,
};
