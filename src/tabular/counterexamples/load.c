#include "tabular/counterexamples/formulas.h"
#include "tabular/counterexamples/saved_pair.h"

/* NULL unless all are texts. The table keeps the list, and the texts stay the JSON's. */
static const char **texts_of(const json_t *list, data_table *keeper)
{
    const char **texts = table_keep(keeper, g_new0(const char *, json_array_size(list) + 1));
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!(texts[i] = json_string_value(json_array_get(list, i))))
            return NULL;
    return json_is_array(list) ? texts : NULL;
}

static data_table *read_schema(const json_t *side)
{
    const json_t *columns = json_object_get(side, "nominal_values"),
                 *classes = json_object_get(side, "classes");
    g_autoptr(data_table) schema = table_new(0, json_array_size(columns), json_array_size(classes));
    for (size_t label = 0; label < schema->n_classes; label++)
        if (!(schema->classes[label] = json_string_value(json_array_get(classes, label))))
            return NULL;
    for (size_t i = 0; i < schema->n_columns; i++) {
        const json_t *values = json_array_get(columns, i);
        if (json_is_null(values))
            continue;
        schema->columns[i] = (table_column){ "", TRUE, texts_of(values, schema), json_array_size(values) };
        if (!schema->columns[i].values)
            return NULL;
    }
    return schema->n_columns && schema->n_classes ? g_steal_pointer(&schema) : NULL;
}

static gboolean read_weights(problem *state, const json_t *weights)
{
    if (!json_is_array(weights))
        return TRUE;
    state->weights = g_new(double, state->train->n_rows);
    for (size_t row = 0; row < state->train->n_rows; row++) {
        const json_t *weight = json_array_get(weights, row);
        state->weights[row] = json_number_value(weight);
        if (!json_is_number(weight) || state->weights[row] < 0 || state->weights[row] > 1000 ||
            state->weights[row] != (double)(int)state->weights[row])
            return FALSE;
    }
    return json_array_size(weights) == state->train->n_rows && problem_present_classes(state, NULL) > 0;
}

static gboolean read_side(const char *folder, const char *path, const json_t *json, const char *prefix,
                          problem **out, GError **error)
{
    const json_t *side = json_object_get(json, prefix);
    g_autoptr(data_table) schema = read_schema(side);
    if (!schema)
        return DAMAGED(error, path, "its classes or columns are missing");
    const gboolean is_guarded = json_is_true(json_object_get(json, FORMULAS_GUARDED));
    if (is_guarded)
        formulas_guard(schema);
    g_autofree char *train_path = g_strdup_printf("%s/%s_train.csv", folder, prefix);
    g_autofree char *test_path = g_strdup_printf("%s/%s_test.csv", folder, prefix);
    g_autoptr(data_table) train = table_read_exact(train_path, schema, error);
    g_autoptr(data_table) test = train ? table_read_exact(test_path, train, error) : NULL;
    if (!test)
        return FALSE;
    if (is_guarded) {
        formulas_unguard(train);
        formulas_unguard(test);
    }
    if (!train->n_rows || !test->n_rows)
        return DAMAGED(error, train->n_rows ? test_path : train_path, "it has no rows");
    for (size_t row = 0; row < train->n_rows; row++)
        if (!*train->classes[0])
            train->labels[row] = 0;
        else if (train->labels[row] == TABLE_NO_LABEL)
            return DAMAGED(error, train_path, "a row has no label");
    for (size_t column = 0; column < train->n_columns; column++)
        if (test->columns[column].n_values != train->columns[column].n_values)
            return DAMAGED(error, test_path, "it holds a value that case.json does not list");
    *out = problem_new(g_steal_pointer(&train), g_steal_pointer(&test));
    (*out)->labels_as_text = json_is_true(json_object_get(side, "labels_as_text"));
    (*out)->usage = json_string_value(json_object_get(side, "usage"));
    const json_t *ids = json_object_get(side, "train_ids");
    (*out)->has_train_ids = json_array_size(ids) == (*out)->train->n_rows;
    for (size_t row = 0; (*out)->has_train_ids && row < json_array_size(ids); row++)
        (*out)->train_ids[row] = (uint32_t)json_integer_value(json_array_get(ids, row));
    return read_weights(*out, json_object_get(side, "weights")) ||
           DAMAGED(error, path, "its weights do not fit the rows");
}

static uint32_t find_class(const data_table *table, const char *name)
{
    for (uint32_t label = 0; name && label < table->n_classes; label++)
        if (g_str_equal(table->classes[label], name))
            return label;
    return ROW_UNCHECKED;
}

static gboolean read_expectations(saved_pair *saved)
{
    json_t *rows = json_object_get(saved->json, "expected");
    for (size_t row = 0; row < saved->followup->test->n_rows; row++) {
        json_int_t source_row;
        json_t *labels, *label;
        const char *key;
        if (json_unpack(json_array_get(rows, row), "{sI,so}", "source_row", &source_row,
                        "label_for_source_label", &labels) ||
            source_row < 1 || (size_t)source_row > saved->source->test->n_rows || !json_is_object(labels))
            return FALSE;
        json_object_foreach (labels, key, label)
            if (find_class(saved->source->train, key) == ROW_UNCHECKED ||
                find_class(saved->followup->train, json_string_value(label)) == ROW_UNCHECKED)
                return FALSE;
        saved->followup->rows[row].source_row = source_row - 1;
    }
    return json_array_size(rows) == saved->followup->test->n_rows;
}

static gboolean read_subject(saved_pair *pair, const counterexample *saved, GError **error)
{
    json_t *subject;
    json_int_t seed;
    double timeout;
    json_error_t cause;
    if (json_unpack_ex(saved->json, &cause, 0, "{so,sI,sF}", "subject", &subject, "seed", &seed, "timeout",
                       &timeout))
        return DAMAGED(error, saved->path, cause.text);
    const char *profile = json_string_value(json_object_get(saved->json, "profile"));
    if ((profile && !(pair->profile = profile_find(profile))) || !(timeout > 0 && timeout <= 1e6) ||
        !json_is_object(subject))
        return DAMAGED(error, saved->path, "its subject, profile or timeout is wrong");
    if ((pair->file = config_from_json(subject, saved->path, saved->subject_folder, error)))
        pair->spec = learner_spec_read(pair->file->root, pair->file->folder, timeout, seed, error);
    return pair->spec != NULL;
}

/* A case without these keys compares a classifier's labels. */
static gboolean read_comparison(saved_pair *pair, const json_t *json)
{
    const char *task = task_name(TASK_CLASSIFICATION);
    pair_options *options = &pair->options;
    problem *followup = pair->followup;
    int columns[2] = { 0 };
    if (json_unpack((json_t *)json, "{s?s,s?b,s?{sb,sb,sb,si,si,si}}", "task", &task, "default_suite",
                    &pair->spec->is_default_suite, "comparison", "scores", &options->with_scores,
                    "within_noise", &options->within_noise, "one_model", &options->reuses_model, "direction",
                    &followup->direction, "source_column", &columns[SOURCE], "followup_column",
                    &columns[FOLLOWUP]))
        return FALSE;
    options->saved = pair;
    pair->spec->task = pair->source->task = followup->task = task_find(task);
    followup->source_watched = columns[SOURCE];
    followup->watched = columns[FOLLOWUP];
    const gboolean has_classes = followup->task == TASK_CLASSIFICATION;
    return followup->task != TASK_UNKNOWN && abs(followup->direction) <= 1 &&
           followup->source_watched < (has_classes ? pair->source->train->n_classes : 1) &&
           followup->watched < (has_classes ? followup->train->n_classes : 1) &&
           (followup->task != TASK_REGRESSION || subject_is_trained(pair->spec) ||
            labels_are_numbers(followup->train));
}

saved_pair *saved_pair_load(const counterexample *saved, GError **error)
{
    g_autoptr(saved_pair) pair = g_new(saved_pair, 1);
    *pair = (saved_pair){ .json = saved->json };
    const gboolean is_whole =
        read_subject(pair, saved, error) &&
        read_side(saved->folder, saved->path, saved->json, "source", &pair->source, error) &&
        read_side(saved->folder, saved->path, saved->json, "followup", &pair->followup, error) &&
        (read_comparison(pair, saved->json) ||
         DAMAGED(error, saved->path, "its task or comparison is wrong")) &&
        (read_expectations(pair) ||
         DAMAGED(error, saved->path, "what it expects does not fit the test rows"));
    return is_whole ? g_steal_pointer(&pair) : NULL;
}

void saved_pair_free(saved_pair *pair)
{
    if (!pair)
        return;
    problem_free(pair->source);
    problem_free(pair->followup);
    learner_spec_free(pair->spec);
    config_free(pair->file);
    g_free(pair);
}

problem *saved_pair_followup(const saved_pair *saved, answers source)
{
    problem *followup = problem_copy(saved->followup);
    const json_t *rows = json_object_get(saved->json, "expected");
    for (size_t row = 0; row < followup->test->n_rows; row++) {
        test_row *about = &followup->rows[row];
        const uint32_t answer = source.labels[about->source_row];
        const json_t *labels = json_object_get(json_array_get(rows, row), "label_for_source_label");
        if (followup->task != TASK_CLASSIFICATION) {
            about->expected = json_object_size(labels) ? answer : ROW_UNCHECKED;
            continue;
        }
        /* A row that must get one label whatever its source gets does not rest on the source. */
        uint32_t only = find_class(
            followup->train, json_string_value(json_object_get(labels, saved->source->train->classes[0])));
        for (size_t label = 1; label < saved->source->train->n_classes; label++)
            if (!json_equal(json_object_get(labels, saved->source->train->classes[0]),
                            json_object_get(labels, saved->source->train->classes[label])))
                only = ROW_UNCHECKED;
        if (only != ROW_UNCHECKED) {
            about->expected = only;
        } else if (answer == LABEL_ABSTAINED) {
            about->expected = LABEL_ABSTAINED;
        } else {
            const json_t *label = json_object_get(labels, saved->source->train->classes[answer]);
            about->expected = find_class(followup->train, json_string_value(label));
            about->tie = source.ties[about->source_row];
        }
    }
    return followup;
}
