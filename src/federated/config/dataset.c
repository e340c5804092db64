#include "federated/config/dataset.h"

#include <string.h>

#include "base/files.h"
#include "config/schema.h"
#include "config/suggest.h"
#include "data/rows/partition.h"
#include "data/rows/table_data.h"
#include "federated/config/hub.h"

static const char *task_name(size_t index)
{
    return NAMES("classification", "regression")[index];
}

#define TASK_KEY \
    { \
        "task", PARAM_CHOICE, .choices = task_name, .summary = "Else the target's values decide." \
    }

enum { ARRAYS_RAW = N_RAW_PARTS, ARRAYS_TASK, N_ARRAY_KEYS };
static const param_spec array_keys[N_ARRAY_KEYS + 1] = {
    [RAW_X] = { "x", PARAM_TEXT, .summary = "A .npy or IDX file of training rows." },
    [RAW_Y] = { "y", PARAM_TEXT, .summary = "Their labels or targets." },
    [RAW_TEST_X] = { "test_x", PARAM_TEXT, .summary = "The test rows." },
    [RAW_TEST_Y] = { "test_y", PARAM_TEXT, .summary = "Their labels or targets." },
    [ARRAYS_RAW] = { "raw", PARAM_BOOL, "false",
                     .summary = "They are no images, and are passed on untouched." },
    [ARRAYS_TASK] = TASK_KEY,
};

enum {
    TABLE,
    LABEL,
    IGNORE,
    NOMINAL,
    MISSING,
    HEADER,
    SEPARATOR,
    DECIMAL,
    ENCODING,
    TEST,
    TASK,
    N_TABLE_KEYS
};
static const param_spec table_keys[N_TABLE_KEYS + 1] = {
    [TABLE] = { "table", PARAM_TEXT, .summary = "A table's file." },
    [LABEL] = { "label", PARAM_TEXT, .summary = "The class or target column; else the last." },
    [IGNORE] = { "ignore", PARAM_NODE, .summary = "Columns to leave out." },
    [NOMINAL] = { "nominal", PARAM_NODE, .summary = "Columns of numbers to read as categories." },
    [MISSING] = { "missing", PARAM_NODE, .summary = "Texts that mark a missing cell." },
    [HEADER] = { "header", PARAM_BOOL, .summary = "Whether the first line holds names." },
    [SEPARATOR] = { "separator", PARAM_TEXT, .summary = "One character, tab or space." },
    [DECIMAL] = { "decimal", PARAM_TEXT, .summary = "A point or a comma." },
    [ENCODING] = { "encoding", PARAM_TEXT, .summary = "Of the file, if it is not UTF-8." },
    [TEST] = { "test", PARAM_TEXT, "0.25", .summary = "The share of rows held out, or train, or a file." },
    [TASK] = TASK_KEY,
};

typedef enum { SOURCE_NAMED, SOURCE_HUB, SOURCE_IMAGE_FILES, SOURCE_RAW_FILES, SOURCE_TABLE } source_kind;

/* The key `dataset`, read. */
typedef struct {
    source_kind kind;
    param_value values[N_TABLE_KEYS];
} source;

static gboolean read_table_keys(const config_node *map, source *out, GError **error)
{
    out->kind = SOURCE_TABLE;
    if (!params_read(table_keys, map, NULL, "dataset", out->values, error))
        return FALSE;
    const config_node *test = out->values[TEST].node;
    double share;
    return !test || !node_to_real(test, &share) || (share > 0 && share < 1) ||
           FAIL_AT(test, error,
                   "test must be a share above 0 and below 1, such as 0.25, or train, or a file");
}

static gboolean read_array_keys(const config_node *map, source *out, GError **error)
{
    if (node_get(map, "label"))
        return FAIL_AT(map, error, "dataset needs 'table', the path of the file with that label");
    for (raw_part part = 0; part < N_RAW_PARTS; part++) {
        const config_node *path = node_get(map, array_keys[part].name);
        g_autofree const char **known = params_names(array_keys, NAMES("table"));
        if (!path || path->kind != NODE_SCALAR)
            return node_check_keys(map, known, "dataset", error) &&
                   FAIL_AT(map, error, "dataset needs '%s', the path of a .npy or IDX file",
                           array_keys[part].name);
    }
    if (!params_read(array_keys, map, NULL, "dataset", out->values, error))
        return FALSE;
    out->kind = out->values[ARRAYS_RAW].integer ? SOURCE_RAW_FILES : SOURCE_IMAGE_FILES;
    return out->kind == SOURCE_RAW_FILES || !out->values[ARRAYS_TASK].integer ||
           FAIL_AT(out->values[ARRAYS_TASK].node, error,
                   "images have classes; for regression, add raw: true");
}

static gboolean read_source(const run_spec *spec, source *out, GError **error)
{
    const config_node *node = spec->keys[KEY_DATASET].node;
    const gboolean is_on_hub =
        node && node->text && (strchr(node->text, '/') || hub_dataset_find(node->text));
    *out = (source){ .kind = is_on_hub ? SOURCE_HUB : SOURCE_NAMED };
    if (!node || node->kind != NODE_MAP)
        return TRUE;
    return node_get(node, "table") ? read_table_keys(node, out, error) : read_array_keys(node, out, error);
}

static const char *dataset_name(size_t index)
{
    size_t n_ours = 0;
    while (image_dataset_name(n_ours))
        n_ours++;
    const hub_dataset *on_hub = index < n_ours ? NULL : hub_dataset_at(index - n_ours);
    return on_hub ? on_hub->name : image_dataset_name(index);
}

static gboolean resolve_name(param_value *dataset, GError **error)
{
    const config_node *node = dataset->node;
    if (!node)
        return TRUE;
    if (node->text && g_regex_match_simple("^(iris|lenses)$|\\.(csv|tsv|arff|parquet|xlsx|jsonl)(\\.\\w+)?$",
                                           node->text, G_REGEX_CASELESS, 0))
        return FAIL_AT(node, error,
                       "'%s' is a table; add 'subject:' to name the classifier to test, or federate it with "
                       "dataset: {table: FILE, label: COLUMN}",
                       node->text);
    if (node->text && strchr(node->text, '/')) {
        dataset->text = node->text;
        return TRUE;
    }
    const int index = choose(node, "dataset", dataset_name, NULL, error);
    dataset->text = index < 0 ? NULL : dataset_name(index);
    return index >= 0;
}

static const char *site_file(const run_spec *spec)
{
    const char *by = spec->keys[KEY_PARTITION_BY].text;
    return by && g_regex_match_simple("\\.npy(\\.gz)?$", by, G_REGEX_CASELESS, 0) ? by : NULL;
}

static const char *site_column(const run_spec *spec)
{
    const char *name = spec->keys[KEY_DATASET].text, *by = spec->keys[KEY_PARTITION_BY].text;
    const hub_dataset *known = name ? hub_dataset_find(name) : NULL;
    return site_file(spec) ? NULL : by ? by : known ? known->site : NULL;
}

static const char *tokenizer_of(const run_spec *spec)
{
    const char *named = spec->keys[KEY_TOKENIZER].text, *model = spec->keys[KEY_MODEL].text;
    return named && *named                  ? named + (g_str_has_prefix(named, "hf:") ? strlen("hf:") : 0)
           : g_str_has_prefix(model, "hf:") ? model + strlen("hf:")
                                            : NULL;
}

static gboolean check_sites(const run_spec *spec, source_kind kind, GError **error)
{
    const param_value *by = &spec->keys[KEY_PARTITION_BY];
    if (by->set && kind != SOURCE_TABLE && kind != SOURCE_HUB && !site_file(spec))
        return FAIL_AT(by->node, error,
                       "this data has no columns, so partition_by must be an .npy file with an id for each "
                       "training row");
    if (by->set && !spec->keys[KEY_DISTRIBUTION].node)
        return FAIL_AT(by->node, error, "partition_by needs data_distribution: natural");
    return by->set || site_column(spec) || spec->keys[KEY_DISTRIBUTION].integer != PARTITION_NATURAL ||
           FAIL_AT(
               run_spec_where(spec, KEY_DISTRIBUTION), error,
               "a natural partition needs partition_by: a column, or an .npy file with an id for each row");
}

/* The usual model takes only images, and the usual hundred shards would leave most of a table unused. */
static void set_defaults_for_rows(run_spec *spec)
{
    param_value *model = &spec->keys[KEY_MODEL], *shards = &spec->keys[KEY_PARTITIONS];
    while (!model->node && !nn_architecture_takes_rows(model->integer))
        model->text = nn_architecture_name(++model->integer);
    if (!shards->node)
        shards->real = (double)(shards->integer = spec->keys[KEY_CLIENTS].integer);
}

gboolean dataset_check(run_spec *spec, GError **error)
{
    source read;
    if (!read_source(spec, &read, error) ||
        (read.kind <= SOURCE_HUB && !resolve_name(&spec->keys[KEY_DATASET], error)))
        return FALSE;
    if (read.kind == SOURCE_TABLE || read.kind == SOURCE_RAW_FILES)
        set_defaults_for_rows(spec);
    return check_sites(spec, read.kind, error);
}

gboolean dataset_is_rows(const run_spec *spec)
{
    source read;
    return read_source(spec, &read, NULL) && (read.kind == SOURCE_TABLE || read.kind == SOURCE_RAW_FILES);
}

/* The built-in models compute with float32, whatever the user saved. */
static gboolean needs_floats(const run_spec *spec)
{
    return !run_spec_can(spec, SUBJECT_OWNS_MODEL) && spec->model_source == MODEL_BUILT_IN;
}

char *dataset_identity(const run_spec *spec)
{
    const param_value *dataset = &spec->keys[KEY_DATASET], *by = &spec->keys[KEY_PARTITION_BY];
    source read;
    read_source(spec, &read, NULL);
    g_autofree char *written = dataset->text ? g_strdup(dataset->text) : node_to_text(dataset->node);
    return g_strdup_printf("%s\n%s\n%s\n%d", written, by->set ? by->text : "",
                           read.kind == SOURCE_HUB && tokenizer_of(spec) ? tokenizer_of(spec) : "",
                           read.kind == SOURCE_RAW_FILES && needs_floats(spec));
}

static target_reading reading_of(const param_value *task)
{
    return task->set ? (target_reading)task->integer : READ_AS_IT_LOOKS;
}

static labelled_data *load_table(const run_spec *spec, const param_value *values, const char *folder,
                                 GError **error)
{
    g_auto(GStrv) ignore = NULL, nominal = NULL, missing = NULL;
    if (!node_to_optional_strings(values[IGNORE].node, "ignore", &ignore, error) ||
        !node_to_optional_strings(values[NOMINAL].node, "nominal", &nominal, error) ||
        !node_to_optional_strings(values[MISSING].node, "missing", &missing, error))
        return NULL;
    const char *table = values[TABLE].text, *test = values[TEST].text;
    double share = 0;
    const gboolean has_test_file =
        !node_to_real(&(config_node){ .kind = NODE_SCALAR, .text = test }, &share) &&
        !g_str_equal(test, "train");
    g_autofree char *path = table_is_builtin(table) ? g_strdup(table) : files_resolve(folder, table);
    g_autofree char *test_path = has_test_file ? files_resolve(folder, test) : NULL;
    g_autofree char *site_path = site_file(spec) ? files_resolve(folder, site_file(spec)) : NULL;
    const table_header header = values[HEADER].integer ? TABLE_HEADER_YES : TABLE_HEADER_NO;
    const table_source from = {
        .path = path,
        .options = { values[LABEL].text, (const char *const *)ignore, (const char *const *)nominal,
                     (const char *const *)missing, values[SEPARATOR].text, values[DECIMAL].text,
                     values[ENCODING].text, .header = values[HEADER].set ? header : TABLE_HEADER_GUESS },
        .reading = reading_of(&values[TASK]),
        .test_share = has_test_file ? 0 : share,
        .test_path = test_path,
        .site_column = site_column(spec),
        .site_path = site_path,
    };
    return table_data_read(&from, error);
}

static labelled_data *load_files(const run_spec *spec, const source *read, const char *folder, GError **error)
{
    g_auto(GStrv) paths = g_new0(char *, N_RAW_PARTS + 1);
    for (raw_part part = 0; part < N_RAW_PARTS; part++)
        paths[part] = files_resolve(folder, read->values[part].text);
    if (read->kind == SOURCE_RAW_FILES)
        return raw_data_read((const char *const *)paths, reading_of(&read->values[ARRAYS_TASK]),
                             needs_floats(spec), error);
    return image_data_read(&(image_files){ paths[RAW_X], paths[RAW_Y], paths[RAW_TEST_X], paths[RAW_TEST_Y] },
                           error);
}

labelled_data *dataset_load(const run_spec *spec, const char *folder, const suite_options *options,
                            GError **error)
{
    source read;
    read_source(spec, &read, NULL);
    if (read.kind == SOURCE_TABLE)
        return load_table(spec, read.values, folder, error);
    const char *name = spec->keys[KEY_DATASET].text;
    g_autoptr(labelled_data) data =
        read.kind == SOURCE_HUB
            ? hub_load(&(hub_request){ name, site_column(spec), tokenizer_of(spec), folder }, error)
        : read.kind == SOURCE_NAMED ? image_data_load(name, options->pool, options->bar, error)
                                    : load_files(spec, &read, folder, error);
    if (!data || !site_file(spec))
        return g_steal_pointer(&data);
    g_autofree char *path = files_resolve(folder, site_file(spec));
    data->sites = sites_read(path, data->train.n_rows, &data->n_sites, error);
    return data->sites ? g_steal_pointer(&data) : NULL;
}

void dataset_describe(GString *out)
{
    g_string_append(out, "  Under dataset, for a table:\n");
    params_describe(table_keys, out);
    g_string_append(out, "  Under dataset, for arrays:\n");
    params_describe(array_keys, out);
}

json_t *dataset_schema(void)
{
    json_t *table = schema_map(table_keys);
    for (int key = IGNORE; key <= MISSING; key++)
        schema_set(table, table_keys[key].name, schema_either(schema_text(), schema_list(schema_text())));
    return schema_either(
        schema_either(schema_choice(dataset_name), json_pack("{ss,ss}", "type", "string", "pattern", "/")),
        schema_either(schema_map(array_keys), table));
}
