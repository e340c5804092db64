/* `instar diff`: runs that should agree. Each group of them is a check of one case. */
#include "base/text.h"
#include "engine/compare.h"
#include "federated/scenario_suite.h"

typedef struct {
    relation_def base;
    diff_settings settings;
} diff_relation;

typedef struct {
    scenario_suite base; /* Each check has its group, an array of grid_run, as its settings. */
    diff_relation relation;
} diff_suite;

static const grid_run *member_at(const GArray *group, size_t index)
{
    return &g_array_index(group, grid_run, index);
}

static const diff_settings *settings_of(const test_case *judged)
{
    return &((const diff_relation *)check_step(judged->check, 0))->settings;
}

static void add_group_runs(test_case *judged)
{
    if (judged->state) {
        federated_case_read(judged->state);
        return;
    }
    const GArray *group = judged->check->settings;
    federated_case *self = federated_case_start(judged, NULL);
    for (guint i = 0; i < group->len; i++) {
        const grid_run *run = member_at(group, i);
        const run_role role = settings_of(judged)->determinism && i > 0 ? RUN_FOLLOWUP : RUN_SOURCE;
        federated_case_add_request(self, run->request, run->spec, role, run->name);
    }
}

/* The largest gap between any two of the group; NaN if a value is not finite. */
static double measure(const char *metric, const training *ran, test_case *judged)
{
    const gboolean on_model = g_str_equal(metric, METRIC_MODEL);
    outcome *account = test_case_account(judged);
    json_t *frameworks = json_array(), *values = json_array();
    double largest = 0;
    for (size_t a = 0; a < judged->n_runs; a++) {
        const snapshot *model = &ran[a].model;
        const double value = snapshot_metric(model, metric);
        json_array_append_new(frameworks, json_string(judged->runs[a].subject->def->name));
        json_array_append_new(values,
                              on_model ? json_string(snapshot_sha256(model)) : json_from_double(value));
        g_string_append_printf(account->display, on_model ? "%s: %.12s\n" : "%s: %s\n", judged->runs[a].label,
                               on_model ? snapshot_sha256(model) : text_from_double(value).text);
        for (size_t b = 0; b < a; b++) {
            const snapshot *other = &ran[b].model;
            const double gap = on_model ? compare_arrays(&model->weights, &other->weights, 0).largest
                                        : fabs(value - snapshot_metric(other, metric));
            largest = isnan(largest) || gap <= largest ? largest : gap;
        }
    }
    json_object_set_new(account->evidence, "frameworks", frameworks);
    json_object_set_new(account->evidence, metric, values);
    return largest;
}

/* Runs that were meant for different frameworks may all have ended up in PyTorch. */
static gboolean has_moved_together(const GArray *group)
{
    gboolean has_moved = FALSE;
    for (guint i = 0; i < group->len; i++) {
        if (member_at(group, i)->spec->framework != member_at(group, 0)->spec->framework)
            return FALSE;
        has_moved |= member_at(group, i)->spec->moved_to_pytorch;
    }
    return has_moved;
}

static void compare_group(test_case *judged)
{
    const diff_settings *settings = settings_of(judged);
    const gboolean on_model = g_str_equal(settings->metric, METRIC_MODEL);
    if (federated_case_find_gap(judged->state, judged->n_runs, settings->metric))
        return;
    if (judged->n_runs < 2 || (!settings->determinism && has_moved_together(judged->check->settings))) {
        test_case_conclude(judged, CASE_SKIPPED, "need >=2 frameworks on the same config");
        return;
    }
    const training *ran = training_of_run(judged->state, 0);
    const double gap = measure(settings->metric, ran, judged);
    const case_result result = gap <= settings->tolerance ? CASE_HELD : CASE_VIOLATED;
    const snapshot *first = &ran[0].model, *second = &ran[1].model;
    if (settings->determinism && !on_model)
        test_case_conclude(
            judged, result, "run1=%.6f run2=%.6f |Δ|=%.2e (eps=%s)", snapshot_metric(first, settings->metric),
            snapshot_metric(second, settings->metric), gap, text_from_double(settings->tolerance).text);
    else
        test_case_conclude(judged, result,
                           gap > 0 && gap < 1e-3 ? "max|Δ|=%.2e (tol=%s)" : "max|Δ|=%.4f (tol=%s)", gap,
                           text_from_double(settings->tolerance).text);
    if (settings->determinism && settings->tolerance == 0 && result == CASE_HELD &&
        g_strcmp0(snapshot_sha256(first), snapshot_sha256(second)) != 0)
        test_case_conclude(judged, CASE_VIOLATED,
                           "%s, but the two models differ; the relation `repeatable` shows where",
                           judged->account->detail->str);
    if (!warn_if_diverged(ran, judged->n_runs, judged) && !settings->determinism && !on_model)
        warn_if_at_chance(ran, judged->n_runs, judged);
}

static const case_method agreeing_runs = { .has_one_case = TRUE,
                                           .add_runs = add_group_runs,
                                           .compare = compare_group };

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

static char *group_title(const diff_settings *settings, const GArray *group)
{
    const run_spec *spec = member_at(group, 0)->spec;
    const char *dataset = spec->keys[KEY_DATASET].text ? spec->keys[KEY_DATASET].text : "own";
    if (settings->determinism)
        return g_strdup_printf("%s [%s] %s c%zu r%u", member_at(group, 0)->name, spec->framework->base.name,
                               dataset, spec->n_clients, spec->n_rounds);
    GString *title = g_string_new(NULL);
    g_string_printf(title, "%s/%s %s c%zu r%u :: [", dataset, spec->keys[KEY_DISTRIBUTION].text,
                    spec->keys[KEY_MODEL].text, spec->n_clients, spec->n_rounds);
    for (guint i = 0; i < group->len; i++)
        g_string_append_printf(title, "%s'%s'", i ? ", " : "",
                               member_at(group, i)->spec->framework->base.name);
    return g_string_free(g_string_append_c(title, ']'), FALSE);
}

static void add_checks(diff_suite *self, grid_run *runs, size_t n_runs)
{
    const diff_settings *settings = &self->relation.settings;
    GPtrArray *checks = self->base.checks;
    const request_flags flags =
        WANTS_FRESH | (g_str_equal(settings->metric, METRIC_MODEL) ? WANTS_WEIGHTS : 0);
    g_autoptr(GHashTable) by_task = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (grid_run *run = runs; run != runs + n_runs; run++) {
        char *task = task_identity(run->spec);
        GArray *group = settings->determinism ? NULL : g_hash_table_lookup(by_task, task);
        if (!group) {
            check *added = check_list_add(checks, (const relation_def *[]){ &self->relation.base }, 1);
            added->settings = group = g_array_new(FALSE, FALSE, sizeof(grid_run));
            added->free_settings = (GDestroyNotify)g_array_unref;
        }
        g_hash_table_insert(by_task, task, group);
        for (int copy = 0; copy < (settings->determinism ? 2 : 1); copy++) {
            run->request = request_add(self->base.setup, run->spec, flags);
            g_array_append_val(group, *run);
        }
    }
    for (guint i = 0; i < checks->len; i++) {
        check *each = checks->pdata[i];
        g_autofree char *title = group_title(settings, each->settings);
        check_rename(each, each->relation, title);
    }
}

static findings *test(const suite *base, const test_options *options, GError **error)
{
    const diff_suite *self = (const diff_suite *)base;
    const diff_settings *settings = &self->relation.settings;
    const run_spec *first = member_at(((const check *)self->base.checks->pdata[0])->settings, 0)->spec;
    g_autoptr(findings) found = findings_new("differential", base->name);
    g_free(found->heading);
    found->heading = g_strdup_printf("DIFFERENTIAL (%s, metric=%s, tol=%s)", settings->mode, settings->metric,
                                     text_from_double(settings->tolerance).text);
    json_object_update_new(found->extra,
                           json_pack("{ss,so,sf}", "mode", settings->mode, "metric",
                                     json_from_text(settings->metric), "tolerance", settings->tolerance));
    scenario_describe_setup(first->settings, found);
    return scenario_suite_test(&self->base, first->framework, options, found, error) ? g_steal_pointer(&found)
                                                                                     : NULL;
}

suite *federated_diff_new(const config *file, const suite_options *options, GError **error)
{
    g_autoptr(suite) made = scenario_suite_new(sizeof(diff_suite), file, options, error);
    diff_suite *self = (diff_suite *)made;
    diff_settings settings;
    if (!made || !diff_settings_read(self->base.setup->testing, &settings, error))
        return NULL;
    if (settings.disabled) {
        node_set_error(settings.disabled, error,
                       "testing.differential is not enabled, so nothing would be compared");
        return NULL;
    }
    size_t n_runs;
    grid_run *runs = scenario_grid(self->base.setup, &n_runs, error);
    if (!runs)
        return NULL;
    if (!settings.metric_node)
        settings.metric = run_spec_main_metric(runs->spec);
    for (size_t i = 0; i < n_runs; i++)
        if (!run_spec_find_metric(runs[i].spec, settings.metric_node, &settings.metric, error))
            return NULL;
    self->relation = (diff_relation){ { .name = settings.mode, .method = &agreeing_runs }, settings };
    add_checks(self, runs, n_runs);
    made->test = test;
    return g_steal_pointer(&made);
}
