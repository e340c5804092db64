/* Finds what the results of a config depend on, apart from its flags. */
#pragma once

#include "config/config.h"
#include "exec/fingerprint.h"

/* Adds Instar itself, the config and the files that it names. For a subject outside Instar, also its program
 * or interpreter, the installed packages, and the code in its folders. FALSE if one of those folders was too
 * large to look at whole. */
gboolean inputs_add(fingerprint *parts, const config *file, const char *output_folder);
