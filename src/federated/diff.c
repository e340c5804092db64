/* `instar diff`: runs that should agree. Each group of them is a check of one case. */
#include "base/text.h"
#include "engine/compare.h"
#include "engine/tester.h"
#include "federated/config/diff_settings.h"
#include "federated/requests.h"
#include "federated/suite.h"
#include "federated/training.h"

typedef struct {
    suite base;
    scenario *setup;
    diff_settings settings;
    relation_def relation;
    GPtrArray *checks; /* Each has an array of `member` as its settings. */
    request_list *requests;
} diff_suite;

typedef struct {
    grid_run run;
    run_request *request;
} member;

/* The plan's context. */
typedef struct {
    const diff_settings *settings;
    framework_set *frameworks;
} diff_context;

static const member *member_at(const GArray *group, size_t index)
{
    return &g_array_index(group, member, index);
}

static const training *training_at(const test_case *judged, size_t index)
{
    return &g_array_index((GArray *)judged->state, training, index);
}

static void plan_group(test_case *judged)
{
    const diff_context *context = judged->plan->context;
    const GArray *group = judged->check->settings;
    if (!judged->n_runs) {
        for (guint i = 0; i < group->len; i++) {
            subject_run run = request_run(member_at(group, i)->request, context->frameworks);
            run.role = context->settings->determinism && i > 0 ? RUN_FOLLOWUP : RUN_SOURCE;
            run.label = member_at(group, i)->run.name;
            test_case_add_run(judged, run);
        }
        return;
    }
    GArray *trainings = judged->state = g_array_new(FALSE, FALSE, sizeof(training));
    judged->free_state = (GDestroyNotify)g_array_unref;
    g_array_set_clear_func(trainings, (GDestroyNotify)training_clear);
    for (guint i = 0; i < group->len; i++) {
        const training ran = training_read(&judged->runs[i], member_at(group, i)->run.spec);
        g_array_append_val(trainings, ran);
    }
}

/* The largest gap between any two of the group; NaN if a value is not finite. */
static double measure(const char *metric, test_case *judged)
{
    const gboolean on_model = g_str_equal(metric, METRIC_MODEL);
    outcome *account = test_case_account(judged);
    json_t *frameworks = json_array(), *values = json_array();
    double largest = 0;
    for (size_t a = 0; a < judged->n_runs; a++) {
        const snapshot *model = &training_at(judged, a)->model;
        const double value = snapshot_metric(model, metric);
        json_array_append_new(frameworks, json_string(judged->runs[a].subject->def->name));
        json_array_append_new(values,
                              on_model ? json_string(snapshot_sha256(model)) : json_from_double(value));
        g_string_append_printf(account->exhibit, on_model ? "%s: %.12s\n" : "%s: %s\n", judged->runs[a].label,
                               on_model ? snapshot_sha256(model) : text_from_double(value).text);
        for (size_t b = 0; b < a; b++) {
            const snapshot *other = &training_at(judged, b)->model;
            const double gap = on_model ? compare_arrays(&model->weights, &other->weights, 0).largest
                                        : fabs(value - snapshot_metric(other, metric));
            largest = isnan(largest) || gap <= largest ? largest : gap;
        }
    }
    json_object_set_new(account->evidence, "frameworks", frameworks);
    json_object_set_new(account->evidence, metric, values);
    return largest;
}

static void compare_group(test_case *judged)
{
    const diff_settings *settings = ((const diff_context *)judged->plan->context)->settings;
    const gboolean on_model = g_str_equal(settings->metric, METRIC_MODEL);
    for (size_t i = 0; i < judged->n_runs; i++) {
        g_autofree char *lack = training_find_gap(training_at(judged, i), settings->metric);
        if (lack) {
            test_case_conclude(judged, CASE_ERROR, "run cannot be judged at %s: %s", judged->runs[i].label,
                               lack);
            return;
        }
    }
    if (judged->n_runs < 2) {
        test_case_conclude(judged, CASE_SKIPPED, "need >=2 frameworks on the same config");
        return;
    }
    const double gap = measure(settings->metric, judged);
    const case_result result = gap <= settings->tolerance ? CASE_HELD : CASE_VIOLATED;
    const snapshot *first = &training_at(judged, 0)->model, *second = &training_at(judged, 1)->model;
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
    for (size_t i = 0; i < judged->n_runs; i++)
        if (warn_if_diverged(training_at(judged, i), judged->runs[i].label, judged))
            return;
    if (!settings->determinism && !on_model)
        warn_if_at_chance(training_at(judged, 0), judged->n_runs, judged);
}

static const case_method agreeing_runs = { .plan = plan_group, .compare = compare_group };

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
    const run_spec *spec = member_at(group, 0)->run.spec;
    const char *dataset = spec->keys[KEY_DATASET].text ? spec->keys[KEY_DATASET].text : "own";
    if (settings->determinism)
        return g_strdup_printf("%s [%s] %s c%zu r%u", member_at(group, 0)->run.name,
                               spec->framework->base.name, dataset, spec->n_clients, spec->n_rounds);
    GString *title = g_string_new(NULL);
    g_string_printf(title, "%s/%s %s c%zu r%u :: [", dataset, spec->keys[KEY_DISTRIBUTION].text,
                    spec->keys[KEY_MODEL].text, spec->n_clients, spec->n_rounds);
    for (guint i = 0; i < group->len; i++)
        g_string_append_printf(title, "%s'%s'", i ? ", " : "",
                               member_at(group, i)->run.spec->framework->base.name);
    return g_string_free(g_string_append_c(title, ']'), FALSE);
}

static void add_checks(diff_suite *self, const GArray *runs)
{
    const request_flags flags =
        WANTS_FRESH | (g_str_equal(self->settings.metric, METRIC_MODEL) ? WANTS_WEIGHTS : 0);
    g_autoptr(GHashTable) by_task = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < runs->len; i++) {
        const grid_run run = g_array_index(runs, grid_run, i);
        char *task = task_identity(run.spec);
        GArray *group = self->settings.determinism ? NULL : g_hash_table_lookup(by_task, task);
        if (!group) {
            check *added = check_list_add(self->checks, (const relation_def *[]){ &self->relation }, 1);
            added->settings = group = g_array_new(FALSE, FALSE, sizeof(member));
            added->free_settings = (GDestroyNotify)g_array_unref;
        }
        g_hash_table_insert(by_task, task, group);
        for (int copy = 0; copy < (self->settings.determinism ? 2 : 1); copy++)
            g_array_append_vals(group, &(member){ run, request_list_add(self->requests, run.spec, flags) },
                                1);
    }
    request_list_finish(self->requests);
    for (guint i = 0; i < self->checks->len; i++) {
        check *each = self->checks->pdata[i];
        g_autofree char *title = group_title(&self->settings, each->settings);
        check_rename(each, each->relation, title);
    }
}

static void describe(const suite *base, GString *out)
{
    request_list_describe(((const diff_suite *)base)->requests, out);
}

static findings *test(const suite *base, const test_options *options, GError **error)
{
    const diff_suite *self = (const diff_suite *)base;
    const diff_settings *settings = &self->settings;
    g_autoptr(framework_set) frameworks =
        request_list_start(self->requests, self->setup->folder, options, error);
    if (!frameworks)
        return NULL;
    const run_spec *first = member_at(((const check *)self->checks->pdata[0])->settings, 0)->run.spec;
    const test_plan setup = { .name = base->name,
                              .checks = self->checks,
                              .subject = framework_set_find(frameworks, first->framework),
                              .wave_size = self->checks->len,
                              .context = &(diff_context){ settings, frameworks } };
    g_autoptr(findings) found = findings_new("differential", base->name);
    g_free(found->heading);
    found->heading = g_strdup_printf("DIFFERENTIAL (%s, metric=%s, tol=%s)", settings->mode, settings->metric,
                                     text_from_double(settings->tolerance).text);
    json_object_update_new(found->extra,
                           json_pack("{ss,so,sf}", "mode", settings->mode, "metric",
                                     json_from_text(settings->metric), "tolerance", settings->tolerance));
    scenario_describe_setup(first->settings, found);
    return tester_run(&setup, options, NULL, found, error) ? g_steal_pointer(&found) : NULL;
}

static void free_suite(suite *base)
{
    diff_suite *self = (diff_suite *)base;
    g_ptr_array_unref(self->checks);
    request_list_free(self->requests);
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
        .base = { .name = setup->name, .describe = describe, .test = test, .free = free_suite },
        .settings = settings,
        .relation = { .name = settings.mode, .method = &agreeing_runs },
        .checks = check_list_new(),
        .requests = request_list_new(),
    };
    add_checks(self, runs);
    self->setup = g_steal_pointer(&setup);
    return &self->base;
}
