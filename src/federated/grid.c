/* `instar run`: every run of the grid, with its history. */
#include <string.h>

#include "base/hash.h"
#include "federated/config/diff_settings.h"
#include "federated/config/scenario.h"
#include "federated/run_table.h"
#include "federated/suite.h"
#include "federated/trials.h"

typedef struct {
    suite base;
    scenario *setup;
    GArray *runs; /* grid_run */
} grid_suite;

static GPtrArray *plan_grid(const grid_suite *self, trials *wanted)
{
    GPtrArray *planned = g_ptr_array_new();
    for (guint i = 0; i < self->runs->len; i++)
        g_ptr_array_add(
            planned, (void *)trials_add(wanted, g_array_index(self->runs, grid_run, i).spec, TRIAL_HISTORY));
    return planned;
}

static void describe(const suite *base, GString *out)
{
    g_autoptr(trials) wanted = trials_new();
    g_ptr_array_unref(plan_grid((const grid_suite *)base, wanted));
    trials_describe(wanted, out);
}

/* As FLTest reports them. */
static json_t *report_params(const run_spec *spec)
{
    json_t *params = run_spec_to_json(spec);
    const char *distribution = spec->keys[KEY_DISTRIBUTION].text, *aggregation = "fedavg";
    if (!g_str_equal(distribution, "dirichlet"))
        json_object_set_new(params, "dirichlet_alpha", json_null());
    if (!g_str_equal(distribution, "pathological"))
        json_object_set_new(params, "classes_per_partition", json_null());
    for (size_t i = spec->n_plugins; i-- > 0;)
        if (spec->plugins[i].kind == PLUGIN_DEFENSE && spec->plugins[i].def &&
            spec->plugins[i].def->on_server)
            aggregation = spec->plugins[i].name;
    json_object_set_new(params, "aggregation", json_string(aggregation));
    return params;
}

static json_t *report_run(const char *name, const trial *ran)
{
    g_autofree char *identity = run_spec_identity(ran->spec, TRUE);
    return json_pack(
        "{ss#,so,ss,ss,so,sf,so,so,so,s{},s{sb}}", "run_id", hash_sha256(identity, strlen(identity)).hex, 10,
        "run_name", json_from_text(name), "framework", ran->spec->framework->name, "status",
        ran->failure ? "failed" : "success", "error", json_from_text(ran->failure), "duration_seconds",
        ran->result ? round(ran->result->seconds * 1000) / 1000 : 0, "params", report_params(ran->spec),
        "final", ran->failure ? json_object() : json_incref(ran->model.metrics), "history",
        ran->result ? json_incref(ran->result->history) : json_object(), "per_client", "extras", "diverged",
        ran->model.diverged);
}

static void append_trace(GString *out, size_t number, json_t *history)
{
    enum { MOST_SHOWN = 12 };
    const size_t n_rounds = json_object_size(history), stride = (n_rounds + MOST_SHOWN - 1) / MOST_SHOWN;
    size_t index = 0;
    const char *round;
    json_t *metrics;
    g_string_append_printf(out, "  %-4zu", number);
    json_object_foreach (history, round, metrics)
        if ((n_rounds - ++index) % stride == 0 && json_is_number(json_object_get(metrics, "accuracy")))
            g_string_append_printf(out, " %s:%.3f", round,
                                   json_number_value(json_object_get(metrics, "accuracy")));
    g_string_append_c(out, '\n');
}

static void write_overview(findings *found)
{
    g_autoptr(json_t) settings = json_array();
    g_autoptr(json_t) metrics = json_array();
    g_autoptr(GString) traces = g_string_new(NULL);
    size_t index;
    json_t *run;
    json_array_foreach (found->runs, index, run) {
        json_t *row = json_pack("{sO}", "name", json_object_get(run, "run_name"));
        json_t *shown = json_copy(json_object_get(run, "final"));
        json_object_update(row, json_object_get(run, "params"));
        json_object_del(shown, "gm_weight_sum");
        json_object_del(shown, "model_sha256");
        json_object_set(shown, "seconds", json_object_get(run, "duration_seconds"));
        json_array_append_new(settings, row);
        json_array_append_new(metrics, shown);
        if (json_object_size(json_object_get(run, "history")))
            append_trace(traces, index + 1, json_object_get(run, "history"));
    }
    run_table_print(settings, metrics, found->overview);
    if (traces->len)
        g_string_append_printf(found->overview, "\n  accuracy by round\n%s", traces->str);
}

static findings *run_all(const suite *base, const check_options *options, GError **error)
{
    const grid_suite *self = (const grid_suite *)base;
    const gint64 started_at = g_get_monotonic_time();
    g_autoptr(trials) wanted = trials_new();
    g_autoptr(GPtrArray) planned = plan_grid(self, wanted);
    if (!trials_execute(wanted, self->setup->folder, options, error))
        return NULL;
    findings *found = findings_new("run", base->name);
    g_free(found->heading);
    found->heading = g_strconcat("RUN MATRIX: ", base->name, NULL);
    for (guint i = 0; i < planned->len; i++) {
        const trial *ran = planned->pdata[i];
        json_array_append_new(found->runs, report_run(g_array_index(self->runs, grid_run, i).name, ran));
        if (ran->failure)
            findings_note(found, "Run %u failed: %s", i + 1, ran->failure);
        else if (ran->model.diverged)
            findings_note(found, "Run %u diverged: its weights are not finite.", i + 1);
    }
    write_overview(found);
    json_object_set_new(found->extra, "total_duration",
                        json_real(round((double)(g_get_monotonic_time() - started_at) / 1e4) / 100));
    return found;
}

static void free_suite(suite *base)
{
    grid_suite *self = (grid_suite *)base;
    g_array_unref(self->runs);
    scenario_free(self->setup);
    g_free(self);
}

suite *federated_grid_new(const config *file, const suite_options *options, GError **error)
{
    g_autoptr(scenario) setup = scenario_read(file, options, error);
    diff_settings unused;
    GArray *runs =
        setup && diff_settings_read(setup->testing, &unused, error) ? scenario_grid(setup, error) : NULL;
    if (!runs)
        return NULL;
    grid_suite *self = g_new(grid_suite, 1);
    *self = (grid_suite){
        .base = { .name = setup->name, .describe = describe, .check = run_all, .free = free_suite },
        .runs = runs
    };
    self->setup = g_steal_pointer(&setup);
    return &self->base;
}
