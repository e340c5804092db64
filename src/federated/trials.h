/* The trainings that a command wants, mapped to as few runs as give the same results. */
#pragma once

#include "federated/result.h"
#include "federated/subjects/framework.h"

typedef enum {
    TRIAL_WEIGHTS = 1, /* Keep the final weights. */
    TRIAL_HISTORY = 2, /* Evaluate every round. */
    TRIAL_FRESH = 4,   /* Really run it, even if an equal run is planned. */
} trial_flags;

typedef struct {
    const run_spec *spec;
    planned_run *run;

    /* Set by trials_execute. */
    const char *failure; /* NULL when it ran, and then the rest holds. */
    error_code failure_kind;
    snapshot model;
    const run_result *result;
} trial;

typedef struct trials trials;

trials *trials_new(void);
void trials_free(trials *wanted);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trials, trials_free)

/* The spec must be bound to its data, and outlive the trials, which own what this returns. */
const trial *trials_add(trials *wanted, const run_spec *spec, trial_flags flags);

/* Runs them, once. `folder` is the config's. FALSE for a mistake in the config that a framework found. */
gboolean trials_execute(trials *wanted, const char *folder, const check_options *options, GError **error);

/* The runs, and what each serves. */
void trials_describe(const trials *wanted, GString *out);

/* Seconds. */
double trials_slowest_run(const trials *wanted);
