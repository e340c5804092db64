/* Clipping and noise, measured on the model. */
#include "federated/probes/listed.h"

/* Not 0, at which a program may skip the defense or draw fewer numbers. */
static const double NO_NOISE = 1e-30;

typedef struct {
    const plugin *defense;
    recipe plain; /* One client's step. */
    vector update;
    double bound; /* A tenth of that step. */
    double tolerance;
} clip_trial;

static clip_trial start_trial(probe *self, const plugin *defense)
{
    const lone_step *step = lone_step_of(self);
    const recipe plain = with_rate(step->how, (step->is_linear ? 10 : 1) * step->how.rate);
    const vector update = update_of(self, plain);
    return (clip_trial){ defense, plain, update, 0.1 * vector_norm(update), 0.02 + 2 * step->rounding };
}

static recipe defended(probe *self, const clip_trial *trial, recipe how, double bound, double sigma)
{
    const config_node *item = item_with(self, trial->defense->node, "clip_norm", bound);
    if (g_str_equal(trial->defense->name, "gradient_noise"))
        item = item_with(self, item, "sigma", sigma);
    return with_plugin(self, how, PLUGIN_DEFENSE, item);
}

static vector clipped(probe *self, const clip_trial *trial, recipe how)
{
    return update_of(self, defended(self, trial, how, trial->bound, NO_NOISE));
}

static gboolean ignores_bound(probe *self, const clip_trial *trial)
{
    return vector_gap(clipped(self, trial, trial->plain), trial->update) < 1e-3;
}

/* What the server makes of an upload of length 1: its rate, if it has one. */
static double server_gain(probe *self, const clip_trial *trial)
{
    return vector_norm(clipped(self, trial, trial->plain)) / trial->bound;
}

static recipe five_clients(probe *self, const clip_trial *trial)
{
    return with_rate(with_epochs(mix_of(self)->how, 1), trial->plain.rate);
}

static void check_whole_norm(probe *self, const clip_trial *trial)
{
    const vector short_step = clipped(self, trial, trial->plain);
    const linear_fit fit = vector_fit(short_step, &trial->update, 1);
    /* Buffers move as far at any rate. If they count towards the norm, little of a small step is left. */
    const double blur =
        controls_of(self)->n_buffers ? 0.2 * rounding_length(self) / vector_norm(short_step) : 0;
    if (blur > 0.5)
        PROBE_SKIP(self, "the buffers take up the bound, and rounding hides what is left of the step");
    if (fit.residual > 0.02 + trial->tolerance + blur || fit.weights[0] <= 0)
        PROBE_FAIL(self, "clipping turns the update: %.0f%% of the result points elsewhere",
                   100 * fit.residual);
    const recipe other =
        with_rate(lone_recipe_for(self, roster_skewed(self, 1).at[LONE_CLIENT]), 2 * trial->plain.rate);
    const double lengths[] = { server_gain(self, trial),
                               vector_norm(clipped(self, trial, other)) / trial->bound };
    /* Buffers may count towards the norm, and they do not grow with the rate. */
    if (!controls_of(self)->n_buffers && !is_near(lengths[1], lengths[0], trial->tolerance / 2))
        PROBE_FAIL(self, "two long updates are clipped to %.3g and %.3g times clip_norm", lengths[0],
                   lengths[1]);
}

/* As they may when all must first learn the mean of a numeric target. */
static gboolean clients_agree(const client_mix *mix)
{
    vector mean = vector_times(mix->joint, 0);
    for (size_t k = 0; k < N_CLIENTS; k++)
        mean = vector_add(mean, mix->fit.weights[k] / vector_norm(mix->parts[k]), mix->parts[k]);
    return vector_norm(mean) > 0.9;
}

static void check_each_client(probe *self, const clip_trial *trial)
{
    const client_mix *mix = mix_of(self);
    if (!mix->is_mix || mix->n_used < 2 || !mix->is_one_batch || controls_of(self)->n_buffers)
        return;
    const double length = vector_norm(clipped(self, trial, five_clients(self, trial))) / trial->bound;
    const double share = length / server_gain(self, trial);
    if (probe_is_on_rows(self) && clients_agree(mix) && share < 1 + trial->tolerance)
        return;
    if (is_near(share, 1, trial->tolerance))
        PROBE_FAIL(self,
                   "clients that disagree move the model by the whole bound, so the mean is clipped, and not "
                   "each client");
    if (share > 1 && mix_is_by_rows(mix))
        PROBE_FAIL(self, "five clipped clients move the model %.2f times as far as one may", share);
}

static void check_clipping(probe *self, const plugin *defense)
{
    const clip_trial trial = start_trial(self, defense);
    if (ignores_bound(self, &trial))
        PROBE_FAIL(self, "%s leaves an update as it is that is ten times its clip_norm", defense->name);
    if (!lone_step_of(self)->is_linear || controls_of(self)->drifts)
        PROBE_SKIP(self, "the server does not pass an upload's length on to the model");
    check_whole_norm(self, &trial);
    check_each_client(self, &trial);
    const double rounds = vector_norm(clipped(self, &trial, with_rounds(trial.plain, 2))) /
                          vector_norm(clipped(self, &trial, trial.plain));
    if (rounds_are_steady(self) && !controls_of(self)->n_buffers && (rounds < 1.1 || rounds > 2.1))
        PROBE_FAIL(self, "two clipped rounds go %.2f times as far as one", rounds);
}

static void clipping(probe *self)
{
    const plugin *clip = find_listed(self, NAMES("norm_clip")),
                 *noise = find_listed(self, NAMES("gradient_noise"));
    /* A program may take gradient_noise to be noise alone, unless the config gives a bound. */
    if (noise && !node_get(node_get(noise->node, "params"), "clip_norm")) {
        const clip_trial trial = start_trial(self, noise);
        noise = ignores_bound(self, &trial) ? NULL : noise;
    }
    if (!clip && !noise)
        PROBE_SKIP(self, "the config gives no clip_norm, and the program does not clip");
    if (clip)
        check_clipping(self, clip);
    if (noise)
        check_clipping(self, noise);
    PROBE_PASS(self, "each client's update is cut to the bound, by its whole norm");
}

const federated_relation probe_clipping = {
    PROBED("clipping", clipping, "clip_norm shortens each client's whole update, and keeps its direction."),
    .base.usual_cause =
        "clipping by layer, by element or by another norm; clipping of the weights or of the mean; "
        "or a result that is dropped",
    .plugins = NAMES("norm_clip", "gradient_noise"),
};

/* As long as the unclipped step, so that noise which is added before clipping would shrink. */
static double trial_sigma(probe *self, const clip_trial *trial)
{
    return vector_norm(trial->update) / sqrt((double)controls_of(self)->n_trained);
}

static vector noise_of(probe *self, const clip_trial *trial, recipe how, double sigma)
{
    return vector_minus(trained_weights(self, defended(self, trial, how, trial->bound, sigma)),
                        trained_weights(self, defended(self, trial, how, trial->bound, NO_NOISE)));
}

static double size_in_sigmas(probe *self, vector noise, double sigma)
{
    return vector_norm(noise) / sqrt((double)controls_of(self)->n_trained) / sigma;
}

/* Among the weights that training moves, as a frozen one needs no noise. */
static void check_coverage(probe *self, const clip_trial *trial, vector noise)
{
    const double least = 1e-3 * vector_norm(noise) / sqrt((double)noise.count);
    tensor_span span = { 0 };
    for (size_t i = 0; next_tensor(controls_of(self), &i, &span);)
        if (span.count >= 4 && vector_norm(vector_part(trial->update, span.start, span.count)) > 0 &&
            vector_norm(vector_part(noise, span.start, span.count)) < least)
            PROBE_FAIL(self, "%s is trained, but gets no noise", span.name);
    size_t n_moved = 0, n_bare = 0;
    for (size_t i = 0; i < noise.count; i++) {
        const gboolean is_moved = fabs(trial->update.items[i]) > 100 * least;
        n_moved += is_moved;
        n_bare = is_moved && noise.items[i] == 0 ? n_bare + 1 : is_moved ? 0 : n_bare;
        if (n_bare >= 8 && lone_step_of(self)->is_linear && n_moved > noise.count / 2)
            PROBE_FAIL(self, "the weights up to index %zu are trained, but get no noise", i);
    }
}

/* The size over as many seeds as a small model needs, and the number of draws behind it. The noise may not
 * follow the seed. */
static double pooled_size(probe *self, const clip_trial *trial, double sigma, double *n_draws)
{
    enum { MOST_SEEDS = 12, ENOUGH_DRAWS = 100 };
    const vector first = noise_of(self, trial, trial->plain, sigma);
    const double n_trained = *n_draws = (double)controls_of(self)->n_trained;
    double squares = vector_dot(first, first);
    for (unsigned seed = 1; seed < MOST_SEEDS && has_few_weights(self) && *n_draws < ENOUGH_DRAWS; seed++) {
        const vector noise = noise_of(self, trial, with_later_seed(trial->plain, seed), sigma);
        if (vector_gap(first, noise) < 0.02)
            break;
        squares += vector_dot(noise, noise);
        *n_draws += n_trained;
    }
    return sqrt(squares) / sqrt(*n_draws) / sigma;
}

static void noise_size(probe *self)
{
    const clip_trial trial = start_trial(self, require_listed(self, NAMES("gradient_noise")));
    const double sigma = trial_sigma(self, &trial), n_trained = (double)controls_of(self)->n_trained;
    const vector noise = noise_of(self, &trial, trial.plain, sigma);
    if (is_still(self, noise))
        PROBE_FAIL(self, "sigma %.2g adds no noise to the model", sigma);
    if (!lone_step_of(self)->is_linear || trial.plain.clients.count > 1)
        PROBE_SKIP(self, "there is noise, but the server does not pass its size on to the model");
    const double size = size_in_sigmas(self, noise, sigma);
    const double at_quarter = size_in_sigmas(self, noise_of(self, &trial, trial.plain, sigma / 4), sigma / 4);
    if (!is_near(at_quarter, size, 0.2))
        PROBE_FAIL(self, "the noise is %.3g times sigma at %.2g, and %.3g times at a quarter of that", size,
                   sigma, at_quarter);
    const double mean = vector_mean(noise) * (double)noise.count / n_trained / (size * sigma);
    if (fabs(mean) > 0.1 + 5 / sqrt(n_trained))
        PROBE_FAIL(self, "the noise has a mean of %.2f times its size", mean);
    check_coverage(self, &trial, noise);
    const recipe unclipped = defended(self, &trial, trial.plain, 1e3 * trial.bound, sigma);
    if (vector_gap(update_of(self, unclipped), trial.update) < 0.01)
        PROBE_FAIL(self, "an update that needs no clipping gets no noise");
    const gboolean knows_gain =
        !ignores_bound(self, &trial) && !controls_of(self)->n_buffers && !controls_of(self)->drifts;
    double n_draws;
    const double net_size =
        pooled_size(self, &trial, sigma, &n_draws) / (knows_gain ? server_gain(self, &trial) : 1);
    if (is_near(net_size, 1, 0.1 + 4 / sqrt(n_draws)))
        PROBE_PASS(self, "the noise is %.2f times sigma", net_size);
    if (!knows_gain)
        PROBE_SKIP(self, "the noise is %.3g times sigma, which a server rate might explain", size);
    PROBE_FAIL(self, "beside a clipped update of length clip_norm, the noise is %.3g times sigma", net_size);
}

const federated_relation probe_noise_size = {
    PROBED("noise_size", noise_size,
           "gradient_noise adds noise of size sigma and mean 0 to each trained weight."),
    .base.usual_cause =
        "a variance in place of a deviation, noise that is scaled or clipped after it is drawn, or a "
        "result that is dropped",
    .plugins = NAMES("gradient_noise"),
};

/* The noise of five clients, as a share of one's; and what independent draws would give. */
static double joint_noise(probe *self, const clip_trial *trial, double *independent)
{
    const client_mix *mix = mix_of(self);
    const double sigma = trial_sigma(self, trial);
    const vector lone = noise_of(self, trial, trial->plain, sigma);
    if (!mix->is_mix || mix->n_used < 2 || !lone_step_of(self)->is_linear || trial->plain.clients.count > 1 ||
        is_still(self, lone))
        return NAN;
    *independent = vector_norm((vector){ NULL, N_CLIENTS, (double *)mix->fit.weights });
    return vector_norm(noise_of(self, trial, five_clients(self, trial), sigma)) / vector_norm(lone);
}

static void noise_fresh(probe *self)
{
    const clip_trial trial = start_trial(self, require_listed(self, NAMES("gradient_noise")));
    const double sigma = trial_sigma(self, &trial);
    const vector first = noise_of(self, &trial, trial.plain, sigma);
    if (is_still(self, first))
        PROBE_SKIP(self, "there is no noise");
    const vector both = noise_of(self, &trial, with_rounds(trial.plain, 2), sigma);
    const vector second = vector_minus(both, first);
    const gboolean is_small = has_few_weights(self); /* Then only what is exact counts. */
    if ((is_small ? vector_gap(both, first) < 0.01 : vector_norm(both) < 1.1 * vector_norm(first)) &&
        rounds_are_steady(self) && lone_step_of(self)->is_linear)
        PROBE_FAIL(self, "two rounds leave %.2f times the noise of one, so a round goes without",
                   vector_norm(both) / vector_norm(first));
    if (is_small ? vector_gap(first, second) < 0.02 : vector_correlation(first, second) > 0.95)
        PROBE_FAIL(self, "rounds 1 and 2 add the same noise: it correlates %.2f",
                   vector_correlation(first, second));
    double independent = NAN;
    const double joint = joint_noise(self, &trial, &independent);
    if (joint < 0.6 * independent && !is_small && !probe_intends(self, "shared_noise"))
        PROBE_FAIL(
            self,
            "five clients leave %.2f times the noise of one; if each added its own, they would leave %.2f",
            joint, independent);
    PROBE_PASS(self, "the noise of rounds 1 and 2 correlates %.2f", vector_correlation(first, second));
}

const federated_relation probe_noise_fresh = {
    PROBED("noise_fresh", noise_fresh, "Each round and client draws noise of its own."),
    .base.usual_cause =
        "a generator that is seeded alike in each round, or noise that only some rounds or clients add",
    .plugins = NAMES("gradient_noise"),
};

static void shared_noise(probe *self)
{
    const clip_trial trial = start_trial(self, require_listed(self, NAMES("gradient_noise")));
    double independent = NAN;
    const double joint = joint_noise(self, &trial, &independent);
    if (isnan(joint))
        PROBE_SKIP(self, "the noise of several clients cannot be measured");
    const double luck = probe_is_on_rows(self) ? 4 / sqrt((double)controls_of(self)->n_trained) : 0;
    TRAIT_JUDGE(
        self, has_few_weights(self) ? is_near(joint, 1, 0.002) : !is_near(joint, independent, 0.2 + luck),
        "five clients leave %.2f times the noise of one; if each added its own, they would leave %.2f", joint,
        independent);
}

const federated_relation trait_shared_noise = {
    TRAIT("shared_noise", shared_noise, "One draw of noise serves all the clients."),
    .base.usual_cause = "noise that the server adds; else clients whose generators are seeded alike",
    .plugins = NAMES("gradient_noise"),
};

static void defenses_combine(probe *self)
{
    const recipe all = as_configured(self, with_rounds(usual_recipe(self), 3));
    size_t n_checked = 0;
    for (const char *const *name = NAMES("norm_clip", "gradient_noise");
         *name && node_count(all.defenses) > 1; name++) {
        const plugin *defense = find_listed(self, NAMES(*name));
        if (!defense)
            continue;
        const char *param = g_str_equal(*name, "norm_clip") ? "clip_norm" : "sigma";
        const double strong = g_str_equal(param, "sigma") ? 0.1 + plugin_number(defense, param)
                                                          : fmin(1e-3, plugin_number(defense, param) / 2);
        recipe changed = all;
        changed.defenses = node_with_item(self->runs->own_setup->arena, all.defenses, defense->position,
                                          item_with(self, defense->node, param, strong));
        if (recipes_agree(self, all, changed))
            PROBE_FAIL(self, "beside the other defenses, %s with %s %g changes nothing", *name, param,
                       strong);
        n_checked++;
    }
    if (!n_checked)
        PROBE_SKIP(self, "the config lists only one defense");
    PROBE_PASS(self, "clipping and noise act beside the other defenses too");
}

const federated_relation probe_defenses_combine = {
    PROBED("defenses_combine", defenses_combine,
           "Clipping and noise still act when another defense is listed."),
    .base.usual_cause = "a branch that applies only one of the listed defenses",
    .plugins = NAMES("norm_clip", "gradient_noise"),
};
