/* The messages between Instar and a worker, for every kind of subject. python/instar/worker/protocol.py and
 * adapters/WekaLearner.java are the other ends, and base/process.h carries the bytes.
 *
 * A message is a row of blocks. A block is 8 bytes of size and then that many bytes, with numbers in this
 * machine's byte order. In a block of texts, a NUL ends each text. A message starts with a block of texts:
 *
 *   From Instar   NAME ARGUMENT...   A request. Each kind of subject defines its own.
 *                 answer             The answer to a call, which is in the next block.
 *
 *   From a worker result ""          The request succeeded, and the other blocks hold its result.
 *                 mistake CAUSE      The config names something that does not exist or is refused.
 *                 failure CAUSE      The code under test crashed or answered nonsense.
 *                 call NAME          It needs something of Instar, and goes on once it has the answer. */
#pragma once

#include <glib.h>

/* Starts a request. `arguments` ends with NULL, and may be NULL. */
GString *protocol_message_new(const char *name, const char *const *arguments);

void protocol_add_block(GString *message, const void *bytes, size_t size);
void protocol_add_texts(GString *message, const char *const *texts, size_t n_texts);

/* Replaces the message with the answer to a call. */
void protocol_set_answer(GString *message, const void *bytes, size_t size);

typedef enum { REPLY_RESULT, REPLY_MISTAKE, REPLY_FAILURE, REPLY_CALL } reply_kind;

typedef struct {
    const char *bytes; /* Not aligned, so copy numbers out with memcpy. */
    size_t size;
} protocol_block;

enum { PROTOCOL_MAX_REPLY_BLOCKS = 8 };

typedef struct {
    reply_kind kind;
    const char *text; /* The cause of a mistake or a failure, or the name of a call. */
    size_t n_blocks;  /* Not counting the first block, which holds the kind and the text. */
    protocol_block blocks[PROTOCOL_MAX_REPLY_BLOCKS];
} protocol_reply;

/* Returns FALSE if the message is garbled. The reply points into the message. */
gboolean protocol_read_reply(protocol_reply *out, const GString *message);
