#include "tabular/config/settings.h"

#include <string.h>

#include "base/files.h"
#include "config/schema.h"

enum {
    NAME,
    DATASET,
    LABEL,
    IGNORE,
    NOMINAL,
    MISSING,
    HEADER,
    SEPARATOR,
    DECIMAL,
    ENCODING,
    TEST,
    SPLITS,
    SUBJECT,
    PROFILE,
    SEED,
    TIMEOUT,
    N_KEYS,
};

static const param_spec keys[N_KEYS + 1] = {
    [NAME] = { "name", PARAM_TEXT, .summary = "Names the reports; the config's file name if left out." },
    [DATASET] = { "dataset", PARAM_TEXT,
                  .summary = "lenses, iris, digits, or a CSV, TSV, ARFF or LIBSVM file." },
    [LABEL] = { "label", PARAM_TEXT, .summary = "The class column, by name or position; else the last." },
    [IGNORE] = { "ignore", PARAM_NODE, .summary = "Columns to leave out." },
    [NOMINAL] = { "nominal", PARAM_NODE, .summary = "Columns of numbers to read as categories." },
    [MISSING] = { "missing", PARAM_NODE, .summary = "Texts that mark a missing cell." },
    [HEADER] = { "header", PARAM_BOOL, .summary = "Whether the first line holds names." },
    [SEPARATOR] = { "separator", PARAM_TEXT, .summary = "One character, tab or space." },
    [DECIMAL] = { "decimal", PARAM_TEXT, .summary = "A point or a comma." },
    [ENCODING] = { "encoding", PARAM_TEXT, .summary = "Of the file, if it is not UTF-8." },
    [TEST] = { "test", PARAM_TEXT, "0.25", .summary = "The share of rows held out, or train, or a file." },
    [SPLITS] = { "splits", PARAM_INTEGER, "10", .min = 1, .max = 100000,
                 .summary = "How often that share is drawn." },
    [SUBJECT] = { "subject", PARAM_NODE, .summary = "builtin, sklearn, python, weka, command or callback." },
    [PROFILE] = { "profile", PARAM_CHOICE, .choices = profile_name,
                  .summary = "The kind of learner; known classes choose their own." },
    [SEED] = { "seed", PARAM_INTEGER, "0", .summary = "For splits, parameters and an unset random_state." },
    [TIMEOUT] = { "timeout", PARAM_REAL, "120", .above_min = TRUE, .max = 1e6,
                  .summary = "Seconds for one run of an outside subject." },
};

void tabular_settings_describe(GString *out)
{
    params_describe(keys, out);
}

void tabular_schema(json_t *definitions)
{
    json_t *map = schema_map(keys);
    for (int key = IGNORE; key <= MISSING; key++)
        schema_set(map, keys[key].name, schema_either(schema_text(), schema_list(schema_text())));
    schema_set(map, "subject", learner_spec_schema());
    schema_set(map, "testing", testing_settings_schema());
    schema_set(map, "mutation", schema_reference("mutation"));
    json_object_set_new(map, "required", json_pack("[ss]", "dataset", "subject"));
    json_object_set_new(definitions, "classifier", map);
}

/* One text stands for a list of one. */
static gboolean read_texts(const param_value *values, int key, char ***out, GError **error)
{
    const config_node *node = values[key].node;
    if (node && node->kind == NODE_SCALAR)
        *out = g_strdupv((char *[]){ (char *)node->text, NULL });
    else if (node)
        *out = node_to_strings(node, keys[key].name, error);
    return !node || *out;
}

static gboolean read_test(tabular_settings *settings, const param_value *values, const table_options *how,
                          GError **error)
{
    const config_node *node = values[TEST].node;
    const config_node fallback = { .kind = NODE_SCALAR, .text = values[TEST].text };
    settings->n_splits = 1;
    if (node_to_real(&fallback, &settings->test_share)) {
        settings->n_splits = values[SPLITS].integer;
        return (settings->test_share > 0 && settings->test_share < 1) ||
               FAIL_AT(node, error,
                       "test must be a share above 0 and below 1, such as 0.25, or train, or a file");
    }
    if (g_str_equal(node->text, "train"))
        return TRUE;
    g_autofree char *path = files_resolve(settings->file->folder, node->text);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return FAIL_AT(node, error,
                       "there is no file '%s'; test must be a share such as 0.25, or train, or a file", path);
    settings->test_table = table_read_test(path, settings->table, how, &settings->reading, error);
    return settings->test_table != NULL;
}

static gboolean check_classes(const tabular_settings *settings, const config_node *node, GError **error)
{
    const data_table *table = settings->table;
    g_autofree size_t *counts = g_new0(size_t, table->n_classes);
    size_t n_present = 0;
    for (size_t row = 0; row < table->n_rows; row++)
        n_present += counts[table->labels[row]]++ == 0;
    if (n_present < 2)
        return FAIL_AT(
            node, error,
            "every row has the same '%s', so there is nothing to learn; name the class column with label",
            table->label_name);
    return !settings->test_share || n_present < table->n_rows ||
           FAIL_AT(
               node, error,
               "no two rows have the same '%s', so none can be held out; name the class column with label",
               table->label_name);
}

static gboolean read_data(tabular_settings *settings, const param_value *values, GError **error)
{
    g_auto(GStrv) ignore = NULL;
    g_auto(GStrv) nominal = NULL;
    g_auto(GStrv) missing = NULL;
    if (!read_texts(values, IGNORE, &ignore, error) || !read_texts(values, NOMINAL, &nominal, error) ||
        !read_texts(values, MISSING, &missing, error))
        return FALSE;
    const table_options how = { .label = values[LABEL].text,
                                .ignore = (const char *const *)ignore,
                                .nominal = (const char *const *)nominal,
                                .missing = (const char *const *)missing,
                                .separator = values[SEPARATOR].text,
                                .decimal = values[DECIMAL].text,
                                .encoding = values[ENCODING].text,
                                .header = !values[HEADER].set      ? TABLE_HEADER_GUESS
                                          : values[HEADER].integer ? TABLE_HEADER_YES
                                                                   : TABLE_HEADER_NO };
    const char *dataset = settings->dataset = values[DATASET].text;
    g_autofree char *path =
        table_is_builtin(dataset) ? g_strdup(dataset) : files_resolve(settings->file->folder, dataset);
    if (!table_is_builtin(dataset) && !g_file_test(path, G_FILE_TEST_EXISTS))
        return FAIL_AT(values[DATASET].node, error,
                       "there is no file '%s'; name one, or lenses, iris or digits", path);
    settings->table = table_read(path, &how, &settings->reading, error);
    return settings->table && read_test(settings, values, &how, error) &&
           check_classes(settings, values[DATASET].node, error);
}

gboolean tabular_settings_read(tabular_settings *settings, const config *file, const suite_options *options,
                               GError **error)
{
    param_value values[N_KEYS];
    if (!params_read(keys, file->root, (const char *const[]){ "testing", "mutation", NULL },
                     "a classifier config", values, error))
        return FALSE;
    if (!values[SUBJECT].set)
        return FAIL_AT(file->root, error, "subject is empty; write for example 'subject: {builtin: id3}'");
    if (!values[DATASET].set)
        return FAIL_AT(file->root, error, "dataset is missing; name a file, or lenses, iris or digits");
    settings->file = file;
    settings->options = *options;
    settings->name = values[NAME].set ? g_strdup(values[NAME].text) : files_stem(file->name);
    settings->seed = options->has_seed ? options->seed : values[SEED].integer;
    settings->timeout = values[TIMEOUT].real;
    settings->subject = values[SUBJECT].node;
    settings->profile = values[PROFILE].set ? profile_at(values[PROFILE].integer) : NULL;
    settings->spec =
        learner_spec_read(settings->subject, file->folder, settings->timeout, settings->seed, error);
    return settings->spec &&
           testing_settings_read(&settings->testing, node_get(file->root, "testing"), error) &&
           read_data(settings, values, error);
}

void tabular_settings_clear(tabular_settings *settings)
{
    g_free(settings->name);
    g_clear_pointer(&settings->spec, learner_spec_free);
    table_free(settings->table);
    table_free(settings->test_table);
    table_reading_clear(&settings->reading);
    g_clear_pointer(&settings->testing.listed, g_array_unref);
    g_clear_pointer(&settings->testing.required, g_ptr_array_unref);
}

json_t *tabular_settings_to_json(const tabular_settings *settings, const profile_def *profile)
{
    const data_table *table = settings->table;
    json_t *test = settings->test_share ? json_real(settings->test_share)
                                        : node_to_json(node_get(settings->file->root, keys[TEST].name));
    return json_pack("{so,so,sI,sI,so,sI,ss?,sf}", "subject", node_to_json(settings->subject), "label",
                     json_from_text(table->label_name), "rows", (json_int_t)table->n_rows, "columns",
                     (json_int_t)table->n_columns, "test", test, "splits", (json_int_t)settings->n_splits,
                     "profile", profile ? profile->name : NULL, "timeout", settings->timeout);
}
