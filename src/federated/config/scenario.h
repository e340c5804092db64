/* A federated config, read whole: its entries under `runs`, and the grid that its lists span. */
#pragma once

#include "config/edit.h"
#include "engine/suite.h"
#include "federated/simulator/data_store.h"

enum { SCENARIO_MAX_RUNS = 20000 };

typedef struct {
    const char *name; /* The entry's, or its framework's. */
    const run_spec *spec;
} grid_run;

typedef struct {
    const char *name, *folder;
    const config_node *root, *testing;
    GPtrArray *entries;      /* The items of `runs`. */
    const config_node *seed; /* From the command line, or NULL. */
    node_arena *arena;
    data_store *store;
    GPtrArray *specs;
} scenario;

/* Checks every key but those under `testing`, and every value of every list. Loads no data. */
scenario *scenario_read(const config *file, const suite_options *options, GError **error);
void scenario_free(scenario *setup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scenario, scenario_free)

/* The first entry with each list's first value. `dropped` is given what that leaves out, if anything. */
const config_node *scenario_scalarize(scenario *setup, GString *dropped);

/* grid_run: each cell of the grid crossed with the entries, which vary fastest. Loads the data. */
GArray *scenario_grid(scenario *setup, GError **error);

/* A spec that the scenario owns. It gets its data from scenario_load, or sooner from data_store_bind. */
run_spec *scenario_spec(scenario *setup, const config_node *settings, client_layout layout, GError **error);

/* Gives every spec its data. */
gboolean scenario_load(scenario *setup, GError **error);
