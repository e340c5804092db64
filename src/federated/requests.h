/* The trainings that a command wants, mapped to as few requests as give the same results. */
#pragma once

#include "engine/runner.h"
#include "federated/subjects/framework.h"

typedef enum {
    WANTS_WEIGHTS = 1, /* Keep the final weights. */
    WANTS_HISTORY = 2, /* Evaluate every round. */
    WANTS_FRESH = 4,   /* Really run it, even if an equal run is planned. */
} request_flags;

/* The request that serves this training, which the scenario owns. Later calls may add to it, so make them all
 * before any is run; threads may then share it. The spec must be bound to its data. */
run_request *request_add(scenario *setup, const run_spec *spec, request_flags flags);

/* A request on its own, which is freed as an input. */
run_request *request_new(const run_spec *spec, request_flags flags);

/* The scenario's requests, and what each serves. */
void requests_describe(const scenario *setup, GString *out);

/* Starts each framework that the scenario's requests name, and `also` unless that is NULL. The table has
 * their test_subject by framework_def, and stops them when it is freed. */
GHashTable *requests_start_frameworks(const scenario *setup, const framework_def *also,
                                      const test_options *options, GError **error);

/* A source run of the request, for test_case_add_run or the runner. */
subject_run request_run(run_request *request, GHashTable *frameworks);
