/* An attack or a defense that is a Python function of the user's: {python: "mine.py:attack", params: ...}.
 *
 * A run keeps one worker for all of them, so that they can remember earlier rounds. There is one request (see
 * exec/protocol.h): `edit`, with a block of JSON, the global weights, and a block for each upload. Its result
 * is a block that is empty unless the uploads were merged, and then the weights of the merged upload, or of
 * each targeted one. python/instar/adapters/plugin is the other end. */
#pragma once

#include "exec/worker_pool.h"
#include "federated/simulator/plugin.h"

#define PYTHON_PLUGIN "python"

extern const plugin_def attack_python, defense_python;

/* Sets `def` and `name` from the item's `python`. */
gboolean python_plugin_read(plugin *self, const run_spec *spec, GError **error);

static inline gboolean plugin_is_python(const plugin *self)
{
    return self->def == &attack_python || self->def == &defense_python;
}

gboolean run_spec_has_python_plugin(const run_spec *spec);

/* The workers for all runs of a started framework. None starts before a run needs it. */
worker_pool *python_plugin_workers_new(const test_subject *framework);
