/* One federated run, with every key resolved and checked. */
#pragma once

#include "config/params.h"
#include "data/images/image_data.h"
#include "engine/subject.h"
#include "federated/config/model_source.h"
#include "nn/nn.h"

/* A NULL-terminated list of texts. */
#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* In place of a metric: all the weights. */
#define METRIC_MODEL "model"

/* Among `params`, the user's program reads this as infinity, which JSON cannot hold. */
#define PARAM_INFINITY 1.7654321e+308

typedef struct plugin plugin;
typedef struct framework_def framework_def;
typedef struct scenario scenario;
typedef struct run_request run_request;

/* The rows of `run_keys`. Those up to KEY_LAST_OF_GRID may be lists; the first varies slowest in a grid. */
typedef enum {
    KEY_DATASET,
    KEY_DISTRIBUTION,
    KEY_MODEL,
    KEY_CLIENTS,
    KEY_ROUNDS,
    KEY_EPOCHS,
    KEY_RATE,
    KEY_BATCH_SIZE,
    KEY_DIRICHLET_ALPHA,
    KEY_CLASSES_PER_PARTITION,
    KEY_OPTIMIZER,
    KEY_PARTITION_SEED,
    KEY_CLIENTS_PER_ROUND,
    KEY_SEED,
    KEY_LAST_OF_GRID = KEY_SEED,
    KEY_MODEL_ALIAS, /* Settings hold it as KEY_MODEL. */
    KEY_PARTITIONS,
    KEY_PARTITION_BY,
    KEY_TOKENIZER,
    KEY_TEST_ROWS,
    KEY_LOSS,
    KEY_SERVER_BATCH_SIZE,
    KEY_DEVICE,
    KEY_FRAMEWORK,
    KEY_COMMAND,
    KEY_FUNCTION,
    KEY_SCRIPT,
    KEY_APP,
    KEY_PARAMS,
    KEY_STRATEGY,
    KEY_ATTACKS,
    KEY_DEFENSES,
    KEY_METRICS,
    KEY_TIMEOUT,
    KEY_FIRST_IGNORED, /* From here on: FLTest's keys that change nothing in Instar. */
    N_KEYS = KEY_FIRST_IGNORED + 6,
} run_key;

extern const param_spec run_keys[N_KEYS + 1];

/* The key that a config means by this name, or -1. */
int run_key_find(const char *name);

/* Whether the key bears on which rows there are, who holds them, or for how many rounds. */
gboolean run_key_shapes_data(run_key key);

typedef struct {
    unsigned id;
    size_t n_rows;
    const uint32_t *rows; /* Into the training set. */
} client;

/* Clients that are given row by row, as those of a shrunk or a saved case are. One block, to free with
 * g_free. */
typedef struct {
    const labelled_data *data;
    size_t n_clients, n_rows;
    uint32_t *rows; /* Each client's in turn. */
    uint64_t digest;
    client clients[];
} client_choice;

/* It has no clients yet, and room for this many. */
client_choice *client_choice_new(const labelled_data *data, size_t n_clients, size_t n_rows);
void client_choice_add(client_choice *chosen, unsigned id, const uint32_t *rows, size_t n_rows);

/* Changes to who holds which rows. No config key names them; relations do. */
typedef struct {
    const client_choice *chosen; /* Unless NULL, these take the place of the data set and its shards. */
    unsigned regrouped;  /* Unless 0, the clients' rows are pooled and dealt out, unequally, to this many. */
    gboolean reversed;   /* The clients come last to first, and keep their ids. */
    gboolean relabelled; /* Each training row has the label after its own. */
} client_layout;

typedef struct {
    const config_node *settings; /* The map that it was read from. */
    scenario *origin;            /* Which owns it, or NULL. */
    param_value keys[N_KEYS];
    const framework_def *framework;
    model_source model_source; /* MODEL_BUILT_IN too for a subject that has its own. */
    gboolean moved_to_pytorch; /* It was meant for the simulator, which lacks its model. */
    client_layout layout;
    size_t n_clients, n_per_round;
    unsigned n_rounds;
    size_t n_plugins;
    plugin *plugins;                /* The attacks and then the defenses, each in the config's order. */
    gboolean per_client, detection; /* The metrics of that name are asked for. */

    /* The rest is set by data_store_bind. */
    const labelled_data *data;
    client *clients;        /* In the order to use. */
    uint32_t *pooled_rows;  /* Behind regrouped clients. */
    size_t n_training_rows; /* Of all the clients. */
    size_t n_test_rows;
    size_t batch_size;
    nn_model model; /* Only for a built-in one, and unless the subject has its own. */
} run_spec;

/* `settings` maps each key to one value, and must outlive the spec. */
run_spec *run_spec_read(const config_node *settings, client_layout layout, GError **error);
void run_spec_free(run_spec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run_spec, run_spec_free)

/* Whether its framework has these capabilities. */
gboolean run_spec_can(const run_spec *spec, unsigned capabilities);

/* Where the key was written, or else the settings as a whole: the place for a message about it. */
const config_node *run_spec_where(const run_spec *spec, run_key key);

/* NULL if no client has the id. */
const client *run_spec_find_client(const run_spec *spec, gint64 id);

/* Every resolved key that bears on the run. */
json_t *run_spec_to_json(const run_spec *spec);

/* Equal for two specs exactly when they are the same run, or without `with_rounds`, one a prefix of the
 * other. */
char *run_spec_identity(const run_spec *spec, gboolean with_rounds);

/* "accuracy", or "r2" for a numeric target. The spec must have its data. */
const char *run_spec_main_metric(const run_spec *spec);

/* A report's run_id. */
typedef struct {
    char text[11];
} run_id;
run_id run_spec_id(const run_spec *spec);

/* Refuses a metric that such a run does not record, and puts *name into our spelling. A command's metrics are
 * its own. `where` is for the message. */
gboolean run_spec_find_metric(const run_spec *spec, const config_node *where, const char **name,
                              GError **error);
