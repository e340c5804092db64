/* What the backdoor attacks share. */
#pragma once

#include "federated/simulator/federation.h"

/* A plugin's `derived`. */
typedef struct {
    nn_patch patch;
    uint32_t label;
} backdoor_trigger;

/* Sets self->derived, unless the run's data cannot carry such a trigger. */
gboolean backdoor_prepare(plugin *self, const run_spec *spec, nn_patch patch, const param_value *label,
                          GError **error);

void backdoor_stamp(const plugin *self, nn_sample *sample);

/* Records attack_success_rate. */
void backdoor_observe(const plugin *self, federation *run);
