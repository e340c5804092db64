/* Attacks and defenses. Each is one file, and one row in its folder's registry.c. */
#pragma once

#include "config/edit.h"
#include "federated/config/spec.h"

typedef struct federation federation;
typedef struct upload upload;

typedef enum { PLUGIN_ATTACK, PLUGIN_DEFENSE } plugin_kind;

/* What a relation on the whole model takes for granted, and a plugin or a strategy may undo. */
typedef enum {
    PROPERTY_ORDER_FREE,    /* The clients' order does not matter. */
    PROPERTY_SPLIT_FREE,    /* Nor does the way in which rows are dealt out. */
    PROPERTY_BLIND_TO_SIZE, /* It does not pass an outlier's size on to the model. */
    N_PROPERTIES,
} run_property;

enum { PLUGIN_MAX_PARAMS = 7 };

/* The `no_neutral` of a plugin that is the user's. */
#define PLUGIN_IS_OWN "is your own, so give its do-nothing value with parameter and values"

typedef struct {
    const char *name, *summary;
    const param_spec *params;   /* Never NULL. */
    const char *const *metrics; /* Those that it records; may be NULL. */

    const char *breaks[N_PROPERTIES]; /* The reason, where it does so whatever its parameters. */
    /* The same for reasons that depend on the run. */
    const char *(*breaks_here)(const plugin *self, const run_spec *spec, run_property property);

    /* Names and values, in turn, that make it do nothing; "" removes a parameter. NULL if none do. */
    const char *const *neutral;
    const char *no_neutral; /* Why not. */
    gboolean
        ignores_sizes; /* Its neutral form is the plain mean, so FedAvg's only for clients of one size. */

    gboolean (*withstands_outlier)(const plugin *self, const run_spec *spec); /* Set on robust rules. */
    double (*rounding_bound)(const plugin *self, const run_spec *spec);       /* Set on masking defenses. */
    gboolean passive;       /* An attack that only watches, and so has no target_clients. */
    gboolean needs_targets; /* An attack that cannot be made by every client. */

    /* Checks what depends on the data, and may set self->derived. */
    gboolean (*prepare)(plugin *self, const run_spec *spec, GError **error);
    /* Why it can have no effect in this run, or NULL. */
    const char *(*idle)(const plugin *self, const run_spec *spec);

    /* The steps of a round. The first two run on many threads at once, and only for the targeted clients. */
    void (*poison)(const plugin *self, nn_sample *batch, size_t n);
    void (*edit)(const plugin *self, const federation *run, upload *sent);
    /* May replace the uploads by fewer. Only a plugin with this step makes the run keep them all. */
    gboolean (*edit_all)(const plugin *self, federation *run, upload *all, size_t *count, GError **error);
    gboolean on_server;  /* Its edit_all comes after all that clients do, wherever it is listed. */
    gboolean only_drops; /* Its edit_all merges nothing, but may leave clients out. */
    /* After a round that is evaluated. */
    void (*observe)(const plugin *self, federation *run);
} plugin_def;

struct plugin {
    plugin_kind kind;
    size_t position;       /* In the config's list of that kind. */
    const plugin_def *def; /* NULL for a name that only the user's command knows. */
    const char *name;      /* In our spelling; or the file and function of one in Python. */
    const config_node *node;
    const config_node *targets; /* A list of ids, or NULL for every client. */
    guint8 *is_target;          /* The same, by id. */
    param_value args[PLUGIN_MAX_PARAMS];
    void *derived; /* Freed with g_free. */
};

extern const plugin_def *const all_attacks[], *const all_defenses[]; /* Each ends with NULL. */

typedef struct {
    const char *name; /* "attack" or "defense". */
    run_key key;
    const plugin_def *const *registry;
    const char *(*choices)(size_t index);
    const char *const *entry_keys;
    const plugin_def *in_python;
} plugin_kind_def;

extern const plugin_kind_def plugin_kinds[]; /* By plugin_kind. */

/* Fills spec->plugins. For a command, names and parameters go unchecked. */
gboolean plugins_read(run_spec *spec, GError **error);

/* {name or python, params, target_clients}, in our spelling and with the defaults unless `as_written`. */
json_t *plugin_to_json(const plugin *self, gboolean as_written);
json_t *plugins_to_json(const run_spec *spec, plugin_kind kind);

/* Its item of the config, at its do-nothing values. Its def must have some. */
const config_node *plugin_neutral_item(node_arena *arena, const plugin *self);

gboolean plugin_targets(const plugin *self, unsigned client_id);
gboolean plugin_is_masking(const plugin *self);
gboolean plugin_is_users(const plugin *self); /* In Python, or known only to the user's command. */

/* A parameter of a built-in one, as the config has it or else by default. */
double plugin_number(const plugin *self, const char *param);

/* Why it can have no effect in this run, or not the one that it is there for; or NULL. */
const char *plugin_why_idle(const plugin *self, const run_spec *spec);

/* Why the run lacks the property, naming the plugin or strategy, or NULL. Free with g_free. */
char *run_spec_lacks(const run_spec *spec, run_property property);
