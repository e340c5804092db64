/* The user's own program, in any language, started anew for each run. */
#include "base/process.h"
#include "federated/subjects/command_result.h"
#include "federated/subjects/own_program.h"

static gboolean check_command(const run_spec *spec, GError **error)
{
    if (!spec->keys[KEY_COMMAND].node)
        return FAIL_AT(
            run_spec_where(spec, KEY_FRAMEWORK), error,
            "framework 'command' needs one, such as command: [python3, my_fl.py, \"{spec}\", \"{result}\"]");
    return own_program_check_arguments(spec, KEY_COMMAND, error);
}

static gboolean launch(const test_subject *self, const run_spec *spec, const run_files *files, GError **error)
{
    g_auto(GStrv) argv = own_program_arguments(spec, KEY_COMMAND, files);
    const process_options options = { .argv = (const char *const *)argv,
                                      .folder = self->folder,
                                      .scratch = files->folder,
                                      .memory_limit = self->options->memory_limit,
                                      .answer_file = files->result,
                                      .answer_limit = COMMAND_RESULT_MAX_BYTES };
    return process_run(&options, subject_timeout(self, spec->keys[KEY_TIMEOUT].real), NULL, error);
}

static output_writer *run(test_subject *self, const test_input *input, run_context *context, GError **error)
{
    return own_program_run(self->state, self, (const run_request *)input, context, error);
}

static const config_node *users_code(const run_spec *spec)
{
    return spec->keys[KEY_COMMAND].node;
}

static gboolean start(test_subject *self, GError **error)
{
    self->state = own_program_new(launch, error);
    return self->state != NULL;
}

static void stop(test_subject *self)
{
    own_program_free(self->state);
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
