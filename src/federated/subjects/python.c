/* The user's own Python function or script. A worker holds the installed modules that it imports, and forks
 * a child for each run.
 *
 * There are two requests (see exec/protocol.h), and their results are empty, since the child writes {result}.
 * python/instar/adapters/program is the other end.
 *
 *   function FOLDER FILE:NAME SPEC RESULT
 *   script FOLDER FILE ARGUMENT... */
#include "exec/worker_pool.h"
#include "federated/subjects/own_program.h"

typedef struct {
    own_program *program;
    worker_pool *workers;
} python_state;

static gboolean check_python(const run_spec *spec, GError **error)
{
    const config_node *function = spec->keys[KEY_FUNCTION].node, *script = spec->keys[KEY_SCRIPT].node;
    if (function && script)
        return FAIL_AT(script, error, "framework 'python' takes a function or a script, not both");
    if (script)
        return own_program_check_arguments(spec, KEY_SCRIPT, error);
    if (!function)
        return FAIL_AT(run_spec_where(spec, KEY_FRAMEWORK), error,
                       "framework 'python' needs function: \"my_fl.py:train\", or script: [my_fl.py, "
                       "\"{spec}\", \"{result}\"]");
    return (function->kind == NODE_SCALAR &&
            g_regex_match_simple("^.+\\.py:\\w+\\z", function->text, 0, 0)) ||
           FAIL_AT(function, error, "function needs a file and a name, such as \"my_fl.py:train\"");
}

static const config_node *users_code(const run_spec *spec)
{
    return spec->keys[spec->keys[KEY_SCRIPT].node ? KEY_SCRIPT : KEY_FUNCTION].node;
}

static GString *make_message(const run_spec *spec, const run_files *files)
{
    const config_node *function = spec->keys[KEY_FUNCTION].node;
    if (function)
        return protocol_message_new("function",
                                    NAMES(files->folder, function->text, files->spec, files->result));
    g_auto(GStrv) argv = own_program_arguments(spec, KEY_SCRIPT, files);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_ptr_array_add(words, (char *)files->folder);
    for (char **word = argv; *word; word++)
        g_ptr_array_add(words, *word);
    g_ptr_array_add(words, NULL);
    return protocol_message_new("script", (const char *const *)words->pdata);
}

static gboolean launch(const test_subject *self, const run_spec *spec, const run_files *files, GError **error)
{
    const python_state *state = self->state;
    g_autoptr(worker) forker = worker_pool_take(state->workers, error);
    if (!forker)
        return FALSE;
    g_autoptr(GString) message = make_message(spec, files);
    if (worker_ask(forker, message, subject_timeout(self, spec->keys[KEY_TIMEOUT].real), error))
        return TRUE;
    return g_error_matches(*error, INSTAR_ERROR, ERROR_INPUT) && node_locate_error(users_code(spec), error);
}

static output_writer *run(test_subject *self, const test_input *input, run_context *context, GError **error)
{
    const python_state *state = self->state;
    return own_program_run(state->program, self, (const run_request *)input, context, error);
}

static gboolean start(test_subject *self, GError **error)
{
    python_state *state = self->state = g_new(python_state, 1);
    state->workers = worker_pool_new(&(worker_pool_options){
        .name = self->def->name,
        .program.python_adapter = "program",
        .folder = self->folder,
        .memory_limit = self->options->memory_limit,
        .max_workers = subject_n_threads(self),
    });
    state->program = own_program_new(launch, error);
    return state->program != NULL;
}

static void stop(test_subject *self)
{
    python_state *state = self->state;
    worker_pool_free(state->workers);
    own_program_free(state->program);
    g_free(state);
}

const framework_def framework_python = {
    .base.name = "python",
    .base.summary = "Your own Python function or script, with its imports loaded once.",
    .base.capabilities = SUBJECT_OWNS_MODEL,
    .base.uses_python = TRUE,
    .takes_python = TRUE,
    .takes_params = TRUE,
    .check = check_python,
    .users_code = users_code,
    .base.start = start,
    .base.stop = stop,
    .base.run = run,
};
