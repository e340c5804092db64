/* One run as a probe asks for it. What a recipe does not name comes from the config, but for the attacks and
 * defenses, which may rightly break any relation. */
#pragma once

#include "federated/probes/roster.h"

typedef struct {
    roster clients;
    unsigned rounds, epochs; /* Either may be 0, for the user's own code. */
    size_t batch_size;
    size_t per_round; /* 0 is all the clients. */
    double rate;
    test_kind test;
    gboolean is_planted; /* Its test rows are. */
    unsigned later_seed;
    gboolean is_fresh;                     /* It runs again, even if an equal run was done. */
    const config_node *attacks, *defenses; /* Lists, or NULL. */
    const config_node *params;             /* NULL keeps the config's. */
} recipe;

static inline recipe with_clients(recipe how, roster clients)
{
    how.clients = clients;
    return how;
}

static inline recipe with_rounds(recipe how, unsigned rounds)
{
    how.rounds = rounds;
    return how;
}

static inline recipe with_epochs(recipe how, unsigned epochs)
{
    how.epochs = epochs;
    return how;
}

static inline recipe with_batch_size(recipe how, size_t batch_size)
{
    how.batch_size = batch_size;
    return how;
}

static inline recipe with_rate(recipe how, double rate)
{
    how.rate = rate;
    return how;
}

static inline recipe with_test(recipe how, test_kind test)
{
    how.test = test;
    return how;
}

static inline recipe with_later_seed(recipe how, unsigned later_seed)
{
    how.later_seed = later_seed;
    return how;
}

/* Sets one of the program's own `params`. */
recipe with_param(probe *self, recipe how, const char *name, double value);

/* Adds an item of `attacks` or `defenses`. */
recipe with_plugin(probe *self, recipe how, plugin_kind kind, const config_node *item);

/* Changed copies of such an item. */
enum { EVERY_CLIENT = -1 };
const config_node *item_named(probe *self, const char *name);
const config_node *item_with(probe *self, const config_node *item, const char *param, double value);
const config_node *item_aimed_at(probe *self, const config_node *item, int client_id);

/* Returns how the program stopped, or NULL if it ran. */
const char *recipe_try(probe *self, recipe how, snapshot *model);

/* For a recipe that stopped: it is an error if its plugins also stop the config's own run. */
void recipe_require_listed_runs(probe *self, recipe how);

/* These end the probe if the program stops, or returns no weights where they are asked for. */
snapshot recipe_run(probe *self, recipe how);
vector recipe_weights(probe *self, recipe how);

/* Whether two runs end in the same bits; or, without weights, in the same metrics. */
gboolean recipes_agree(probe *self, recipe a, recipe b);
