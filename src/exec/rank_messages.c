#include "exec/rank_messages.h"

#include <string.h>

#include "base/interrupt.h"

enum { LEAST_NAP_MICROSECONDS = 20, MOST_NAP_MICROSECONDS = 2000, WAIT_PER_NAP = 8 };

typedef struct {
    uint64_t kind, number, size;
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

/* Takes `piece`. */
static gboolean send_piece(rank_group *group, int to, GString *piece)
{
    group->mpi->send(to, piece->str, piece->len);
    for (const gint64 since = g_get_monotonic_time(); !group->mpi->is_sent(); nap(since))
        if (interrupt_signal())
            return FALSE; /* MPI may still read it. */
    g_string_free(piece, TRUE);
    return TRUE;
}

gboolean ranks_send(rank_group *group, int to, message_kind kind, uint64_t number, const void *body,
                    size_t size)
{
    const message_head head = { kind, number, size };
    for (size_t done = 0; done == 0 || done < size; done += MESSAGE_PIECE_BYTES) {
        if (interrupt_signal())
            return FALSE;
        GString *piece = g_string_new_len((const char *)&head, done ? 0 : sizeof head);
        if (size)
            g_string_append_len(piece, (const char *)body + done,
                                (gssize)MIN(size - done, MESSAGE_PIECE_BYTES));
        if (!send_piece(group, to, piece))
            return FALSE;
    }
    return TRUE;
}

static GBytes *receive_piece(rank_group *group, int *from)
{
    GBytes *piece = NULL;
    for (const gint64 since = g_get_monotonic_time();
         !interrupt_signal() && !(piece = group->mpi->receive(from));)
        nap(since);
    return piece;
}

/* MPI keeps the order of one sender's pieces. */
gboolean ranks_receive(rank_group *group, int from, rank_message *out)
{
    g_autoptr(GBytes) first = receive_piece(group, &from);
    if (!first)
        return FALSE;
    const message_head *head = g_bytes_get_data(first, NULL);
    g_autofree char *body = g_malloc(head->size + 1);
    memcpy(body, head + 1, MIN(head->size, MESSAGE_PIECE_BYTES));
    for (size_t done = MESSAGE_PIECE_BYTES; done < head->size; done += MESSAGE_PIECE_BYTES) {
        g_autoptr(GBytes) piece = receive_piece(group, &from);
        if (!piece)
            return FALSE;
        memcpy(body + done, g_bytes_get_data(piece, NULL), g_bytes_get_size(piece));
    }
    body[head->size] = '\0';
    *out = (rank_message){ from, head->kind, head->number, body, head->size, NULL };
    out->storage = g_bytes_new_take(g_steal_pointer(&body), head->size);
    return TRUE;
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
