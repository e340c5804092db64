#include "federated/relations/relation.h"
#include "federated/subjects/framework.h"

static gboolean has_robust_rule(const run_spec *spec)
{
    for (size_t i = 0; i < spec->n_plugins; i++) {
        const plugin *each = &spec->plugins[i];
        /* Of a defense that only the user's command knows, we take the user's word. */
        if (each->def ? each->def->withstands_outlier && each->def->withstands_outlier(each, spec)
                      : each->kind == PLUGIN_DEFENSE)
            return TRUE;
    }
    return spec->framework->withstands_outlier && spec->framework->withstands_outlier(spec);
}

static int by_size_then_id(const void *left, const void *right)
{
    const client *a = left, *b = right;
    return a->n_rows != b->n_rows ? (a->n_rows > b->n_rows) - (a->n_rows < b->n_rows)
                                  : (int)a->id - (int)b->id;
}

/* A rule that trims by the clients' size or place, and not by value, keeps this one. */
static unsigned middle_client(const run_spec *spec)
{
    g_autofree client *sorted = g_memdup2(spec->clients, spec->n_clients * sizeof *sorted);
    qsort(sorted, spec->n_clients, sizeof *sorted, by_size_then_id);
    return sorted[spec->n_clients / 2].id;
}

static void add_outlier(pair_step *step, variant *side, const char *offset)
{
    node_arena *arena = step->arena;
    const config_node *entry = node_with(arena, NULL, "name", STEP_VALUE(step, "outlier"));
    entry =
        node_with(arena, entry, "params", node_with(arena, NULL, "offset", STEP_VALUE(step, "%s", offset)));
    entry = node_with(arena, entry, "target_clients",
                      node_with_item(arena, NULL, 0, STEP_VALUE(step, "%u", middle_client(step->spec))));
    const config_node *attacks = node_get(side->settings, "attacks");
    step_set(step, side, "attacks", node_with_item(arena, attacks, node_count(attacks), entry));
}

static void transform(pair_step *step, run_pair pair)
{
    if (step->spec->layout.regrouped) {
        step_skip(step, "no robust rule gives the same model on one client as on several");
        return;
    }
    if (!step_requires(step, PROPERTY_BLIND_TO_SIZE))
        return;
    if (!has_robust_rule(step->spec)) {
        step_skip(step, "the run has no robust rule: median, trimmed_mean or krum, over 3 clients or more");
        return;
    }
    add_outlier(step, &pair.source, "1e3");
    add_outlier(step, &pair.followup, "1e6");
    /* A command that does not know this attack would pass by ignoring it. */
    if (run_spec_can(step->spec, SUBJECT_OWNS_MODEL)) {
        pair.reference = pair.followup;
        step_set(step, &pair.reference, "defenses", NULL);
    }
    step_emit(step, pair, "outlier at 1e3", "outlier at 1e6");
}

const federated_relation relation_outlier_bound = {
    .base.name = "outlier_bound",
    .base.summary = "Under a robust rule, the size of one outlier does not change the model.",
    .base.method = &compared_runs,
    .also_sweeps = TRUE,
    .rule = RULE_EXACTLY_EQUAL,
    .on_model = TRUE,
    .transform = transform,
    .rounds = 1,
    .base.usual_cause =
        "a robust rule that lets the outlier through: it sorts by the wrong key, trims too few, or falls "
        "back on the mean",
};
