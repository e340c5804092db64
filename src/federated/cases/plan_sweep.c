/* Plans a relation that sets one parameter to each of some values. */
#include "base/text.h"
#include "federated/cases/run_design.h"
#include "federated/config/dataset.h"
#include "federated/config/parameter.h"

enum { MAX_VALUES = 1000 };
static const double METRIC_TOLERANCE = 0.05;

static gboolean choose_metric(run_design *planned, GError **error)
{
    const federated_relation *def = run_design_first_step(planned);
    const param_value *metric = &planned->keys[ITEM_METRIC], *tolerance = &planned->keys[ITEM_TOLERANCE];
    run_spec *first = (run_spec *)case_point_at(planned, 0)->specs[0];
    const gboolean needs_data = !metric->set && !def->on_model && dataset_is_rows(first);
    if (needs_data && !data_store_bind(planned->setup->store, first, error))
        return FALSE;
    planned->metric = metric->set     ? metric->text
                      : def->on_model ? METRIC_MODEL
                      : needs_data    ? run_spec_main_metric(first)
                                      : "accuracy";
    for (guint i = 0; i < planned->points->len; i++)
        if (!run_spec_find_metric(case_point_at(planned, i)->specs[0], metric->node, &planned->metric, error))
            return FALSE;
    planned->tolerance = tolerance->set                     ? tolerance->real
                         : !run_design_is_on_model(planned) ? METRIC_TOLERANCE
                         : def->exact                       ? 0
                                                            : WITHIN_ROUNDING;
    return TRUE;
}

/* Noise spoils a reconstruction, and a stronger attack improves it. */
static gboolean rises_with_strength(const char *metric, const federated_relation *def)
{
    return def->rule == RULE_NON_INCREASING &&
           g_strv_contains(def->opposite_metric ? NAMES("reconstruction_psnr", "label_recovery")
                                                : NAMES("reconstruction_mse"),
                           metric);
}

static gboolean choose_rule(run_design *planned, GError **error)
{
    const federated_relation *def = run_design_first_step(planned);
    const param_value *expect = &planned->keys[ITEM_EXPECT];
    if (def->needs_expect && !expect->set)
        return FAIL_AT(planned->item, error, "%s needs 'expect': %s", def->base.name,
                       item_keys[ITEM_EXPECT].summary);
    planned->rule = expect->set ? (rule_kind)expect->integer : def->rule;
    if (!expect->set && rule_is_monotone(def->rule) &&
        (g_str_equal(planned->metric, "loss") || rises_with_strength(planned->metric, def) ||
         g_strcmp0(planned->metric, def->opposite_metric) == 0)) {
        planned->rule = def->rule == RULE_NON_DECREASING ? RULE_NON_INCREASING : RULE_NON_DECREASING;
        g_string_append_printf(planned->remarks,
                               "%s moves against accuracy, so the rule is %s; 'expect' overrides it.\n",
                               planned->metric, rule_name(planned->rule));
    }
    return !(run_design_is_on_model(planned) && rule_is_monotone(planned->rule)) ||
           FAIL_AT(planned->item, error,
                   "a model cannot rise or fall; with metric: model, set expect to "
                   "exactly_equal or differs");
}

/* Numbers are their own place, a list of attackers counts its length, and anything else keeps its order. */
static void place_points(run_design *planned)
{
    gboolean all_numbers = TRUE, all_lists = TRUE;
    for (guint i = 0; i < planned->points->len; i++) {
        case_point *point = &g_array_index(planned->points, case_point, i);
        all_numbers &= node_to_real(point->value, &point->x);
        all_lists &= point->value->kind == NODE_LIST;
    }
    const gboolean counts = all_lists && g_str_has_suffix(planned->parameter, ".target_clients");
    for (guint i = 0; !all_numbers && i < planned->points->len; i++) {
        case_point *point = &g_array_index(planned->points, case_point, i);
        point->x = counts ? (double)point->value->count : i;
    }
}

static const char *label_value(node_arena *arena, const config_node *value)
{
    double number;
    const gboolean is_number = node_to_real(value, &number);
    g_autofree char *text = is_number ? g_strdup(text_from_double(number).text) : node_to_text(value);
    return node_scalar(arena, value, "%s", text)->text;
}

/* Rows are otherwise cut into one shard a client, so that more clients would bring no more data. */
static const config_node *with_fixed_shards(scenario *setup, const run_spec *base, const config_node *counts)
{
    gint64 most = 1, count;
    for (size_t i = 0; i < counts->count; i++)
        most = node_to_integer(counts->items[i], &count) ? MAX(most, count) : most;
    return base->keys[KEY_PARTITIONS].node || !dataset_is_rows(base)
               ? base->settings
               : scenario_with_number(setup, base->settings, "dataset_partitions", most);
}

static gboolean add_points(run_design *planned, const run_spec *base, const parameter_address *address,
                           GError **error)
{
    const config_node *values = planned->keys[ITEM_VALUES].node;
    if (!values)
        return FAIL_AT(planned->item, error, "%s needs 'values', a list of two or more for %s",
                       planned->relation, planned->parameter);
    if (!node_expect_list(values, "values", error))
        return FALSE;
    if (values->count > MAX_VALUES)
        return FAIL_AT(values, error, "values may hold %d items at most", MAX_VALUES);
    scenario *setup = planned->setup;
    const config_node *settings =
        address->key == KEY_CLIENTS ? with_fixed_shards(setup, base, values) : base->settings;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < values->count; i++) {
        case_point point = { .label = label_value(setup->arena, values->items[i]),
                             .value = values->items[i] };
        const variant run = { parameter_set(setup->arena, settings, address, point.value), base->layout };
        if (!case_point_resolve(&point, planned, run, error))
            return FALSE;
        point.duplicate = !g_hash_table_add(seen, run_spec_identity(point.specs[0], TRUE));
        g_array_append_val(planned->points, point);
    }
    place_points(planned);
    return g_hash_table_size(seen) >= 2 ||
           FAIL_AT(values, error, "values needs two different ones at least, or nothing is compared");
}

static gboolean find_parameter(run_design *planned, const run_spec *base, parameter_address *address,
                               GError **error)
{
    const federated_relation *def = run_design_first_step(planned);
    const config_node *name = planned->keys[ITEM_PARAMETER].node;
    if (!name && !def->parameter)
        return FAIL_AT(planned->item, error, "%s needs 'parameter', the setting to sweep, such as %s",
                       def->base.name, def->opposite_metric ? "attack.scale" : "defense.sigma");
    if (!name)
        name = node_scalar(planned->setup->arena, planned->item, "%s", def->parameter);
    planned->parameter = name->text;

    gboolean may_mask = FALSE;
    for (size_t i = 0; i < base->n_plugins; i++)
        may_mask |= plugin_is_masking(&base->plugins[i]) || plugin_is_users(&base->plugins[i]);
    if (def->about_masks && !may_mask && g_str_has_prefix(name->text, "defense."))
        return FAIL_AT(name, error, "%s needs a masking defense: secure_aggregation or mpc_aggregation",
                       def->base.name);
    return parameter_find(name, base, def->about_masks, address, error);
}

gboolean plan_sweep(run_design *planned, const run_spec *base, GError **error)
{
    parameter_address address;
    if (!find_parameter(planned, base, &address, error) || !add_points(planned, base, &address, error) ||
        !choose_metric(planned, error) || !choose_rule(planned, error))
        return FALSE;
    planned->about_masks &= planned->rule == RULE_EXACTLY_EQUAL;
    planned->varies_data = run_key_shapes_data(address.key);
    planned->base = request_new(case_point_at(planned, 0)->specs[0], 0);
    run_design_add_chance(planned);
    return TRUE;
}
