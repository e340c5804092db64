#include "outside.h"

#include <string.h>

#include "base/error.h"
#include "base/process.h"
#include "base/scratch.h"
#include "data/images/download.h"
#include "exec/protocol.h"

enum { MARK_SIZE = 4, MOST_REPLIES = 100 };

static protocol_block replies;
static int n_replies_left;

void outside_set_replies(const uint8_t *bytes, size_t size)
{
    replies = (protocol_block){ (const char *)bytes, size };
    n_replies_left = MOST_REPLIES;
}

/* Returns what is before the mark, and moves past it. Without a mark, all is returned and *is_last is set. */
static protocol_block cut(protocol_block *rest, const char *mark, gboolean *is_last)
{
    const protocol_block all = *rest;
    const char *found = memmem(all.bytes, all.size, mark, MARK_SIZE);
    if ((*is_last = !found))
        return all;
    /* A reply that ends with a number such as 2.5 ends with an '@' of its own. */
    while (*mark == '@' && found + MARK_SIZE < all.bytes + all.size && found[MARK_SIZE] == '@')
        found++;
    const size_t size = found - all.bytes;
    *rest = (protocol_block){ found + MARK_SIZE, all.size - size - MARK_SIZE };
    return (protocol_block){ all.bytes, size };
}

static protocol_block last_block(const GString *message)
{
    protocol_block block = { message->str, 0 };
    for (uint64_t size; block.bytes + block.size < message->str + message->len;) {
        memcpy(&size, block.bytes + block.size, sizeof size);
        block = (protocol_block){ block.bytes + block.size + sizeof size, size };
    }
    return block;
}

#define STAND_IN(name) __typeof__(name) __wrap_##name /* NOLINT(bugprone-reserved-identifier) */
STAND_IN(process_worker_start);
STAND_IN(process_worker_ask);
STAND_IN(process_worker_fail);
STAND_IN(process_worker_stop);
STAND_IN(process_run);
STAND_IN(scratch_unpack);
STAND_IN(download);

process_worker *__wrap_process_worker_start(G_GNUC_UNUSED const process_options *options,
                                            G_GNUC_UNUSED GError **error)
{
    return (process_worker *)&replies;
}

gboolean __wrap_process_worker_ask(G_GNUC_UNUSED process_worker *worker, const GString *request,
                                   GString *reply, G_GNUC_UNUSED double timeout, GError **error)
{
    if (n_replies_left-- <= 0)
        return FAIL(error, ERROR_TIMEOUT, "the worker has no more to say");
    gboolean is_last;
    protocol_block blocks = cut(&replies, "@@@@", &is_last);
    g_string_truncate(reply, 0);
    do {
        protocol_block block = cut(&blocks, "####", &is_last);
        if (block.size == strlen("echo") && memcmp(block.bytes, "echo", block.size) == 0)
            block = last_block(request);
        protocol_add_block(reply, block.bytes, block.size);
    } while (!is_last);
    /* With no room to spare, the sanitizer sees a read past its end. */
    reply->str = g_realloc(reply->str, reply->allocated_len = reply->len + 1);
    return TRUE;
}

gboolean __wrap_process_worker_fail(G_GNUC_UNUSED process_worker *worker, const char *cause, GError **error)
{
    return FAIL(error, ERROR_SUBJECT, "%s", cause);
}

void __wrap_process_worker_stop(G_GNUC_UNUSED process_worker *worker)
{
}

gboolean __wrap_process_run(G_GNUC_UNUSED const process_options *options, G_GNUC_UNUSED double timeout,
                            G_GNUC_UNUSED GString *out, GError **error)
{
    return FAIL(error, ERROR_SUBJECT, "no program starts here");
}

char *__wrap_scratch_unpack(const scratch_folder *scratch, const char *name, G_GNUC_UNUSED GError **error)
{
    return scratch_path(scratch, name);
}

GBytes *__wrap_download(const char *url, G_GNUC_UNUSED const char *label, G_GNUC_UNUSED size_t limit,
                        G_GNUC_UNUSED progress *bar, GError **error)
{
    g_set_error(error, INSTAR_ERROR, ERROR_INPUT, "%s: there is no network here", url);
    return NULL;
}
