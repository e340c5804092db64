/* `instar metamorphic` for a federated config. */
#include "federated/app/suite.h"
#include "federated/check_list.h"
#include "federated/scenario_suite.h"

typedef struct {
    scenario_suite base;         /* Each check has a run_design as its settings, unless `owns_data`. */
    const config_node *settings; /* Of the run that the relations start from. */
    const char *dropped;         /* The values and runs that this leaves out. */
    const char *untested;        /* The user's own code among them. */
    gboolean owns_data;
} metamorphic_suite;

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
    } else if (run_design_first_step(planned)->probe) {
        g_string_append_printf(out, "%s: %s\n", each->name, check_step(each, 0)->summary);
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
    if (self->owns_data)
        app_checks_describe(&self->base, out);
    for (guint i = 0; !self->owns_data && i < self->base.checks->len; i++)
        describe_check(self->base.checks->pdata[i], out);
    g_autoptr(outcome) example = outcome_new("", "");
    warn_of_untested(self, example);
    for (guint i = 0; i < example->warnings->len; i++) {
        const outcome_warning *warning = &g_array_index(example->warnings, outcome_warning, i);
        g_string_append_printf(out, "warning (%s): %s\n", warning->code, warning->message);
    }
    if (!self->owns_data &&
        (self->base.setup->requests->len || !federated_checks_are_default(self->base.setup)))
        requests_describe(self->base.setup, g_string_append_c(out, '\n'));
}

static gboolean run_checks(const metamorphic_suite *self, const test_options *options, findings *found,
                           GError **error)
{
    if (self->owns_data)
        return app_checks_test(&self->base, options, found, error);
    const run_design *planned = ((const check *)self->base.checks->pdata[0])->settings;
    scenario_describe_setup(self->settings, found);
    return scenario_suite_test(&self->base, planned->base->spec->framework, options, found, error);
}

static findings *test(const suite *base, const test_options *options, GError **error)
{
    const metamorphic_suite *self = (const metamorphic_suite *)base;
    g_autoptr(findings) found = findings_new("metamorphic", base->name);
    if (!run_checks(self, options, found, error))
        return NULL;
    found->is_brief = federated_checks_are_default(self->base.setup);
    for (guint i = 0; i < (found->is_brief ? 1 : found->outcomes->len); i++)
        warn_of_untested(self, found->outcomes->pdata[i]);
    return g_steal_pointer(&found);
}

static gboolean read_checks(metamorphic_suite *self, const suite_options *options, GError **error)
{
    scenario *setup = self->base.setup;
    diff_settings unused;
    if (!diff_settings_read(setup->testing, &unused, error))
        return FALSE;
    GString *dropped = g_string_new(NULL), *untested = g_string_new(NULL);
    self->settings = scenario_scalarize(setup, dropped, untested);
    self->dropped = scenario_keep(setup, g_string_free(dropped, FALSE));
    self->untested = scenario_keep(setup, g_string_free(untested, FALSE));
    g_autoptr(run_spec) first = run_spec_read(self->settings, (client_layout){ 0 }, error);
    if (!first)
        return FALSE;
    self->owns_data = run_spec_can(first, SUBJECT_OWNS_DATA);
    return self->owns_data ? app_checks_read(&self->base, self->settings, options, error)
                           : federated_checks_read(setup, self->settings, options, self->base.checks, error);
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
