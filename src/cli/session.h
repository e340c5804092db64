/* What surrounds the work of a command: its journal, and the other MPI ranks. A process has one session. */
#pragma once

#include "engine/suite.h"

/* Joins the other ranks, if a launcher started several. Sets *n_cpus to those that this process should use.
 */
gboolean session_join(unsigned *n_cpus, GError **error);

/* FALSE on every rank but the one that reports and writes files. */
gboolean session_leads(void);

/* Prints a message to stderr. Another rank's goes to the leader instead, in case it has need of it. */
void session_complain(const char *message);

typedef struct {
    const char *name, *command, *output_folder;
    const config *file;
    fingerprint *inputs;
    gboolean resume, verbose;
} session_work;

/* Call when the config has been checked, before anything trains. Gives the executor its journal and ranks. */
gboolean session_begin(const session_work *work, executor *means, GError **error);

/* The reports were written. Unless one of the outcomes is an ERROR, nothing is then left to resume. */
void session_reported(const findings *found);

/* Takes and returns the exit code. */
int session_end(int code);
