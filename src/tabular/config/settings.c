#include "tabular/config/settings.h"

#include <string.h>

#include "base/files.h"
#include "config/schema.h"
#include "tabular/config/data.h"

static const param_spec keys[N_TABULAR_KEYS + 1] = {
    [KEY_NAME] = { "name", PARAM_TEXT, .summary = "Names the reports; the config's file name if left out." },
    [KEY_TABLE] = { "dataset", PARAM_TEXT,
                    .summary = "lenses, iris, digits, or a table file, such as CSV or ARFF." },
    [KEY_LABEL] = { "label", PARAM_TEXT,
                    .summary = "The class or target column, by name or position; else the last." },
    [KEY_IGNORE] = { "ignore", PARAM_NODE, .summary = "Columns to leave out." },
    [KEY_NOMINAL] = { "nominal", PARAM_NODE, .summary = "Columns of numbers to read as categories." },
    [KEY_MISSING] = { "missing", PARAM_NODE, .summary = "Texts that mark a missing cell." },
    [KEY_HEADER] = { "header", PARAM_BOOL, .summary = "Whether the first line holds names." },
    [KEY_SEPARATOR] = { "separator", PARAM_TEXT, .summary = "One character, tab or space." },
    [KEY_DECIMAL] = { "decimal", PARAM_TEXT, .summary = "A point or a comma." },
    [KEY_THOUSANDS] = { "thousands", PARAM_TEXT, .summary = "A comma, a point, an apostrophe or space." },
    [KEY_ENCODING] = { "encoding", PARAM_TEXT, .summary = "Of the file, if it is not UTF-8." },
    [KEY_SAMPLE] = { "rows", PARAM_INTEGER,
                     .summary = "Test on a sample of so many; 0 is all. A default suite takes 2000." },
    [KEY_TEST] = { "test", PARAM_TEXT, "0.25",
                   .summary = "The share of rows held out, or train, or a file." },
    [KEY_SPLITS] = { "splits", PARAM_INTEGER, "10", .min = 1, .max = 100000,
                     .summary = "How often that share is drawn." },
    [KEY_SUBJECT] = { "subject", PARAM_NODE,
                      .summary = "builtin, sklearn, python, trained, weka, command or callback." },
    [KEY_TASK] = { "task", PARAM_CHOICE, .choices = task_name,
                   .summary = "Left out, the subject's tags or first answers decide." },
    [KEY_PROFILE] = { "profile", PARAM_CHOICE, .choices = profile_name,
                      .summary = "The kind of learner; known classes choose their own." },
    [KEY_TABULAR_SEED] = { "seed", PARAM_INTEGER, "0",
                           .summary = "For splits, parameters and an unset random_state." },
    [KEY_RUN_TIMEOUT] = { "timeout", PARAM_REAL, "120", .above_min = TRUE, .max = 1e6,
                          .summary = "Seconds for one run of an outside subject." },
    [KEY_BUDGET] = { "budget", PARAM_REAL, .above_min = TRUE, .max = 1e7,
                     .summary = "Seconds after which no further case starts." },
};

void tabular_settings_describe(GString *out)
{
    params_describe(keys, out);
}

void tabular_schema(json_t *definitions)
{
    json_t *map = schema_map(keys);
    for (int key = KEY_IGNORE; key <= KEY_MISSING; key++)
        schema_set(map, keys[key].name, schema_either(schema_text(), schema_list(schema_text())));
    schema_set(map, "subject", learner_spec_schema());
    schema_set(map, "testing", testing_settings_schema());
    schema_set(map, "mutation", schema_reference("mutation"));
    json_object_set_new(map, "required", json_pack("[ss]", "dataset", "subject"));
    json_object_set_new(definitions, "classifier", map);
}

gboolean tabular_settings_read(tabular_settings *settings, const config *file, const suite_options *options,
                               GError **error)
{
    param_value values[N_TABULAR_KEYS];
    if (!params_read(keys, file->root, (const char *const[]){ "testing", "mutation", NULL },
                     "a classifier config", values, error))
        return FALSE;
    if (!values[KEY_SUBJECT].set)
        return FAIL_AT(file->root, error, "subject is empty; write for example 'subject: {builtin: id3}'");
    if (!values[KEY_TABLE].set)
        return FAIL_AT(file->root, error, "dataset is missing; name a file, or lenses, iris or digits");
    settings->file = file;
    settings->options = *options;
    settings->name = values[KEY_NAME].set ? g_strdup(values[KEY_NAME].text) : files_stem(file->name);
    settings->seed = options->has_seed ? options->seed : values[KEY_TABULAR_SEED].integer;
    settings->timeout = values[KEY_RUN_TIMEOUT].real;
    settings->subject = values[KEY_SUBJECT].node;
    settings->profile = values[KEY_PROFILE].set ? profile_at(values[KEY_PROFILE].integer) : NULL;
    settings->spec =
        learner_spec_read(settings->subject, file->folder, settings->timeout, settings->seed, error);
    settings->testing.code = own_code_new(file->folder, settings->timeout);
    if (!settings->spec ||
        !testing_settings_read(&settings->testing, node_get(file->root, "testing"), options, error))
        return FALSE;
    settings->budget = values[KEY_BUDGET].real;
    settings->task = settings->spec->task = values[KEY_TASK].set ? values[KEY_TASK].integer : TASK_UNKNOWN;
    settings->spec->is_default_suite = settings_are_default(settings);
    return tabular_data_read(settings, values, error) &&
           testing_settings_check_rules(&settings->testing,
                                        settings->unlabelled ? settings->unlabelled : settings->table,
                                        TASK_UNKNOWN, error);
}

void tabular_settings_clear(tabular_settings *settings)
{
    g_free(settings->name);
    g_clear_pointer(&settings->spec, learner_spec_free);
    table_free(settings->table);
    table_free(settings->test_table);
    table_free(settings->unlabelled);
    g_free(settings->file_rows);
    table_reading_clear(&settings->reading);
    g_clear_pointer(&settings->testing.listed, g_array_unref);
    g_clear_pointer(&settings->testing.required, g_ptr_array_unref);
    g_clear_pointer(&settings->testing.rules, g_ptr_array_unref);
    own_code_free(settings->testing.code);
    g_free(settings->testing.traits);
}

json_t *tabular_settings_to_json(const tabular_settings *settings, const profile_def *profile)
{
    const data_table *table = settings->table;
    json_t *test = settings->test_share ? json_real(settings->test_share)
                                        : node_to_json(node_get(settings->file->root, keys[KEY_TEST].name));
    return json_pack("{so,ss?,so,sI,sI,so,sI,ss?,sf}", "subject", node_to_json(settings->subject), "task",
                     task_name(settings->task), "label", json_from_text(table->label_name), "rows",
                     (json_int_t)table->n_rows, "columns", (json_int_t)table->n_columns, "test", test,
                     "splits", (json_int_t)settings->n_splits, "profile", profile ? profile->name : NULL,
                     "timeout", settings->timeout);
}
