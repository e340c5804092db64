/* The program's own `params`. Each number is changed in turn. A few usual names also promise a direction. */
#include <string.h>

#include "federated/probes/mix.h"

enum { MOST_PARAMS = 4 };

typedef struct {
    const char *name;
    double value;
    gboolean is_count;
} setting;

/* Steps through the numbers other than 0, which usually turns a feature off. */
static gboolean next_setting(const probe *self, size_t *index, setting *found)
{
    const config_node *params = self->base->keys[KEY_PARAMS].node;
    while (*index < node_count(params)) {
        const config_node *item = params->items[*index];
        *found = (setting){ .name = params->keys[(*index)++]->text };
        if (!item->quoted && node_to_real(item, &found->value) && found->value != 0) {
            found->is_count = !strpbrk(item->text, ".eE");
            return TRUE;
        }
    }
    return FALSE;
}

static recipe long_run(probe *self)
{
    const recipe usual = usual_recipe(self);
    return with_epochs(with_rounds(with_clients(usual, roster_skewed(self, 0)), 3), 2);
}

/* A run that stops has read the setting. One that cancels out may still change the rounding of float64. */
static gboolean changes_model(probe *self, recipe how, setting each, double value)
{
    const recipe changed = with_param(self, how, each.name, value);
    snapshot model;
    const vector before = recipe_weights(self, how);
    if (recipe_try(self, changed, &model))
        return TRUE;
    const vector after = recipe_weights(self, changed);
    return !recipes_agree(self, how, changed) &&
           !(before.count == after.count && vector_is_finite(after) && vector_gap(before, after) < 1e-13);
}

/* Most settings show in a run that other relations have made already. */
static gboolean is_idle(probe *self, setting each)
{
    const double other = !each.is_count ? each.value / 4 : each.value == 1 ? 0 : 1;
    const recipe how = long_run(self);
    if (changes_model(self, with_rounds(usual_recipe(self), 3), each, other) ||
        changes_model(self, how, each, other))
        return FALSE;
    if (each.is_count)
        return !changes_model(self, how, each, 4 * each.value);
    return !changes_model(self, how, each, each.value * 1e-6) &&
           !changes_model(self, how, each, each.value * 1e3);
}

/* A setting that is never read may belong to another algorithm. One that is read and has no effect multiplies
 * something that is always 0, and infinity then makes the weights NaN. */
static void settings_matter(probe *self)
{
    size_t index = 0, n_tried = 0;
    for (setting each; n_tried < MOST_PARAMS && next_setting(self, &index, &each); n_tried++) {
        snapshot model;
        if (!each.is_count && is_idle(self, each) && probe_is_of_own_code(self) &&
            !recipe_try(self, with_param(self, long_run(self), each.name, PARAM_INFINITY), &model) &&
            model.diverged)
            PROBE_FAIL(self, "params.%s is read, but multiplies something that is always 0", each.name);
    }
    if (!n_tried)
        PROBE_SKIP(self, "the config has no numbers under params");
    PROBE_PASS(self, "none of %zu settings cancels out", n_tried);
}

const federated_relation probe_settings_matter = {
    PROBED("settings_matter", settings_matter, "No number under `params` is read only to cancel out."),
    .base.usual_cause =
        "a proximal anchor that follows the weights, or momentum that is reset before each use",
};

static void idle_setting(probe *self)
{
    size_t index = 0, n_tried = 0;
    for (setting each; n_tried < MOST_PARAMS && next_setting(self, &index, &each); n_tried++)
        if (is_idle(self, each))
            PROBE_FAIL(self, "no value of params.%s changes the model of three rounds", each.name);
    if (!n_tried)
        PROBE_SKIP(self, "the config has no numbers under params");
    PROBE_PASS(self, "each of %zu settings changes the model", n_tried);
}

const federated_relation trait_idle_setting = {
    TRAIT("idle_setting", idle_setting, "A number under `params` does not change the model."),
    .base.usual_cause = "a setting for another mode or a longer run; else one that never reaches its place",
};

static setting find_setting(probe *self, const char *pattern)
{
    size_t index = 0;
    for (setting each; next_setting(self, &index, &each);)
        if (each.value > 0 && g_regex_match_simple(pattern, each.name, G_REGEX_CASELESS, 0))
            return each;
    PROBE_SKIP(self, "the config has no such setting under params");
}

/* A penalty that is weak beside `strength`. Where the config's own is, other relations share the run. */
static recipe with_weak_penalty(probe *self, recipe how, setting each, double strength)
{
    return each.value < strength / 5 ? how : with_param(self, how, each.name, 1e-9);
}

static vector penalty_effect(probe *self, recipe how, setting each, double strength)
{
    return vector_minus(update_of(self, with_param(self, how, each.name, strength)),
                        update_of(self, with_weak_penalty(self, how, each, strength)));
}

static double cosine(vector a, vector b)
{
    return vector_dot(a, b) / vector_norm(a) / vector_norm(b);
}

static void proximal_pull(probe *self)
{
    const setting mu = find_setting(self, "^((fed)?prox(imal)?_?)?mu$|^mu_prox$");
    const lone_step *step = lone_step_of(self);
    const recipe how = with_rate(step->how, fmax(step->how.rate, 1e-3));
    const double strength = 0.1 / how.rate,
                 least = 0.02 * vector_norm(step->update) * how.rate / step->how.rate;
    const vector several = penalty_effect(self, with_epochs(how, 4), mu, strength);
    if (vector_norm(several) < least || !step->is_one_step)
        PROBE_SKIP(self, "params.%s does not act on one client's first steps", mu.name);
    const vector start = vector_masked(controls_of(self)->start, controls_of(self)->is_trained);
    if (fabs(cosine(several, start)) > 0.9 &&
        !(has_few_weights(self) && fabs(cosine(several, step->update)) > 0.9))
        PROBE_FAIL(self, "params.%s pulls the weights towards 0, and not towards the global model", mu.name);
    if (cosine(several, update_of(self, with_weak_penalty(self, with_epochs(how, 4), mu, strength))) > 0.7)
        PROBE_FAIL(self, "a larger params.%s takes a client further from the global model", mu.name);
    /* A round's first step starts at the anchor, where the penalty has no slope. */
    if (rounds_are_steady(self) &&
        cosine(penalty_effect(self, with_rounds(how, 3), mu, strength), step->update) < -0.7 &&
        vector_norm(penalty_effect(self, with_rounds(how, 3), mu, strength)) > 5 * least &&
        vector_norm(penalty_effect(self, how, mu, strength)) < least)
        PROBE_FAIL(self, "params.%s holds back the first step of later rounds, so its anchor is an old model",
                   mu.name);
    PROBE_PASS(self, "params.%s holds a client near the round's global model", mu.name);
}

const federated_relation probe_proximal_pull = {
    PROBED("proximal_pull", proximal_pull,
           "A setting called mu or proximal_mu pulls towards the global model."),
    .base.usual_cause = "a proximal term with the wrong sign or anchor",
};

static void decay_shrinks(probe *self)
{
    const setting decay = find_setting(self, "^(wd|l2|(\\w+_)?weight_decay)$");
    const recipe how = with_rate(lone_step_of(self)->how, 0.01);
    const vector start = vector_masked(controls_of(self)->start, controls_of(self)->is_trained);
    /* A second step has weights to decay even where the model starts at 0. */
    const recipe tried = vector_norm(start) > 0 ? how : with_epochs(how, 2);
    const vector effect = penalty_effect(self, tried, decay, 0.1);
    const double alignment = cosine(effect, vector_norm(start) > 0 ? start : update_of(self, how));
    if (is_still(self, effect) || !(fabs(alignment) > 0.5))
        PROBE_SKIP(self, "params.%s does not act along the weights", decay.name);
    PROBE_JUDGE(self, alignment < 0, "a larger params.%s makes the weights %s", decay.name,
                alignment < 0 ? "smaller" : "larger");
}

const federated_relation probe_decay_shrinks = {
    PROBED("decay_shrinks", decay_shrinks, "A setting called weight_decay, wd or l2 shrinks the weights."),
    .base.usual_cause = "a penalty with the wrong sign",
};
