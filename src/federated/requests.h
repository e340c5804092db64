/* The trainings that a command wants, mapped to as few requests as give the same results. */
#pragma once

#include "engine/runner.h"
#include "federated/subjects/framework.h"

typedef enum {
    WANTS_WEIGHTS = 1, /* Keep the final weights. */
    WANTS_HISTORY = 2, /* Evaluate every round. */
    WANTS_FRESH = 4,   /* Really run it, even if an equal run is planned. */
} request_flags;

typedef struct request_list request_list;

request_list *request_list_new(void);
void request_list_free(request_list *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(request_list, request_list_free)

/* The request that serves this training, which the list owns. Later calls may add to it, so make them all
 * before any is run. The spec must be bound to its data, and outlive the list. */
run_request *request_list_add(request_list *list, const run_spec *spec, request_flags flags);

/* Works out the digests, after which threads may share the requests. */
void request_list_finish(request_list *list);

/* The requests, and what each serves. */
void request_list_describe(const request_list *list, GString *out);

/* A request on its own, which is freed as an input. It takes `owner`, which may be NULL. */
run_request *request_new(const run_spec *spec, request_flags flags, scenario *owner);

/* Starts each framework that the list's requests name. Stop them with framework_set_free. */
framework_set *request_list_start(const request_list *list, const char *folder, const test_options *options,
                                  GError **error);

/* A source run of the request, for test_case_add_run or the runner. */
subject_run request_run(run_request *request, framework_set *frameworks);
