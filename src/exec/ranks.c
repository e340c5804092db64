#include "exec/ranks.h"

#include <dlfcn.h>
#include <string.h>

#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/launcher.h"
#include "base/text.h"
#include "exec/rank_messages.h"

/* mpirun kills the other ranks as soon as one has ended, and the leader has a report to write. */
enum { GRACE_SECONDS = 2 };

static const transport *load_transport(GError **error)
{
    g_autofree char *path = files_find_companion(TRANSPORT_MODULE);
    /* Open MPI's own plugins look for its symbols among the global ones. */
    void *module = path ? dlopen(path, RTLD_NOW | RTLD_GLOBAL) : NULL;
    const transport *mpi = module ? dlsym(module, TRANSPORT_SYMBOL) : NULL;
    if (!mpi)
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT,
                    "Instar was started as one of %u ranks, but cannot use MPI (%s); start one process, or "
                    "install MPI's headers and build Instar again",
                    launcher_n_ranks(), path ? dlerror() : "it was built without " TRANSPORT_MODULE);
    return mpi;
}

rank_group *ranks_join(notice_function notice, GError **error)
{
    rank_group group = { .mpi = load_transport(error), .notice = notice };
    if (!group.mpi)
        return NULL;
    if (!group.mpi->start(&group.place)) {
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT,
                    "this MPI library lacks MPI_THREAD_SERIALIZED; build Instar with another");
    } else if ((unsigned)group.place.n_ranks != launcher_n_ranks()) {
        g_set_error(error, INSTAR_ERROR, ERROR_INPUT,
                    "Instar was started as one of %u ranks, but its MPI library sees %d; use that library's "
                    "own mpirun, or srun --mpi=pmix",
                    launcher_n_ranks(), group.place.n_ranks);
    } else {
        group.members = g_new0(rank_member, group.place.n_ranks);
        return g_memdup2(&group, sizeof group);
    }
    group.mpi->stop();
    return NULL;
}

gboolean ranks_is_leader(const rank_group *group)
{
    return !group || group->place.rank == LEADER;
}

unsigned ranks_n_cpus(const rank_group *group)
{
    return group->place.n_cpus;
}

unsigned ranks_n_threads(const rank_group *group)
{
    return group->n_threads;
}

static gboolean admit(rank_group *group, const rank_message *hello, fingerprint *inputs, GError **error)
{
    if (hello->kind != MESSAGE_HELLO)
        return FAIL(error, ERROR_INPUT, "rank %d: %s", hello->from,
                    hello->size ? hello->body : "it ran nothing; give every rank the same arguments");
    g_autoptr(json_t) theirs = json_loads(hello->body, 0, NULL);
    g_autofree char *difference = fingerprint_difference(inputs, theirs);
    if (difference)
        return FAIL(error, ERROR_INPUT,
                    "rank %d differs from rank 0 in this: %s; every rank needs the same arguments and files",
                    hello->from, difference);
    group->members[hello->from].n_threads = hello->number;
    group->n_threads += hello->number;
    return TRUE;
}

static gboolean admit_all(rank_group *group, fingerprint *inputs, unsigned n_threads, GError **error)
{
    group->members[LEADER].n_threads = group->n_threads = n_threads;
    g_autoptr(GError) refusal = NULL;
    for (int rank = 1; rank < group->place.n_ranks; rank++) {
        g_auto(rank_message) hello = { 0 };
        if (ranks_receive(group, rank, &hello) && (refusal || !admit(group, &hello, inputs, &refusal)))
            ranks_dismiss(group, &hello);
    }
    for (int rank = 1; rank < group->place.n_ranks; rank++)
        if (group->members[rank].n_threads)
            ranks_send(group, rank, refusal ? MESSAGE_DISMISSED : MESSAGE_WELCOME, group->n_threads, "", 0);
    if (!refusal)
        return interrupt_check(error);
    g_propagate_error(error, g_steal_pointer(&refusal));
    return FALSE;
}

gboolean ranks_agree(rank_group *group, fingerprint *inputs, unsigned n_threads, GError **error)
{
    if (ranks_is_leader(group))
        return admit_all(group, inputs, n_threads, error);
    g_autofree char *text = json_to_text(inputs);
    g_auto(rank_message) answer = { 0 };
    if (!ranks_ask(group, MESSAGE_HELLO, n_threads, text, strlen(text), &answer))
        return FAIL(error, ERROR_INPUT, "rank 0 has refused to start");
    group->n_threads = answer.number;
    return TRUE;
}

void ranks_tell_shares(const rank_group *group)
{
    for (int rank = 0; rank < group->place.n_ranks; rank++) {
        const rank_member *member = &group->members[rank];
        group->notice("Rank %d did %zu run%s with -j %u.", rank, member->n_runs, text_plural(member->n_runs),
                      member->n_threads);
    }
}

static void see_workers_off(rank_group *group)
{
    for (int rank = 1; rank < group->place.n_ranks; rank++) {
        while (!group->members[rank].has_left) {
            g_auto(rank_message) message = { 0 };
            if (!ranks_receive(group, rank, &message))
                return;
            ranks_dismiss(group, &message);
        }
    }
}

void ranks_leave(rank_group *group, const char *excuse)
{
    if (!group)
        return;
    if (ranks_is_leader(group))
        see_workers_off(group);
    else
        ranks_send(group, LEADER, MESSAGE_LEAVING, 0, excuse ? excuse : "", excuse ? strlen(excuse) : 0);
    if (interrupt_signal()) {
        g_usleep(ranks_is_leader(group) ? 0 : GRACE_SECONDS * G_USEC_PER_SEC);
        group->mpi->end_job(128 + interrupt_signal());
    }
    group->mpi->stop();
    g_free(group->members);
    g_free(group);
}
