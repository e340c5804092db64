/* A subject does not say what it reads, so this errs toward too much: a needless refusal to resume costs
 * time, but a stale result is a false verdict. */
#include "cli/inputs.h"

#include <string.h>

#include "aggregation/subject.h"
#include "base/files.h"
#include "base/process.h"
#include "base/scratch.h"
#include "base/system.h"
#include "federated/simulator/python_plugin.h"
#include "federated/subjects/framework.h"
#include "tabular/subjects/learner.h"

enum { PYTHON_SECONDS = 20 };

typedef struct {
    fingerprint *parts;
    const char *folder, *output_folder;
    GPtrArray *code_folders; /* As the config or the environment names them. */
    GPtrArray *pythons;
    gboolean runs_outside_code;
} survey;

static void add_once(GPtrArray *texts, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_ptr_array_add(texts, g_strdup(text));
}

static void add_path(survey *found, const char *name)
{
    g_autofree char *path = files_resolve(found->folder, name);
    g_autofree char *parent = g_path_get_dirname(name);
    if (*name && g_file_test(path, G_FILE_TEST_IS_DIR))
        add_once(found->code_folders, name);
    /* A script imports what lies beside it. */
    else if (fingerprint_is_code(name) && !g_str_has_suffix(name, ".jar") &&
             g_file_test(path, G_FILE_TEST_IS_REGULAR))
        add_once(found->code_folders, parent);
    fingerprint_add_named_file(found->parts, name, path);
}

/* Paths also hide in "model.py:Tree", "--settings=a.json", "a.jar:b.jar" and a shell's command. */
static void add_paths_in(survey *found, const char *text)
{
    add_path(found, text);
    const char *colon = strrchr(text, ':');
    g_autofree char *before_class = g_strndup(text, colon ? (size_t)(colon - text) : 0);
    add_path(found, before_class);
    g_auto(GStrv) words = g_strsplit_set(text, ":= ", -1);
    for (char **word = words; *word; word++) {
        if (g_str_has_suffix(*word, "/*"))
            (*word)[strlen(*word) - 1] = '\0';
        /* Not a division sign, or the start of a URL. */
        if (strspn(*word, "/") < strlen(*word))
            add_path(found, *word);
    }
}

static void add_program(survey *found, const char *name)
{
    g_autofree char *path =
        strchr(name, '/') ? files_resolve(found->folder, name) : g_find_program_in_path(name);
    g_autofree char *base = g_path_get_basename(name);
    g_autofree char *part = g_strconcat("the program ", base, NULL);
    found->runs_outside_code = TRUE;
    if (path)
        fingerprint_add_file(found->parts, part, path);
}

static void add_interpreter(survey *found, const char *name)
{
    add_program(found, name);
    add_once(found->pythons, name);
}

/* A script names its interpreter in its first line, as a path or after "env". */
static void add_script_interpreter(survey *found, const char *name)
{
    g_autofree char *path =
        strchr(name, '/') ? files_resolve(found->folder, name) : g_find_program_in_path(name);
    g_autoptr(GBytes) script =
        path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? files_read(path, CONFIG_MAX_BYTES, NULL) : NULL;
    g_autoptr(GRegex) first_line = g_regex_new("\\A#!.*?(\\S*python\\S*)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (script && g_regex_match(first_line, g_bytes_get_data(script, NULL), 0, &match)) {
        g_autofree char *python = g_match_info_fetch(match, 1);
        add_interpreter(found, python);
    }
}

static void add_command(survey *found, const config_node *command)
{
    for (size_t i = 0; command->kind == NODE_LIST && i < command->count; i++) {
        const char *word = command->items[i]->text;
        if (word && g_regex_match_simple("(^|/)python[0-9.]*$", word, 0, 0)) {
            add_interpreter(found, word);
        } else if (word && i == 0) {
            add_program(found, word);
            add_script_interpreter(found, word);
        }
    }
}

static void add_installation(survey *found, const subject_def *def)
{
    g_autofree char *python = def->uses_python ? process_python() : NULL;
    const char *search_path = def->path_variable ? g_getenv(def->path_variable) : NULL;
    if (python)
        add_interpreter(found, python);
    if (def->program)
        add_program(found, def->program);
    if (def->library)
        add_paths_in(found, def->library);
    if (search_path) {
        add_paths_in(found, search_path);
        fingerprint_add_text(found->parts, def->path_variable, search_path);
    }
}

/* The subject that this key and value of a config name, or NULL. */
static const subject_def *find_subject(const char *key, const config_node *value)
{
    static const subject_def needs_python = { .uses_python = TRUE };
    if (g_str_equal(key, aggregator_subject.name))
        return &aggregator_subject;
    if (g_str_equal(key, PYTHON_PLUGIN) ||
        (g_str_equal(key, "name") && value->text && !g_ascii_strcasecmp(value->text, "dlg")))
        return &needs_python;
    for (const learner_def *const *def = all_learners; *def; def++)
        if (g_str_equal(key, (*def)->base.name))
            return &(*def)->base;
    if (run_key_find(key) == KEY_MODEL && value->text && model_source_of(value->text) != MODEL_BUILT_IN)
        return (const subject_def *)framework_find("pytorch");
    return g_str_equal(key, "framework") && value->text ? (const subject_def *)framework_find(value->text)
                                                        : NULL;
}

static void add_node(survey *found, const char *key, const config_node *node)
{
    const subject_def *subject = find_subject(key, node);
    if (subject)
        add_installation(found, subject);
    if (g_str_equal(key, "command") || g_str_equal(key, "build"))
        add_command(found, node);
    if (node->kind == NODE_SCALAR)
        add_paths_in(found, node->text);
    for (size_t i = 0; i < node->count; i++)
        add_node(found,
                 node->kind == NODE_MAP           ? node->keys[i]->text
                 : run_key_find(key) == KEY_MODEL ? key
                                                  : "",
                 node->items[i]);
}

static json_t *ask_python(const char *python, const char *folder)
{
    g_autoptr(scratch_folder) scratch = scratch_new(NULL);
    g_autofree char *script =
        scratch ? scratch_unpack(scratch, "python/instar/tools/import_places.py", NULL) : NULL;
    g_autofree char *answer = script ? scratch_path(scratch, "places.json") : NULL;
    const process_options options = { .argv = (const char *const[]){ python, script, answer, NULL },
                                      .folder = folder };
    return script && process_run(&options, PYTHON_SECONDS, NULL, NULL) ? json_load_file(answer, 0, NULL)
                                                                       : NULL;
}

/* An interpreter that gives no answer will fail as a subject too, and with a better message. */
static void add_python_installation(survey *found, const char *python, guint number)
{
    g_autoptr(json_t) places = ask_python(python, found->folder);
    g_autofree char *name =
        number ? g_strdup_printf("Python (interpreter %u)", number + 1) : g_strdup("Python");
    g_autofree char *version = g_strconcat("the version of ", name, NULL);
    fingerprint_add_text(found->parts, version, json_string_value(json_object_get(places, "version")));
    const char *package;
    size_t index;
    json_t *value;
    json_object_foreach (json_object_get(places, "packages"), package, value) {
        g_autofree char *part = g_strdup_printf("the %s package %s", name, package);
        fingerprint_add_text(found->parts, part, json_string_value(value));
    }
    json_array_foreach (json_object_get(places, "folders"), index, value)
        if (json_is_string(value))
            add_path(found, json_string_value(value));
}

static gboolean add_code_folder(const survey *found, const char *name)
{
    g_autofree char *path = files_resolve(found->folder, name);
    const gboolean is_home = g_str_equal(name, ".");
    g_autofree char *prefix = g_strconcat("the subject's ", is_home ? NULL : name, "/", NULL);
    return fingerprint_add_code(found->parts, prefix, path, found->output_folder);
}

gboolean inputs_add(fingerprint *parts, const config *file, const char *output_folder)
{
    fingerprint_add_text(parts, "Instar's version", INSTAR_VERSION);
    fingerprint_add_file(parts, "Instar's build", SYSTEM_OWN_PROGRAM);
    fingerprint_add_text(parts, "the config", file->sha256.hex);

    g_autoptr(GPtrArray) code_folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) pythons = g_ptr_array_new_with_free_func(g_free);
    survey found = { parts, file->folder, output_folder, code_folders, pythons, FALSE };
    add_once(code_folders, ".");
    add_node(&found, "", file->root);
    for (guint i = 0; i < pythons->len; i++)
        add_python_installation(&found, pythons->pdata[i], i);
    gboolean whole = TRUE;
    for (guint i = 0; found.runs_outside_code && i < code_folders->len; i++)
        whole &= add_code_folder(&found, code_folders->pdata[i]);
    return whole;
}
