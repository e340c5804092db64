/* One HTML page that needs no script and no other file. */
#include <string.h>

#include "base/embedded.h"
#include "report/html/parts.h"

static int urgency(const outcome *result, gboolean strict)
{
    static const int by_status[N_STATUSES] = {
        [STATUS_ERROR] = 4, [STATUS_WARN] = 3, [STATUS_INCONCLUSIVE] = 2, [STATUS_PASS] = 1
    };
    return outcome_exit_code(result, strict) == EXIT_FAILED ? N_STATUSES : by_status[result->status];
}

static int by_urgency(const void *left, const void *right, void *strict)
{
    return urgency(*(outcome *const *)right, *(gboolean *)strict) -
           urgency(*(outcome *const *)left, *(gboolean *)strict);
}

static void append_badge(GString *out, const outcome *result)
{
    markup(out, "<span class=\"badge %s\">%s</span>", status_name(result->status),
           status_name(result->status));
}

static void append_header(GString *out, const report_source *source, const GPtrArray *verdicts)
{
    const findings *found = source->found;
    const exit_code code = findings_exit_code(found, source->strict);
    size_t count[N_STATUSES] = { 0 };
    for (guint i = 0; i < verdicts->len; i++)
        count[((const outcome *)verdicts->pdata[i])->status]++;
    const outcome_status tone = code == EXIT_PASSED   ? STATUS_PASS
                                : code == EXIT_FAILED ? STATUS_FAIL
                                                      : STATUS_ERROR;
    markup(out,
           "<header>\n<p class=\"aside\">Instar · %s</p>\n<h1>%s</h1>\n<p class=\"result\"><strong "
           "class=\"%s\">%s</strong>",
           found->kind, found->name, status_name(tone),
           code == EXIT_PASSED   ? "Passed"
           : code == EXIT_FAILED ? "Failed"
                                 : "Not a pass");
    for (outcome_status status = 0; status < N_STATUSES; status++) {
        g_autofree char *word = g_ascii_strdown(status_name(status), -1);
        if (count[status])
            markup(out, " <span>%zu %s</span>", count[status], word);
    }
    markup(out, " <span class=\"aside\">exit code %d</span></p>\n", code);
    /* The console's heading starts with the kind, and the rest may only repeat the name. */
    const char *setup = strpbrk(found->heading, ":(");
    if (setup && !json_array_size(found->runs))
        markup(out, "<p class=\"aside\">%s</p>\n", setup + strspn(setup, ": "));
    g_autofree char *remark = report_exit_remark(source);
    if (remark)
        markup(out, "<p>%s</p>\n", remark);
    markup(out, "</header>\n");
}

/* What there is to say beyond the first line of the detail. */
static void append_particulars(GString *out, const report_source *source, const outcome *result)
{
    g_autoptr(GString) figures = g_string_new(NULL);
    for (guint i = 0; i < result->warnings->len; i++) {
        const outcome_warning *warning = &g_array_index(result->warnings, outcome_warning, i);
        markup(out, "<p class=\"warning\"><b>%s</b> %s</p>\n", warning->code, warning->message);
    }
    html_sweep(figures, source->found, result);
    html_model_distance(figures, result);
    const char *story = json_string_value(json_object_get(result->figure, "story"));
    if (story) {
        markup(out, "<p class=\"text\">%s</p>\n", story);
    } else if (figures->len || result->display->len) {
        g_string_append_printf(out, "<div class=\"beside\">\n%s", figures->str);
        if (result->display->len)
            markup(out, "<pre>%s</pre>\n", result->display->str);
        markup(out, "</div>\n");
    }
    html_reconstructions(out, json_object_get(result->evidence, "reconstructions"), NULL);
    html_sides(out, result);
    html_setup(out, result);
    g_autofree char *command = report_replay_command(source, result);
    if (command)
        markup(out, "<p class=\"replay\"><span class=\"aside\">Run it again</span><code>%s</code></p>\n",
               command);
}

static void append_outcome(GString *list, GString *sections, const report_source *source,
                           const outcome *result, size_t number)
{
    const char *detail = result->detail->str;
    g_autofree char *first_line = g_strndup(detail, strcspn(detail, "\n"));
    g_autoptr(GString) particulars = g_string_new(NULL);
    append_particulars(particulars, source, result);
    markup(list, "<li>");
    append_badge(list, result);
    if (!particulars->len) {
        markup(list, "<span>%s</span><span class=\"aside text\">%s</span></li>\n", result->name, detail);
        return;
    }
    markup(list, "<a href=\"#outcome-%zu\">%s</a><span class=\"aside\">%s</span></li>\n", number,
           result->name, first_line);
    markup(sections, "<section id=\"outcome-%zu\">\n<h2>", number);
    append_badge(sections, result);
    markup(sections, " %s</h2>\n<p class=\"text\">%s</p>\n", result->name, detail);
    g_string_append_printf(sections, "%s</section>\n", particulars->str);
}

static void append_outcomes(GString *out, const report_source *source, const GPtrArray *verdicts)
{
    gboolean strict = source->strict;
    g_autofree outcome **sorted = g_memdup2(verdicts->pdata, verdicts->len * sizeof(void *));
    g_qsort_with_data(sorted, (int)verdicts->len, sizeof(void *), by_urgency, &strict); /* Stable. */
    g_autoptr(GString) sections = g_string_new(NULL);
    markup(out, "<ul class=\"verdicts\">\n");
    for (size_t i = 0; i < verdicts->len; i++)
        append_outcome(out, sections, source, sorted[i], i + 1);
    markup(out, "</ul>\n");
    for (guint i = 0; i < source->found->notes->len; i++)
        markup(out, "<p class=\"aside note\">%s</p>\n", (const char *)source->found->notes->pdata[i]);
    g_string_append(out, sections->str);
}

static char *render(const report_source *source)
{
    const findings *found = source->found;
    g_autoptr(GPtrArray) verdicts = findings_verdicts(found);
    GString *out = g_string_new(NULL);
    markup(out,
           "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
           "'unsafe-inline'; img-src data:\"/>\n"
           "<title>%s · Instar %s</title>\n<style>\n",
           found->name, found->kind);
    g_string_append(out, embedded_find("src/report/html/page.css")->start);
    markup(out, "</style>\n</head>\n<body>\n");
    append_header(out, source, verdicts);
    markup(out, "<main>\n");
    append_outcomes(out, source, verdicts);
    html_runs(out, found);
    html_kill_matrix(out, found);
    html_mutants(out, found);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *written = g_date_time_format(now, "%Y-%m-%d %H:%M %Z");
    g_autofree char *command = report_command(source);
    markup(out, "</main>\n<footer class=\"aside\">%s", written);
    if (command)
        markup(out, " · <code>%s</code>", command);
    markup(out, "</footer>\n</body>\n</html>\n");
    return g_string_free(out, FALSE);
}

const report_format report_html = { .suffix = ".html", .render = render };
