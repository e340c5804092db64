/* The user's own program: it reads {spec}, trains, and writes {result}. */
#include <pthread.h>
#include <stdatomic.h>

#include "base/process.h"
#include "federated/subjects/array_files.h"
#include "federated/subjects/command_result.h"
#include "federated/subjects/framework.h"

typedef struct {
    array_files *files;
    pthread_rwlock_t turn; /* Shared by runs that may overlap. */
    atomic_bool one_at_a_time;
} command_state;

static gboolean check_command(const run_spec *spec, GError **error)
{
    const config_node *node = spec->keys[KEY_COMMAND].node;
    if (!node)
        return FAIL_AT(
            run_spec_where(spec, KEY_FRAMEWORK), error,
            "framework 'command' needs one, such as command: [python3, my_fl.py, \"{spec}\", \"{result}\"]");
    g_auto(GStrv) argv = node_to_strings(node, "command", error);
    for (const char *const *needed = NAMES("{spec}", "{result}"); argv && *needed; needed++)
        if (!process_has_placeholder((const char *const *)argv, *needed))
            return FAIL_AT(node, error, "command needs \"%s\" among its arguments", *needed);
    return argv != NULL;
}

static json_t *describe_run(const run_spec *spec, array_files *files, GError **error)
{
    g_autoptr(json_t) description = run_spec_to_json(spec);
    json_t *clients = json_array();
    json_object_set_new(description, "clients", clients);
    for (const client *holder = spec->clients; holder != spec->clients + spec->n_clients; holder++) {
        json_t *entry =
            array_files_get(files, spec->data, &spec->data->train, holder->rows, holder->n_rows, error);
        if (!entry)
            return NULL;
        json_object_set_new(entry, "id", json_integer(holder->id));
        json_array_append_new(clients, entry);
    }
    json_t *test = array_files_get(files, spec->data, &spec->data->test, NULL, spec->n_test_rows, error);
    if (!test)
        return NULL;
    json_object_set_new(description, "test", test);
    json_object_set_new(description, "num_classes", json_integer(spec->data->classes));
    if (!spec->keys[KEY_PARAMS].set)
        json_object_set_new(description, "params", json_object());
    return g_steal_pointer(&description);
}

/* Sets *strayed if the weights lie outside the run's own folder. */
static output_writer *run_once(const test_subject *self, const run_request *request,
                               const json_t *description, gboolean *strayed, GError **error)
{
    const run_spec *spec = request->spec;
    g_autoptr(scratch_folder) scratch = scratch_new(error);
    if (!scratch)
        return NULL;
    g_autofree char *spec_path = scratch_path(scratch, "spec.json");
    g_autofree char *result_path = scratch_path(scratch, "result.json");
    g_auto(GStrv) written = node_to_strings(spec->keys[KEY_COMMAND].node, "command", NULL);
    g_auto(GStrv) argv = process_fill_placeholders((const char *const *)written,
                                                   NAMES("{spec}", spec_path, "{result}", result_path));
    const process_options options = { .argv = (const char *const *)argv,
                                      .folder = self->folder,
                                      .scratch = scratch->path,
                                      .memory_limit = self->options->memory_limit,
                                      .answer_file = result_path,
                                      .answer_limit = COMMAND_RESULT_MAX_BYTES };
    g_autoptr(result_writer) writer = result_writer_new(request->with_weights);
    if (!json_write_file(spec_path, description, error) ||
        !process_run(&options, subject_timeout(self, spec->keys[KEY_TIMEOUT].real), NULL, error))
        return NULL;

    g_autoptr(GError) flaw = NULL;
    g_autoptr(json_t) answer = command_result_read(result_path, &flaw);
    const char *weights_path = json_string_value(json_object_get(answer, "weights"));
    *strayed = weights_path && !g_str_has_prefix(weights_path, scratch->path);
    const gboolean sound =
        answer && command_result_collect(answer, self->folder, spec->n_rounds, writer, &flaw);
    return result_writer_finish(writer, sound ? NULL : flaw->message);
}

/* A program that saves its weights under a fixed name would overwrite those of a run beside it, and two
 * models would then look equal. Such a run is done again alone, and so are all later ones. */
static output_writer *run(test_subject *self, const test_input *input, run_context *context, GError **error)
{
    const run_request *request = (const run_request *)input;
    command_state *state = self->state;
    g_autoptr(json_t) description = describe_run(request->spec, state->files, error);
    if (!description)
        return NULL;
    gboolean strayed = FALSE;
    if (!state->one_at_a_time && thread_pool_size(context->executor->pool) > 1) {
        pthread_rwlock_rdlock(&state->turn);
        output_writer *result = run_once(self, request, description, &strayed, error);
        pthread_rwlock_unlock(&state->turn);
        if (!strayed)
            return result;
        g_byte_array_unref(result);
        state->one_at_a_time = TRUE;
    }
    pthread_rwlock_wrlock(&state->turn);
    output_writer *result = run_once(self, request, description, &strayed, error);
    pthread_rwlock_unlock(&state->turn);
    if (!strayed || !context->executor->ranks)
        return result;
    g_byte_array_unref(result);
    node_set_error(
        request->spec->keys[KEY_COMMAND].node, error,
        "under MPI, the command must save its weights in {result}'s folder, or ranks would overwrite "
        "each other's");
    return NULL;
}

static const config_node *users_code(const run_spec *spec)
{
    return spec->keys[KEY_COMMAND].node;
}

static gboolean start(test_subject *self, GError **error)
{
    const command_state state = { array_files_new(error), PTHREAD_RWLOCK_INITIALIZER, FALSE };
    self->state = state.files ? g_memdup2(&state, sizeof state) : NULL;
    return self->state != NULL;
}

static void stop(test_subject *self)
{
    if (self->state)
        array_files_free(((command_state *)self->state)->files);
    g_free(self->state);
}

const framework_def framework_command = {
    .base.name = "command",
    .base.summary = "Your own program, which reads {spec} and writes {result}.",
    .base.capabilities = SUBJECT_OWNS_MODEL,
    .takes_command = TRUE,
    .takes_params = TRUE,
    .check = check_command,
    .users_code = users_code,
    .base.start = start,
    .base.stop = stop,
    .base.run = run,
};
