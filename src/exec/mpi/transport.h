/* All that Instar needs of MPI. It is a module, loaded only under a launcher, so that the program starts
 * without libmpi. One thread at a time may call it. */
#pragma once

#include <glib.h>

#define TRANSPORT_MODULE "instar-mpi.so"
#define TRANSPORT_SYMBOL "instar_transport"

enum { TRANSPORT_ANY_RANK = -1 };

typedef struct {
    int rank, n_ranks;
    unsigned n_cpus; /* This rank's fair share of the CPUs that it may run on. */
} transport_place;

typedef struct {
    /* FALSE if this MPI cannot be used from several threads in turn. */
    gboolean (*start)(transport_place *out);

    /* The bytes, of which there are at most G_MAXINT, must stay until `is_sent` is TRUE. */
    void (*send)(int to, const void *bytes, size_t size);
    gboolean (*is_sent)(void);

    /* NULL if no message is waiting. Sets *from to the sender. */
    GBytes *(*receive)(int *from);

    void (*stop)(void);
    void (*end_job)(int exit_code); /* Ends every rank. */
} transport;
