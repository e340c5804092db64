/* FLTest's sweeps of accuracy. A few hundred rows make accuracy noisy, so only a large step counts against a
 * rule, and only if it comes back under two more seeds. */
#include "federated/probes/learning.h"
#include "federated/probes/listed.h"

enum { MOST_POINTS = 3, N_SEEDS = 3 };

/* Of the way from chance to 1. */
static const double TOLERATED_SHARE = 0.2;

typedef struct {
    const char *parameter;
    rule_kind rule;
    size_t n_points;
    double values[MOST_POINTS];
    recipe runs[MOST_POINTS];
} sweep;

static gboolean step_breaks_rule(probe *self, const rule_series *series, recipe from, recipe to)
{
    return !rule_allows(series, accuracy_of(self, from), accuracy_of(self, to));
}

/* Too high a rate can rightly overshoot. */
static recipe in_smaller_steps(recipe how)
{
    return with_epochs(with_rate(how, how.rate / 4), 4 * how.epochs);
}

static gboolean step_always_breaks(probe *self, const rule_series *series, recipe from, recipe to)
{
    for (unsigned seed = 0; seed < N_SEEDS; seed++)
        if (!step_breaks_rule(self, series, with_later_seed(from, seed), with_later_seed(to, seed)))
            return FALSE;
    return step_breaks_rule(self, series, in_smaller_steps(from), in_smaller_steps(to));
}

/* Other seeds have the same test rows, of which a table may have few. */
static double tolerated_fall(const probe *self)
{
    const double usual = above_chance(self, TOLERATED_SHARE) - self->data->chance;
    return probe_is_on_rows(self) ? usual + 0.5 / sqrt((double)self->data->n_distinct_test_rows) : usual;
}

G_GNUC_NORETURN static void judge(probe *self, const sweep *plan)
{
    double accuracies[MOST_POINTS];
    rule_point points[MOST_POINTS];
    const rule_series series = { plan->rule, tolerated_fall(self), 1, plan->n_points, points };
    gboolean is_violated = FALSE, is_flat = TRUE;
    const char *labels = "";
    for (size_t i = 0; i < plan->n_points; i++) {
        accuracies[i] = accuracy_of(self, plan->runs[i]);
        points[i] = (rule_point){ plan->values[i], probe_text(self, "%g", plan->values[i]), &accuracies[i] };
        labels = probe_text(self, "%s%s%s", labels, i ? ", " : "", points[i].label);
        is_violated |= i && step_always_breaks(self, &series, plan->runs[i - 1], plan->runs[i]);
        is_flat &= recipes_agree(self, plan->runs[0], plan->runs[i]);
    }
    test_case *judged = self->runs->judged;
    compare_series(&series, judged);
    g_array_set_size(judged->account->warnings, 0);
    json_object_update_new(judged->account->figure,
                           json_pack("{ss,ss}", "parameter", plan->parameter, "metric", "accuracy"));
    const char *account = probe_text(self, "at %s %s, accuracy is %s", plan->parameter, labels,
                                     probe_list(self, accuracies, plan->n_points));
    if (is_flat)
        PROBE_UNCLEAR(self, "%s, and the model is the same", account);
    if (judged->result == CASE_VIOLATED && !is_violated)
        PROBE_SKIP(self, "%s, but not under other seeds or a lower rate", account);
    PROBE_JUDGE(self, !is_violated, "%s", account);
}

static void clients_scale(probe *self)
{
    const recipe how = learning_required(self)->how;
    recipe fewer = how;
    fewer.clients.count = 3;
    for (size_t k = 0; k < fewer.clients.count; k++) { /* The largest, so that there is accuracy to lose. */
        fewer.clients.at[k] = how.clients.at[k + 2];
        fewer.clients.at[k].id = k;
    }
    snapshot model;
    if (recipe_try(self, fewer, &model))
        PROBE_SKIP(self, "the program needs more than three clients");
    judge(self, &(sweep){ "num_clients", RULE_NON_DECREASING, 2, { 3, N_CLIENTS }, { fewer, how } });
}

const federated_relation probe_clients_scale = {
    PROBED("clients_scale", clients_scale, "More clients, and so more data, do not make the model worse."),
};

static void rounds_monotonic(probe *self)
{
    const recipe how = learning_required(self)->how;
    if (recipe_run(self, how).weights.items && controls_of(self)->drifts)
        PROBE_SKIP(self, "the program's own noise adds up over the rounds");
    judge(self, &(sweep){ "num_rounds",
                          RULE_NON_DECREASING,
                          2,
                          { how.rounds, 3 * how.rounds },
                          { how, with_rounds(how, 3 * how.rounds) } });
}

const federated_relation probe_rounds_monotonic = {
    PROBED("rounds_monotonic", rounds_monotonic, "More rounds do not make the model worse."),
    .base.usual_cause = "state that grows from round to round, until training collapses",
};

/* From no plugin at all, at `off`, to a strength at which it must show. */
G_GNUC_NORETURN static void sweep_plugin(probe *self, const plugin *listed, const char *param, double off,
                                         double strong)
{
    const recipe how = learning_required(self)->how;
    const config_node *item = item_with(self, listed->node, param, strong);
    const recipe harmed = with_plugin(self, how, listed->kind,
                                      listed->kind == PLUGIN_ATTACK ? item_aimed_at(self, item, 3) : item);
    judge(self, &(sweep){ probe_text(self, "%s.%s", plugin_kinds[listed->kind].name, param),
                          RULE_NON_INCREASING,
                          2,
                          { off, strong },
                          { how, harmed } });
}

#define SWEPT_ATTACKS NAMES("sign_flip", "gaussian", "backdoor")

static void attack_strength(probe *self)
{
    const plugin *attack = require_listed(self, SWEPT_ATTACKS);
    if (g_str_equal(attack->name, "sign_flip"))
        sweep_plugin(self, attack, "scale", -1, 3);
    sweep_plugin(self, attack, g_str_equal(attack->name, "gaussian") ? "sigma" : "infection_rate", 0, 0.9);
}

const federated_relation probe_attack_strength = {
    PROBED("attack_strength", attack_strength, "An attack does not make the model better."),
    .plugins = SWEPT_ATTACKS,
};

static void dp_noise(probe *self)
{
    sweep_plugin(self, require_listed(self, NAMES("gradient_noise")), "sigma", 0, 0.5);
}

const federated_relation probe_dp_noise = {
    PROBED("dp_noise", dp_noise, "Noise does not make the model better."),
    .plugins = NAMES("gradient_noise"),
};
