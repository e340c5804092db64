/* The setting that a relation sweeps: `num_clients`, `defense.sigma`, `attack.1.scale`, `params.mu`. */
#pragma once

#include "config/edit.h"
#include "federated/simulator/plugin.h"

typedef struct {
    run_key key;
    const plugin *owner; /* For an attack's or a defense's parameter. */
    const char *field;   /* Its name or, below `params`, its dotted path. Else NULL. */
} parameter_address;

/* `name` is the dotted text. With `prefer_masking`, "defense.X" means a masking defense's X. */
gboolean parameter_find(const config_node *name, const run_spec *base, gboolean prefer_masking,
                        parameter_address *out, GError **error);

/* The settings with that value in place. They must list the same plugins as where it was found. */
const config_node *parameter_set(node_arena *arena, const config_node *settings,
                                 const parameter_address *address, const config_node *value);
