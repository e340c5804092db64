/* Runs a framework in Python through its adapter. The adapter trains, transports and aggregates. For all
 * else it makes the calls of adapter_calls.h, so that each attack and defense is written only once, in C.
 *
 * There is one request (see exec/protocol.h): `train`, with the run's settings as a block of JSON. Its result
 * is empty. python/instar/adapters/federated is the other end. */
#pragma once

#include "federated/subjects/framework.h"

typedef enum {
    ADAPTER_WORKER_PER_THREAD,
    ADAPTER_ONE_WORKER, /* For a runtime that uses all the jobs itself. The runs then take turns. */
} adapter_workers;

/* These serve as a framework's `open`, `close` and `run`. `python_adapter` names a folder of
 * python/instar/adapters, and must outlive the state. */
void *framework_adapter_open(const char *python_adapter, adapter_workers workers, unsigned n_threads);
void framework_adapter_close(void *state);
GBytes *framework_adapter_run(const run_request *request, const framework_setting *setting,
                              run_context *context, GError **error);
