#include "engine/outcome.h"

const char *status_name(outcome_status status)
{
    static const char *const names[N_STATUSES] = {
        [STATUS_PASS] = "PASS",
        [STATUS_FAIL] = "FAIL",
        [STATUS_SKIP] = "SKIP",
        [STATUS_WARN] = "WARN",
        [STATUS_INCONCLUSIVE] = "INCONCLUSIVE",
        [STATUS_ERROR] = "ERROR",
    };
    return names[status];
}

static void warning_clear(void *warning)
{
    g_free(((outcome_warning *)warning)->message);
}

outcome *outcome_new(const char *relation, const char *name)
{
    outcome *result = g_new(outcome, 1);
    *result = (outcome){ .relation = g_strdup(relation),
                         .name = g_strdup(name),
                         .status = STATUS_ERROR,
                         .detail = g_string_new("not judged"),
                         .display = g_string_new(NULL),
                         .evidence = json_object(),
                         .figure = json_object(),
                         .warnings = g_array_new(FALSE, FALSE, sizeof(outcome_warning)) };
    g_array_set_clear_func(result->warnings, warning_clear);
    return result;
}

void outcome_free(outcome *result)
{
    if (!result)
        return;
    g_free(result->relation);
    g_free(result->name);
    g_free(result->known_failure);
    g_free(result->replay);
    g_string_free(result->detail, TRUE);
    g_string_free(result->display, TRUE);
    json_decref(result->evidence);
    json_decref(result->figure);
    g_array_unref(result->warnings);
    g_free(result);
}

void outcome_set(outcome *result, outcome_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    result->status = status;
    g_string_assign(result->detail, detail);
}

void outcome_warn(outcome *result, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    outcome_warning warning = { code, g_strdup_vprintf(format, arguments) };
    va_end(arguments);
    g_array_append_val(result->warnings, warning);
}
