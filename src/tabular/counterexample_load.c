#include "tabular/counterexample.h"

#include "base/files.h"

enum { MAX_CASE_BYTES = 1 << 28 };

#define DAMAGED(error, path, what) \
    FAIL(error, ERROR_INPUT, "%s: %s; this is not a counterexample as Instar saved it", path, what)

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
        if (!json_is_number(weight) || state->weights[row] < 0 || state->weights[row] > 1000)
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
    g_autofree char *train_path = g_strdup_printf("%s/%s_train.csv", folder, prefix);
    g_autofree char *test_path = g_strdup_printf("%s/%s_test.csv", folder, prefix);
    g_autoptr(data_table) train = table_read_exact(train_path, schema, error);
    g_autoptr(data_table) test = train ? table_read_exact(test_path, train, error) : NULL;
    if (!test)
        return FALSE;
    if (!train->n_rows || !test->n_rows)
        return DAMAGED(error, train->n_rows ? test_path : train_path, "it has no rows");
    for (size_t row = 0; row < train->n_rows; row++)
        if (train->labels[row] == TABLE_NO_LABEL)
            return DAMAGED(error, train_path, "a row has no label");
    for (size_t column = 0; column < train->n_columns; column++)
        if (test->columns[column].n_values != train->columns[column].n_values)
            return DAMAGED(error, test_path, "it holds a value that case.json does not list");
    *out = problem_new(g_steal_pointer(&train), g_steal_pointer(&test));
    (*out)->labels_as_text = json_is_true(json_object_get(side, "labels_as_text"));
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

static gboolean read_expectations(counterexample *saved)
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

static gboolean read_subject(counterexample *saved, const char *folder, const char *path, GError **error)
{
    json_t *subject;
    const char *home;
    json_int_t seed;
    double timeout;
    json_error_t cause;
    if (json_unpack_ex(saved->json, &cause, 0, "{ss,ss,so,ss,sI,sF}", "name", &saved->name, "relation",
                       &saved->relation, "subject", &subject, "subject_folder", &home, "seed", &seed,
                       "timeout", &timeout))
        return DAMAGED(error, path, cause.text);
    const char *profile = json_string_value(json_object_get(saved->json, "profile"));
    if ((profile && !(saved->profile = profile_find(profile))) || !(timeout > 0 && timeout <= 1e6) ||
        !json_is_object(subject))
        return DAMAGED(error, path, "its subject, profile or timeout is wrong");
    g_autofree char *resolved = files_resolve(folder, home);
    if (!g_file_test(resolved, G_FILE_TEST_IS_DIR))
        return FAIL(error, ERROR_INPUT,
                    "%s: the subject's folder '%s' is gone; set subject_folder to where it is now", path,
                    resolved);
    if ((saved->file = config_from_json(subject, path, resolved, error)))
        saved->spec = learner_spec_read(saved->file->root, saved->file->folder, timeout, seed, error);
    return saved->spec != NULL;
}

static gboolean read_case(counterexample *saved, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "case.json", NULL);
    g_autoptr(GBytes) text = files_read(path, MAX_CASE_BYTES, error);
    if (!text)
        return FALSE;
    json_error_t cause;
    if (!(saved->json = json_loadb(g_bytes_get_data(text, NULL), g_bytes_get_size(text), 0, &cause)))
        return FAIL(error, ERROR_INPUT, "%s:%d:%d: not valid JSON: %s", path, cause.line, cause.column,
                    cause.text);
    if (json_integer_value(json_object_get(saved->json, "format_version")) != COUNTEREXAMPLE_FORMAT)
        return FAIL(error, ERROR_INPUT, "%s: this version of Instar reads only format_version %d", path,
                    COUNTEREXAMPLE_FORMAT);
    return read_subject(saved, folder, path, error) &&
           read_side(folder, path, saved->json, "source", &saved->source, error) &&
           read_side(folder, path, saved->json, "followup", &saved->followup, error) &&
           (read_expectations(saved) || DAMAGED(error, path, "what it expects does not fit the test rows"));
}

counterexample *counterexample_load(const char *folder, GError **error)
{
    g_autoptr(counterexample) saved = g_new0(counterexample, 1);
    return read_case(saved, folder, error) ? g_steal_pointer(&saved) : NULL;
}

void counterexample_free(counterexample *saved)
{
    problem_free(saved->source);
    problem_free(saved->followup);
    g_clear_pointer(&saved->spec, learner_spec_free);
    config_free(saved->file);
    json_decref(saved->json);
    g_free(saved);
}

problem *counterexample_followup(const counterexample *saved, const prediction *source_answers)
{
    problem *followup = problem_copy(saved->followup);
    const json_t *rows = json_object_get(saved->json, "expected");
    for (size_t row = 0; row < followup->test->n_rows; row++) {
        test_row *about = &followup->rows[row];
        const prediction answer = source_answers[about->source_row];
        const json_t *labels = json_object_get(json_array_get(rows, row), "label_for_source_label");
        /* A row that must get one label whatever its source gets does not rest on the source. */
        uint32_t only = find_class(
            followup->train, json_string_value(json_object_get(labels, saved->source->train->classes[0])));
        for (size_t label = 1; label < saved->source->train->n_classes; label++)
            if (!json_equal(json_object_get(labels, saved->source->train->classes[0]),
                            json_object_get(labels, saved->source->train->classes[label])))
                only = ROW_UNCHECKED;
        if (only != ROW_UNCHECKED) {
            about->expected = only;
        } else if (answer.label == PREDICTION_ABSTAINED) {
            about->expected = ROW_ABSTAINED;
        } else {
            const json_t *label = json_object_get(labels, saved->source->train->classes[answer.label]);
            about->expected = find_class(followup->train, json_string_value(label));
            about->tie = answer.tie;
        }
    }
    return followup;
}
