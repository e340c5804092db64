/* `instar metamorphic` for a federated config: one check for each item of its list. */
#include "engine/selection.h"
#include "federated/scenario_suite.h"

typedef struct {
    scenario_suite base;         /* Each check has a run_design as its settings. */
    const config_node *settings; /* Of the run that the relations start from. */
    const char *dropped;         /* The values and runs that this leaves out. */
    const char *untested;        /* The user's own code among them. */
} metamorphic_suite;

static const run_design *plan_of(const GPtrArray *checks, size_t index)
{
    return ((const check *)checks->pdata[index])->settings;
}

static void warn_of_untested(const metamorphic_suite *self, outcome *result)
{
    if (*self->dropped)
        outcome_warn(result, WARNING_SCALARIZED,
                     "relations start from each list's first value and the first item of runs, so these were "
                     "not tested: %s. 'instar run' runs the whole grid",
                     self->dropped);
    if (*self->untested)
        outcome_warn(result, "untested_subject",
                     "your own code never ran: %s. Make it the first item of runs", self->untested);
}

static void describe_check(const check *each, GString *out)
{
    const run_design *planned = each->settings;
    if (planned->skip_reason) {
        g_string_append_printf(out, "%s: will be skipped: %s\n", each->name, planned->skip_reason);
    } else if (check_control(each)) {
        if (!each->hidden || !run_spec_can(planned->base->spec, SUBJECT_BUILT_IN))
            g_string_append_printf(out, "%s: a control, which adds runs with other labels\n", each->name);
    } else {
        g_string_append_printf(out, "%s: %s within %g over", each->name, rule_name(planned->rule),
                               planned->tolerance);
        for (guint k = 0; k < planned->points->len; k++)
            g_string_append_printf(out, "%s %s", k ? ";" : "", case_point_at(planned, k)->label);
        g_string_append_printf(out, planned->n_repeats > 1 ? ", under %zu seeds\n" : "\n",
                               planned->n_repeats);
    }
}

static void describe(const suite *base, GString *out)
{
    const metamorphic_suite *self = (const metamorphic_suite *)base;
    for (guint i = 0; i < self->base.checks->len; i++)
        describe_check(self->base.checks->pdata[i], out);
    g_autoptr(outcome) example = outcome_new("", "");
    warn_of_untested(self, example);
    for (guint i = 0; i < example->warnings->len; i++) {
        const outcome_warning *warning = &g_array_index(example->warnings, outcome_warning, i);
        g_string_append_printf(out, "warning (%s): %s\n", warning->code, warning->message);
    }
    requests_describe(self->base.setup, g_string_append_c(out, '\n'));
}

static findings *test(const suite *base, const test_options *options, GError **error)
{
    const metamorphic_suite *self = (const metamorphic_suite *)base;
    const framework_def *first = plan_of(self->base.checks, 0)->base->spec->framework;
    g_autoptr(findings) found = findings_new("metamorphic", base->name);
    scenario_describe_setup(self->settings, found);
    if (!scenario_suite_test(&self->base, first, options, found, error))
        return NULL;
    for (guint i = 0; i < found->outcomes->len; i++)
        warn_of_untested(self, found->outcomes->pdata[i]);
    return g_steal_pointer(&found);
}

static check *add_check(GPtrArray *checks, run_design *planned)
{
    g_autofree char *title =
        planned->parameter
            ? g_strdup_printf("%s (%s, metric=%s)", planned->relation, planned->parameter, planned->metric)
            : g_strdup_printf("%s (metric=%s)", planned->relation, planned->metric);
    check *added =
        check_list_add(checks, (const relation_def *const *)planned->steps->pdata, planned->steps->len);
    check_rename(added, planned->relation, title);
    added->known_failure = planned->keys[ITEM_KNOWN_FAILURE].text;
    added->base = &planned->base->input;
    added->settings = planned;
    added->free_settings = (GDestroyNotify)run_design_free;
    /* Where a difference is expected, less data may rightly show none. */
    if (run_design_is_on_model(planned) && !check_control(added))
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
            return;
        }
    }
    g_ptr_array_remove(checks, control);
}

static gboolean read_checks(metamorphic_suite *self, const suite_options *options, GError **error)
{
    scenario *setup = self->base.setup;
    GPtrArray *checks = self->base.checks;
    const config_node *list = node_get(setup->testing, "metamorphic");
    diff_settings unused;
    if (!node_expect_list(list, "testing.metamorphic", error) ||
        !diff_settings_read(setup->testing, &unused, error))
        return FALSE;
    if (!node_count(list))
        return FAIL_AT(setup->testing ? setup->testing : setup->root, error,
                       "No metamorphic relations defined under testing.metamorphic. Add one, such as "
                       "{relation: rounds_monotonic, values: [1, 3]}");
    GString *dropped = g_string_new(NULL), *untested = g_string_new(NULL);
    self->settings = scenario_scalarize(setup, dropped, untested);
    self->dropped = scenario_keep(setup, g_string_free(dropped, FALSE));
    self->untested = scenario_keep(setup, g_string_free(untested, FALSE));
    for (size_t i = 0; i < list->count; i++) {
        run_design *planned = run_design_read(setup, self->settings, list->items[i], error);
        if (!planned)
            return FALSE;
        add_check(checks, planned);
    }
    if (!check_list_find_control(checks, CONTROL_LEARNS))
        add_check(checks, run_design_for_control(setup, plan_of(checks, 0)->base->spec))->hidden = TRUE;
    if (!selection_apply(checks, options, setup->testing, error) || !scenario_load(setup, error))
        return FALSE;
    check *control = check_list_find_control(checks, CONTROL_LEARNS);
    if (control && control->hidden)
        share_a_run(checks, control);
    for (guint i = 0; i < checks->len; i++)
        if (!check_control(checks->pdata[i]))
            run_design_request(((check *)checks->pdata[i])->settings);
    return TRUE;
}

suite *federated_suite_new(const config *file, const suite_options *options, GError **error)
{
    g_autoptr(suite) made = scenario_suite_new(sizeof(metamorphic_suite), file, options, error);
    if (!made || !read_checks((metamorphic_suite *)made, options, error))
        return NULL;
    made->describe = describe;
    made->test = test;
    return g_steal_pointer(&made);
}
