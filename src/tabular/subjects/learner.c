#include "tabular/subjects/learner.h"

#include "config/schema.h"
#include "tabular/problem.h"

static const learner_def *find_def(const config_node *subject, GError **error)
{
    static const char *const extra_keys[] = { "params", "options", NULL };
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GString) names = g_string_new(NULL);
    const learner_def *found = NULL;
    size_t n_found = 0;
    for (const learner_def *const *def = all_learners; *def; def++) {
        g_ptr_array_add(keys, (void *)(*def)->base.name);
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*def)->base.name);
        if (node_get(subject, (*def)->base.name)) {
            found = *def;
            n_found++;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(extra_keys); i++)
        g_ptr_array_add(keys, (void *)extra_keys[i]);
    if (subject->kind == NODE_MAP &&
        !node_check_keys(subject, (const char *const *)keys->pdata, "subject", error))
        return NULL;
    if (n_found != 1) {
        node_set_error(subject, error, "subject needs exactly one of the keys %s, as in {builtin: id3}",
                       names->str);
        return NULL;
    }
    for (const char *const *key = extra_keys; *key; key++) {
        if (node_get(subject, *key) && g_strcmp0(*key, found->extra_key) != 0) {
            node_set_error(node_get(subject, *key), error, "a %s subject takes no %s; %s%s", found->base.name,
                           *key, found->extra_key ? "use " : "remove them",
                           found->extra_key ? found->extra_key : "");
            return NULL;
        }
    }
    return found;
}

json_t *learner_spec_schema(void)
{
    json_t *map = schema_map(NULL);
    for (const learner_def *const *def = all_learners; *def; def++)
        schema_set(map, (*def)->base.name, (*def)->takes_list ? schema_list(schema_text()) : schema_text());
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
    const learner_def *def = find_def(subject, error);
    if (!def)
        return NULL;
    const config_node *value = node_get(subject, def->base.name);
    g_autoptr(learner_spec) spec = g_new(learner_spec, 1);
    *spec = (learner_spec){ .def = def,
                            .position = position_of(value),
                            .folder = g_strdup(folder),
                            .timeout = timeout,
                            .seed = seed,
                            .task = TASK_UNKNOWN };
    const config_node *extra = def->extra_key ? node_get(subject, def->extra_key) : NULL;
    return def->read(spec, value, extra, error) ? g_steal_pointer(&spec) : NULL;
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
                   spec->def->base.name);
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

learner *learner_start(const learner_spec *spec, const data_table *table, const test_options *options,
                       GError **error)
{
    learner *running = g_new(learner, 1);
    *running = (learner){ .spec = spec,
                          .table = table,
                          .timeout = options->timeout > 0 ? options->timeout : spec->timeout,
                          .description = json_object() };
    running->traits.settings = running->description;
    running->traits.task = spec->task == TASK_UNKNOWN ? TASK_CLASSIFICATION : spec->task;
    if (spec->neighbors)
        json_object_set_new(running->description, "k", json_integer(spec->neighbors));
    if (options->host && !(spec->def->base.capabilities & SUBJECT_IN_HOST))
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT,
                    "this subject would be tested in place of fit_predict; write {callback: NAME} here");
    else if (running->traits.task != TASK_CLASSIFICATION &&
             spec->def->base.capabilities & (SUBJECT_BUILT_IN | SUBJECT_IN_HOST))
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT, "this subject only classifies; remove task");
    else
        subject_start(&running->base, &spec->def->base, spec->folder, options, error);
    if (error && g_error_matches(*error, INSTAR_ERROR, ERROR_INPUT))
        g_prefix_error(error, "%s", spec->position);
    return running;
}

void learner_stop(learner *running)
{
    if (!running)
        return;
    subject_stop(&running->base);
    json_decref(running->description);
    g_free(running);
}

output_writer *learner_run(test_subject *subject, const test_input *input, run_context *context,
                           GError **error)
{
    learner *running = (learner *)subject;
    const problem *given = (const problem *)input;
    const size_t n_rows = given->test->n_rows;
    g_autofree prediction *predictions = g_new0(prediction, n_rows);
    if (!given->train->n_rows) {
        g_set_error(error, INSTAR_ERROR, ERROR_SUBJECT, "there are no training rows");
        return NULL;
    }
    g_autoptr(GByteArray) output = output_new(2, 2 * n_rows * sizeof(uint32_t));
    const learner_task task = { given->train, given->test,  given->weights, given->labels_as_text,
                                given->task,  given->usage, given->model,   output };
    if (!running->spec->def->fit_predict(running, context->thread, &task, predictions, error))
        return NULL;
    uint32_t *labels = output_add(output, OUTPUT_LABELS, ITEMS_UINT32, NULL, n_rows);
    for (size_t row = 0; row < n_rows; row++)
        labels[row] = predictions[row].label;
    uint32_t *ties = output_add(output, OUTPUT_TIES, ITEMS_UINT32, NULL, n_rows);
    for (size_t row = 0; row < n_rows; row++)
        ties[row] = predictions[row].tie & ~(uint32_t)TIE_SCREENED;
    return g_steal_pointer(&output);
}
