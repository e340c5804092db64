/* Calls the functions behind the user's own relations, in a worker of their own: so the subject may be of any
 * kind, and a mutant never changes its relations. The requests (see exec/protocol.h) are:
 *
 *   describe FILE:NAME          The result is JSON: the relation's name, expect, label and on.
 *   change FILE:NAME SEED TASK  Comes with a task (see subjects/adapter.h), of which only the rows to change
 * are filled. The result is the new cells; their labels, if they are training rows; and JSON with the
 * `values` that each column has gained, and the new `classes`. */
#pragma once

#include "config/node.h"
#include "tabular/problem.h"

typedef struct own_code own_code;

/* Starts nothing yet. `folder` is the config's, and `timeout` its seconds for one run. */
own_code *own_code_new(const char *folder, double timeout);
void own_code_free(own_code *code); /* Accepts NULL. */

json_t *own_code_describe(own_code *code, const char *target, GError **error);

/* What the function makes of the training rows, or else of the test rows. The result has the problem's
 * columns and classes, with any new values and classes after the old ones. */
data_table *own_code_change(own_code *code, const char *target, const problem *state, gboolean on_training,
                            uint64_t seed, GError **error);
