/* The code that trains. Each framework is one file, and one row in registry.c. */
#pragma once

#include "engine/suite.h"
#include "federated/simulator/plugin.h"

/* A run, and what is read of it. */
typedef struct {
    const run_spec *spec; /* It runs spec->n_rounds rounds. */
    GArray *read_rounds;  /* unsigned: the rounds whose model is judged. The last round is among them. */
    gboolean with_weights, with_history;
    gboolean tests_chance; /* It repeats another run, so what the framework leaves to chance must stay so. */
} run_request;

/* What the runs of one check share. */
typedef struct {
    const char *folder; /* An outside program's working folder. */
    double timeout;     /* Replaces the spec's, unless 0. */
    size_t memory_limit;
    void *state; /* From the framework's `open`. */
} framework_setting;

static inline double framework_timeout(const framework_setting *setting, const run_spec *spec)
{
    return setting->timeout > 0 ? setting->timeout : spec->keys[KEY_TIMEOUT].real;
}

struct framework_def {
    const char *name, *alias, *summary;

    gboolean in_process; /* Our simulator: it is repeatable, and a shorter run is a prefix of a longer one. */
    gboolean own_training; /* It brings its own model, attacks, defenses and metrics. */
    gboolean takes_command, takes_params, takes_strategy;

    /* Each of the next five may be NULL. */

    /* Refuses what it cannot do, before anything trains. The spec has no data yet. */
    gboolean (*check)(const run_spec *spec, GError **error);
    /* As run_spec_lacks, for its own way to aggregate. */
    char *(*lacks)(const run_spec *spec, run_property property);
    /* Whether that way is meant to withstand an outlier, as far as can be told. */
    gboolean (*withstands_outlier)(const run_spec *spec);

    /* Once a check, around all its runs, for workers and files that runs share. */
    void *(*open)(unsigned n_threads, GError **error);
    void (*close)(void *state);

    /* Returns what result_writer_finish does. Called on many threads at once. ERROR_INPUT is for a mistake in
     * the config that shows only now, such as a class that does not exist. */
    GBytes *(*run)(const run_request *request, const framework_setting *setting, run_context *context,
                   GError **error);
};

extern const framework_def *const all_frameworks[]; /* Ends with NULL. */

/* Sets spec->framework from its key. */
gboolean framework_choose(run_spec *spec, GError **error);

/* Refuses keys that the framework would not read, and whatever its own `check` does. */
gboolean framework_check(const run_spec *spec, GError **error);
