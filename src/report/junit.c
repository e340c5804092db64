/* JUnit XML. It holds a failure exactly when the exit code is 1, and else an error exactly when it is 3. */
#include <string.h>

#include "base/text.h"
#include "engine/known_failure.h"
#include "report/markup.h"
#include "report/report.h"

typedef enum { PASSED, FAILURE, ERROR, SKIPPED, N_RESULTS } junit_result;

static junit_result result_of(const outcome *result, gboolean strict)
{
    const exit_code code = outcome_exit_code(result, strict);
    if (code != EXIT_PASSED)
        return code == EXIT_FAILED ? FAILURE : ERROR;
    const gboolean shows_nothing = result->status == STATUS_SKIP || result->status == STATUS_INCONCLUSIVE;
    return shows_nothing || known_failure_occurred(result) ? SKIPPED : PASSED;
}

static char *tell(const report_source *source, const outcome *result)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s: %s\n%s", status_name(result->status), result->detail->str,
                    result->display->str);
    for (guint i = 0; i < result->warnings->len; i++) {
        const outcome_warning *warning = &g_array_index(result->warnings, outcome_warning, i);
        g_string_append_printf(text, "warning (%s): %s\n", warning->code, warning->message);
    }
    g_autofree char *command = report_replay_command(source, result);
    if (command)
        g_string_append_printf(text, "Run it again: %s\n", command);
    return g_string_free(text, FALSE);
}

static number_text time_text(double seconds)
{
    number_text out;
    g_ascii_formatd(out.text, sizeof out.text, "%.3f", seconds);
    return out;
}

static junit_result append_case(GString *out, const report_source *source, const char *suite_name,
                                const char *name, const outcome *result)
{
    static const char *const elements[N_RESULTS] = { NULL, "failure", "error", "skipped" };
    const junit_result kind = result_of(result, source->strict);
    g_autofree char *story = tell(source, result);
    g_autofree char *first_line = g_strndup(story, strcspn(story, "\n"));
    markup(out, "    <testcase classname=\"%s\" name=\"%s\" time=\"%s\">\n", suite_name, name,
           time_text(result->seconds).text);
    if (kind == PASSED)
        markup(out, "      <system-out>%s</system-out>\n", story);
    else
        markup(out, "      <%s message=\"%s%s\">%s</%s>\n", elements[kind], first_line,
               kind == FAILURE && result->status != STATUS_FAIL ? " (fails under --strict)" : "", story,
               elements[kind]);
    markup(out, "    </testcase>\n");
    return kind;
}

/* CI servers merge cases of one name, and a pass could then hide a failure. */
static char *unique_name(GHashTable *uses, const char *name)
{
    size_t *count = g_hash_table_lookup(uses, name);
    if (!count)
        g_hash_table_insert(uses, (void *)name, count = g_new0(size_t, 1));
    return ++*count > 1 ? g_strdup_printf("%s #%zu", name, *count) : g_strdup(name);
}

static char *render(const report_source *source)
{
    const findings *found = source->found;
    g_autofree char *suite_name = g_strconcat(found->name, ".", found->kind, NULL);
    g_autoptr(GPtrArray) verdicts = findings_verdicts(found);
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GString) cases = g_string_new(NULL);
    size_t count[N_RESULTS] = { 0 };
    double seconds = 0;
    for (guint i = 0; i < verdicts->len; i++) {
        const outcome *result = verdicts->pdata[i];
        g_autofree char *name = unique_name(uses, result->name);
        count[append_case(cases, source, suite_name, name, result)]++;
        seconds += result->seconds;
    }
    if (findings_exit_code(found, source->strict) == EXIT_NOTHING_SHOWN && !count[ERROR]) {
        g_autoptr(outcome) nothing = outcome_new("", "");
        g_autofree char *remark = report_exit_remark(source);
        outcome_set(nothing, STATUS_ERROR, "%s", remark);
        nothing->replay = report_command(source);
        count[append_case(cases, source, suite_name, "something was checked", nothing)]++;
    }

    GString *out = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    markup(out,
           "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" "
           "time=\"%s\">\n",
           suite_name, count[PASSED] + count[FAILURE] + count[ERROR] + count[SKIPPED], count[FAILURE],
           count[ERROR], count[SKIPPED], time_text(seconds).text);
    g_string_append(out, cases->str);
    markup(out, "  </testsuite>\n</testsuites>\n");
    return g_string_free(out, FALSE);
}

const report_format report_junit = { .suffix = ".xml", .render = render };
