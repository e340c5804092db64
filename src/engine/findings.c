#include "engine/findings.h"

#include "engine/known_failure.h"

findings *findings_new(const char *kind, const char *name)
{
    findings *found = g_new(findings, 1);
    *found = (findings){ .kind = kind,
                         .name = g_strdup(name),
                         .heading = g_ascii_strup(kind, -1),
                         .outcomes = g_ptr_array_new_with_free_func((GDestroyNotify)outcome_free),
                         .notes = g_ptr_array_new_with_free_func(g_free),
                         .overview = g_string_new(NULL),
                         .runs = json_array(),
                         .extra = json_object() };
    return found;
}

void findings_free(findings *found)
{
    if (!found)
        return;
    g_free(found->name);
    g_free(found->heading);
    g_ptr_array_unref(found->outcomes);
    g_ptr_array_unref(found->notes);
    g_string_free(found->overview, TRUE);
    json_decref(found->runs);
    json_decref(found->extra);
    g_free(found);
}

outcome *findings_add(findings *found, const char *relation, const char *name)
{
    outcome *result = outcome_new(relation, name);
    g_ptr_array_add(found->outcomes, result);
    return result;
}

void findings_note(findings *found, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(found->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void findings_set_setup(findings *found, const char *subject, const char *data, gint64 seed, json_t *settings)
{
    json_object_set_new(found->extra, "setup",
                        json_pack("{so,so,sI,so}", "subject", json_from_text(subject), "data",
                                  json_from_text(data), "seed", (json_int_t)seed, "settings", settings));
}

size_t findings_count(const findings *found, outcome_status status)
{
    size_t count = 0;
    for (guint i = 0; i < found->outcomes->len; i++)
        count += ((const outcome *)found->outcomes->pdata[i])->status == status;
    return count;
}

static gboolean fails_when_strict(const outcome *result)
{
    for (guint i = 0; i < result->warnings->len; i++)
        if (!g_str_equal(g_array_index(result->warnings, outcome_warning, i).code, WARNING_SCALARIZED))
            return TRUE;
    return result->status == STATUS_WARN || result->status == STATUS_INCONCLUSIVE;
}

static outcome *outcome_of_run(const json_t *run, size_t number)
{
    g_autofree char *name =
        g_strdup_printf("run %zu: %s", number, json_string_value(json_object_get(run, "run_name")));
    const char *failure = json_string_value(json_object_get(run, "error"));
    outcome *result = outcome_new("run", name);
    result->seconds = json_number_value(json_object_get(run, "duration_seconds"));
    if (failure)
        outcome_set(result, STATUS_ERROR, "%s", failure);
    else if (json_is_true(json_object_get(json_object_get(run, "extras"), "diverged")))
        outcome_set(result, STATUS_WARN, "it diverged: its weights are not finite");
    else
        outcome_set(result, STATUS_PASS, "it ran to the end");
    return result;
}

GPtrArray *findings_verdicts(const findings *found)
{
    if (!json_array_size(found->runs))
        return g_ptr_array_ref(found->outcomes);
    GPtrArray *verdicts = g_ptr_array_new_with_free_func((GDestroyNotify)outcome_free);
    for (size_t i = 0; i < json_array_size(found->runs); i++)
        g_ptr_array_add(verdicts, outcome_of_run(json_array_get(found->runs, i), i + 1));
    return verdicts;
}

exit_code outcome_exit_code(const outcome *result, gboolean strict)
{
    if (result->status == STATUS_FAIL ||
        (strict && !known_failure_occurred(result) && fails_when_strict(result)))
        return EXIT_FAILED;
    return result->status == STATUS_ERROR ? EXIT_NOTHING_SHOWN : EXIT_PASSED;
}

static gboolean is_judged(const outcome *result)
{
    return result->status == STATUS_PASS || result->status == STATUS_FAIL || result->status == STATUS_WARN;
}

static relation_coverage count_coverage(const findings *found, gboolean with_general)
{
    relation_coverage counts = { 0 };
    for (guint i = 0; i < found->outcomes->len; i++) {
        const outcome *result = found->outcomes->pdata[i];
        if (!result->advisory && result->status != STATUS_SKIP && (with_general || !result->is_general)) {
            counts.n_required++;
            counts.n_judged += is_judged(result);
        }
    }
    return counts;
}

relation_coverage findings_coverage(const findings *found)
{
    const relation_coverage own = count_coverage(found, FALSE);
    return 2 * own.n_judged < own.n_required ? own : count_coverage(found, TRUE);
}

char *findings_shortfall(const findings *found)
{
    if (found->withheld)
        return g_strdup(found->withheld);
    g_autoptr(GPtrArray) verdicts = findings_verdicts(found);
    gboolean any_judged = FALSE;
    for (guint i = 0; i < verdicts->len; i++)
        any_judged |= is_judged(verdicts->pdata[i]);
    if (!any_judged)
        return g_strdup("Nothing was shown to hold, so this is not a pass.");
    for (guint i = 0; i < verdicts->len; i++) {
        const outcome *result = verdicts->pdata[i];
        if (result->demanded && !is_judged(result))
            return g_strdup_printf("You required %s, and it reached no verdict, so this is not a pass.",
                                   result->relation);
    }
    const relation_coverage counts = findings_coverage(found);
    return 2 * counts.n_judged < counts.n_required
               ? g_strdup("Under half of the required relations reached a verdict, so this is not a pass.")
               : NULL;
}

exit_code findings_exit_code(const findings *found, gboolean strict)
{
    g_autoptr(GPtrArray) verdicts = findings_verdicts(found);
    gboolean any_error = FALSE;
    for (guint i = 0; i < verdicts->len; i++) {
        const exit_code code = outcome_exit_code(verdicts->pdata[i], strict);
        if (code == EXIT_FAILED)
            return EXIT_FAILED;
        any_error |= code == EXIT_NOTHING_SHOWN;
    }
    g_autofree char *shortfall = findings_shortfall(found);
    return any_error || shortfall ? EXIT_NOTHING_SHOWN : EXIT_PASSED;
}
