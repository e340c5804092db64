/* `instar run`: what sets each run apart, its final metrics, and a learning curve for each metric. */
#include "report/chart.h"
#include "report/html/parts.h"

enum { N_COLOURS = 8, MOST_CURVES = 3 * N_COLOURS, MOST_MARKED_ROUNDS = 12 };

static json_t *part_of(const findings *found, size_t run, const char *key)
{
    return json_object_get(json_array_get(found->runs, run), key);
}

static void add_metric_names(json_t *names, json_t *metrics)
{
    const char *name;
    json_t *value;
    json_object_foreach (metrics, name, value)
        if ((json_is_number(value) || json_is_null(value)) && !g_str_equal(name, "gm_weight_sum") &&
            !g_str_equal(name, "model_sha256"))
            json_object_set_new(names, name, json_true());
}

static json_t *differing_settings(const findings *found)
{
    json_t *names = json_object(), *value;
    const char *name;
    for (size_t run = 1; run < json_array_size(found->runs); run++)
        json_object_foreach (part_of(found, run, "params"), name, value)
            if (!json_equal(value, json_object_get(part_of(found, 0, "params"), name)))
                json_object_set_new(names, name, json_true());
    return names;
}

static void append_stroke(GString *out, size_t run)
{
    markup(out, "class=\"curve colour%zu dash%zu\"", run % N_COLOURS, run / N_COLOURS);
}

static void append_row(GString *out, const findings *found, size_t run, json_t *settings, json_t *metrics)
{
    const char *name;
    json_t *unused;
    markup(out, "<tr><td>");
    if (run < MOST_CURVES) {
        markup(out, "<svg class=\"key\" viewBox=\"0 0 24 8\"><path d=\"M0 4H24\" ");
        append_stroke(out, run);
        markup(out, "/></svg>");
    }
    markup(out, "%zu: %s</td>", run + 1, text_at(json_array_get(found->runs, run), "run_name"));
    json_object_foreach (settings, name, unused) {
        const json_t *value = json_object_get(part_of(found, run, "params"), name);
        g_autofree char *typed = value && !json_is_null(value) ? json_to_text(value) : g_strdup("–");
        markup(out, "<td class=\"setting\">%s</td>",
               json_is_string(value) ? json_string_value(value) : typed);
    }
    json_object_foreach (metrics, name, unused) {
        const double value = number_at(part_of(found, run, "final"), name);
        if (isfinite(value))
            markup(out, "<td class=\"number\">%.4g</td>", value);
        else
            markup(out, "<td class=\"number\">–</td>");
    }
    markup(out, "</tr>\n");
}

static void append_table(GString *out, const findings *found)
{
    g_autoptr(json_t) settings = differing_settings(found);
    g_autoptr(json_t) metrics = json_object();
    for (size_t run = 0; run < json_array_size(found->runs); run++)
        add_metric_names(metrics, part_of(found, run, "final"));
    const char *name;
    json_t *unused;
    markup(out, "<div class=\"scroll\"><table class=\"data\">\n<tr><th>run</th>");
    json_object_foreach (settings, name, unused)
        markup(out, "<th>%s</th>", name);
    json_object_foreach (metrics, name, unused)
        markup(out, "<th class=\"number\">%s</th>", name);
    markup(out, "</tr>\n");
    for (size_t run = 0; run < json_array_size(found->runs); run++)
        append_row(out, found, run, settings, metrics);
    markup(out, "</table></div>\n");
}

/* A value that is not finite leaves a gap. */
static void append_curve(GString *out, const chart *frame, json_t *history, const char *metric, size_t run)
{
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GString) marks = g_string_new(NULL);
    gboolean joined = FALSE;
    const char *round;
    json_t *metrics;
    json_object_foreach (history, round, metrics) {
        const double x = chart_x(frame, g_ascii_strtod(round, NULL)),
                     y = chart_y(frame, number_at(metrics, metric));
        const gboolean finite = isfinite(number_at(metrics, metric)) && isfinite(x);
        if (finite)
            markup(path, "%s%.1f %.1f", joined ? "L" : "M", x, y);
        if (finite && (!joined || json_object_size(history) <= MOST_MARKED_ROUNDS))
            markup(marks, "M%.1f %.1fh0", x, y);
        joined = finite;
    }
    markup(out, "<g ");
    append_stroke(out, run);
    markup(out, "><title>run %zu</title><path d=\"%s\"/><path class=\"marks\" d=\"%s\"/></g>\n", run + 1,
           path->str, marks->str);
}

static void append_chart(GString *out, const findings *found, size_t n_curves, const char *metric)
{
    chart frame = { .x = CHART_EMPTY_RANGE, .y = CHART_EMPTY_RANGE };
    const char *round;
    json_t *metrics;
    for (size_t run = 0; run < n_curves; run++)
        json_object_foreach (part_of(found, run, "history"), round, metrics) {
            chart_include(&frame.x, g_ascii_strtod(round, NULL));
            chart_include(&frame.y, number_at(metrics, metric));
        }
    markup(out, "<figure class=\"curves\">\n");
    chart_open(&frame, "round", metric, out);
    chart_label_whole_x(&frame, out);
    for (size_t run = 0; run < n_curves; run++)
        append_curve(out, &frame, part_of(found, run, "history"), metric, run);
    markup(out, "</svg>\n</figure>\n");
}

void html_runs(GString *out, const findings *found)
{
    const size_t n_runs = json_array_size(found->runs), n_curves = MIN(n_runs, MOST_CURVES);
    if (!n_runs)
        return;
    g_autoptr(json_t) names = json_object();
    const char *key;
    json_t *value;
    for (size_t run = 0; run < n_curves; run++)
        json_object_foreach (part_of(found, run, "history"), key, value)
            add_metric_names(names, value);
    markup(out, "<section>\n<h2>Runs</h2>\n");
    append_table(out, found);
    markup(out, "<div class=\"beside\">\n");
    json_object_foreach (names, key, value)
        append_chart(out, found, n_curves, key);
    markup(out, "</div>\n");
    for (size_t run = 0; run < n_runs; run++) {
        g_autofree char *name =
            g_strdup_printf("Run %zu, %s", run + 1, text_at(json_array_get(found->runs, run), "run_name"));
        html_reconstructions(out, json_object_get(part_of(found, run, "extras"), "reconstructions"), name);
    }
    if (n_curves < n_runs)
        markup(out,
               "<p class=\"aside\">The first %zu runs are drawn. The JSON report has every history.</p>\n",
               n_curves);
    markup(out, "<details><summary>All settings</summary><pre>%s</pre></details>\n</section>\n",
           found->overview->str);
}
