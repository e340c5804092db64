/* Plans a relation that sets one parameter to each of some values. */
#include "base/text.h"
#include "federated/check.h"
#include "federated/config/parameter.h"

enum { MAX_VALUES = 1000 };
static const double METRIC_TOLERANCE = 0.05;

static gboolean choose_metric(relation_check *check, const check_reader *reader, GError **error)
{
    const relation_def *def = check_first_step(check);
    const param_value *metric = &reader->keys[CHECK_METRIC], *tolerance = &reader->keys[CHECK_TOLERANCE];
    check->metric = metric->set ? metric->text : def->on_model ? METRIC_MODEL : "accuracy";
    for (guint i = 0; i < check->points->len; i++)
        if (!run_spec_find_metric(check_point_at(check, i)->specs[0], metric->node, &check->metric, error))
            return FALSE;
    check->tolerance = tolerance->set              ? tolerance->real
                       : !check_is_on_model(check) ? METRIC_TOLERANCE
                       : def->exact                ? 0
                                                   : WITHIN_ROUNDING;
    return TRUE;
}

static gboolean choose_rule(relation_check *check, const check_reader *reader, GError **error)
{
    const relation_def *def = check_first_step(check);
    const param_value *expect = &reader->keys[CHECK_EXPECT];
    if (def->needs_expect && !expect->set)
        return FAIL_AT(reader->entry, error, "%s needs 'expect': %s", def->name,
                       check_keys[CHECK_EXPECT].summary);
    check->rule = expect->set ? (rule_kind)expect->integer : def->rule;
    if (!expect->set && rule_is_monotone(def->rule) &&
        (g_str_equal(check->metric, "loss") || g_strcmp0(check->metric, def->opposite_metric) == 0)) {
        check->rule = def->rule == RULE_NON_DECREASING ? RULE_NON_INCREASING : RULE_NON_DECREASING;
        g_string_append_printf(check->remarks,
                               "%s moves against accuracy, so the rule is %s; 'expect' overrides it.\n",
                               check->metric, rule_name(check->rule));
    }
    return !(check_is_on_model(check) && rule_is_monotone(check->rule)) ||
           FAIL_AT(reader->entry, error,
                   "a model cannot rise or fall; with metric: model, set expect to "
                   "exactly_equal or differs");
}

/* Numbers are their own place, a list of attackers counts its length, and anything else keeps its order. */
static void place_points(relation_check *check)
{
    gboolean all_numbers = TRUE, all_lists = TRUE;
    for (guint i = 0; i < check->points->len; i++) {
        check_point *point = &g_array_index(check->points, check_point, i);
        all_numbers &= node_to_real(point->value, &point->x);
        all_lists &= point->value->kind == NODE_LIST;
    }
    const gboolean counts = all_lists && g_str_has_suffix(check->parameter, ".target_clients");
    for (guint i = 0; !all_numbers && i < check->points->len; i++) {
        check_point *point = &g_array_index(check->points, check_point, i);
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

static gboolean add_points(relation_check *check, const check_reader *reader,
                           const parameter_address *address, GError **error)
{
    const config_node *values = reader->keys[CHECK_VALUES].node;
    if (!values)
        return FAIL_AT(reader->entry, error, "%s needs 'values', a list of two or more for %s",
                       check->relation, check->parameter);
    if (!node_expect_list(values, "values", error))
        return FALSE;
    if (values->count > MAX_VALUES)
        return FAIL_AT(values, error, "values may hold %d items at most", MAX_VALUES);
    scenario *setup = reader->setup;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < values->count; i++) {
        check_point point = { .label = label_value(setup->arena, values->items[i]),
                              .value = values->items[i] };
        const variant run = { .settings = parameter_set(setup->arena, reader->settings, reader->base, address,
                                                        point.value) };
        if (!check_point_resolve(&point, check, setup, run, error))
            return FALSE;
        point.duplicate = !g_hash_table_add(seen, run_spec_identity(point.specs[0], TRUE));
        g_array_append_val(check->points, point);
    }
    place_points(check);
    return g_hash_table_size(seen) >= 2 ||
           FAIL_AT(values, error, "values needs two different ones at least, or nothing is compared");
}

static gboolean find_parameter(relation_check *check, const check_reader *reader, parameter_address *address,
                               GError **error)
{
    const relation_def *def = check_first_step(check);
    const config_node *name = reader->keys[CHECK_PARAMETER].node;
    if (!name && !def->parameter)
        return FAIL_AT(reader->entry, error, "%s needs 'parameter', the setting to sweep, such as %s",
                       def->name, def->opposite_metric ? "attack.scale" : "defense.sigma");
    if (!name)
        name = node_scalar(reader->setup->arena, reader->entry, "%s", def->parameter);
    check->parameter = name->text;

    gboolean may_mask = FALSE;
    for (size_t i = 0; i < reader->base->n_plugins; i++)
        may_mask |= plugin_is_masking(&reader->base->plugins[i]) || !reader->base->plugins[i].def;
    if (def->about_masks && !may_mask && g_str_has_prefix(name->text, "defense."))
        return FAIL_AT(name, error, "%s needs a masking defense: secure_aggregation or mpc_aggregation",
                       def->name);
    return parameter_find(name, reader->base, def->about_masks, address, error);
}

gboolean check_plan_sweep(relation_check *check, const check_reader *reader, GError **error)
{
    parameter_address address;
    if (!find_parameter(check, reader, &address, error) || !add_points(check, reader, &address, error) ||
        !choose_metric(check, reader, error) || !choose_rule(check, reader, error))
        return FALSE;
    check->about_masks &= check->rule == RULE_EXACTLY_EQUAL;
    if (check->rule == RULE_DIFFERS && !reader->base->framework->in_process)
        check->control = (check_point){ .label = "the first value again",
                                        .fresh = TRUE,
                                        .specs = check_point_at(check, 0)->specs };
    return TRUE;
}
