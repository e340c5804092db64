#include "federated/config/scenario.h"

#include "data/rows/partition.h"
#include "federated/simulator/python_plugin.h"
#include "federated/subjects/framework.h"

static const param_spec name_key = { "name", PARAM_TEXT, .summary = "" };

static gboolean is_grid_list(run_key key, const config_node *value)
{
    return key <= KEY_LAST_OF_GRID && value && value->kind == NODE_LIST;
}

/* The settings with those of `map` laid over them. Nulls are kept, for params_read to judge. */
static const config_node *overlay(scenario *setup, const config_node *settings, const config_node *map)
{
    for (size_t i = 0; i < node_count(map); i++) {
        const int key = run_key_find(map->keys[i]->text);
        if (key >= 0)
            settings = node_with(setup->arena, settings, run_keys[key].name, map->items[i]);
    }
    return setup->seed ? node_with(setup->arena, settings, "seed", setup->seed) : settings;
}

static const config_node *top_level(scenario *setup)
{
    return overlay(setup, node_empty(setup->arena, setup->root, NODE_MAP), setup->root);
}

static const config_node *entry_settings(scenario *setup, size_t index)
{
    return overlay(setup, top_level(setup), setup->entries->pdata[index]);
}

static const config_node *first_values(scenario *setup, const config_node *settings)
{
    for (run_key key = 0; key <= KEY_LAST_OF_GRID; key++) {
        const config_node *value = node_get(settings, run_keys[key].name);
        if (is_grid_list(key, value))
            settings = node_with(setup->arena, settings, run_keys[key].name, value->items[0]);
    }
    return settings;
}

static gboolean check_keys(const config_node *map, const char *const *further, const char *what,
                           GError **error)
{
    g_autofree const char **known = params_names(run_keys, further);
    for (const char *const *key = NAMES("metamorphic", "traits", "extra", "skip"); *key; key++)
        if (node_get(map, *key))
            return FAIL_AT(node_get(map, *key), error, "'%s' belongs under 'testing'", *key);
    if (node_get(map, "model") && node_get(map, "model_name"))
        return FAIL_AT(node_get(map, "model"), error, "model and model_name are one setting; remove either");
    param_value name;
    if (!node_check_keys(map, known, what, error) ||
        (node_get(map, "name") && !param_parse(&name_key, node_get(map, "name"), &name, error)))
        return FALSE;
    for (run_key key = 0; key < KEY_FIRST_IGNORED; key++) {
        const config_node *value = node_get(map, run_keys[key].name);
        if (is_grid_list(run_key_find(run_keys[key].name), value) && !value->count)
            return FAIL_AT(value, error, "%s is an empty list; give it a value, or remove it",
                           run_keys[key].name);
    }
    const config_node *attacks = node_get(map, "attacks");
    for (size_t i = 0; i < node_count(attacks); i++) {
        const config_node *targets = node_get(attacks->items[i], "target_clients");
        if (targets && targets->kind == NODE_LIST && !targets->count)
            return FAIL_AT(
                targets, error,
                "an empty target_clients could mean nobody or everybody; list the attackers, or remove "
                "the key for every client to attack");
    }
    return TRUE;
}

/* Without num_clients, each value of partition_by is a client, which only the data can tell. */
static const config_node *with_all_sites(scenario *setup, const config_node *settings, GError **error)
{
    const config_node *column = node_get(settings, "partition_by");
    if (!column || node_get(settings, "num_clients"))
        return settings;
    const config_node *plain = settings; /* These keys are checked against the number of clients. */
    for (const char *const *key = NAMES("attacks", "defenses", "metrics", "clients_per_round"); *key; key++)
        plain = node_with(setup->arena, plain, *key, NULL);
    g_autoptr(run_spec) spec = run_spec_read(plain, (client_layout){ 0 }, error);
    if (spec && spec->keys[KEY_DISTRIBUTION].integer != PARTITION_NATURAL)
        return settings;
    const labelled_data *data = spec ? data_store_load(setup->store, spec, error) : NULL;
    return data ? node_with(setup->arena, settings, "num_clients",
                            node_scalar(setup->arena, column, "%zu", data->n_sites))
                : NULL;
}

static run_spec *read_spec(scenario *setup, const config_node *settings, client_layout layout, GError **error)
{
    settings = layout.chosen ? settings : with_all_sites(setup, settings, error);
    return settings ? run_spec_read(settings, layout, error) : NULL;
}

static gboolean is_sound(scenario *setup, const config_node *settings, GError **error)
{
    g_autoptr(run_spec) spec = read_spec(setup, settings, (client_layout){ 0 }, error);
    return spec != NULL;
}

/* A value that no command would use is still a mistake that its author wants to hear of. */
static gboolean check_every_value(scenario *setup, const config_node *settings, GError **error)
{
    const config_node *first = first_values(setup, settings);
    for (run_key key = 0; key <= KEY_LAST_OF_GRID; key++) {
        const config_node *values = node_get(settings, run_keys[key].name);
        for (size_t i = 1; is_grid_list(key, values) && i < values->count; i++)
            if (!is_sound(setup, node_with(setup->arena, first, run_keys[key].name, values->items[i]), error))
                return FALSE;
    }
    return is_sound(setup, first, error);
}

static double count_cells(const config_node *settings)
{
    double count = 1;
    for (run_key key = 0; key <= KEY_LAST_OF_GRID; key++) {
        const config_node *values = node_get(settings, run_keys[key].name);
        count *= is_grid_list(key, values) ? (double)values->count : 1;
    }
    return count;
}

static gboolean check_grid_size(scenario *setup, GError **error)
{
    double per_cell = 0;
    for (guint i = 0; i < setup->entries->len; i++)
        per_cell += count_cells(overlay(setup, NULL, setup->entries->pdata[i]));
    const double count = count_cells(top_level(setup)) * per_cell;
    return count <= SCENARIO_MAX_RUNS ||
           FAIL_AT(setup->root, error,
                   "the lists span a grid of %.0f runs, and the limit is %d; shorten some", count,
                   SCENARIO_MAX_RUNS);
}

static gboolean read_entries(scenario *setup, GError **error)
{
    const config_node *runs = node_get(setup->root, "runs");
    if (!node_expect_list(runs, "runs", error))
        return FALSE;
    if (runs && !runs->count)
        return FAIL_AT(runs, error, "runs is an empty list; add {framework: reference}, or remove it");
    for (size_t i = 0; i < MAX(1, node_count(runs)); i++) {
        const config_node *entry = runs ? runs->items[i] : NULL;
        if (!check_keys(entry, NAMES("name"), "this item of runs", error))
            return FALSE;
        g_ptr_array_add(setup->entries, (void *)entry);
    }
    if (!check_grid_size(setup, error))
        return FALSE;
    for (guint i = 0; i < setup->entries->len; i++)
        if (!check_every_value(setup, entry_settings(setup, i), error))
            return FALSE;
    return TRUE;
}

static scenario *with_own_parts(scenario setup)
{
    setup.arena = node_arena_new();
    setup.specs = g_ptr_array_new_with_free_func((GDestroyNotify)run_spec_free);
    setup.requests = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    setup.shared_requests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    setup.n_users = 1;
    return g_memdup2(&setup, sizeof setup);
}

scenario *scenario_new(const config *file, const suite_options *options)
{
    const config_node *root = file->root, *name = node_get(root, "name");
    scenario *setup = with_own_parts((scenario){ .name = name ? name->text : "fltest_run",
                                                 .folder = file->folder,
                                                 .root = root,
                                                 .testing = node_get(root, "testing"),
                                                 .entries = g_ptr_array_new(),
                                                 .store = data_store_new(file->folder, options) });
    if (options->has_seed)
        setup->seed = node_scalar(setup->arena, root, "%" G_GINT64_FORMAT, options->seed);
    return setup;
}

scenario *scenario_derive(scenario *setup)
{
    g_atomic_int_inc(&setup->n_users);
    return with_own_parts((scenario){ .root = setup->root, .store = setup->store, .parent = setup });
}

scenario *scenario_read(const config *file, const suite_options *options, GError **error)
{
    const config_node *root = file->root;
    g_autoptr(scenario) setup = scenario_new(file, options);
    if (node_get(root, "subject")) {
        node_set_error(node_get(root, "subject"), error,
                       "this config tests a classifier; use 'instar metamorphic' or 'instar mutate'");
        return NULL;
    }
    const gboolean sound =
        check_keys(root, NAMES("name", "runs", "testing", "mutation", "subject"), "the config", error) &&
        node_check_keys(setup->testing, NAMES("metamorphic", "differential", "skip", "extra", "traits"),
                        "testing", error) &&
        read_entries(setup, error);
    return sound ? g_steal_pointer(&setup) : NULL;
}

void scenario_free(scenario *setup)
{
    if (!setup || !g_atomic_int_dec_and_test(&setup->n_users))
        return;
    g_hash_table_unref(setup->shared_requests);
    g_ptr_array_unref(setup->requests);
    g_ptr_array_unref(setup->specs);
    if (!setup->parent) {
        g_ptr_array_unref(setup->entries);
        data_store_free(setup->store);
    }
    node_arena_free(setup->arena);
    scenario_free(setup->parent);
    g_free(setup);
}

/* Takes `names`, which may be NULL. */
static char *with_python_plugins(char *names, const run_spec *spec)
{
    for (size_t i = 0; i < spec->n_plugins; i++) {
        if (!plugin_is_python(&spec->plugins[i]))
            continue;
        g_autofree char *earlier = names;
        names = g_strconcat(earlier ? earlier : "", earlier ? ", " : "", spec->plugins[i].name, NULL);
    }
    return names;
}

/* NULL for settings that run no code of the user's. */
static char *name_users_code(const config_node *settings)
{
    g_autoptr(run_spec) spec = run_spec_read(settings, (client_layout){ 0 }, NULL);
    const config_node *code = spec && spec->framework->users_code ? spec->framework->users_code(spec) : NULL;
    if (!spec)
        return NULL;
    g_autofree char *text = code ? node_to_text(code) : NULL;
    const gboolean has_model = spec->model_source == MODEL_USERS;
    return with_python_plugins(
        has_model ? g_strjoin(", ", spec->keys[KEY_MODEL].text, text, NULL) : g_steal_pointer(&text), spec);
}

const config_node *scenario_scalarize(scenario *setup, GString *dropped, GString *untested)
{
    const config_node *settings = entry_settings(setup, 0);
    const config_node *first = with_all_sites(setup, first_values(setup, settings), NULL);
    g_autofree char *tested = name_users_code(first);
    for (guint i = 1; i < setup->entries->len && !untested->len; i++) {
        g_autofree char *code =
            name_users_code(with_all_sites(setup, first_values(setup, entry_settings(setup, i)), NULL));
        if (code && g_strcmp0(code, tested) != 0)
            g_string_append(untested, code);
    }
    for (run_key key = 0; key <= KEY_LAST_OF_GRID; key++) {
        const config_node *values = node_get(settings, run_keys[key].name);
        if (!is_grid_list(key, values) || values->count == 1)
            continue;
        g_autofree char *others = node_to_text(node_with_item(setup->arena, values, 0, NULL));
        g_string_append_printf(dropped, "%s%s %s", dropped->len ? ", " : "", run_keys[key].name, others);
    }
    if (setup->entries->len > 1)
        g_string_append_printf(dropped, "%s%u of the %u items of runs", dropped->len ? ", " : "",
                               setup->entries->len - 1, setup->entries->len);
    return first;
}

static const config_node *cell_settings(scenario *setup, const config_node *settings, size_t cell)
{
    for (int key = KEY_LAST_OF_GRID; key >= 0; key--) {
        const config_node *values = node_get(settings, run_keys[key].name);
        if (!is_grid_list(key, values))
            continue;
        settings = node_with(setup->arena, settings, run_keys[key].name, values->items[cell % values->count]);
        cell /= values->count;
    }
    return settings;
}

grid_run *scenario_cells(scenario *setup, size_t *n_runs, GError **error)
{
    g_autoptr(GArray) grid = g_array_new(FALSE, FALSE, sizeof(grid_run));
    const config_node *top = top_level(setup);
    for (size_t cell = 0; cell < (size_t)count_cells(top); cell++)
        for (guint i = 0; i < setup->entries->len; i++) {
            const config_node *entry = setup->entries->pdata[i], *name = node_get(entry, "name");
            const config_node *settings = overlay(setup, cell_settings(setup, top, cell), entry);
            for (size_t own_cell = 0; own_cell < (size_t)count_cells(settings); own_cell++) {
                grid_run run = { .spec = scenario_spec(setup, cell_settings(setup, settings, own_cell),
                                                       (client_layout){ 0 }, error) };
                if (!run.spec)
                    return NULL;
                run.name = name ? name->text : run.spec->framework->base.name;
                g_array_append_val(grid, run);
            }
        }
    return scenario_keep(setup, g_array_steal(grid, n_runs));
}

grid_run *scenario_grid(scenario *setup, size_t *n_runs, GError **error)
{
    grid_run *cells = scenario_cells(setup, n_runs, error);
    return cells && scenario_load(setup, error) ? cells : NULL;
}

run_spec *scenario_spec(scenario *setup, const config_node *settings, client_layout layout, GError **error)
{
    if (setup->specs->len >= SCENARIO_MAX_RUNS) {
        node_set_error(setup->root, error,
                       "this config needs more than %d runs; give fewer values or repeats",
                       SCENARIO_MAX_RUNS);
        return NULL;
    }
    run_spec *spec = read_spec(setup, settings, layout, error);
    if (spec) {
        spec->origin = setup;
        g_ptr_array_add(setup->specs, spec);
    }
    return spec;
}

run_spec *scenario_bound_spec(scenario *setup, const config_node *settings, client_layout layout)
{
    g_autoptr(GError) error = NULL;
    run_spec *spec = scenario_spec(setup, settings, layout, &error);
    return spec && data_store_bind(setup->store, spec, &error) ? spec : NULL;
}

const config_node *scenario_with_number(scenario *setup, const config_node *settings, const char *key,
                                        guint64 value)
{
    return node_with(setup->arena, settings, key,
                     node_scalar(setup->arena, settings, "%" G_GUINT64_FORMAT, value));
}

void *scenario_keep(scenario *setup, const void *block)
{
    g_ptr_array_add(setup->arena, (void *)block);
    return (void *)block;
}

void scenario_describe_setup(const config_node *settings, findings *found)
{
    g_autoptr(run_spec) spec = run_spec_read(settings, (client_layout){ 0 }, NULL);
    const param_value *dataset = &spec->keys[KEY_DATASET];
    g_autofree char *data = dataset->text ? g_strdup(dataset->text) : node_to_text(dataset->node);
    g_autofree char *written = name_users_code(settings);
    g_autofree char *subject = g_strjoin(" ", spec->framework->base.name, written, NULL);
    findings_set_setup(found, subject, data, spec->keys[KEY_SEED].integer, run_spec_to_json(spec));
    const char *hooks = g_getenv("FLTEST_HOOKS");
    if (hooks && *hooks)
        findings_note(
            found,
            "FLTEST_HOOKS is set, but Instar runs no hooks. Write each as a function, and list it "
            "under attacks or defenses as {python: mine.py:attack}; see docs/attacks-and-defenses.md.");
}

void scenario_note_moves(const scenario *setup, findings *found)
{
    g_autoptr(GHashTable) noted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < setup->specs->len; i++) {
        const run_spec *spec = setup->specs->pdata[i];
        const char *model = spec->keys[KEY_MODEL].text;
        if (spec->moved_to_pytorch && g_hash_table_add(noted, (void *)model))
            findings_note(found,
                          "The simulator has no model '%s', so it trains in PyTorch (framework: pytorch).",
                          model);
    }
}

gboolean scenario_load(scenario *setup, GError **error)
{
    for (guint i = 0; i < setup->specs->len; i++) {
        run_spec *spec = setup->specs->pdata[i];
        if (run_spec_can(spec, SUBJECT_OWNS_DATA))
            return FAIL_AT(run_spec_where(spec, KEY_APP), error,
                           "an app brings its own data, so only 'instar metamorphic' can test it, as the "
                           "first item of runs");
        if (!data_store_bind(setup->store, spec, error))
            return FALSE;
    }
    return TRUE;
}
