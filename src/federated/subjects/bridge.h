/* Frameworks in Python. An adapter trains, transports and aggregates; for all else it calls back, so that
 * each attack and defense exists only here. adapters/federated_bridge.py is the other end. */
#pragma once

#include "federated/subjects/framework.h"

typedef struct {
    const char *adapter; /* A module of adapters/. */
    gboolean spreads;    /* Its runtime uses all the jobs itself, so one worker does every run in turn. */
} bridge_kind;

/* A framework's `open`, `close` and `run`. Workers start when first needed, and serve one run after another.
 */
void *bridge_open(const bridge_kind *kind, unsigned n_threads);
void bridge_close(void *state);
GBytes *bridge_run(const run_request *request, const framework_setting *setting, run_context *context,
                   GError **error);
