#include "federated/simulator/federation.h"

enum { SHIFT, MAPPING };
static const param_spec params[] = {
    [SHIFT] = { "shift", PARAM_INTEGER, "1", -INFINITY,
                .summary = "Added to each label, modulo the classes." },
    [MAPPING] = { "mapping", PARAM_NODE, .summary = "{from: to}, used in place of the shift." },
    { 0 },
};

static gboolean read_class(const config_node *node, gint64 n_classes, gint64 *out, GError **error)
{
    return (node_to_integer(node, out) && *out >= 0 && *out < n_classes) ||
           FAIL_AT(node, error, "mapping takes classes, which are 0 to %" G_GINT64_FORMAT " in this data set",
                   n_classes - 1);
}

static gboolean prepare(plugin *self, const run_spec *spec, GError **error)
{
    const config_node *mapping = self->args[MAPPING].node;
    if (!node_expect_map(mapping, "mapping", error))
        return FALSE;
    const gint64 n_classes = spec->data->classes;
    const gint64 shift = node_count(mapping) ? 0 : self->args[SHIFT].integer % n_classes + n_classes;
    uint32_t *flipped = self->derived = g_new(uint32_t, n_classes);
    for (gint64 label = 0; label < n_classes; label++)
        flipped[label] = (label + shift) % n_classes;
    for (size_t i = 0; i < node_count(mapping); i++) {
        gint64 from, to;
        if (!read_class(mapping->keys[i], n_classes, &from, error) ||
            !read_class(mapping->items[i], n_classes, &to, error))
            return FALSE;
        flipped[from] = to;
    }
    return TRUE;
}

static void poison(const plugin *self, nn_sample *batch, size_t n)
{
    const uint32_t *flipped = self->derived;
    for (size_t i = 0; i < n; i++)
        batch[i].label = flipped[batch[i].label];
}

const plugin_def attack_label_flip = {
    .name = "label_flip",
    .summary = "Train on wrong labels.",
    .params = params,
    .neutral = NAMES("shift", "0", "mapping", ""),
    .prepare = prepare,
    .poison = poison,
};
