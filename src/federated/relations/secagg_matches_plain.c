#include "federated/relations/relation.h"

static void transform(pair_step *step, run_pair pair)
{
    const run_spec *spec = step->spec;
    const config_node *all = node_get(pair.source.settings, "defenses"), *plain = all;
    for (size_t i = spec->n_plugins; i-- > 0;)
        if (plugin_is_masking(&spec->plugins[i]) && spec->plugins[i].position < node_count(plain))
            plain = node_with_item(step->arena, plain, spec->plugins[i].position, NULL);
    if (plain == all) {
        step_skip(step,
                  "the run has neither secure_aggregation nor mpc_aggregation; for masking of your own, give "
                  "parameter and values: [off, on]");
        return;
    }
    step_set(step, &pair.source, "defenses", plain);
    step_set(step, &pair.source, "metrics", NULL);
    pair.allowance += masking_rounding_bound(spec);
    step_emit(step, pair, "no masking", "masking");
}

const federated_relation relation_secagg_matches_plain = {
    .base.name = "secagg_matches_plain",
    .base.summary = "Masking gives the plain mean's model, within its quantization.",
    .base.method = &compared_runs,
    .also_sweeps = TRUE,
    .rule = RULE_EXACTLY_EQUAL,
    .on_model = TRUE,
    .about_masks = TRUE,
    .transform = transform,
    .rounds = 1,
    .base.usual_cause =
        "a sum that overflows its ring, decoding that assumes a number of clients, or a rule that is "
        "applied to masked uploads",
};
