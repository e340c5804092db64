/* Runs a framework in Python through its adapter. The adapter trains, transports and aggregates. For all
 * else it makes the calls of adapter_calls.h, so that each attack and defense is written only once, in C.
 *
 * There is one request (see exec/protocol.h): `train`, with the run's settings as a block of JSON. Its result
 * is empty. python/instar/adapters/federated is the other end. */
#pragma once

#include "federated/subjects/framework.h"

/* These serve as the `start`, `stop` and `run` of a framework that has a `python_adapter`. */
gboolean framework_adapter_start(test_subject *self, GError **error);
void framework_adapter_stop(test_subject *self);
output_writer *framework_adapter_run(test_subject *self, const test_input *input, run_context *context,
                                     GError **error);
