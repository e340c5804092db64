/* Nothing here waits for another rank, since MPI would spin on a CPU that a run needs, and not see Ctrl-C. A
 * failed call ends the job, as is MPI's default. */
#include "exec/mpi/transport.h"

#include <mpi.h>

#include "base/system.h"

static MPI_Request sending = MPI_REQUEST_NULL;

/* Each CPU is divided among the ranks of this host that may run on it. */
static unsigned fair_share(void)
{
    int mine[SYSTEM_MAX_CPUS], n_users[SYSTEM_MAX_CPUS];
    system_allowed_cpus(mine);
    MPI_Comm host;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Allreduce(mine, n_users, SYSTEM_MAX_CPUS, MPI_INT, MPI_SUM, host);
    MPI_Comm_free(&host);
    double share = 1e-9; /* So that three thirds make one. */
    for (int cpu = 0; cpu < SYSTEM_MAX_CPUS; cpu++)
        share += mine[cpu] ? 1.0 / n_users[cpu] : 0;
    return MAX(1, (unsigned)share);
}

static gboolean start(transport_place *out)
{
    int threading;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &out->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &out->n_ranks);
    out->n_cpus = fair_share();
    return threading >= MPI_THREAD_SERIALIZED;
}

static void start_sending(int to, const void *bytes, size_t size)
{
    MPI_Isend(bytes, (int)size, MPI_BYTE, to, 0, MPI_COMM_WORLD, &sending);
}

static gboolean is_sent(void)
{
    int done;
    MPI_Test(&sending, &done, MPI_STATUS_IGNORE);
    return done;
}

static GBytes *receive(int *from)
{
    const int source = *from == TRANSPORT_ANY_RANK ? MPI_ANY_SOURCE : *from;
    int waiting = FALSE, size;
    MPI_Status status;
    /* The first look may only fetch what has arrived, for the second to find. */
    for (int look = 0; look < 2 && !waiting; look++)
        MPI_Iprobe(source, 0, MPI_COMM_WORLD, &waiting, &status);
    if (!waiting)
        return NULL;
    MPI_Get_count(&status, MPI_BYTE, &size);
    void *bytes = g_malloc(size);
    *from = status.MPI_SOURCE;
    MPI_Recv(bytes, size, MPI_BYTE, *from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return g_bytes_new_take(bytes, size);
}

static void stop(void)
{
    MPI_Finalize();
}

static void end_job(int exit_code)
{
    MPI_Abort(MPI_COMM_WORLD, exit_code);
}

const transport instar_transport = { start, start_sending, is_sent, receive, stop, end_job };
