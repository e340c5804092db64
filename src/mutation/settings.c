#include "mutation/settings.h"

#include "base/files.h"
#include "config/schema.h"
#include "mutation/operators/operator.h"

enum { MAX_SOURCE_BYTES = 1 << 20 };

enum { SOURCES, BUILD, OPERATORS, MIN_SCORE, MEMORY_MB, N_KEYS };
static const param_spec keys[N_KEYS + 1] = {
    [SOURCES] = { .name = "sources", .type = PARAM_NODE, .summary = "The C or Python files to mutate." },
    [BUILD] = { .name = "build", .type = PARAM_NODE, .summary = "The command that builds a mutant." },
    [OPERATORS] = { .name = "operators", .type = PARAM_NODE, .summary = "All, if left out." },
    [MIN_SCORE] = { .name = "min_score",
                    .type = PARAM_REAL,
                    .fallback = "0",
                    .max = 1,
                    .summary = "A lower score fails." },
    [MEMORY_MB] = { .name = "memory_mb",
                    .type = PARAM_INTEGER,
                    .fallback = "2048",
                    .min = 1,
                    .max = 1e9,
                    .summary = "For one run of a mutant." },
};

static void free_source(void *data)
{
    source_file *source = data;
    g_free(source->path);
    g_bytes_unref(source->bytes);
    g_free(source);
}

/* NULL unless the path lies below the folder. */
static char *path_below(const char *folder, const char *typed)
{
    g_autofree char *root = g_canonicalize_filename(folder, NULL);
    g_autofree char *resolved = files_resolve(root, typed);
    g_autofree char *path = g_canonicalize_filename(resolved, NULL);
    g_autofree char *prefix = g_build_filename(root, "/", NULL);
    return g_str_has_prefix(path, prefix) ? g_strdup(path + strlen(prefix)) : NULL;
}

static gboolean read_source(mutation_settings *settings, const config_node *node, GError **error)
{
    source_file *source = g_new0(source_file, 1);
    g_ptr_array_add(settings->sources, source);
    source->path = path_below(settings->folder, node->text);
    if (!source->path)
        return FAIL_AT(
            node, error,
            "'%s' lies outside the config's folder, which is all that is copied for a mutant; move "
            "the config to a folder above it",
            node->text);
    for (guint i = 0; i + 1 < settings->sources->len; i++)
        if (g_str_equal(source->path, ((source_file *)settings->sources->pdata[i])->path))
            return FAIL_AT(node, error, "'%s' is listed twice; remove one", node->text);
    if (g_str_has_suffix(source->path, ".py"))
        source->language = LANGUAGE_PYTHON;
    else if (!g_str_has_suffix(source->path, ".c") && !g_str_has_suffix(source->path, ".h"))
        return FAIL_AT(node, error, "cannot mutate '%s'; list files that end in .c, .h or .py", node->text);
    g_autofree char *path = files_resolve(settings->folder, source->path);
    source->bytes = files_read(path, MAX_SOURCE_BYTES, error);
    if (!source->bytes)
        return node_locate_error(node, error);
    size_t size;
    const char *text = g_bytes_get_data(source->bytes, &size);
    return strlen(text) == size || FAIL_AT(node, error, "'%s' holds NUL bytes; save it as UTF-8", node->text);
}

static gboolean read_sources(mutation_settings *settings, const config_node *list, GError **error)
{
    g_auto(GStrv) paths = node_to_strings(list, "'sources'", error);
    if (paths && !*paths)
        return FAIL_AT(settings->node, error, "'mutation' needs 'sources', the C or Python files to mutate");
    for (size_t i = 0; paths && paths[i]; i++)
        if (!read_source(settings, list->items[i], error))
            return FALSE;
    return paths != NULL;
}

static gboolean read_operators(mutation_settings *settings, const config_node *list, GError **error)
{
    if (!node_expect_list(list, "'operators'", error))
        return FALSE;
    if (list && !list->count)
        return FAIL_AT(list, error, "'operators' is empty; leave it out to use them all");
    settings->operators = list ? 0 : G_MAXUINT32;
    for (size_t i = 0; list && i < list->count; i++) {
        const int index = choose(list->items[i], "mutation operator", mutation_operator_name, NULL, error);
        if (index < 0)
            return FALSE;
        settings->operators |= 1U << index;
    }
    return TRUE;
}

static gboolean read_build(mutation_settings *settings, const config_node *list, GError **error)
{
    if (!list)
        return TRUE;
    settings->build = node_to_strings(list, "'build'", error);
    return settings->build &&
           (*settings->build || FAIL_AT(list, error, "'build' is empty; give a command, or leave it out"));
}

mutation_settings *mutation_settings_read(const config *file, GError **error)
{
    g_autoptr(mutation_settings) settings = g_new(mutation_settings, 1);
    const config_node *node = node_get(file->root, "mutation");
    *settings = (mutation_settings){ .node = node,
                                     .folder = file->folder,
                                     .sources = g_ptr_array_new_with_free_func(free_source) };
    if (!node) {
        node_set_error(file->root, error, "nothing to mutate; add 'mutation: {sources: [FILE]}'");
        return NULL;
    }
    param_value values[N_KEYS];
    if (!params_read(keys, node, NULL, "'mutation'", values, error) ||
        !read_sources(settings, node_get(node, "sources"), error) ||
        !read_build(settings, node_get(node, "build"), error) ||
        !read_operators(settings, node_get(node, "operators"), error))
        return NULL;
    settings->min_score = values[MIN_SCORE].real;
    settings->memory_limit = (size_t)values[MEMORY_MB].integer << 20;
    return g_steal_pointer(&settings);
}

void mutation_settings_free(mutation_settings *settings)
{
    if (!settings)
        return;
    g_ptr_array_unref(settings->sources);
    g_strfreev(settings->build);
    g_free(settings);
}

void mutation_schema(json_t *definitions)
{
    json_t *map = schema_map(keys);
    schema_set(map, "sources", schema_list(schema_text()));
    schema_set(map, "build", schema_list(schema_text()));
    schema_set(map, "operators", schema_list(schema_choice(mutation_operator_name)));
    json_object_set_new(map, "required", json_pack("[s]", "sources"));
    json_object_set_new(definitions, "mutation", map);
}
