#include "federated/relations/relation.h"

static const char *chain_labels(pair_step *step, const char *earlier, const char *label)
{
    return STEP_VALUE(step, "%s%s%s", earlier ? earlier : "", earlier ? ", " : "", label)->text;
}

void step_emit(pair_step *step, run_pair pair, const char *source_label, const char *followup_label)
{
    pair.source_label = chain_labels(step, pair.source_label, source_label);
    pair.followup_label = chain_labels(step, pair.followup_label, followup_label);
    g_array_append_val(step->pairs, pair);
}

void step_skip(pair_step *step, const char *format, ...)
{
    g_free(step->skip_reason);
    va_list arguments;
    va_start(arguments, format);
    step->skip_reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

gboolean step_requires(pair_step *step, run_property property)
{
    g_autofree char *reason = run_spec_lacks(step->spec, property);
    if (reason)
        step_skip(step, "%s", reason);
    return reason == NULL;
}

void step_set(pair_step *step, variant *side, const char *key, const config_node *value)
{
    side->settings = node_with(step->arena, side->settings, key, value);
}

double masking_rounding_bound(const run_spec *spec)
{
    double bound = 0;
    for (size_t i = 0; i < spec->n_plugins; i++)
        if (plugin_is_masking(&spec->plugins[i]))
            bound += spec->plugins[i].def->rounding_bound(&spec->plugins[i], spec);
    return bound;
}
