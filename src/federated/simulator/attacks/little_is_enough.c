#include "federated/simulator/attacks/little_is_enough.h"

#include "base/stable_math.h"

static const param_spec params[] = { [LITTLE_Z] = LITTLE_Z_PARAM, { 0 } };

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

static double z_of(const plugin *self, size_t n_attackers, size_t n_clients)
{
    if (self->args[LITTLE_Z].set)
        return self->args[LITTLE_Z].real;
    const double attackers = (double)n_attackers, honest = (double)n_clients - attackers;
    const double supporters = floor((double)n_clients / 2) + 1 - attackers;
    const double share = MIN((honest - supporters) / honest, 1 - 1e-9);
    double low = 0, high = 7;
    for (int step = 0; step < 50 && share > 0.5; step++) {
        const double middle = (low + high) / 2;
        *(normal_distribution(middle) < share ? &low : &high) = middle;
    }
    return low;
}

const char *little_is_enough_idle(const plugin *self, const run_spec *spec)
{
    const size_t n_attackers = MIN(self->targets->count, spec->n_per_round - 1); /* In the best of rounds. */
    if (self->targets->count == spec->n_clients || spec->n_per_round == 1)
        return "has no honest client to imitate";
    if (n_attackers && (self->targets->count + 1 == spec->n_clients || spec->n_per_round == 2))
        return "only copies the one honest client, which has no spread to hide in";
    return n_attackers && !self->args[LITTLE_Z].set && z_of(self, n_attackers, spec->n_per_round) == 0
               ? "only sends the honest mean, as z comes to 0 with so few attackers; set z, or add "
                 "target_clients"
               : NULL;
}

static honest_spread *notebook(const plugin *self, federation *run)
{
    return federation_notebook(run, self, sizeof(honest_spread) + run->n_weights * sizeof(honest_weight));
}

const honest_spread *honest_spread_of(const plugin *self, federation *run)
{
    return notebook(self, run);
}

const honest_spread *honest_spread_measure(const plugin *self, federation *run, const upload *all,
                                           size_t count)
{
    honest_spread *honest = notebook(self, run);
    size_t n_attackers = 0;
    for (size_t k = 0; k < count; k++)
        n_attackers += self->is_target[all[k].id];
    if (!(honest->has_acted = n_attackers > 0 && n_attackers < count))
        return honest;
    honest->z = z_of(self, n_attackers, count);
    const double n_honest = (double)(count - n_attackers);
    for (size_t i = 0; i < run->n_weights; i++) {
        double sum = 0, squares = 0;
        for (size_t k = 0; k < count; k++)
            sum += self->is_target[all[k].id] ? 0 : all[k].weights[i];
        const double mean = sum / n_honest;
        for (size_t k = 0; k < count; k++)
            squares +=
                self->is_target[all[k].id] ? 0 : (all[k].weights[i] - mean) * (all[k].weights[i] - mean);
        honest->weights[i] = (honest_weight){ mean, sqrt(squares / n_honest) };
    }
    return honest;
}

static gboolean edit_all(const plugin *self, federation *run, upload *all, size_t *count, GError **error)
{
    (void)error;
    const honest_spread *honest = honest_spread_measure(self, run, all, *count);
    for (upload *sent = all; honest->has_acted && sent != all + *count; sent++)
        for (size_t i = 0; self->is_target[sent->id] && i < run->n_weights; i++)
            sent->weights[i] = (float)(honest->weights[i].mean - honest->z * honest->weights[i].deviation);
    return TRUE;
}

static void observe(const plugin *self, federation *run)
{
    const honest_spread *spread = honest_spread_of(self, run);
    if (!spread->has_acted)
        return;
    const honest_weight *honest = spread->weights;
    double sum = 0, n = 0;
    for (size_t i = 0; i < run->n_weights; i++)
        if (honest[i].deviation != 0) {
            sum += (honest[i].mean - run->global[i]) / honest[i].deviation;
            n++;
        }
    const double z = spread->z, drift = n > 0 ? sum / n : 0;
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
    .idle = little_is_enough_idle,
    .edit_all = edit_all,
    .on_server = TRUE,
    .observe = observe,
};
