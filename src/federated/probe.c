#include "federated/probe.h"

#include "federated/doubts.h"
#include "federated/subjects/framework.h"

gboolean probe_plan(relation_check *check, scenario *setup, GError **error)
{
    if (check->skip_reason || check->rule != RULE_EXACTLY_EQUAL)
        return TRUE;
    const run_spec *source = check_point_at(check, 0)->specs[0];
    if (!source->framework->own_training)
        return TRUE;
    client_layout layout = source->layout;
    layout.thinned = TRUE;
    return (check->probe = scenario_spec(setup, source->settings, layout, error)) != NULL;
}

gboolean probe_is_needed(const check_trials *ran, const outcome *result)
{
    return ran->check->probe && result->status == STATUS_PASS && every_model_is_the_same(ran) &&
           !trial_has_learned(trial_at(ran, 0, 0));
}

void probe_judge(const check_trials *ran, const trial *probe, outcome *result)
{
    if (probe->failure) {
        cast_doubt(result, "it is not known whether the command trains at all");
        g_string_append_printf(result->detail, "\nA run with every other row given twice failed: %s",
                               probe->failure);
    } else if (is_same_model(&trial_at(ran, 0, 0)->model, &probe->model)) {
        outcome_warn(result, "no_effect",
                     "other training rows gave the same result too; check that the command trains, and "
                     "returns what it has trained");
        cast_doubt(result, "the command does not learn from its rows");
    }
}
