#include "federated/config/diff_settings.h"

#include "federated/relations/relation.h"

static const char *mode_name(size_t index)
{
    return NAMES("cross_framework", "determinism")[index];
}

enum { ENABLED, MODE, METRIC, TOLERANCE, N_DIFF_KEYS };
const param_spec diff_keys[N_DIFF_KEYS + 1] = {
    [ENABLED] = { "enabled", PARAM_BOOL, "true", .summary = "With false, `instar diff` refuses to run." },
    [MODE] = { "mode", PARAM_CHOICE, "cross_framework", .choices = mode_name, .summary = "Or determinism." },
    [METRIC] = { "metric", PARAM_TEXT, "accuracy", .summary = "`model` compares all weights." },
    [TOLERANCE] = { "tolerance", PARAM_REAL, .summary = "0.05, 1e-5 for the model, and 0 for determinism." },
};

gboolean diff_settings_read(const config_node *testing, diff_settings *out, GError **error)
{
    param_value keys[N_DIFF_KEYS];
    if (!params_read(diff_keys, node_get(testing, "differential"), NULL, "testing.differential", keys, error))
        return FALSE;
    const gboolean on_model = g_ascii_strcasecmp(keys[METRIC].text, METRIC_MODEL) == 0;
    *out = (diff_settings){ .disabled = keys[ENABLED].integer ? NULL : keys[ENABLED].node,
                            .determinism = keys[MODE].integer == 1,
                            .mode = keys[MODE].text,
                            .metric = on_model ? METRIC_MODEL : keys[METRIC].text,
                            .metric_node = keys[METRIC].node };
    out->tolerance = keys[TOLERANCE].set ? keys[TOLERANCE].real
                     : out->determinism  ? 0
                     : on_model          ? WITHIN_ROUNDING
                                         : 0.05;
    return TRUE;
}
