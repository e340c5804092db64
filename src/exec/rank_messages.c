#include "exec/rank_messages.h"

#include "base/interrupt.h"

enum { LEAST_NAP_MICROSECONDS = 20, MOST_NAP_MICROSECONDS = 2000, WAIT_PER_NAP = 8 };

typedef struct {
    uint64_t kind, number;
} message_head;

/* Naps grow with the wait, so they add little to a short one and cost little in a long one. */
static void nap(gint64 waiting_since)
{
    const gint64 share = (g_get_monotonic_time() - waiting_since) / WAIT_PER_NAP;
    g_usleep(CLAMP(share, LEAST_NAP_MICROSECONDS, MOST_NAP_MICROSECONDS));
}

void rank_message_clear(rank_message *message)
{
    g_clear_pointer(&message->storage, g_bytes_unref);
}

gboolean ranks_send(rank_group *group, int to, message_kind kind, uint64_t number, const void *body,
                    size_t size)
{
    if (interrupt_signal())
        return FALSE;
    const message_head head = { kind, number };
    g_autoptr(GString) bytes = g_string_new_len((const char *)&head, sizeof head);
    g_string_append_len(bytes, body, (gssize)size);
    group->mpi->send(to, bytes->str, bytes->len + 1);
    for (const gint64 since = g_get_monotonic_time(); !group->mpi->is_sent(); nap(since)) {
        if (interrupt_signal()) {
            bytes = NULL; /* MPI may still read them. */
            return FALSE;
        }
    }
    return TRUE;
}

gboolean ranks_receive(rank_group *group, int from, rank_message *out)
{
    for (const gint64 since = g_get_monotonic_time(); !interrupt_signal(); nap(since)) {
        GBytes *storage = group->mpi->receive(&from);
        if (!storage)
            continue;
        size_t size;
        const message_head *head = g_bytes_get_data(storage, &size);
        *out = (rank_message){
            from, head->kind, head->number, (const char *)(head + 1), size - sizeof *head - 1, storage
        };
        return TRUE;
    }
    return FALSE;
}

gboolean ranks_ask(rank_group *group, message_kind kind, uint64_t number, const void *body, size_t size,
                   rank_message *answer)
{
    if (group->dismissed || !ranks_send(group, LEADER, kind, number, body, size) ||
        !ranks_receive(group, LEADER, answer))
        return FALSE;
    group->dismissed = answer->kind == MESSAGE_DISMISSED;
    return !group->dismissed;
}

void ranks_dismiss(rank_group *group, const rank_message *message)
{
    rank_member *sender = &group->members[message->from];
    sender->n_threads = 0;
    sender->has_left = message->kind == MESSAGE_LEAVING;
    if (!sender->has_left)
        ranks_send(group, message->from, MESSAGE_DISMISSED, 0, "", 0);
}
