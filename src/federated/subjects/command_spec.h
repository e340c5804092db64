/* The {spec} of the user's own program. */
#pragma once

#include "federated/subjects/array_files.h"

/* As JSON text, to free with g_free. Writes the arrays that it names, unless `files` has them. */
char *command_spec_text(const run_spec *spec, array_files *files, GError **error);
