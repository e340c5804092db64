#include "exec/protocol.h"

#include <stdint.h>
#include <string.h>

static const char *const reply_names[] = {
    [REPLY_RESULT] = "result",
    [REPLY_MISTAKE] = "mistake",
    [REPLY_FAILURE] = "failure",
    [REPLY_CALL] = "call",
};

static void add_size(GString *message, uint64_t size)
{
    g_string_append_len(message, (const char *)&size, sizeof size);
}

void protocol_add_block(GString *message, const void *bytes, size_t size)
{
    add_size(message, size);
    if (size)
        g_string_append_len(message, bytes, (gssize)size);
}

void protocol_add_texts(GString *message, const char *const *texts, size_t n_texts)
{
    size_t size = 0;
    for (size_t i = 0; i < n_texts; i++)
        size += strlen(texts[i]) + 1;
    add_size(message, size);
    for (size_t i = 0; i < n_texts; i++)
        g_string_append_len(message, texts[i], (gssize)strlen(texts[i]) + 1);
}

GString *protocol_message_new(const char *name, const char *const *arguments)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_ptr_array_add(words, (char *)name);
    for (; arguments && *arguments; arguments++)
        g_ptr_array_add(words, (char *)*arguments);
    GString *message = g_string_new(NULL);
    protocol_add_texts(message, (const char *const *)words->pdata, words->len);
    return message;
}

void protocol_set_answer(GString *message, const void *bytes, size_t size)
{
    g_string_truncate(message, 0);
    protocol_add_texts(message, (const char *const[]){ "answer" }, 1);
    protocol_add_block(message, bytes, size);
}

/* Takes the first block off `rest`. Returns FALSE if the block is cut short. */
static gboolean take_block(protocol_block *out, protocol_block *rest)
{
    uint64_t size;
    if (rest->size < sizeof size)
        return FALSE;
    memcpy(&size, rest->bytes, sizeof size);
    if (size > rest->size - sizeof size)
        return FALSE;
    *out = (protocol_block){ rest->bytes + sizeof size, size };
    *rest = (protocol_block){ out->bytes + size, rest->size - sizeof size - size };
    return TRUE;
}

static gboolean read_kind_and_text(protocol_reply *out, protocol_block head)
{
    if (!head.size || head.bytes[head.size - 1] != '\0')
        return FALSE;
    const size_t kind_size = strlen(head.bytes) + 1;
    for (size_t kind = 0; kind_size < head.size && kind < G_N_ELEMENTS(reply_names); kind++)
        if (g_str_equal(head.bytes, reply_names[kind])) {
            *out = (protocol_reply){ .kind = (reply_kind)kind, .text = head.bytes + kind_size };
            return TRUE;
        }
    return FALSE;
}

gboolean protocol_read_reply(protocol_reply *out, const GString *message)
{
    protocol_block rest = { message->str, message->len }, head;
    if (!take_block(&head, &rest) || !read_kind_and_text(out, head))
        return FALSE;
    while (rest.size)
        if (out->n_blocks == PROTOCOL_MAX_REPLY_BLOCKS || !take_block(&out->blocks[out->n_blocks++], &rest))
            return FALSE;
    return TRUE;
}
