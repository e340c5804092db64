#include "federated/subjects/own_program.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/files.h"
#include "base/process.h"
#include "federated/subjects/command_result.h"
#include "federated/subjects/command_spec.h"

struct own_program {
    program_launcher *launch;
    array_files *files;
    pthread_rwlock_t turn; /* Shared by runs that may overlap. */
    atomic_bool one_at_a_time;
};

own_program *own_program_new(program_launcher *launch, GError **error)
{
    const own_program program = { launch, array_files_new(error), PTHREAD_RWLOCK_INITIALIZER, FALSE };
    return program.files ? g_memdup2(&program, sizeof program) : NULL;
}

void own_program_free(own_program *program)
{
    if (program)
        array_files_free(program->files);
    g_free(program);
}

gboolean own_program_check_arguments(const run_spec *spec, run_key key, GError **error)
{
    const config_node *node = spec->keys[key].node;
    g_auto(GStrv) argv = node_to_strings(node, run_keys[key].name, error);
    for (const char *const *needed = NAMES("{spec}", "{result}"); argv && *needed; needed++)
        if (!process_has_placeholder((const char *const *)argv, *needed))
            return FAIL_AT(node, error, "%s needs \"%s\" among its arguments", run_keys[key].name, *needed);
    return argv != NULL;
}

char **own_program_arguments(const run_spec *spec, run_key key, const run_files *files)
{
    g_auto(GStrv) written = node_to_strings(spec->keys[key].node, run_keys[key].name, NULL);
    return process_fill_placeholders((const char *const *)written,
                                     NAMES("{spec}", files->spec, "{result}", files->result));
}

typedef struct {
    const own_program *program;
    const test_subject *subject;
    const run_request *request;
    const char *spec_text;
    gboolean among_ranks;
    gboolean strayed; /* The last try saved an array outside the run's own folder. */
} program_run;

static gboolean lies_outside(const program_run *run, const json_t *answer, const char *key,
                             const char *folder)
{
    g_autofree char *path = command_result_path(answer, key, run->subject->folder);
    return path && !g_str_has_prefix(path, folder);
}

static output_writer *run_once(program_run *run, GError **error)
{
    const run_spec *spec = run->request->spec;
    run->strayed = FALSE;
    g_autoptr(scratch_folder) scratch = scratch_new(error);
    if (!scratch)
        return NULL;
    g_autofree char *spec_path = scratch_path(scratch, "spec.json");
    g_autofree char *result_path = scratch_path(scratch, "result.json");
    g_autoptr(result_writer) writer = result_writer_new(run->request->with_weights);
    if (!files_write_scratch(spec_path, run->spec_text, strlen(run->spec_text), error) ||
        !run->program->launch(run->subject, spec, &(run_files){ scratch->path, spec_path, result_path },
                              error))
        return NULL;

    g_autoptr(GError) flaw = NULL;
    g_autoptr(json_t) answer = command_result_read(result_path, &flaw);
    /* Ranks cannot take turns, and uploads that another may have overwritten are worse than none. */
    if (!run->request->with_weights ||
        (run->among_ranks && lies_outside(run, answer, "uploads", scratch->path)))
        json_object_del(answer, "uploads");
    run->strayed = lies_outside(run, answer, "weights", scratch->path) ||
                   lies_outside(run, answer, "uploads", scratch->path);
    const gboolean sound =
        answer && command_result_collect(answer, run->subject->folder, spec->n_rounds, writer, &flaw);
    return result_writer_finish(writer, sound ? NULL : flaw->message);
}

/* A program that saves its weights under a fixed name would overwrite those of a run beside it, and two
 * models would then look equal. Such a run is done again alone, and so are all later ones. */
output_writer *own_program_run(own_program *program, const test_subject *subject, const run_request *request,
                               const run_context *context, GError **error)
{
    const run_spec *spec = request->spec;
    g_autofree char *spec_text = command_spec_text(spec, program->files, error);
    if (!spec_text)
        return NULL;
    program_run run = { program, subject, request, spec_text,
                        .among_ranks = context->executor->ranks != NULL };
    if (!program->one_at_a_time && thread_pool_size(context->executor->pool) > 1) {
        pthread_rwlock_rdlock(&program->turn);
        output_writer *result = run_once(&run, error);
        pthread_rwlock_unlock(&program->turn);
        if (!run.strayed)
            return result;
        g_byte_array_unref(result);
        program->one_at_a_time = TRUE;
    }
    pthread_rwlock_wrlock(&program->turn);
    output_writer *result = run_once(&run, error);
    pthread_rwlock_unlock(&program->turn);
    if (!run.strayed || !run.among_ranks)
        return result;
    g_byte_array_unref(result);
    node_set_error(spec->framework->users_code(spec), error,
                   "under MPI, the command must save its weights in {result}'s folder, or ranks would "
                   "overwrite each other's");
    return NULL;
}
