/* Flower's simulation runtime, with one of its strategies or the user's. */
#include <math.h>
#include <string.h>

#include "config/suggest.h"
#include "federated/subjects/adapter.h"

typedef struct {
    const char *name;
    const char *not_a_mean; /* What it does instead of building on the mean by rows, or NULL. */
    gboolean (*withstands_outlier)(const run_spec *spec);
    const char *(*depends_on_order)(const run_spec *spec);
    gboolean (*check)(const run_spec *spec, GError **error);
} strategy_def;

static const config_node *strategy_name(const run_spec *spec)
{
    const config_node *node = spec->keys[KEY_STRATEGY].node;
    return node && node->kind == NODE_MAP ? node_get(node, "name") : node;
}

/* The run's `params` win over the strategy's, so that a sweep reaches both. `fallback` is Flower's default.
 */
static double argument(const run_spec *spec, const char *name, double fallback)
{
    const config_node *node = node_get(spec->keys[KEY_PARAMS].node, name);
    if (!node)
        node = node_get(node_get(spec->keys[KEY_STRATEGY].node, "params"), name);
    double value;
    return node && node_to_real(node, &value) ? value : fallback;
}

static gboolean has_majority(const run_spec *spec)
{
    return spec->n_clients >= 3;
}

static gboolean trims_some(const run_spec *spec)
{
    return argument(spec, "beta", 0.2) * (double)spec->n_clients >= 1;
}

static gboolean leaves_one_out(const run_spec *spec)
{
    return has_majority(spec) && argument(spec, "num_nodes_to_select", 1) < (double)spec->n_clients;
}

static gboolean expects_attackers(const run_spec *spec)
{
    return argument(spec, "num_malicious_nodes", 0) >= 1;
}

/* With fewer, Flower logs a warning and keeps the old model. */
static gboolean check_bulyan(const run_spec *spec, GError **error)
{
    const double needed = 4 * argument(spec, "num_malicious_nodes", 0) + 3;
    const double sampled = floor(argument(spec, "fraction_train", 1) * (double)spec->n_clients);
    const double training =
        fmin(fmax(sampled, argument(spec, "min_train_nodes", 2)), (double)spec->n_clients);
    return training >= needed ||
           FAIL_AT(
               strategy_name(spec), error,
               "Bulyan aggregates nothing unless 4 * num_malicious_nodes + 3 = %g clients train, and here %g "
               "do; raise num_clients, or lower num_malicious_nodes",
               needed, training);
}

static const char *krum_ties(const run_spec *spec)
{
    return (double)spec->n_clients - argument(spec, "num_malicious_nodes", 0) - 2 <= 1
               ? "scores by one neighbour with so few clients, so the closest two tie and either may win"
               : NULL;
}

static const char *bulyan_ties(const run_spec *spec)
{
    return expects_attackers(spec) ? "may keep either of two values that lie equally far from the median"
                                   : NULL;
}

static const strategy_def strategies[] = {
    { .name = "FedAvg" },
    { .name = "FedAvgM" },
    { .name = "FedProx" },
    { .name = "FedAdagrad" },
    { .name = "FedAdam" },
    { .name = "FedYogi" },
    { "QFedAvg", .not_a_mean = "weighs clients by their loss" },
    { "FedMedian", "gives each client one vote", .withstands_outlier = has_majority },
    { "FedTrimmedAvg", "gives each client one vote", .withstands_outlier = trims_some },
    { "Krum", "picks one client", has_majority, .depends_on_order = krum_ties },
    { "MultiKrum", "picks some clients", leaves_one_out, .depends_on_order = krum_ties },
    { "Bulyan", "gives each client one vote", expects_attackers, bulyan_ties, check_bulyan },
};

static const char *built_in_name(size_t index)
{
    return index < G_N_ELEMENTS(strategies) ? strategies[index].name : NULL;
}

/* NULL for the user's own, and for a mistake. */
static const strategy_def *find_built_in(const run_spec *spec, GError **error)
{
    const config_node *name = strategy_name(spec);
    const int index =
        name ? choose(name, "strategy", built_in_name, NAMES("FedXgb*", "DifferentialPrivacy*"), error) : 0;
    return index < 0 ? NULL : &strategies[index];
}

/* The first defense that leaves the strategy one upload for all the clients, or NULL. */
static const plugin *merging_defense(const run_spec *spec)
{
    for (const plugin *each = spec->plugins; each != spec->plugins + spec->n_plugins; each++)
        if (each->kind == PLUGIN_DEFENSE && each->def->edit_all && !each->def->only_drops)
            return each;
    return NULL;
}

static gboolean check_strategy(const run_spec *spec, GError **error)
{
    const config_node *node = spec->keys[KEY_STRATEGY].node, *name = strategy_name(spec);
    if (!node)
        return TRUE;
    if (node->kind == NODE_MAP && (!node_check_keys(node, NAMES("name", "params"), "strategy", error) ||
                                   !node_expect_map(node_get(node, "params"), "params", error)))
        return FALSE;
    if (!name || name->kind != NODE_SCALAR)
        return FAIL_AT(node, error,
                       "strategy needs one name, such as FedMedian or my_strategy.py:MyStrategy");
    if (!strpbrk(name->text, ":./"))
        return find_built_in(spec, error) != NULL;
    return g_regex_match_simple("^.+:\\w+\\z", name->text, 0, 0) ||
           FAIL_AT(name, error,
                   "your own strategy needs a file and a class, such as my_strategy.py:MyStrategy");
}

static gboolean check_run(const run_spec *spec, GError **error)
{
    if (!check_strategy(spec, error))
        return FALSE;
    const strategy_def *built_in = find_built_in(spec, NULL);
    if (built_in && built_in->check && !built_in->check(spec, error))
        return FALSE;
    const plugin *merging = merging_defense(spec);
    return !merging || (built_in && !built_in->not_a_mean) ||
           FAIL_AT(
               merging->node, error,
               "%s merges the clients' uploads into one, which would leave %s nothing to aggregate; remove "
               "the defense or the strategy",
               merging->name, strategy_name(spec)->text);
}

/* Of the user's own strategy, we take the user's word. */
static gboolean withstands_outlier(const run_spec *spec)
{
    const strategy_def *built_in = find_built_in(spec, NULL);
    return !built_in || (built_in->withstands_outlier && built_in->withstands_outlier(spec));
}

static const char *why_lacking(const run_spec *spec, const strategy_def *built_in, run_property property)
{
    if (fmin(argument(spec, "fraction_train", 1), argument(spec, "fraction_fit", 1)) < 1 &&
        property != PROPERTY_ORDER_FREE)
        return "trains only some of the clients";
    if (!built_in)
        return NULL;
    if (property == PROPERTY_ORDER_FREE)
        return built_in->depends_on_order ? built_in->depends_on_order(spec) : NULL;
    if (property == PROPERTY_SPLIT_FREE)
        return built_in->not_a_mean;
    if (withstands_outlier(spec) || merging_defense(spec))
        return NULL;
    return built_in->withstands_outlier ? "rejects no outlier with these params and so few clients"
                                        : "is not a robust rule";
}

static char *lacks(const run_spec *spec, run_property property)
{
    const strategy_def *built_in = find_built_in(spec, NULL);
    const char *reason = why_lacking(spec, built_in, property);
    return reason ? g_strdup_printf("%s %s", built_in ? built_in->name : strategy_name(spec)->text, reason)
                  : NULL;
}

static const config_node *users_code(const run_spec *spec)
{
    return find_built_in(spec, NULL) ? NULL : strategy_name(spec);
}

extern const framework_def framework_flower_app;

const framework_def framework_flower = {
    .base.name = "flwr",
    .alias = "flower",
    .base.summary = "Flower's simulation runtime, with a strategy; or your app as it is.",
    .takes_params = TRUE,
    .takes_strategy = TRUE,
    .for_app = &framework_flower_app,
    .check = check_run,
    .lacks = lacks,
    .users_code = users_code,
    .withstands_outlier = withstands_outlier,
    .python_adapter = "flower",
    .one_worker = TRUE,
    .base.uses_python = TRUE,
    .base.start = framework_adapter_start,
    .base.stop = framework_adapter_stop,
    .base.run = framework_adapter_run,
};
