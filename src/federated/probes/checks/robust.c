/* Robust rules. What each client would upload is known from its run alone, so the rule's result is too. */
#include <stdlib.h>

#include "federated/probes/listed.h"

#define ROBUST_RULES "median", "trimmed_mean", "krum"
#define RANK_RULES NAMES("median", "trimmed_mean")

/* Five clients leave room for one attacker under Krum, and for two trimmed from each end. */
static const config_node *fitted_item(probe *self, const plugin *rule)
{
    if (g_str_equal(rule->name, "median"))
        return rule->node;
    return item_with(self, rule->node, g_str_equal(rule->name, "krum") ? "num_byzantine" : "trim", 1);
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* What a rule gives to each weight's smallest value among the clients, its second smallest, and so on. */
static linear_fit fit_by_rank(probe *self, const client_mix *mix, vector result, const double *wanted)
{
    vector ranked[N_CLIENTS];
    for (size_t k = 0; k < N_CLIENTS; k++)
        ranked[k] = vector_zeros(self->arena, result.count);
    for (size_t i = 0; i < result.count; i++) {
        double values[N_CLIENTS];
        for (size_t k = 0; k < N_CLIENTS; k++)
            values[k] = mix->parts[k].items[i];
        qsort(values, N_CLIENTS, sizeof *values, ascending);
        for (size_t k = 0; k < N_CLIENTS; k++)
            ranked[k].items[i] = values[k];
    }
    if (!probe_is_on_rows(self))
        return vector_fit(result, ranked, N_CLIENTS);
    /* Few weights have many fits. */
    const linear_fit named = vector_try_fit(result, ranked, wanted, N_CLIENTS);
    const linear_fit fit = named.residual < 0.02 ? named : vector_fit(result, ranked, N_CLIENTS);
    return named.residual < 0.02 || !has_few_weights(self) ||
                   (fit.residual < 1e-4 && result.count > N_CLIENTS + 1)
               ? fit
               : named;
}

typedef struct {
    linear_fit fit;
    const double *wanted;
    const char *name;
} ranking;

static ranking rank_rule(probe *self)
{
    static const double median[] = { 0, 0, 1, 0, 0 }, trimmed[] = { 0, 1 / 3.0, 1 / 3.0, 1 / 3.0, 0 };
    const plugin *rule = require_listed(self, RANK_RULES);
    const client_mix *mix = mix_of(self);
    if (!mix->is_exact || !lone_step_of(self)->is_linear || !mix_is_by_rows(mix))
        PROBE_SKIP(self, "the clients' runs alone do not show what they upload together");
    const vector result =
        update_of(self, with_plugin(self, mix->how, PLUGIN_DEFENSE, fitted_item(self, rule)));
    const double *wanted = g_str_equal(rule->name, "median") ? median : trimmed;
    return (ranking){ fit_by_rank(self, mix, result, wanted), wanted, rule->name };
}

static gboolean goes_by_rank(const ranking *found)
{
    return found->fit.residual < 0.02;
}

static gboolean is_as_named(const ranking *found)
{
    return goes_by_rank(found) && weights_differ_by(found->fit.weights, found->wanted) < 0.1;
}

static void robust_rule(probe *self)
{
    const ranking found = rank_rule(self);
    const double *weights = found.fit.weights;
    const gboolean is_sound = fabs(weights[0]) + fabs(weights[4]) + fabs(weights[1] - weights[3]) < 0.03 &&
                              is_near(weights[1] + weights[2] + weights[3], 1, 0.03);
    if (!goes_by_rank(&found) || (is_sound && !is_as_named(&found)))
        PROBE_SKIP(self, "it is another rule than the plain %s", found.name);
    PROBE_JUDGE(self, is_sound,
                "from the smallest to the largest, the clients' values weigh %s; under %s they "
                "should weigh %s",
                probe_list(self, weights, N_CLIENTS), found.name, probe_list(self, found.wanted, N_CLIENTS));
}

const federated_relation probe_robust_rule = {
    PROBED("robust_rule", robust_rule, "median and trimmed_mean average the middle of the clients' values."),
    .base.usual_cause =
        "an index that is off by one, a wrong divisor, or sizes that are not sorted with the values",
    .plugins = RANK_RULES,
};

static void other_robust_rule(probe *self)
{
    const ranking found = rank_rule(self);
    TRAIT_JUDGE(self, !is_as_named(&found), "the result is %sthe plain %s of the clients' own updates",
                is_as_named(&found) ? "" : "not ", found.name);
}

const federated_relation trait_other_robust_rule = {
    TRAIT("other_robust_rule", other_robust_rule, "median or trimmed_mean is not the plain one."),
    .base.usual_cause = "weights by rows, buckets or mixing; else sorting by size or along the wrong axis",
    .plugins = RANK_RULES,
};

/* Two equal clients come first, and then three that are only alike. Each of the pair has one close neighbour,
 * and Krum counts two. */
static void krum_picks_majority(probe *self)
{
    const plugin *rule = require_listed(self, NAMES("krum"));
    const client_mix *mix = mix_of(self);
    if (!mix->is_mix || mix->n_used < N_CLIENTS || !mix->is_one_batch)
        PROBE_SKIP(self, "not every client's own update reaches the rule");
    const client pair = mix->how.clients.at[1], majority = mix->how.clients.at[4];
    roster clients = roster_of_copies(pair, N_CLIENTS);
    for (unsigned k = 2; k < N_CLIENTS; k++) {
        clients.at[k] = client_resized(self, majority, majority.n_rows * (6 + k) / 10);
        clients.at[k].id = k;
    }
    const recipe how =
        with_plugin(self, with_clients(mix->how, clients), PLUGIN_DEFENSE, fitted_item(self, rule));
    const linear_fit fit = vector_fit(update_of(self, how), (vector[]){ mix->parts[1], mix->parts[4] }, 2);
    PROBE_JUDGE(self, fit.weights[0] < fit.weights[1] + 0.3,
                "krum gives %.2f to a pair of equal clients, and %.2f to three that are alike",
                fit.weights[0], fit.weights[1]);
}

const federated_relation probe_krum_picks_majority = {
    PROBED("krum_picks_majority", krum_picks_majority, "krum prefers three like clients to two equal ones."),
    .base.usual_cause =
        "a client that counts as its own neighbour, distances that are not sorted, or the worst score "
        "taken for the best",
    .plugins = NAMES("krum"),
};

/* Honest updates are as large as a numeric target is, and an outlier has to dwarf them. */
static double honest_size(probe *self)
{
    return probe_is_on_rows(self) ? fmax(1, vector_norm(update_of(self, usual_recipe(self)))) : 1;
}

/* In honest sizes, as is the offset. */
static double largest_shift(probe *self, recipe how, unsigned attacker, double offset)
{
    const config_node *attack =
        item_with(self, item_named(self, "outlier"), "offset", offset * honest_size(self));
    const recipe attacked = with_plugin(self, how, PLUGIN_ATTACK, item_aimed_at(self, attack, (int)attacker));
    const vector shift =
        vector_minus(trained_weights(self, attacked), trained_weights(self, usual_recipe(self)));
    double largest = 0;
    for (size_t i = 0; i < shift.count; i++)
        largest = fmax(largest, fabs(shift.items[i]));
    return largest / honest_size(self);
}

static void check_outliers(probe *self, recipe how, const char *rule)
{
    /* First, last and in the middle, as a rule that goes by place or size spares one of them. */
    static const struct {
        unsigned attacker;
        double offset;
    } outliers[] = { { 2, 1000 }, { 0, -1000 }, { N_CLIENTS - 1, 1000 } };
    for (size_t i = 0; i < G_N_ELEMENTS(outliers); i++) {
        const double shift = largest_shift(self, how, outliers[i].attacker, outliers[i].offset);
        if (shift > 10)
            PROBE_FAIL(self, "under %s, client %u adds %g to its weights, and the model moves by %.3g", rule,
                       outliers[i].attacker, outliers[i].offset * honest_size(self),
                       shift * honest_size(self));
    }
}

static void outlier_bound(probe *self)
{
    const recipe usual = usual_recipe(self);
    require_listed(self, NAMES(ROBUST_RULES));
    if (mix_of(self)->is_mix && mix_of(self)->n_used < N_CLIENTS - 1)
        PROBE_SKIP(self, "too few clients take part in a round to outvote one");
    if (largest_shift(self, usual, 2, 1000) < 10)
        PROBE_SKIP(self,
                   "the attack {name: outlier, params: {offset}} does not move even the undefended model");
    for (const char *const *name = NAMES(ROBUST_RULES); *name; name++) {
        const plugin *rule = find_listed(self, NAMES(*name));
        if (rule)
            check_outliers(self, with_plugin(self, usual, PLUGIN_DEFENSE, fitted_item(self, rule)), *name);
    }
    PROBE_PASS(self, "outliers of +1000 and -1000 do not reach the model");
}

const federated_relation probe_outlier_bound = {
    PROBED("outlier_bound", outlier_bound,
           "Under a robust rule, one outlier of either sign does not reach the model."),
    .base.usual_cause = "a rule that sorts by the wrong key, trims one end only, or falls back on the mean",
    .plugins = NAMES(ROBUST_RULES),
};
