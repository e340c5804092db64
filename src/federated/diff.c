/* `instar diff`: runs that should agree. */
#include "base/text.h"
#include "federated/config/diff_settings.h"
#include "federated/config/scenario.h"
#include "federated/doubts.h"
#include "federated/model_difference.h"
#include "federated/suite.h"

typedef struct {
    suite base;
    scenario *setup;
    diff_settings settings;
    GArray *runs; /* grid_run */
} diff_suite;

typedef struct {
    GPtrArray *names, *trials;
} run_group;

static void group_free(void *data)
{
    run_group *group = data;
    g_ptr_array_unref(group->names);
    g_ptr_array_unref(group->trials);
    g_free(group);
}

/* What is trained, apart from the code that trains it. A command's plugins are compared with our defaults
 * filled in, as ours are. */
static char *task_identity(const run_spec *spec)
{
    g_autoptr(json_t) keys = run_spec_to_json(spec);
    for (run_key key = KEY_SERVER_BATCH_SIZE; key <= KEY_METRICS; key++)
        json_object_del(keys, run_keys[key].name);
    json_t *plugins = json_array();
    for (size_t i = 0; i < spec->n_plugins; i++)
        json_array_append_new(plugins, plugin_to_json(&spec->plugins[i], !spec->plugins[i].def));
    json_object_set_new(keys, "plugins", plugins);
    return json_dumps(keys, JSON_COMPACT | JSON_SORT_KEYS);
}

static GPtrArray *plan_groups(const diff_suite *self, trials *wanted)
{
    const trial_flags flags =
        TRIAL_FRESH | (g_str_equal(self->settings.metric, METRIC_MODEL) ? TRIAL_WEIGHTS : 0);
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GHashTable) by_task = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < self->runs->len; i++) {
        const grid_run *run = &g_array_index(self->runs, grid_run, i);
        char *task = task_identity(run->spec);
        run_group *group = self->settings.determinism ? NULL : g_hash_table_lookup(by_task, task);
        if (!group) {
            group = g_new(run_group, 1);
            *group = (run_group){ g_ptr_array_new(), g_ptr_array_new() };
            g_ptr_array_add(groups, group);
        }
        g_hash_table_insert(by_task, task, group);
        for (int copy = 0; copy < (self->settings.determinism ? 2 : 1); copy++) {
            g_ptr_array_add(group->names, (void *)run->name);
            g_ptr_array_add(group->trials, (void *)trials_add(wanted, run->spec, flags));
        }
    }
    return groups;
}

static void describe(const suite *base, GString *out)
{
    g_autoptr(trials) wanted = trials_new();
    g_ptr_array_unref(plan_groups((const diff_suite *)base, wanted));
    trials_describe(wanted, out);
}

static const trial *member(const run_group *group, size_t index)
{
    return group->trials->pdata[index];
}

static char *group_title(const diff_settings *settings, const run_group *group)
{
    const run_spec *spec = member(group, 0)->spec;
    const char *dataset = spec->keys[KEY_DATASET].text ? spec->keys[KEY_DATASET].text : "own";
    if (settings->determinism)
        return g_strdup_printf("%s [%s] %s c%zu r%u", (const char *)group->names->pdata[0],
                               spec->framework->name, dataset, spec->n_clients, spec->n_rounds);
    GString *title = g_string_new(NULL);
    g_string_printf(title, "%s/%s %s c%zu r%u :: [", dataset, spec->keys[KEY_DISTRIBUTION].text,
                    spec->keys[KEY_MODEL].text, spec->n_clients, spec->n_rounds);
    for (guint i = 0; i < group->trials->len; i++)
        g_string_append_printf(title, "%s'%s'", i ? ", " : "", member(group, i)->spec->framework->name);
    return g_string_free(g_string_append_c(title, ']'), FALSE);
}

/* The largest gap between any two of the group; NaN if a value is not finite. */
static double measure(const diff_settings *settings, const run_group *group, outcome *result)
{
    const gboolean on_model = g_str_equal(settings->metric, METRIC_MODEL);
    json_t *frameworks = json_array(), *values = json_array();
    double largest = 0;
    for (guint a = 0; a < group->trials->len; a++) {
        const snapshot *model = &member(group, a)->model;
        const double value = snapshot_metric(model, settings->metric);
        json_array_append_new(frameworks, json_string(member(group, a)->spec->framework->name));
        json_array_append_new(values,
                              on_model ? json_string(snapshot_sha256(model)) : json_from_double(value));
        g_string_append_printf(result->exhibit, on_model ? "%s: %.12s\n" : "%s: %s\n",
                               (const char *)group->names->pdata[a],
                               on_model ? snapshot_sha256(model) : text_from_double(value).text);
        for (guint b = 0; b < a; b++) {
            const snapshot *other = &member(group, b)->model;
            const double gap = on_model ? model_compare(model, other, 0).largest
                                        : fabs(value - snapshot_metric(other, settings->metric));
            largest = isnan(largest) || gap <= largest ? largest : gap;
        }
    }
    json_object_set_new(result->evidence, "frameworks", frameworks);
    json_object_set_new(result->evidence, settings->metric, values);
    return largest;
}

static gboolean judge_gaps(const diff_settings *settings, const run_group *group, outcome *result)
{
    for (guint i = 0; i < group->trials->len; i++) {
        g_autofree char *gap = trial_find_gap(member(group, i), settings->metric);
        if (!gap)
            continue;
        const gboolean repeat_crashed =
            settings->determinism && i > 0 && member(group, i)->failure_kind == ERROR_SUBJECT;
        outcome_set(result, repeat_crashed ? STATUS_FAIL : STATUS_ERROR, "%s '%s' errored: %s",
                    repeat_crashed ? "the repeat of run" : "run", (const char *)group->names->pdata[i], gap);
        return TRUE;
    }
    return FALSE;
}

static void judge_group(const diff_settings *settings, const run_group *group, outcome *result)
{
    if (judge_gaps(settings, group, result))
        return;
    if (group->trials->len < 2) {
        outcome_set(result, STATUS_SKIP, "need >=2 frameworks on the same config");
        return;
    }
    const double gap = measure(settings, group, result);
    const outcome_status status = gap <= settings->tolerance ? STATUS_PASS : STATUS_FAIL;
    const snapshot *first = &member(group, 0)->model, *second = &member(group, 1)->model;
    if (settings->determinism && !g_str_equal(settings->metric, METRIC_MODEL))
        outcome_set(result, status, "run1=%.6f run2=%.6f |Δ|=%.2e (eps=%s)",
                    snapshot_metric(first, settings->metric), snapshot_metric(second, settings->metric), gap,
                    text_from_double(settings->tolerance).text);
    else
        outcome_set(result, status, gap > 0 && gap < 1e-3 ? "max|Δ|=%.2e (tol=%s)" : "max|Δ|=%.4f (tol=%s)",
                    gap, text_from_double(settings->tolerance).text);
    if (settings->determinism && settings->tolerance == 0 && status == STATUS_PASS &&
        g_strcmp0(snapshot_sha256(first), snapshot_sha256(second)) != 0) {
        result->status = STATUS_FAIL;
        g_string_append(result->detail, ", but the two models differ; the relation `repeatable` shows where");
    }
    const trial *const *members = (const trial *const *)group->trials->pdata;
    for (guint i = 0; i < group->trials->len; i++)
        if (warn_if_diverged(members[i], group->names->pdata[i], result))
            return;
    if (!settings->determinism && !g_str_equal(settings->metric, METRIC_MODEL))
        warn_if_at_chance(members, group->trials->len, result);
}

static findings *compare_all(const suite *base, const check_options *options, GError **error)
{
    const diff_suite *self = (const diff_suite *)base;
    const diff_settings *settings = &self->settings;
    g_autoptr(trials) wanted = trials_new();
    g_autoptr(GPtrArray) groups = plan_groups(self, wanted);
    if (!trials_execute(wanted, self->setup->folder, options, error))
        return NULL;
    findings *found = findings_new("differential", base->name);
    g_free(found->heading);
    found->heading = g_strdup_printf("DIFFERENTIAL (%s, metric=%s, tol=%s)", settings->mode, settings->metric,
                                     text_from_double(settings->tolerance).text);
    json_object_update_new(found->extra,
                           json_pack("{ss,so,sf}", "mode", settings->mode, "metric",
                                     json_from_text(settings->metric), "tolerance", settings->tolerance));
    for (guint i = 0; i < groups->len; i++) {
        g_autofree char *title = group_title(settings, groups->pdata[i]);
        judge_group(settings, groups->pdata[i], findings_add(found, settings->mode, title));
    }
    return found;
}

static void free_suite(suite *base)
{
    diff_suite *self = (diff_suite *)base;
    g_array_unref(self->runs);
    scenario_free(self->setup);
    g_free(self);
}

suite *federated_diff_new(const config *file, const suite_options *options, GError **error)
{
    g_autoptr(scenario) setup = scenario_read(file, options, error);
    diff_settings settings;
    if (!setup || !diff_settings_read(setup->testing, &settings, error))
        return NULL;
    if (settings.disabled) {
        node_set_error(settings.disabled, error,
                       "testing.differential is not enabled, so nothing would be compared");
        return NULL;
    }
    g_autoptr(GArray) runs = scenario_grid(setup, error);
    for (guint i = 0; runs && i < runs->len; i++)
        if (!run_spec_find_metric(g_array_index(runs, grid_run, i).spec, settings.metric_node,
                                  &settings.metric, error))
            return NULL;
    if (!runs)
        return NULL;
    diff_suite *self = g_new(diff_suite, 1);
    *self = (diff_suite){
        .base = { .name = setup->name, .describe = describe, .check = compare_all, .free = free_suite },
        .settings = settings,
        .runs = g_steal_pointer(&runs)
    };
    self->setup = g_steal_pointer(&setup);
    return &self->base;
}
