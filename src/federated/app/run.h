/* The input of a subject that owns its data: how far it runs, and what is done to its messages on the way.
 * Nodes, rounds and arrays are numbered from 1, and a node or an array of 0 stands for all of them. */
#pragma once

#include "federated/config/spec.h"

typedef enum {
    APP_UNCHANGED,
    APP_PERTURB_TRAIN,    /* The model that a node is sent to train, */
    APP_PERTURB_EVALUATE, /* or to evaluate, */
    APP_PERTURB_REPLY,    /* or that it sends back. */
    APP_EVALUATE_FIRST_MODEL,
    APP_REVERSE_REPLIES,
    APP_DROP_REPLY,   /* The server is told that the node went offline. */
    APP_REPEAT_REPLY, /* Every node answers as the partner does. */
    APP_SEED_ALIKE,   /* Every node draws the same random numbers. */
} app_action;

typedef struct {
    unsigned n_rounds;     /* The run ends when a further round starts, whose messages are recorded. */
    gboolean with_replies; /* Otherwise, of the replies' arrays, only the perturbed ones are recorded. */
    gboolean is_rerun;     /* It only keeps two equal runs apart. */

    app_action action;
    unsigned round, node, array;
    double size;      /* Of a perturbation, as a share of each array's root mean square. */
    unsigned partner; /* Unless 0, or repeated, it and `node` answer for each other in that round. */
} app_change;

typedef struct {
    test_input input;
    const run_spec *spec;
    app_change change;
} app_run;

app_run *app_run_new(const run_spec *spec, app_change change);

/* As JSON, for the worker. Free with g_free. */
char *app_run_to_text(const app_run *run);

json_t *app_change_to_json(const app_change *change);
