#include "federated/relations/relation.h"
#include "federated/subjects/framework.h"

static gboolean sizes_are_equal(const run_spec *spec)
{
    for (size_t i = 1; i < spec->n_clients; i++)
        if (spec->clients[i].n_rows != spec->clients[0].n_rows)
            return FALSE;
    return TRUE;
}

static const char *why_not(const plugin_def *def, const run_spec *spec)
{
    if (!def)
        return PLUGIN_IS_OWN;
    if (def->ignores_sizes && !sizes_are_equal(spec))
        return "ignores the clients' sizes, which are unequal here";
    return def->neutral ? NULL : def->no_neutral;
}

/* `pair` has no plugins. Its follow-up gets this one alone, at its do-nothing values. */
static void neutralize(pair_step *step, run_pair pair, const plugin *self)
{
    const char *reason = why_not(self->def, step->spec);
    if (reason) {
        g_string_append_printf(step->left_out, "%s%s %s", step->left_out->len ? "; " : "", self->name,
                               reason);
        return;
    }
    step_set(step, &pair.followup, run_keys[plugin_kinds[self->kind].key].name,
             node_with_item(step->arena, NULL, 0, plugin_neutral_item(step->arena, self)));
    g_autofree char *label = g_strconcat("neutral ", self->name, NULL);
    step_emit(step, pair, "no attack or defense", label);
}

static void neutralize_every_known(pair_step *step, run_pair pair)
{
    for (plugin_kind kind = PLUGIN_ATTACK; kind <= PLUGIN_DEFENSE; kind++)
        for (const plugin_def *const *def = plugin_kinds[kind].registry; *def; def++) {
            const config_node *entry =
                node_with(step->arena, NULL, "name", STEP_VALUE(step, "%s", (*def)->name));
            if (!why_not(*def, step->spec))
                neutralize(step, pair,
                           &(plugin){ .kind = kind, .def = *def, .name = (*def)->name, .node = entry });
        }
}

static void transform(pair_step *step, run_pair pair)
{
    const run_spec *spec = step->spec;
    for (const char *const *key = NAMES("attacks", "defenses", "metrics"); *key; key++) {
        step_set(step, &pair.source, *key, NULL);
        step_set(step, &pair.followup, *key, NULL);
    }
    pair.reference.settings = NULL;
    const guint n_before = step->pairs->len;
    for (size_t i = 0; i < spec->n_plugins; i++)
        neutralize(step, pair, &spec->plugins[i]);
    if (!spec->n_plugins && run_spec_can(spec, SUBJECT_BUILT_IN))
        neutralize_every_known(step, pair);
    if (step->pairs->len == n_before)
        step_skip(step, "%s",
                  spec->n_plugins
                      ? step->left_out->str
                      : "the run has no attack or defense; for a setting of your own, give parameter "
                        "and values: [off, neutral]");
}

const federated_relation relation_neutral_setting = {
    .base.name = "neutral_setting",
    .base.summary = "An attack, defense or setting at its do-nothing value gives the model of none.",
    .base.method = &compared_runs,
    .also_sweeps = TRUE,
    .rule = RULE_EXACTLY_EQUAL,
    .on_model = TRUE,
    .neutralizes = TRUE,
    .transform = transform,
    .rounds = 1,
    .base.usual_cause =
        "a second code path that does more or less than the plain one, such as a server optimizer that "
        "skips buffers, or gradients that accumulate through an alias",
};
