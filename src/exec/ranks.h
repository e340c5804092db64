/* The processes that mpirun or srun started. All make the same plans. Rank 0 leads: it hands out the runs of
 * each wave, and then gives every rank all the results, from which they plan the next. */
#pragma once

#include "exec/journal.h"

typedef struct rank_group rank_group;

/* For a process that is one of several: see launcher_n_ranks. ERROR_INPUT if MPI cannot be used. */
rank_group *ranks_join(notice_function notice, GError **error);

gboolean ranks_is_leader(const rank_group *group); /* Also for NULL. */

/* This rank's fair share of its host's CPUs. */
unsigned ranks_n_cpus(const rank_group *group);

/* Comes before any wave. ERROR_INPUT if some rank has other inputs, or has left. */
gboolean ranks_agree(rank_group *group, fingerprint *inputs, unsigned n_threads, GError **error);

/* Of all the ranks together. */
unsigned ranks_n_threads(const rank_group *group);

/* For the leader: a notice of each rank's threads and runs. */
void ranks_tell_shares(const rank_group *group);

/* Waits for the others or, after a signal, ends them all. The leader shows `excuse`, which may be NULL, if it
 * still needed this rank. Accepts a NULL group. */
void ranks_leave(rank_group *group, const char *excuse);
