/* `instar run`: every run of the grid, with its history. */
#include "federated/run_table.h"
#include "federated/scenario_suite.h"

typedef struct {
    scenario_suite base;
    grid_run *cells;
    size_t n_cells;
} grid_suite;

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
            spec->plugins[i].def->on_server && !spec->plugins[i].def->only_drops)
            aggregation = spec->plugins[i].name;
    json_object_set_new(params, "aggregation", json_from_text(aggregation));
    return params;
}

static json_t *report_run(const char *name, const subject_run *run, const training *ran)
{
    return json_pack(
        "{ss,so,ss,ss,so,sf,so,so,so,s{},s{sb,sO*}}", "run_id", run_spec_id(ran->spec).text, "run_name",
        json_from_text(name), "framework", ran->spec->framework->base.name, "status",
        run->error ? "failed" : "success", "error", json_from_text(run->error ? run->error->message : NULL),
        "duration_seconds", run->output ? round(result_seconds(run->output) * 1000) / 1000 : 0, "params",
        report_params(ran->spec), "final", run->error ? json_object() : json_incref(ran->model.metrics),
        "history", run->output ? result_history(run->output) : json_object(), "per_client", "extras",
        "diverged", ran->model.diverged, "reconstructions", ran->model.reconstructions);
}

/* FALSE if the run shows a mistake in the config. */
static gboolean add_run(findings *found, const grid_run *cell, subject_run *run, GError **error)
{
    g_auto(training) ran = training_read(run, cell->spec);
    json_array_append_new(found->runs, report_run(cell->name, run, &ran));
    if (run->error)
        findings_note(found, "Run %zu failed: %s", json_array_size(found->runs), run->error->message);
    else if (ran.model.diverged)
        findings_note(found, "Run %zu diverged: its weights are not finite.", json_array_size(found->runs));
    for (const plugin *each = ran.spec->plugins; each != ran.spec->plugins + ran.spec->n_plugins; each++) {
        const char *reason = plugin_why_idle(each, ran.spec);
        if (reason)
            findings_note(found, "In run %zu, %s %s.", json_array_size(found->runs), each->name, reason);
    }
    for (size_t i = 0; i < json_array_size(ran.model.reconstructions); i++)
        findings_note(
            found, "Run %zu: %s", json_array_size(found->runs),
            json_string_value(json_object_get(json_array_get(ran.model.reconstructions, i), "caption")));
    return !g_error_matches(run->error, INSTAR_ERROR, ERROR_INPUT) ||
           FAIL(error, ERROR_INPUT, "%s", run->error->message);
}

static void append_trace(GString *out, size_t number, json_t *history, const char *metric)
{
    enum { MOST_SHOWN = 12 };
    const size_t n_rounds = json_object_size(history), stride = (n_rounds + MOST_SHOWN - 1) / MOST_SHOWN;
    size_t index = 0;
    const char *round;
    json_t *metrics;
    g_string_append_printf(out, "  %-4zu", number);
    json_object_foreach (history, round, metrics)
        if ((n_rounds - ++index) % stride == 0 && json_is_number(json_object_get(metrics, metric)))
            g_string_append_printf(out, " %s:%.3f", round,
                                   json_number_value(json_object_get(metrics, metric)));
    g_string_append_c(out, '\n');
}

static void write_overview(findings *found, const char *metric)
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
        json_object_del(shown, "fldetector_scores");
        json_object_set(shown, "seconds", json_object_get(run, "duration_seconds"));
        json_array_append_new(settings, row);
        json_array_append_new(metrics, shown);
        if (json_object_size(json_object_get(run, "history")))
            append_trace(traces, index + 1, json_object_get(run, "history"), metric);
    }
    run_table_print(settings, metrics, found->overview);
    if (traces->len)
        g_string_append_printf(found->overview, "\n  %s by round\n%s", metric, traces->str);
}

static findings *run_all(const suite *base, const test_options *options, GError **error)
{
    const grid_suite *self = (const grid_suite *)base;
    const gint64 started_at = g_get_monotonic_time();
    g_autoptr(GHashTable) frameworks = requests_start_frameworks(self->base.setup, NULL, options, error);
    if (!frameworks)
        return NULL;
    const size_t n_runs = self->n_cells;
    g_autofree subject_run *runs = g_new(subject_run, n_runs);
    g_autofree subject_run **pointers = g_new(subject_run *, n_runs);
    for (size_t i = 0; i < n_runs; i++) {
        runs[i] = request_run(self->cells[i].request, frameworks);
        pointers[i] = &runs[i];
    }
    g_auto(runner) means = runner_new(options);
    means.label = "Training";
    means.retries = FALSE; /* No verdict hangs on a crash here. */
    runner_execute(&means, pointers, n_runs);

    g_autoptr(findings) found = findings_new("run", base->name);
    g_free(found->heading);
    found->heading = g_strconcat("RUN MATRIX: ", base->name, NULL);
    found->n_runs = means.n_runs;
    scenario_describe_setup(self->cells[0].spec->settings, found);
    data_store_add_notes(self->base.setup->store, found);
    scenario_note_moves(self->base.setup, found);
    gboolean is_sound = TRUE;
    for (size_t i = 0; i < n_runs; i++) {
        is_sound = is_sound && add_run(found, &self->cells[i], &runs[i], error);
        subject_run_clear(&runs[i]);
    }
    if (!is_sound)
        return NULL;
    write_overview(found, run_spec_main_metric(self->cells[0].spec));
    json_object_set_new(found->extra, "total_duration",
                        json_real(round((double)(g_get_monotonic_time() - started_at) / 1e4) / 100));
    return g_steal_pointer(&found);
}

suite *federated_grid_new(const config *file, const suite_options *options, GError **error)
{
    g_autoptr(suite) made = scenario_suite_new(sizeof(grid_suite), file, options, error);
    grid_suite *self = (grid_suite *)made;
    if (!made || !diff_settings_read(self->base.setup->testing, &(diff_settings){ 0 }, error) ||
        !(self->cells = scenario_grid(self->base.setup, &self->n_cells, error)))
        return NULL;
    for (size_t i = 0; i < self->n_cells; i++)
        self->cells[i].request = request_add(self->base.setup, self->cells[i].spec, WANTS_HISTORY);
    made->test = run_all;
    return g_steal_pointer(&made);
}
