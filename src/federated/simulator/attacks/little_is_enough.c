/* Baruch, Baruch and Goldberg, "A Little Is Enough" (2019). */
#include "base/stable_math.h"
#include "federated/simulator/federation.h"

enum { Z };
static const param_spec params[] = {
    [Z] = { "z", PARAM_REAL,
            .summary = "Deviations below the honest mean; by default, the most that hides." },
    { 0 },
};

/* By a series and stable_exp, since libm's erf would make the model's bits depend on the machine. */
static double normal_distribution(double z)
{
    double sum = 0, term = z;
    for (int k = 1; k < 200; k++) {
        sum += term;
        term *= z * z / (2 * k + 1);
    }
    return 0.5 + sum * stable_exp(-z * z / 2) / sqrt(2 * G_PI);
}

static double z_of(const plugin *self, const run_spec *spec)
{
    if (self->args[Z].set)
        return self->args[Z].real;
    const double attackers = (double)self->targets->count, honest = (double)spec->n_clients - attackers;
    const double supporters = floor((double)spec->n_clients / 2) + 1 - attackers;
    const double share = MIN((honest - supporters) / honest, 1 - 1e-9);
    double low = 0, high = 7;
    for (int step = 0; step < 50 && share > 0.5; step++) {
        const double middle = (low + high) / 2;
        *(normal_distribution(middle) < share ? &low : &high) = middle;
    }
    return low;
}

static gboolean has_both_sides(const plugin *self, const run_spec *spec)
{
    return self->targets->count > 0 && self->targets->count < spec->n_clients;
}

static const char *idle(const plugin *self, const run_spec *spec)
{
    return self->targets->count < spec->n_clients ? NULL : "has no honest client to imitate";
}

typedef struct {
    double mean, deviation;
} honest_weight;

static honest_weight *honest_weights(const plugin *self, federation *run)
{
    return federation_notebook(run, self, run->n_weights * sizeof(honest_weight));
}

static gboolean edit_all(const plugin *self, federation *run, upload *all, size_t *count, GError **error)
{
    (void)error;
    if (!has_both_sides(self, run->spec))
        return TRUE;
    const double z = z_of(self, run->spec), n_honest = (double)(*count - self->targets->count);
    honest_weight *honest = honest_weights(self, run);
    for (size_t i = 0; i < run->n_weights; i++) {
        double sum = 0, squares = 0;
        for (size_t k = 0; k < *count; k++)
            sum += self->is_target[all[k].id] ? 0 : all[k].weights[i];
        const double mean = sum / n_honest;
        for (size_t k = 0; k < *count; k++)
            squares +=
                self->is_target[all[k].id] ? 0 : (all[k].weights[i] - mean) * (all[k].weights[i] - mean);
        honest[i] = (honest_weight){ mean, sqrt(squares / n_honest) };
        for (size_t k = 0; k < *count; k++)
            if (self->is_target[all[k].id])
                all[k].weights[i] = (float)(mean - z * honest[i].deviation);
    }
    return TRUE;
}

static void observe(const plugin *self, federation *run)
{
    if (!has_both_sides(self, run->spec))
        return;
    const honest_weight *honest = honest_weights(self, run);
    double sum = 0, n = 0;
    for (size_t i = 0; i < run->n_weights; i++)
        if (honest[i].deviation != 0) {
            sum += (honest[i].mean - run->global[i]) / honest[i].deviation;
            n++;
        }
    const double z = z_of(self, run->spec), drift = n > 0 ? sum / n : 0;
    federation_record(run, "little_is_enough_z", z);
    federation_record(run, "little_is_enough_drift", drift);
    if (z > 0)
        federation_record(run, "little_is_enough_absorption", drift / z);
}

const plugin_def attack_little_is_enough = {
    .name = "little_is_enough",
    .summary = "Send the honest clients' mean, shifted by less than their own spread.",
    .params = params,
    .metrics = NAMES("little_is_enough_z", "little_is_enough_drift", "little_is_enough_absorption"),
    .breaks = { [PROPERTY_BLIND_TO_SIZE] = "copies the outlier's size from the other clients" },
    .no_neutral = "replaces its clients' updates even at z = 0",
    .needs_targets = TRUE,
    .idle = idle,
    .edit_all = edit_all,
    .on_server = TRUE,
    .observe = observe,
};
