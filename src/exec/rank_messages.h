/* What ranks say to each other. A worker sends one message and waits; the leader only ever answers. So no two
 * ranks send to each other at once. For the engine's own use. */
#pragma once

#include "exec/mpi/transport.h"
#include "exec/ranks.h"

enum { LEADER = 0 };
enum { MESSAGE_PIECE_BYTES = 1 << 20 }; /* MPI counts bytes in an int, so a long message goes in pieces. */

typedef enum {
    /* From a worker: */
    MESSAGE_HELLO,   /* Its number of threads, and its fingerprint as JSON. */
    MESSAGE_ARRIVED, /* The digest of the wave that it has planned. */
    MESSAGE_DONE,    /* One run. The number says whether it is fit for the journal. */
    MESSAGE_LEAVING, /* Its excuse. There is no answer. */
    /* From the leader: */
    MESSAGE_WELCOME, /* The number of threads in all. */
    MESSAGE_WORK,    /* The indices of runs to do, as size_t. */
    MESSAGE_RESULTS, /* Some of the wave's runs. These follow the last answer until all have come. */
    MESSAGE_DISMISSED,
} message_kind;

typedef struct {
    int from;
    message_kind kind;
    uint64_t number;
    const char *body; /* Followed by a NUL. */
    size_t size;
    GBytes *storage;
} rank_message;

void rank_message_clear(rank_message *message);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(rank_message, rank_message_clear)

typedef struct {
    unsigned n_threads; /* 0 once it takes no more runs. */
    size_t n_runs;
    gboolean has_left;
} rank_member;

struct rank_group {
    const transport *mpi;
    transport_place place;
    notice_function notice;
    unsigned n_threads;
    gboolean dismissed;   /* Of a worker. */
    rank_member *members; /* Kept by the leader. */
};

/* Each is FALSE after a signal, and nothing more is then sent or received. */
gboolean ranks_send(rank_group *group, int to, message_kind kind, uint64_t number, const void *body,
                    size_t size);
gboolean ranks_receive(rank_group *group, int from, rank_message *out);

/* A worker's message and the leader's answer. Also FALSE if that, or an earlier one, dismisses it. */
gboolean ranks_ask(rank_group *group, message_kind kind, uint64_t number, const void *body, size_t size,
                   rank_message *answer);

/* The leader's answer to a message that it has no use for. */
void ranks_dismiss(rank_group *group, const rank_message *message);
