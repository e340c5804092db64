/* Robust rules. What each client would upload is known from its run alone, so the rule's result is too. */
#include <stdlib.h>

#include "federated/probes/listed.h"

#define ROBUST_RULES "median", "trimmed_mean", "krum"

/* Five clients leave room for one attacker under Krum, and for two trimmed from each end. */
static const config_node *fitted_item(probe *self, const plugin *rule)
{
    if (g_str_equal(rule->name, "median"))
        return rule->node;
    return item_with(self, rule->node, g_str_equal(rule->name, "krum") ? "num_byzantine" : "trim", 1);
}

typedef struct {
    double value, share;
} vote;

static int by_value(const void *left, const void *right)
{
    const double a = ((const vote *)left)->value, b = ((const vote *)right)->value;
    return (a > b) - (a < b);
}

static double vote_on(vote *votes, gboolean is_median, gboolean by_rows)
{
    qsort(votes, N_CLIENTS, sizeof *votes, by_value);
    double sum = 0, total = 0;
    for (size_t k = is_median ? 0 : 1; k < N_CLIENTS - !is_median; k++) {
        const double share = by_rows ? votes[k].share : 1.0 / N_CLIENTS;
        sum += share * votes[k].value;
        total += share;
        if (is_median && total >= 0.5)
            return votes[k].value;
    }
    return sum / total;
}

static vector vote_on_each(probe *self, const client_mix *mix, gboolean is_median, gboolean by_rows)
{
    const vector result = vector_zeros(self->arena, mix->joint.count);
    for (size_t i = 0; i < result.count; i++) {
        vote votes[N_CLIENTS];
        for (size_t k = 0; k < N_CLIENTS; k++)
            votes[k] = (vote){ mix->parts[k].items[i], mix->shares[k] };
        result.items[i] = vote_on(votes, is_median, by_rows);
    }
    return result;
}

static double krum_score(const client_mix *mix, size_t place, size_t n_neighbours)
{
    vote distances[N_CLIENTS];
    for (size_t k = 0; k < N_CLIENTS; k++)
        distances[k].value = vector_norm(vector_minus(mix->parts[k], mix->parts[place]));
    qsort(distances, N_CLIENTS, sizeof *distances, by_value);
    double score = 0;
    for (size_t k = 1; k <= n_neighbours; k++)
        score += distances[k].value * distances[k].value;
    return score;
}

/* Papers count two neighbours among five clients, or three. */
static gboolean may_win_krum(const client_mix *mix, size_t place)
{
    for (size_t n_neighbours = 2; n_neighbours <= 3; n_neighbours++) {
        double least = INFINITY;
        for (size_t k = 0; k < N_CLIENTS; k++)
            least = fmin(least, krum_score(mix, k, n_neighbours));
        if (krum_score(mix, place, n_neighbours) < 1.03 * least)
            return TRUE;
    }
    return FALSE;
}

static void check_krum(probe *self, const client_mix *mix, vector result)
{
    for (size_t k = 0; k < N_CLIENTS; k++) {
        if (vector_gap(result, mix->parts[k]) > 0.03)
            continue;
        if (!may_win_krum(mix, k))
            PROBE_FAIL(self, "krum picks client %zu, which is not the closest to its neighbours", k);
        return;
    }
    if (vector_gap(result, mix->joint) < 0.03)
        PROBE_FAIL(self, "krum gives the plain mean");
}

static void check_rule(probe *self, const client_mix *mix, const plugin *rule)
{
    const vector result =
        update_of(self, with_plugin(self, mix->how, PLUGIN_DEFENSE, fitted_item(self, rule)));
    if (g_str_equal(rule->name, "krum")) {
        check_krum(self, mix, result);
        return;
    }
    const gboolean is_median = g_str_equal(rule->name, "median");
    const double gap = fmin(vector_gap(result, vote_on_each(self, mix, is_median, FALSE)),
                            vector_gap(result, vote_on_each(self, mix, is_median, TRUE)));
    /* Equal values may be trimmed in either order, and then weigh differently. */
    if (gap > 0.05 + 10 * mix->fit.residual)
        PROBE_FAIL(self, "the model is %.0f%% away from the %s of the clients' own updates%s", 100 * gap,
                   rule->name, vector_gap(result, mix->joint) < 0.03 ? ": it is their plain mean" : "");
}

static void robust_rule(probe *self)
{
    require_listed(self, NAMES(ROBUST_RULES));
    const client_mix *mix = mix_of(self);
    if (!mix->is_exact || !lone_step_of(self)->is_linear || !mix_is_by_rows(mix) ||
        controls_of(self)->n_buffers)
        PROBE_SKIP(self, "the clients' runs alone do not show what they upload together");
    for (const char *const *name = NAMES(ROBUST_RULES); *name; name++)
        if (find_listed(self, NAMES(*name)))
            check_rule(self, mix, find_listed(self, NAMES(*name)));
    PROBE_PASS(self, "the rule gives what it should of the clients' own updates");
}

const federated_relation probe_robust_rule = {
    PROBED("robust_rule", robust_rule, "median, trimmed_mean and krum give what their names say."),
    .base.usual_cause =
        "sorting along the wrong axis or by size, an index that is off by one, or a wrong divisor",
    .plugins = NAMES(ROBUST_RULES),
};

static double largest_shift(probe *self, recipe how, unsigned attacker, double offset)
{
    const config_node *attack = item_with(self, item_named(self, "outlier"), "offset", offset);
    const recipe attacked = with_plugin(self, how, PLUGIN_ATTACK, item_aimed_at(self, attack, (int)attacker));
    const vector shift =
        vector_minus(trained_weights(self, attacked), trained_weights(self, usual_recipe(self)));
    double largest = 0;
    for (size_t i = 0; i < shift.count; i++)
        largest = fmax(largest, fabs(shift.items[i]));
    return largest;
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
                       outliers[i].attacker, outliers[i].offset, shift);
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
