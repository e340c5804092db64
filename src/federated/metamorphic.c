#include "engine/known_failure.h"
#include "engine/selection.h"
#include "federated/config/diff_settings.h"
#include "federated/probe.h"
#include "federated/suite.h"

typedef struct {
    suite base;
    scenario *setup;
    GPtrArray *checks;
    GString *dropped; /* What scalarizing left out. */
} metamorphic_suite;

static void clear_trials(void *ran)
{
    g_free(((check_trials *)ran)->trials);
}

static GArray *plan_checks(const metamorphic_suite *self, trials *wanted)
{
    GArray *planned = g_array_new(FALSE, FALSE, sizeof(check_trials));
    g_array_set_clear_func(planned, clear_trials);
    for (guint i = 0; i < self->checks->len; i++) {
        const check_trials ran = check_add_trials(self->checks->pdata[i], wanted);
        g_array_append_val(planned, ran);
    }
    return planned;
}

static char *scalarized_message(const metamorphic_suite *self)
{
    return g_strdup_printf(
        "relations start from each list's first value and the first item of runs, so these were "
        "not tested: %s. 'instar run' runs the whole grid",
        self->dropped->str);
}

static void describe(const suite *base, GString *out)
{
    const metamorphic_suite *self = (const metamorphic_suite *)base;
    for (guint i = 0; i < self->checks->len; i++) {
        const relation_check *check = self->checks->pdata[i];
        g_autofree char *title = check_title(check);
        if (check->skip_reason) {
            g_string_append_printf(out, "%s: will be skipped: %s\n", title, check->skip_reason);
            continue;
        }
        g_string_append_printf(out, "%s: %s within %g over", title, rule_name(check->rule), check->tolerance);
        for (guint k = 0; k < check->points->len; k++)
            g_string_append_printf(out, "%s %s", k ? ";" : "", check_point_at(check, k)->label);
        g_string_append_printf(out, check->n_repeats > 1 ? ", under %zu seeds\n" : "\n", check->n_repeats);
    }
    if (self->dropped->len) {
        g_autofree char *message = scalarized_message(self);
        g_string_append_printf(out, "warning (" WARNING_SCALARIZED "): %s\n", message);
    }
    g_autoptr(trials) wanted = trials_new();
    g_array_unref(plan_checks(self, wanted));
    trials_describe(wanted, g_string_append_c(out, '\n'));
}

/* `found` has one outcome for each of `planned`. */
static gboolean run_probes(const metamorphic_suite *self, const GArray *planned, const check_options *options,
                           findings *found, GError **error)
{
    const check_trials *ran = (const check_trials *)planned->data;
    g_autoptr(trials) wanted = trials_new();
    g_autofree const trial **probes = g_new0(const trial *, planned->len);
    gboolean any = FALSE;
    for (guint i = 0; i < planned->len; i++)
        if (probe_is_needed(&ran[i], found->outcomes->pdata[i])) {
            probes[i] = trials_add(wanted, ran[i].check->probe, 0);
            any = TRUE;
        }
    if (any && !trials_execute(wanted, self->setup->folder, options, error))
        return FALSE;
    for (guint i = 0; i < planned->len; i++)
        if (probes[i])
            probe_judge(&ran[i], probes[i], found->outcomes->pdata[i]);
    return TRUE;
}

static findings *check_all(const suite *base, const check_options *options, GError **error)
{
    const metamorphic_suite *self = (const metamorphic_suite *)base;
    g_autoptr(trials) wanted = trials_new();
    g_autoptr(GArray) planned = plan_checks(self, wanted);
    if (!trials_execute(wanted, self->setup->folder, options, error))
        return NULL;
    g_autoptr(findings) found = findings_new("metamorphic", base->name);
    found->slowest_run = trials_slowest_run(wanted);
    for (guint i = 0; i < planned->len; i++) {
        const check_trials *ran = &g_array_index(planned, check_trials, i);
        g_autofree char *title = check_title(ran->check);
        check_judge(ran, findings_add(found, ran->check->relation, title));
    }
    if (!run_probes(self, planned, options, found, error))
        return NULL;
    g_autofree char *scalarized = scalarized_message(self);
    for (guint i = 0; i < planned->len; i++) {
        const check_trials *ran = &g_array_index(planned, check_trials, i);
        outcome *result = found->outcomes->pdata[i];
        check_record(ran, result);
        known_failure_apply(result, ran->check->known_failure);
        if (self->dropped->len)
            outcome_warn(result, WARNING_SCALARIZED, "%s", scalarized);
    }
    return g_steal_pointer(&found);
}

static void free_suite(suite *base)
{
    metamorphic_suite *self = (metamorphic_suite *)base;
    g_ptr_array_unref(self->checks);
    g_string_free(self->dropped, TRUE);
    scenario_free(self->setup);
    g_free(self);
}

static gboolean keep_chosen(GPtrArray *checks, char *const *only, GError **error)
{
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    g_autofree selection_candidate *candidates = g_new(selection_candidate, checks->len);
    for (guint i = 0; i < checks->len; i++) {
        const relation_check *check = checks->pdata[i];
        g_ptr_array_add(titles, check_title(check));
        candidates[i] = (selection_candidate){ .relation = check->relation, .name = titles->pdata[i] };
    }
    if (!selection_choose(only, candidates, checks->len, error))
        return FALSE;
    for (guint i = checks->len; i-- > 0;)
        if (!candidates[i].chosen)
            g_ptr_array_remove_index(checks, i);
    return TRUE;
}

static gboolean read_checks(metamorphic_suite *self, char *const *only, GError **error)
{
    scenario *setup = self->setup;
    const config_node *list = node_get(setup->testing, "metamorphic");
    diff_settings unused;
    if (!node_expect_list(list, "testing.metamorphic", error) ||
        !diff_settings_read(setup->testing, &unused, error))
        return FALSE;
    if (!node_count(list))
        return FAIL_AT(setup->testing ? setup->testing : setup->root, error,
                       "No metamorphic relations defined under testing.metamorphic. Add one, such as "
                       "{relation: rounds_monotonic, values: [1, 3]}");
    const config_node *settings = scenario_scalarize(setup, self->dropped);
    for (size_t i = 0; i < list->count; i++) {
        relation_check *check = check_read(setup, settings, list->items[i], error);
        if (!check)
            return FALSE;
        g_ptr_array_add(self->checks, check);
        if (!probe_plan(check, setup, error))
            return FALSE;
    }
    return keep_chosen(self->checks, only, error) && scenario_load(setup, error);
}

suite *federated_suite_new(const config *file, const suite_options *options, GError **error)
{
    scenario *setup = scenario_read(file, options, error);
    if (!setup)
        return NULL;
    metamorphic_suite *self = g_new(metamorphic_suite, 1);
    *self = (metamorphic_suite){
        .base = { .name = setup->name, .describe = describe, .check = check_all, .free = free_suite },
        .setup = setup,
        .checks = g_ptr_array_new_with_free_func((GDestroyNotify)check_free),
        .dropped = g_string_new(NULL),
    };
    g_autoptr(suite) made = &self->base;
    return read_checks(self, options->only, error) ? g_steal_pointer(&made) : NULL;
}
