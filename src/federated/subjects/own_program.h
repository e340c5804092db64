/* A run of the user's own program, however it is started: it reads {spec}, trains, and writes {result}. */
#pragma once

#include "federated/subjects/framework.h"

typedef struct own_program own_program;

/* The files of one run. */
typedef struct {
    const char *folder; /* It holds the other two, and goes when the run ends. */
    const char *spec, *result;
} run_files;

/* Runs the program to its end. Threads call it at once. */
typedef gboolean program_launcher(const test_subject *subject, const run_spec *spec, const run_files *files,
                                  GError **error);

own_program *own_program_new(program_launcher *launch, GError **error);
void own_program_free(own_program *program); /* Accepts NULL. */

/* Does the work of a framework's `run`. */
output_writer *own_program_run(own_program *program, const test_subject *subject, const run_request *request,
                               const run_context *context, GError **error);

/* Checks that the key, which is set, is a list of arguments with both placeholders. */
gboolean own_program_check_arguments(const run_spec *spec, run_key key, GError **error);

/* That list with its placeholders filled. Free with g_strfreev. */
char **own_program_arguments(const run_spec *spec, run_key key, const run_files *files);
