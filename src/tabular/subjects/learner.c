#include "config/schema.h"
#include "tabular/subjects/adapter.h"
#include "tabular/subjects/kind.h"

static const learner_kind *const kinds[] = {
    &learner_builtin, &learner_sklearn, &learner_python, &learner_weka, &learner_command, &learner_callback,
};

static const learner_kind *find_kind(const config_node *subject, GError **error)
{
    const char *keys[G_N_ELEMENTS(kinds) + 3] = { [G_N_ELEMENTS(kinds)] = "params", "options" };
    const learner_kind *found = NULL;
    size_t n_found = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        keys[i] = kinds[i]->key;
        if (node_get(subject, keys[i])) {
            found = kinds[i];
            n_found++;
        }
    }
    if (subject->kind == NODE_MAP && !node_check_keys(subject, keys, "subject", error))
        return NULL;
    if (n_found != 1) {
        keys[G_N_ELEMENTS(kinds)] = NULL;
        g_autofree char *names = g_strjoinv(", ", (char **)keys);
        node_set_error(subject, error, "subject needs exactly one of the keys %s, as in {builtin: id3}",
                       names);
        return NULL;
    }
    for (const char *const *key = keys + G_N_ELEMENTS(kinds); *key; key++) {
        if (node_get(subject, *key) && g_strcmp0(*key, found->extra_key) != 0) {
            node_set_error(node_get(subject, *key), error, "a %s subject takes no %s; %s%s", found->key, *key,
                           found->extra_key ? "use " : "remove them",
                           found->extra_key ? found->extra_key : "");
            return NULL;
        }
    }
    return found;
}

json_t *learner_spec_schema(void)
{
    json_t *map = schema_map(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        schema_set(map, kinds[i]->key,
                   kinds[i] == &learner_command ? schema_list(schema_text()) : schema_text());
    schema_set(map, "params", schema_of_type("object"));
    schema_set(map, "options", schema_list(schema_text()));
    return map;
}

static char *position_of(const config_node *node)
{
    g_autoptr(GError) located = NULL;
    node_set_error(node, &located, "%s", "");
    return g_strdup(located->message);
}

learner_spec *learner_spec_read(const config_node *subject, const char *folder, double timeout, uint64_t seed,
                                GError **error)
{
    const learner_kind *kind = find_kind(subject, error);
    if (!kind)
        return NULL;
    const config_node *value = node_get(subject, kind->key);
    g_autoptr(learner_spec) spec = g_new(learner_spec, 1);
    *spec = (learner_spec){ .kind = kind,
                            .position = position_of(value),
                            .folder = g_strdup(folder),
                            .timeout = timeout,
                            .seed = seed };
    const config_node *extra = kind->extra_key ? node_get(subject, kind->extra_key) : NULL;
    return kind->read(spec, value, extra, error) ? g_steal_pointer(&spec) : NULL;
}

gboolean learner_spec_read_declared(learner_spec *spec, const config_node *params, GError **error)
{
    if (!node_expect_map(params, "params", error))
        return FALSE;
    if (!node_count(params))
        return TRUE;
    g_autoptr(json_t) declared = node_to_json(params);
    spec->neighbors = json_integer_value(json_object_get(declared, "k"));
    return (params->count == 1 && spec->neighbors > 0) ||
           FAIL_AT(params, error,
                   "a %s subject takes no params but a whole number k, which tells the knn profile how many "
                   "neighbors vote; nothing here reaches the subject",
                   spec->kind->key);
}

void learner_spec_free(learner_spec *spec)
{
    if (!spec)
        return;
    g_free(spec->name);
    g_strfreev(spec->arguments);
    g_free(spec->position);
    g_free(spec->folder);
    g_free(spec);
}

const char *learner_spec_name(const learner_spec *spec)
{
    return spec->name;
}

const char *learner_spec_folder(const learner_spec *spec)
{
    return spec->kind == &learner_builtin || spec->kind == &learner_callback ? NULL : spec->folder;
}

learner *learner_start(const learner_spec *spec, const data_table *source, const check_options *options,
                       GError **error)
{
    g_autoptr(learner) running = g_new(learner, 1);
    *running = (learner){
        .spec = spec,
        .description = json_object(),
        .n_threads = thread_pool_size(options->executor->pool),
        .folder = g_strdup(options->subject_folder ? options->subject_folder : spec->folder),
        .timeout = options->timeout > 0 ? options->timeout : spec->timeout,
        .memory_limit = options->memory_limit,
        .host = options->host,
    };
    running->traits.settings = running->description;
    if (spec->neighbors)
        json_object_set_new(running->description, "k", json_integer(spec->neighbors));
    if (options->host && spec->kind != &learner_callback)
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT,
                    "this subject would be tested in place of fit_predict; write {callback: NAME} here");
    else if (spec->kind->start(running, source, error))
        return g_steal_pointer(&running);
    if (error && g_error_matches(*error, INSTAR_ERROR, ERROR_INPUT))
        g_prefix_error(error, "%s", spec->position);
    return NULL;
}

void learner_stop(learner *running)
{
    if (!running)
        return;
    learner_adapter_free(running->adapter);
    scratch_free(running->scratch);
    json_decref(running->description);
    g_free(running->folder);
    g_free(running);
}

const learner_traits *learner_get_traits(const learner *running)
{
    return &running->traits;
}

gboolean learner_run(learner *running, unsigned thread, const learner_task *task, prediction *out,
                     GError **error)
{
    if (task->train->n_rows == 0)
        return FAIL(error, ERROR_SUBJECT, "there are no training rows");
    return running->spec->kind->run(running, thread, task, out, error);
}
