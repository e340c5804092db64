/* FLTest's fields, and ours after them. schemas/report.schema.json describes them all. */
#include "report/report.h"
#include "report/sweep/sweep.h"

enum { FORMAT_VERSION = 1 };

static json_t *sweep_to_json(const findings *found, const outcome *result)
{
    json_t *points = json_array(), *point;
    size_t index;
    json_array_foreach (sweep_points(result), index, point)
        json_array_append_new(points, json_pack("{sO,sO,sO,sO,sO}", "value", json_object_get(point, "value"),
                                                "mean", json_object_get(point, "mean"), "low",
                                                json_object_get(point, "mean_low"), "high",
                                                json_object_get(point, "mean_high"), "per_seed",
                                                json_object_get(point, "seeds")));
    g_autofree char *csv = sweep_file(found, result, ".csv");
    g_autofree char *svg = sweep_file(found, result, ".svg");
    return json_pack("{ss,ss,so,ss,ss}", "parameter", text_at(result->figure, "parameter"), "metric",
                     text_at(result->figure, "metric"), "points", points, "csv", csv, "svg", svg);
}

static json_t *outcome_to_json(const findings *found, const outcome *result)
{
    json_t *warnings = json_array();
    for (guint i = 0; i < result->warnings->len; i++) {
        const outcome_warning *warning = &g_array_index(result->warnings, outcome_warning, i);
        json_array_append_new(warnings, json_pack("{ss,so}", "code", warning->code, "message",
                                                  json_from_text(warning->message)));
    }
    return json_pack("{ss,so,ss,so,sO,so,so,so,so*}", "test_type", found->kind, "name",
                     json_from_text(result->name), "status", status_name(result->status), "detail",
                     json_from_text(result->detail->str), "evidence", result->evidence, "relation",
                     json_from_text(result->relation), "warnings", warnings, "known_failure",
                     json_from_text(result->known_failure), "sweep",
                     sweep_points(result) ? sweep_to_json(found, result) : NULL);
}

static char *render(const report_source *source)
{
    const findings *found = source->found;
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *timestamp = g_date_time_format(now, "%Y-%m-%dT%H:%M:%S");
    g_autofree char *title = g_strdup_printf("Instar %s: %s", found->kind, found->name);
    json_t *outcomes = json_array(), *summary = json_object(), *notes = json_array();
    for (guint i = 0; i < found->outcomes->len; i++)
        json_array_append_new(outcomes, outcome_to_json(found, found->outcomes->pdata[i]));
    for (outcome_status status = 0; status < N_STATUSES; status++)
        json_object_set_new(summary, status_name(status),
                            json_integer((json_int_t)findings_count(found, status)));
    for (guint i = 0; i < found->notes->len; i++)
        json_array_append_new(notes, json_from_text(found->notes->pdata[i]));

    g_autoptr(json_t) report =
        json_pack("{so,ss,sO,so,so}", "title", json_from_text(title), "timestamp", timestamp, "runs",
                  found->runs, "outcomes", outcomes, "summary", summary);
    json_object_update(report, found->extra);
    json_object_set_new(report, "cost", json_pack("{sI}", "runs", (json_int_t)found->n_runs));
    json_object_set_new(report, "notes", notes);
    json_object_set_new(report, "format_version", json_integer(FORMAT_VERSION));
    return json_to_text(report);
}

const report_format report_json = { .suffix = ".json", .render = render };
