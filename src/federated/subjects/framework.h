/* The code that trains. Each framework is one file, and one row in registry.c. */
#pragma once

#include "exec/worker_pool.h"
#include "federated/config/scenario.h"
#include "federated/simulator/plugin.h"

/* A federated subject's input: a run, and what is read of it. */
struct run_request {
    test_input input;
    const run_spec *spec; /* It runs spec->n_rounds rounds. */
    GArray *read_rounds;  /* unsigned: the rounds whose model is judged. The last round is among them. */
    gboolean with_weights, with_history;
    gboolean tests_chance; /* It repeats another run, so what the framework leaves to chance must stay so. */
    size_t n_users;        /* The trainings that it serves. */
    scenario *owner;       /* Of its spec, if that is to be freed with it; or NULL. */
};

extern const input_type request_type;

struct framework_def {
    /* Its `run` takes a run_request, and returns what result_writer_finish does. */
    subject_def base;
    const char *alias;
    gboolean takes_command, takes_python, takes_params, takes_strategy;

    /* For those that adapter.h runs. */
    const char *python_adapter; /* A folder of python/instar/adapters. */
    gboolean one_worker;        /* Its runtime uses all the jobs itself, so the runs take turns. */

    /* Each of these may be NULL. */

    /* What takes its place when the config names an `app`. */
    const framework_def *for_app;
    /* Refuses what it cannot do, before anything trains. The spec has no data yet. */
    gboolean (*check)(const run_spec *spec, GError **error);
    /* As run_spec_lacks, for its own way to aggregate. */
    char *(*lacks)(const run_spec *spec, run_property property);
    /* Whether that way is meant to withstand an outlier, as far as can be told. */
    gboolean (*withstands_outlier)(const run_spec *spec);
    /* Where the config names code of the user's that it runs, or NULL. */
    const config_node *(*users_code)(const run_spec *spec);
};

/* The test_subject that a framework's functions are given. */
typedef struct {
    test_subject base;
    worker_pool *plugin_workers; /* For attacks and defenses in Python. */
} started_framework;

extern const framework_def *const all_frameworks[]; /* Ends with NULL. */

const char *framework_name(size_t index); /* NULL past the last. */

/* By name or alias, in any case; NULL if there is none. */
const framework_def *framework_find(const char *name);

/* Sets spec->framework from its key. A model that the simulator lacks moves the run to PyTorch. */
gboolean framework_choose(run_spec *spec, GError **error);

/* Refuses keys that the framework would not read, and whatever its own `check` does. */
gboolean framework_check(const run_spec *spec, GError **error);
