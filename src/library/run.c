#include "base/text.h"
#include "library/call.h"
#include "library/open_suite.h"
#include "library/results.h"

static const instar_options defaults = INSTAR_OPTIONS_INIT;

static gboolean check_options_given(const instar_options *options, GError **error)
{
    if (options->version != defaults.version)
        return FAIL(error, ERROR_INPUT,
                    "the options are of version %u, which this libinstar does not know; start them from "
                    "INSTAR_OPTIONS_INIT",
                    options->version);
    if (options->jobs > THREAD_POOL_MAX)
        return FAIL(error, ERROR_INPUT, "jobs must be at most %d", THREAD_POOL_MAX);
    return !options->output_folder || reports_prepare_folder(options->output_folder, "output_folder", error);
}

static unsigned count_threads(const instar_options *options)
{
    if (options->fit_predict && !(options->abilities & INSTAR_THREAD_SAFE))
        return 1;
    return options->jobs ? options->jobs : MIN(thread_pool_allowed_cpus(), THREAD_POOL_MAX);
}

/* `path` is what the program's `command` would take to do the same, or NULL. */
static instar_results *test_suite(const suite *checked, const instar_options *options, const char *command,
                                  const char *path, GError **error)
{
    g_autoptr(thread_pool) pool = thread_pool_new(count_threads(options));
    const test_options how = { .executor = &(executor){ .pool = pool },
                               .output_folder = options->output_folder,
                               .host = options->fit_predict ? options : NULL };
    g_autoptr(findings) found = checked->test(checked, &how, error);
    if (!found)
        return NULL;
    g_autofree char *word = path && !options->fit_predict ? text_shell_word(path) : NULL;
    g_autofree char *head = word ? g_strdup_printf("instar %s %s", command, word) : NULL;
    const invocation called = { .head = head, .tail = options->strict ? " --strict" : "", .only = "" };
    const report_source source = { found, options->strict != 0, head ? &called : NULL };
    return !options->output_folder || reports_write(&source, options->output_folder, error)
               ? results_new(g_steal_pointer(&found), &source)
               : NULL;
}

static instar_results *run(const instar_config *loaded, const instar_options *options, GError **error)
{
    if (!check_options_given(options, error))
        return NULL;
    if (options->fit_predict && !node_get(loaded->file->root, "subject")) {
        node_set_error(loaded->file->root, error,
                       "this config is federated, so fit_predict would go untested; a config for it has "
                       "'subject: {callback: NAME}'");
        return NULL;
    }
    g_autoptr(suite) checked = open_suite(loaded->file, &(suite_options){ 0 }, error);
    return checked ? test_suite(checked, options, "metamorphic", loaded->path, error) : NULL;
}

static instar_results *replay(const char *folder, const instar_options *options, GError **error)
{
    g_autoptr(suite) checked = check_options_given(options, error) ? open_replay(folder, error) : NULL;
    return checked ? test_suite(checked, options, "replay", folder, error) : NULL;
}

instar_status instar_run(instar_results **out, const instar_config *loaded, const instar_options *options,
                         instar_error *error)
{
    library_call call = library_call_begin();
    *out = call.failure ? NULL : run(loaded, options ? options : &defaults, &call.failure);
    return library_call_end(&call, error);
}

instar_status instar_replay(instar_results **out, const char *folder, const instar_options *options,
                            instar_error *error)
{
    library_call call = library_call_begin();
    *out = call.failure ? NULL : replay(folder, options ? options : &defaults, &call.failure);
    return library_call_end(&call, error);
}
