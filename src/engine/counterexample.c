#include "engine/counterexample.h"

#include <string.h>

#include "base/files.h"
#include "base/text.h"

enum { MAX_CASE_BYTES = 1 << 28 };

json_t *counterexample_settings(const config_node *map)
{
    json_t *json = node_to_json(map);
    for (size_t i = 0; map->kind == NODE_MAP && i < map->count; i++) {
        g_auto(GStrv) words =
            map->items[i]->kind == NODE_LIST ? node_to_strings(map->items[i], "", NULL) : NULL;
        if (words)
            json_object_set_new(json, map->keys[i]->text, json_from_arguments((const char *const *)words));
    }
    return json;
}

void counterexample_save(const test_case *failure, const char *folder, outcome *result)
{
    g_autofree char *home = g_canonicalize_filename(failure->plan->folder, NULL);
    g_autofree char *saved_in = g_canonicalize_filename(folder, NULL);
    g_autofree char *path = g_build_filename(folder, "case.json", NULL);
    g_autoptr(json_t) description =
        json_pack("{si,so,ss,so,so,so}", "format_version", COUNTEREXAMPLE_FORMAT, "name",
                  json_from_text(failure->plan->name), "relation", result->relation, "subject_folder",
                  json_from_bytes(home), "saved_in", json_from_bytes(saved_in), "error",
                  json_from_text(failure->error ? failure->error->message : NULL));
    g_autoptr(GError) error = NULL;
    if (!failure->check->method->save(failure, folder, description, &error) ||
        !json_write_file(path, description, &error)) {
        g_string_append_printf(result->display, "It could not be saved: %s\n", error->message);
        return;
    }
    json_object_set_new(result->evidence, "counterexample", json_from_text(folder));
    g_autofree char *argument = text_shell_word(folder);
    if (subject_can(failure->plan->subject, SUBJECT_IN_HOST))
        g_string_append_printf(result->display, "Saved for instar_replay in %s\n", folder);
    else
        result->replay = g_strconcat("instar replay ", *folder == '-' ? "./" : "", argument, NULL);
}

/* Where `home` is now, if it has moved together with the counterexample: the folder that held both has
 * another path, and all below it is as it was. Else NULL. */
static char *follow_move(const char *home, const char *saved_in, const char *folder)
{
    g_autofree char *was = g_strconcat(saved_in, "/", NULL);
    g_autofree char *home_was = g_strconcat(home, "/", NULL);
    size_t shared = 0;
    for (size_t i = 0; was[i] && was[i] == home_was[i]; i++)
        shared = was[i] == '/' ? i : shared;
    g_autofree char *now = g_canonicalize_filename(folder, NULL);
    if (!g_path_is_absolute(home) || !g_str_has_suffix(now, saved_in + shared))
        return NULL;
    now[strlen(now) - strlen(saved_in + shared)] = '\0';
    g_autofree char *moved = g_build_filename("/", now, home + shared, NULL);
    return g_file_test(moved, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&moved) : NULL;
}

static gboolean find_subject_folder(counterexample *saved, const char *written, GError **error)
{
    g_autofree char *home = json_restore_bytes(g_strdup(written));
    g_autofree char *saved_in = g_strdup(json_string_value(json_object_get(saved->json, "saved_in")));
    saved->subject_folder = saved_in ? follow_move(home, json_restore_bytes(saved_in), saved->folder) : NULL;
    if (!saved->subject_folder)
        saved->subject_folder = files_resolve(saved->folder, home);
    if (g_file_test(saved->subject_folder, G_FILE_TEST_IS_DIR))
        return TRUE;
    if (!g_path_is_absolute(home))
        return FAIL(error, ERROR_INPUT,
                    "%s: the subject's folder '%s' is gone; set subject_folder to where it is now",
                    saved->path, saved->subject_folder);
    saved->lost_folder = saved->subject_folder;
    saved->subject_folder = g_get_current_dir();
    return TRUE;
}

static gboolean read_description(counterexample *saved, GError **error)
{
    const char *path = saved->path, *home;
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
    if (json_unpack_ex(saved->json, &cause, 0, "{ss,ss,ss,s?s}", "name", &saved->name, "relation",
                       &saved->relation, "subject_folder", &home, "kind", &saved->kind))
        return DAMAGED(error, path, cause.text);
    return find_subject_folder(saved, home, error);
}

counterexample *counterexample_open(const char *folder, GError **error)
{
    g_autoptr(counterexample) saved = g_new(counterexample, 1);
    *saved =
        (counterexample){ .folder = g_strdup(folder), .path = g_build_filename(folder, "case.json", NULL) };
    return read_description(saved, error) ? g_steal_pointer(&saved) : NULL;
}

void counterexample_free(counterexample *saved)
{
    if (!saved)
        return;
    json_decref(saved->json);
    g_free(saved->folder);
    g_free(saved->path);
    g_free(saved->subject_folder);
    g_free(saved->lost_folder);
    g_free(saved);
}
