/* A federated config, read whole: its entries under `runs`, and the grid that its lists span. */
#pragma once

#include "config/edit.h"
#include "engine/suite.h"
#include "federated/simulator/data_store.h"

enum { SCENARIO_MAX_RUNS = 20000 };

typedef struct {
    const char *name; /* The entry's, or its framework's. */
    const run_spec *spec;
    run_request *request; /* For the caller to set. */
} grid_run;

struct scenario {
    const char *name, *folder;
    const config_node *root, *testing;
    GPtrArray *entries;      /* The items of `runs`. */
    const config_node *seed; /* From the command line, or NULL. */
    node_arena *arena;
    data_store *store;
    GPtrArray *specs;
    GPtrArray *requests;         /* run_request: see requests.h. */
    GHashTable *shared_requests; /* Those that may serve further trainings, by identity. */
    scenario *parent;            /* Unless NULL, it borrows `root` and `store` from this one. */
    gint n_users;                /* Its owner, and the scenarios derived from it. */
};

/* One with no entries, for settings that come from elsewhere. */
scenario *scenario_new(const config *file, const suite_options *options);

/* One for runs that are made while the suite runs, by one thread. It keeps `setup` alive. */
scenario *scenario_derive(scenario *setup);

/* Checks every key but those under `testing`, and every value of every list. Loads data only to count sites.
 */
scenario *scenario_read(const config *file, const suite_options *options, GError **error);
void scenario_free(scenario *setup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scenario, scenario_free)

/* The first entry with each list's first value. `dropped` is given what that leaves out, if anything, and
 * `untested` the user's own code that only other entries run. */
const config_node *scenario_scalarize(scenario *setup, GString *dropped, GString *untested);

/* Sets the report's `setup` from such settings. */
void scenario_describe_setup(const config_node *settings, findings *found);

/* Says which models train in PyTorch though the config did not ask for that. */
void scenario_note_moves(const scenario *setup, findings *found);

/* Each cell of the grid crossed with the entries, which vary fastest. The scenario owns the array. */
grid_run *scenario_cells(scenario *setup, size_t *n_runs, GError **error);

/* The same, with their data. */
grid_run *scenario_grid(scenario *setup, size_t *n_runs, GError **error);

/* A spec that the scenario owns. It gets its data from scenario_load, or sooner from data_store_bind. */
run_spec *scenario_spec(scenario *setup, const config_node *settings, client_layout layout, GError **error);

/* The same, with its data. NULL if it is no valid run. */
run_spec *scenario_bound_spec(scenario *setup, const config_node *settings, client_layout layout);

/* The settings with a key set to a whole number. */
const config_node *scenario_with_number(scenario *setup, const config_node *settings, const char *key,
                                        guint64 value);

/* Takes a block from g_malloc, and returns it. */
void *scenario_keep(scenario *setup, const void *block);

/* Gives every spec its data. */
gboolean scenario_load(scenario *setup, GError **error);
