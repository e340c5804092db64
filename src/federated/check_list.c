#include "federated/check_list.h"

#include "engine/selection.h"
#include "federated/cases/run_design.h"

static run_design *plan_of(const GPtrArray *checks, size_t index)
{
    return ((const check *)checks->pdata[index])->settings;
}

static check *add_check(GPtrArray *checks, run_design *planned)
{
    const gboolean is_probed = run_design_first_step(planned)->probe != NULL;
    g_autofree char *title =
        is_probed ? g_strdup(planned->relation)
        : planned->parameter
            ? g_strdup_printf("%s (%s, metric=%s)", planned->relation, planned->parameter, planned->metric)
            : g_strdup_printf("%s (metric=%s)", planned->relation, planned->metric);
    check *added =
        check_list_add(checks, (const relation_def *const *)planned->steps->pdata, planned->steps->len);
    check_rename(added, planned->relation, title);
    added->known_failure = planned->keys[ITEM_KNOWN_FAILURE].text;
    added->base = &planned->base->input;
    added->settings = planned;
    added->stage = run_design_first_step(planned)->goes_first ? STAGE_CHEAP : STAGE_USUAL;
    added->free_settings = (GDestroyNotify)run_design_free;
    /* Where a difference is expected, less data may rightly show none. */
    if (run_design_is_on_model(planned) && !check_control(added) && !is_probed)
        added->on_failure =
            planned->rule == RULE_DIFFERS || planned->varies_data ? FAILURE_SAVED : FAILURE_SHRUNK_AND_SAVED;
    return added;
}

/* It starts from a run that another check makes anyway. */
static void share_a_run(GPtrArray *checks, check *control)
{
    run_design *planned = control->settings;
    for (guint i = 0; i < checks->len; i++) {
        const run_design *other = plan_of(checks, i);
        if (other != planned && other->points->len) {
            g_array_index(planned->points, case_point, 0).specs = case_point_at(other, 0)->specs;
            planned->base->spec = other->base->spec;
            planned->config_params = other->config_params;
            return;
        }
    }
    g_ptr_array_remove(checks, control);
}

static gboolean add_listed(scenario *setup, const config_node *settings, const char *key, GPtrArray *checks,
                           GError **error)
{
    const config_node *list = node_get(setup->testing, key);
    g_autofree char *what = g_strconcat("testing.", key, NULL);
    if (!node_expect_list(list, what, error))
        return FALSE;
    for (size_t i = 0; i < node_count(list); i++) {
        run_design *planned = run_design_read(setup, settings, list->items[i], error);
        if (!planned)
            return FALSE;
        add_check(checks, planned);
    }
    return TRUE;
}

static gboolean applies(const federated_relation *relation, const run_spec *base)
{
    gboolean has_plugin = !relation->plugins;
    for (const plugin *each = base->plugins; each < base->plugins + base->n_plugins && !has_plugin; each++)
        has_plugin = each->def && g_strv_contains(relation->plugins, each->def->name);
    return has_plugin && (!relation->needs_sampling || base->keys[KEY_CLIENTS_PER_ROUND].set);
}

static gboolean add_defaults(scenario *setup, const config_node *settings, GPtrArray *checks, GError **error)
{
    const run_spec *base = scenario_spec(setup, settings, (client_layout){ 0 }, error);
    for (const federated_relation *const *each = all_probes; base && *each; each++)
        if (applies(*each, base))
            add_check(checks, run_design_unlisted(setup, *each, base));
    return base != NULL;
}

static gboolean has_probe(const GPtrArray *checks)
{
    for (guint i = 0; i < checks->len; i++)
        if (run_design_first_step(plan_of(checks, i))->probe)
            return TRUE;
    return FALSE;
}

static void add_control(scenario *setup, GPtrArray *checks, const federated_relation *const *registry,
                        control_kind control)
{
    for (; *registry && !check_list_find_control(checks, control); registry++)
        if ((*registry)->base.control == control)
            add_check(checks, run_design_unlisted(setup, *registry, plan_of(checks, 0)->base->spec))->hidden =
                TRUE;
}

/* Checks on the same data and seed share their rows, and so their runs. */
static void give_probe_data(scenario *setup, const GPtrArray *checks, size_t index)
{
    run_design *planned = plan_of(checks, index);
    const run_spec *base = planned->base->spec;
    const uint64_t seed = base->keys[KEY_SEED].integer;
    for (size_t i = 0; i < index && !planned->probe_data; i++) {
        const probe_data *other = plan_of(checks, i)->probe_data;
        if (other && other->source == base->data && other->seed == seed)
            planned->probe_data = other;
    }
    if (!planned->probe_data)
        planned->probe_data = scenario_keep(setup, probe_data_new(base->data, seed));
}

/* Such an item of `extra` takes the place of the default one, which would still fail. */
static void drop_known_failures(GPtrArray *checks, guint n_defaults)
{
    for (guint i = n_defaults; i-- > 0;) {
        const check *usual = checks->pdata[i];
        gboolean is_known = FALSE;
        for (guint k = n_defaults; k < checks->len; k++) {
            const check *extra = checks->pdata[k];
            is_known |= extra->known_failure && g_str_equal(extra->relation, usual->relation);
        }
        if (is_known) {
            g_ptr_array_remove_index(checks, i);
            n_defaults--;
        }
    }
}

static gboolean add_checks(scenario *setup, const config_node *settings, GPtrArray *checks, GError **error)
{
    const gboolean added = federated_checks_are_default(setup)
                               ? add_defaults(setup, settings, checks, error)
                               : add_listed(setup, settings, "metamorphic", checks, error);
    const guint n_defaults = federated_checks_are_default(setup) ? checks->len : 0;
    if (!added || !add_listed(setup, settings, "extra", checks, error))
        return FALSE;
    drop_known_failures(checks, n_defaults);
    if (!checks->len)
        return FAIL_AT(
            setup->testing, error,
            "No metamorphic relations defined under testing.metamorphic. Add one, such as "
            "{relation: rounds_monotonic, values: [1, 3]}, or remove the key for the default suite");
    if (has_probe(checks))
        add_control(setup, checks, all_probes, CONTROL_REPEATS);
    add_control(setup, checks, all_federated_relations, CONTROL_LEARNS);
    return TRUE;
}

gboolean federated_checks_read(scenario *setup, const config_node *settings, const suite_options *options,
                               GPtrArray *checks, GError **error)
{
    const char **intended = NULL;
    if (!selection_read_traits(options, setup->testing, federated_trait_name, &intended, error))
        return FALSE;
    scenario_keep(setup, intended);
    if (!add_checks(setup, settings, checks, error) ||
        !selection_apply(checks, options, setup->testing, error) || !scenario_load(setup, error))
        return FALSE;
    check *control = check_list_find_control(checks, CONTROL_LEARNS);
    if (control && control->hidden && !run_design_first_step(control->settings)->probe)
        share_a_run(checks, control);
    for (guint i = 0; i < checks->len; i++) {
        check *each = checks->pdata[i];
        run_design *planned = each->settings;
        const federated_relation *relation = run_design_first_step(planned);
        planned->intended_traits = intended;
        if (relation->is_trait)
            check_judge_as_trait(each, intended);
        if (relation->probe || (relation->explain && !planned->skip_reason &&
                                run_spec_can(planned->base->spec, SUBJECT_OWNS_MODEL)))
            give_probe_data(setup, checks, i);
        if (!relation->probe && !check_control(each))
            run_design_request(planned);
    }
    return TRUE;
}
