#include "engine/known_failure.h"

gboolean known_failure_check(const param_value *value, GError **error)
{
    gboolean truth;
    return !value->set || (*value->text && !node_to_bool(value->node, &truth)) ||
           FAIL_AT(value->node, error,
                   "known_failure takes the reason in words, such as \"ties go to the first column\"; remove "
                   "the key if the relation is to hold");
}

void known_failure_apply(outcome *result, const char *reason)
{
    if (!reason)
        return;
    result->known_failure = g_strdup(reason);
    result->advisory = TRUE;
    if (result->status == STATUS_FAIL || result->status == STATUS_WARN)
        outcome_set(result, STATUS_WARN, "known failure: %s\n%s", reason, result->detail->str);
    else if (result->status == STATUS_PASS)
        outcome_set(result, STATUS_FAIL, "the known failure no longer occurs; remove 'known_failure: %s'\n%s",
                    reason, result->detail->str);
}
