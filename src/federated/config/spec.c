#include "federated/config/spec.h"

#include <string.h>

#include "base/hash.h"
#include "config/suggest.h"
#include "federated/config/dataset.h"
#include "federated/simulator/detection.h"
#include "federated/simulator/python_plugin.h"
#include "federated/subjects/framework.h"

static const char *distribution_name(size_t index)
{
    return NAMES("iid", "dirichlet", "pathological", "natural")[index];
}

static const char *optimizer_name(size_t index)
{
    return NAMES("SGD", "Adam")[index];
}

static const char *loss_name(size_t index)
{
    return NAMES("CrossEntropyLoss")[index];
}

#define IGNORED(key, kind) \
    { \
        key, kind, .summary = "Accepted for FLTest's sake; changes nothing." \
    }

const param_spec run_keys[N_KEYS + 1] = {
    [KEY_DATASET] = { "dataset", PARAM_NODE, "mnist",
                      .summary = "A name, the Hub's owner/name, a table, or arrays." },
    [KEY_DISTRIBUTION] = { "data_distribution", PARAM_CHOICE, "iid", .choices = distribution_name,
                           .summary = "iid, dirichlet, pathological or natural." },
    [KEY_MODEL] = { "model_name", PARAM_TEXT, "LeNet", .choices = model_name,
                    .summary = "A network's name, hf:ID, or your own as net.py:make." },
    [KEY_CLIENTS] = { "num_clients", PARAM_INTEGER, "10", 1, 1e5, .summary = "Client i holds shard i." },
    [KEY_ROUNDS] = { "num_rounds", PARAM_INTEGER, "10", 1, 1e5,
                     .summary = "Each ends with a new global model." },
    [KEY_EPOCHS] = { "client_epochs", PARAM_INTEGER, "1", 1, 1e5, .summary = "Local passes a round." },
    [KEY_RATE] = { "client_lr", PARAM_REAL, "0.01", .summary = "The clients' learning rate." },
    [KEY_BATCH_SIZE] = { "client_batch_size", PARAM_INTEGER, "32", 1,
                         .summary = "A last short batch is kept." },
    [KEY_DIRICHLET_ALPHA] = { "dirichlet_alpha", PARAM_REAL, "0.5", .above_min = TRUE,
                              .summary = "Smaller is more skewed." },
    [KEY_CLASSES_PER_PARTITION] = { "classes_per_partition", PARAM_INTEGER, "2", 1,
                                    .summary = "For the pathological distribution." },
    [KEY_OPTIMIZER] = { "optimizer", PARAM_TEXT, "SGD", .choices = optimizer_name,
                        .summary = "SGD or Adam; new for each client in each round." },
    [KEY_PARTITION_SEED] = { "partition_seed", PARAM_INTEGER, "42",
                             .summary = "For the skewed distributions." },
    [KEY_CLIENTS_PER_ROUND] = { "clients_per_round", PARAM_INTEGER, NULL, 1, 1e5,
                                .summary = "Drawn anew in each round; else all train." },
    [KEY_SEED] = { "seed", PARAM_INTEGER, "786", .summary = "For initial weights, batch order and noise." },
    [KEY_MODEL_ALIAS] = { "model", PARAM_TEXT, .summary = "The same as model_name." },
    [KEY_PARTITIONS] = { "dataset_partitions", PARAM_INTEGER, "100", 1, 1e6,
                         .summary = "Shards that the training set is cut into." },
    [KEY_PARTITION_BY] = { "partition_by", PARAM_TEXT,
                           .summary = "For natural: a column, or an .npy file of one id a row." },
    [KEY_TOKENIZER] = { "tokenizer", PARAM_TEXT,
                        .summary = "For the Hub's texts; else that of an hf: model." },
    [KEY_TEST_ROWS] = { "max_test_data_size", PARAM_INTEGER, "2048", 1, .summary = "Test rows used." },
    [KEY_LOSS] = { "loss_fn", PARAM_TEXT, "CrossEntropyLoss", .choices = loss_name,
                   .summary = "The only one." },
    [KEY_SERVER_BATCH_SIZE] = { "server_batch_size", PARAM_INTEGER, "256", 1,
                                .summary = "For a command, and to evaluate a PyTorch model." },
    [KEY_DEVICE] = { "device", PARAM_TEXT, "cpu", .summary = "Passed on to an outside framework." },
    [KEY_FRAMEWORK] = { "framework", PARAM_TEXT, "reference", .summary = "The code that trains." },
    [KEY_COMMAND] = { "command", PARAM_NODE,
                      .summary = "For framework: command, the program and arguments." },
    [KEY_FUNCTION] = { "function", PARAM_NODE, .summary = "For framework: python, such as fl.py:train." },
    [KEY_SCRIPT] = { "script", PARAM_NODE, .summary = "For framework: python, the file and arguments." },
    [KEY_APP] = { "app", PARAM_TEXT, .summary = "For Flower: the folder of your app, run as it is." },
    [KEY_PARAMS] = { "params", PARAM_NODE, .summary = "Your own settings, for your code or a strategy." },
    [KEY_STRATEGY] = { "strategy", PARAM_NODE, .summary = "For Flower: a built-in strategy, or your class." },
    [KEY_ATTACKS] = { "attacks", PARAM_NODE, .summary = "Items {name, params, target_clients}." },
    [KEY_DEFENSES] = { "defenses", PARAM_NODE, .summary = "Items {name, params}." },
    [KEY_METRICS] = { "metrics", PARAM_NODE, .summary = "Further ones: per_client, detection." },
    [KEY_TIMEOUT] = { "timeout", PARAM_REAL, "3600", 0, 1e7, .above_min = TRUE,
                      .summary = "Seconds for one run of an outside program." },
    [KEY_FIRST_IGNORED] = IGNORED("deterministic", PARAM_BOOL),
    IGNORED("total_cpus", PARAM_REAL),
    IGNORED("total_gpus", PARAM_REAL),
    IGNORED("model_cache_path", PARAM_TEXT),
    IGNORED("dataset_cache_path", PARAM_TEXT),
    IGNORED("fw_cache_path", PARAM_TEXT),
};

int run_key_find(const char *name)
{
    const int key = params_find(run_keys, name);
    return key == KEY_MODEL_ALIAS ? KEY_MODEL : key;
}

gboolean run_key_shapes_data(run_key key)
{
    return key == KEY_DATASET || key == KEY_DISTRIBUTION || key == KEY_CLIENTS || key == KEY_ROUNDS ||
           key == KEY_DIRICHLET_ALPHA || key == KEY_CLASSES_PER_PARTITION || key == KEY_PARTITION_SEED ||
           key == KEY_PARTITIONS || key == KEY_PARTITION_BY || key == KEY_TOKENIZER ||
           key == KEY_CLIENTS_PER_ROUND || key == KEY_TEST_ROWS;
}

gboolean run_spec_can(const run_spec *spec, unsigned capabilities)
{
    /* With the user's code in it, the simulator is no longer known to learn and to repeat itself. */
    if (capabilities & SUBJECT_BUILT_IN && run_spec_has_python_plugin(spec))
        return FALSE;
    return (spec->framework->base.capabilities & capabilities) == capabilities;
}

const config_node *run_spec_where(const run_spec *spec, run_key key)
{
    return spec->keys[key].node ? spec->keys[key].node : spec->settings;
}

static gboolean is_spelled_out(model_source source)
{
    return source == MODEL_HUB || source == MODEL_USERS;
}

static gboolean read_model(run_spec *spec, GError **error)
{
    const param_value *model = &spec->keys[KEY_MODEL];
    if (run_spec_can(spec, SUBJECT_OWNS_MODEL))
        return TRUE;
    spec->model_source = model_source_of(model->text);
    return !is_spelled_out(spec->model_source) ||
           g_regex_match_simple("^(hf:.+|.+:\\w+)\\z", model->text, G_REGEX_RAW, 0) ||
           FAIL_AT(model->node, error, "%s",
                   spec->model_source == MODEL_HUB
                       ? "hf: needs a model's id or folder, such as hf:distilbert/distilbert-base-uncased"
                       : "your own model needs a file and a function, such as net.py:make");
}

/* These keys are free text for a command, which may know other models than we do. */
static gboolean resolve_choices(run_spec *spec, GError **error)
{
    for (run_key key = 0; key < N_KEYS; key++) {
        const param_spec *row = &run_keys[key];
        param_value *value = &spec->keys[key];
        if (row->type != PARAM_TEXT || !row->choices || !value->node ||
            (key == KEY_MODEL && is_spelled_out(spec->model_source)))
            continue;
        const gboolean is_free = run_spec_can(spec, SUBJECT_OWNS_MODEL);
        value->integer =
            choose(value->node, row->name, row->choices, row->unsupported, is_free ? NULL : error);
        if (value->integer >= 0)
            value->text = row->choices(value->integer);
        else if (!is_free)
            return FALSE;
    }
    return TRUE;
}

const char *run_spec_main_metric(const run_spec *spec)
{
    return spec->data->target == TARGET_NUMBER ? "r2" : "accuracy";
}

static const char **recorded_metrics(const run_spec *spec)
{
    GPtrArray *names = g_ptr_array_new();
    const char *const *common = NAMES("accuracy", "loss", "gm_weight_sum");
    const char *const *per_client = NAMES("per_client_acc_mean", "per_client_acc_min");
    for (const char *const *name = common; *name; name++)
        g_ptr_array_add(names, (void *)*name);
    if (dataset_is_rows(spec))
        g_ptr_array_add(names, "r2");
    for (const char *const *name = per_client; spec->per_client && *name; name++)
        g_ptr_array_add(names, (void *)*name);
    for (const char *const *name = detection_metrics; spec->detection && *name; name++)
        g_ptr_array_add(names, (void *)*name);
    for (size_t i = 0; i < spec->n_plugins; i++) {
        const plugin_def *def = spec->plugins[i].def;
        for (const char *const *name = def ? def->metrics : NULL; name && *name; name++)
            g_ptr_array_add(names, (void *)*name);
    }
    g_ptr_array_add(names, NULL);
    return (const char **)g_ptr_array_free(names, FALSE);
}

gboolean run_spec_find_metric(const run_spec *spec, const config_node *where, const char **name,
                              GError **error)
{
    if (find_name(*name, NAMES(METRIC_MODEL, "model_sha256")) >= 0) {
        *name = METRIC_MODEL;
        return TRUE;
    }
    if (run_spec_can(spec, SUBJECT_OWNS_MODEL))
        return TRUE;
    g_autofree const char **recorded = recorded_metrics(spec);
    const int index = find_name(*name, recorded);
    if (index >= 0) {
        *name = recorded[index];
        return TRUE;
    }
    if (find_name(*name, detection_metrics) >= 0)
        return FAIL_AT(where, error, "this run records no metric '%s'; add metrics: [detection]", *name);
    g_autofree char *all = g_strjoinv(", ", (char **)recorded);
    return FAIL_AT(where, error, "this run records no metric '%s', only %s%s", *name, all,
                   g_str_has_prefix(*name, "per_client") && !spec->per_client ? "; add metrics: [per_client]"
                                                                              : "");
}

static gboolean read_metrics(run_spec *spec, GError **error)
{
    const config_node *list = spec->keys[KEY_METRICS].node;
    g_auto(GStrv) typed = node_to_strings(list, "metrics", error);
    for (size_t i = 0; typed && typed[i]; i++) {
        const char *name = typed[i];
        if (find_name(name, NAMES("per_client", "per_client_acc_mean", "per_client_acc_min")) >= 0)
            spec->per_client = TRUE;
        else if (find_name(name, NAMES("detection")) >= 0 || find_name(name, detection_metrics) >= 0)
            spec->detection = TRUE;
        else if (!run_spec_find_metric(spec, list->items[i], &name, error))
            return FALSE;
    }
    return typed != NULL;
}

/* A relation or shrinking may leave fewer clients than the config draws. */
static gboolean read_sampling(run_spec *spec, GError **error)
{
    param_value *drawn = &spec->keys[KEY_CLIENTS_PER_ROUND];
    if (drawn->set && !spec->layout.chosen && !spec->layout.regrouped &&
        drawn->integer > spec->keys[KEY_CLIENTS].integer)
        return FAIL_AT(drawn->node, error, "clients_per_round is %.0f, but there are only %.0f clients",
                       drawn->real, spec->keys[KEY_CLIENTS].real);
    spec->n_per_round = drawn->set ? MIN((size_t)drawn->integer, spec->n_clients) : spec->n_clients;
    drawn->real = (double)(drawn->integer = (gint64)spec->n_per_round);
    return TRUE;
}

run_spec *run_spec_read(const config_node *settings, client_layout layout, GError **error)
{
    g_autoptr(run_spec) spec = g_new(run_spec, 1);
    *spec = (run_spec){ .settings = settings, .layout = layout };
    if (!params_read(run_keys, settings, NULL, "the config", spec->keys, error))
        return NULL;
    spec->n_clients = layout.regrouped ? layout.regrouped
                      : layout.chosen  ? layout.chosen->n_clients
                                       : (size_t)spec->keys[KEY_CLIENTS].integer;
    spec->n_rounds = spec->keys[KEY_ROUNDS].integer;
    const gboolean sound = framework_choose(spec, error) && read_model(spec, error) &&
                           resolve_choices(spec, error) && dataset_check(spec, error) &&
                           read_sampling(spec, error) && plugins_read(spec, error) &&
                           read_metrics(spec, error) && framework_check(spec, error);
    return sound ? g_steal_pointer(&spec) : NULL;
}

void run_spec_free(run_spec *spec)
{
    if (!spec)
        return;
    for (size_t i = 0; i < spec->n_plugins; i++) {
        g_free(spec->plugins[i].is_target);
        g_free(spec->plugins[i].derived);
    }
    g_free(spec->plugins);
    g_free(spec->clients);
    g_free(spec->pooled_rows);
    g_free(spec);
}

const client *run_spec_find_client(const run_spec *spec, gint64 id)
{
    for (const client *holder = spec->clients; holder != spec->clients + spec->n_clients; holder++)
        if (holder->id == id)
            return holder;
    return NULL;
}

json_t *run_spec_to_json(const run_spec *spec)
{
    json_t *keys = json_object();
    for (run_key key = 0; key < KEY_TIMEOUT; key++)
        if (spec->keys[key].set)
            json_object_set_new(keys, run_keys[key].name, param_to_json(&run_keys[key], &spec->keys[key]));
    if (spec->keys[KEY_DATASET].text)
        json_object_set_new(keys, "dataset", json_string(spec->keys[KEY_DATASET].text));
    if (!spec->keys[KEY_METRICS].set)
        json_object_set_new(keys, "metrics", json_pack("[ss]", "accuracy", "loss"));
    json_object_set_new(keys, "attacks", plugins_to_json(spec, PLUGIN_ATTACK));
    json_object_set_new(keys, "defenses", plugins_to_json(spec, PLUGIN_DEFENSE));
    return keys;
}

char *run_spec_identity(const run_spec *spec, gboolean with_rounds)
{
    g_autoptr(json_t) keys = run_spec_to_json(spec);
    if (!with_rounds)
        json_object_del(keys, "num_rounds");
    json_object_set_new(
        keys, "layout",
        json_pack("[ibb]", spec->layout.regrouped, spec->layout.reversed, spec->layout.relabelled));
    if (spec->layout.chosen)
        json_object_set_new(keys, "chosen", json_integer((json_int_t)spec->layout.chosen->digest));
    return json_dumps(keys, JSON_COMPACT | JSON_SORT_KEYS);
}

run_id run_spec_id(const run_spec *spec)
{
    g_autofree char *identity = run_spec_identity(spec, TRUE);
    run_id id;
    g_strlcpy(id.text, hash_sha256(identity, strlen(identity)).hex, sizeof id.text);
    return id;
}
