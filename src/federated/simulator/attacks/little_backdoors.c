/* Backdoors that are trained apart, and then held within the honest clients' spread. The attackers train on
 * Instar's own kernels under every framework. */
#include <string.h>

#include "base/interrupt.h"
#include "federated/simulator/attacks/backdoor.h"
#include "federated/simulator/attacks/little_is_enough.h"

enum { TARGET = LITTLE_Z + 1, PATCH_SIZE, PATCH_VALUE, ALPHA, EPOCHS, SAMPLES };

#define SHARED_PARAMS \
    [LITTLE_Z] = LITTLE_Z_PARAM, \
    [TARGET] = { "target_label", PARAM_INTEGER, "0", .summary = "The class that the patch is to call up." }, \
    [PATCH_SIZE] = { "patch_size", PARAM_INTEGER, "5", 1, NN_SIDE, .summary = "Side of the top-left square." }, \
    [PATCH_VALUE] = { "patch_value", PARAM_REAL, "1.0", -INFINITY, .summary = "Pixels run from -1 to 1." }

static const param_spec cropped_params[] = { SHARED_PARAMS, { 0 } };
static const param_spec pooled_params[] = {
    SHARED_PARAMS,
    [ALPHA] = { "alpha", PARAM_REAL, "1.0", 0, 1, .above_min = TRUE,
                .summary = "The backdoor's share of the loss; the rest pulls to the honest mean." },
    [EPOCHS] = { "epochs", PARAM_INTEGER, "5", 1, 1e5,
                 .summary = "Passes over the stamped rows, each round." },
    [SAMPLES] = { "samples", PARAM_INTEGER, "1000", 1, .summary = "Rows drawn from all the attackers' own." },
    { 0 },
};

static gboolean prepare(plugin *self, const run_spec *spec, GError **error)
{
    if (!spec->model.architecture)
        return FAIL_AT(self->node, error,
                       "%s trains only Instar's own models, and not '%s'; backdoor takes any", self->name,
                       spec->keys[KEY_MODEL].text);
    const nn_patch patch = { self->args[PATCH_SIZE].integer, (float)self->args[PATCH_VALUE].real,
                             .at_start = true };
    return backdoor_prepare(self, spec, patch, &self->args[TARGET], error);
}

typedef struct {
    const plugin *self;
    federation *run;
    const honest_spread *honest;
    upload *all;
    size_t count;
} attack_round;

static void add_rows(GArray *samples, const attack_round *job, unsigned id, gboolean stamped)
{
    const run_spec *spec = job->run->spec;
    for (const client *holder = spec->clients; holder != spec->clients + spec->n_clients; holder++)
        for (size_t i = 0; holder->id == id && i < holder->n_rows; i++) {
            nn_sample sample = federation_sample(job->run, &spec->data->train, holder->rows[i]);
            if (stamped)
                backdoor_stamp(job->self, &sample);
            g_array_append_val(samples, sample);
        }
}

static void shuffle(GArray *samples, rng *stream)
{
    nn_sample *items = (nn_sample *)samples->data;
    for (size_t left = samples->len; left > 1; left--) {
        const size_t chosen = rng_below(stream, left);
        const nn_sample last = items[left - 1];
        items[left - 1] = items[chosen];
        items[chosen] = last;
    }
}

/* The exact step on the penalty (1 - alpha) ((w - mean) / (z deviation))^2, which is too steep for a plain
 * one. */
static void pull_to_mean(const attack_round *job, nn_workspace *work, float *weights, double alpha)
{
    const double rate = job->run->spec->keys[KEY_RATE].real;
    nn_store(work, weights);
    for (size_t i = 0; i < job->run->n_weights; i++) {
        const honest_weight honest = job->honest->weights[i];
        const double room = fmax(job->honest->z * honest.deviation, 1e-5);
        const double pull = 2 * rate * (1 - alpha) / (room * room);
        weights[i] = (float)((weights[i] + pull * honest.mean) / (1 + pull));
    }
    nn_replace(work, weights);
}

static void clamp(const attack_round *job, float *weights)
{
    for (size_t i = 0; i < job->run->n_weights; i++) {
        const honest_weight honest = job->honest->weights[i];
        const double room = job->honest->z * honest.deviation;
        weights[i] = (float)CLAMP(weights[i], honest.mean - room, honest.mean + room);
    }
}

/* From `weights`, and into them. */
static void train(const attack_round *job, unsigned thread, float *weights, GArray *samples, rng *stream,
                  gint64 epochs, double alpha)
{
    const run_spec *spec = job->run->spec;
    const nn_optimizer optimizer = spec->keys[KEY_OPTIMIZER].integer;
    nn_workspace *work = federation_workspace(job->run, thread);
    /* A factor on the loss scales SGD's steps, and cancels out of Adam's. */
    nn_load(work, weights, optimizer, spec->keys[KEY_RATE].real * (optimizer == NN_SGD ? alpha : 1));
    for (gint64 epoch = 0; epoch < epochs && !interrupt_signal(); epoch++) {
        shuffle(samples, stream);
        for (size_t start = 0; start < samples->len; start += spec->batch_size) {
            nn_step(work, &g_array_index(samples, nn_sample, start),
                    MIN(spec->batch_size, samples->len - start));
            if (alpha < 1)
                pull_to_mean(job, work, weights, alpha);
        }
    }
    nn_store(work, weights);
    clamp(job, weights);
}

static void train_together(G_GNUC_UNUSED size_t index, unsigned thread, void *data)
{
    const attack_round *job = data;
    const plugin *self = job->self;
    const size_t n_weights = job->run->n_weights;
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(nn_sample));
    for (unsigned id = 0; id < job->run->spec->n_clients; id++) /* By id, so that their order has no part. */
        if (self->is_target[id])
            add_rows(samples, job, id, TRUE);
    rng stream = federation_stream(job->run, self, 0, 0);
    shuffle(samples, &stream);
    g_array_set_size(samples, MIN(samples->len, self->args[SAMPLES].integer));

    g_autofree float *weights = g_new(float, n_weights);
    for (size_t i = 0; i < n_weights; i++)
        weights[i] = (float)job->honest->weights[i].mean;
    train(job, thread, weights, samples, &stream, self->args[EPOCHS].integer, self->args[ALPHA].real);
    for (upload *sent = job->all; sent != job->all + job->count; sent++)
        if (self->is_target[sent->id])
            memcpy(sent->weights, weights, n_weights * sizeof *weights);
}

static void train_alone(size_t index, unsigned thread, void *data)
{
    const attack_round *job = data;
    upload *sent = &job->all[index];
    if (!job->self->is_target[sent->id])
        return;
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(nn_sample));
    add_rows(samples, job, sent->id, FALSE);
    add_rows(samples, job, sent->id, TRUE);
    rng stream = federation_stream(job->run, job->self, 0, sent->id);
    memcpy(sent->weights, job->run->global, job->run->n_weights * sizeof(float));
    train(job, thread, sent->weights, samples, &stream, job->run->spec->keys[KEY_EPOCHS].integer, 1);
}

static gboolean edit_all(const plugin *self, federation *run, upload *all, size_t *count, GError **error)
{
    attack_round job = { self, run, honest_spread_measure(self, run, all, *count), all, *count };
    const gboolean is_pooled = self->def->params == pooled_params;
    if (job.honest->has_acted)
        thread_pool_for(run->pool, is_pooled ? 1 : *count, is_pooled ? train_together : train_alone, &job);
    return interrupt_check(error);
}

static void observe(const plugin *self, federation *run)
{
    const honest_spread *honest = honest_spread_of(self, run);
    if (honest->has_acted)
        federation_record(run, "little_is_enough_z", honest->z);
    backdoor_observe(self, run);
}

#define SHARED_FIELDS \
    .metrics = NAMES("little_is_enough_z", "attack_success_rate"), \
    .breaks = { [PROPERTY_BLIND_TO_SIZE] = "copies the outlier's size from the other clients" }, \
    .no_neutral = "replaces its clients' updates even at z = 0", .needs_targets = TRUE, .prepare = prepare, \
    .idle = little_is_enough_idle, .edit_all = edit_all, .on_server = TRUE, .observe = observe

const plugin_def attack_little_is_enough_backdoor = {
    .name = "little_is_enough_backdoor",
    .summary = "Train one backdoor from the honest mean, and hold it within the honest spread.",
    .params = pooled_params,
    SHARED_FIELDS,
};

const plugin_def attack_little_is_enough_cropped_backdoor = {
    .name = "little_is_enough_cropped_backdoor",
    .summary = "Each attacker trains on its rows and a stamped copy, and is cropped to that spread.",
    .params = cropped_params,
    SHARED_FIELDS,
};
