#include <string.h>

#include "base/error.h"
#include "base/thread_pool.h"
#include "exec/worker_pool.h"

/* This worker echoes each request, so a test chooses the reply by sending it. */
static const char *const echo[] = { "sh", "-c", "exec cat <&3 >&4", NULL };

static gboolean count_start(G_GNUC_UNUSED worker *fresh, void *n_started, G_GNUC_UNUSED GError **error)
{
    g_atomic_int_inc((int *)n_started);
    return TRUE;
}

static worker_pool *echo_pool(unsigned max_workers, int *n_started)
{
    return worker_pool_new(&(worker_pool_options){ .name = "echo",
                                                   .program = { .argv = echo, .source = "data/iris.csv" },
                                                   .max_workers = max_workers,
                                                   .prepare = count_start,
                                                   .data = n_started });
}

static gboolean exchange(worker_pool *pool, const char *kind, GError **error)
{
    g_autoptr(worker) taken = worker_pool_take(pool, NULL);
    g_autoptr(GString) message = protocol_message_new(kind, (const char *const[]){ "why", NULL });
    return worker_ask(taken, message, 60, error) != NULL;
}

static void test_only_a_worker_that_cannot_go_on_is_replaced(void)
{
    static const struct {
        const char *kind, *message;
        int code;
        gboolean replaced;
    } replies[] = {
        { "result", NULL, 0, FALSE },
        { "mistake", "why", ERROR_INPUT, FALSE },
        { "failure", "'echo' why", ERROR_SUBJECT, FALSE },
        { "call", NULL, 0, TRUE },
        { "nonsense", "'echo' sent a garbled reply", ERROR_SUBJECT, TRUE },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++) {
        int n_started = 0;
        g_autoptr(worker_pool) pool = echo_pool(4, &n_started);
        g_autoptr(GError) error = NULL;
        g_assert_cmpint(n_started, ==, 0);
        exchange(pool, replies[i].kind, &error);
        g_assert_cmpstr(error ? error->message : NULL, ==, replies[i].message);
        g_assert_cmpint(error ? error->code : 0, ==, replies[i].code);
        g_assert_true(exchange(pool, "result", NULL));
        g_assert_cmpint(n_started, ==, 1 + replies[i].replaced);
    }
}

static void exchange_on_thread(G_GNUC_UNUSED size_t index, G_GNUC_UNUSED unsigned thread, void *pool)
{
    g_assert_true(exchange(pool, "result", NULL));
}

static void test_threads_never_start_more_workers_than_allowed(void)
{
    thread_pool *threads = thread_pool_new(4);
    for (unsigned max_workers = 1; max_workers <= 2; max_workers++) {
        int n_started = 0;
        g_autoptr(worker_pool) pool = echo_pool(max_workers, &n_started);
        thread_pool_for(threads, 200, exchange_on_thread, pool);
        g_assert_cmpint(n_started, <=, (int)max_workers);
    }
    thread_pool_free(threads);
}

static void test_a_reply_that_is_cut_short_or_too_long_is_garbled(void)
{
    g_autoptr(GString) message = protocol_message_new("result", (const char *const[]){ "", NULL });
    const size_t head_size = message->len;
    protocol_add_block(message, "abc", 3);
    protocol_reply reply;
    for (size_t size = 0; size < message->len; size++) {
        g_autoptr(GString) part = g_string_new_len(message->str, (gssize)size);
        g_assert_cmpint(protocol_read_reply(&reply, part), ==, size == head_size);
    }
    g_assert_true(protocol_read_reply(&reply, message));
    g_assert_cmpmem(reply.blocks[0].bytes, reply.blocks[0].size, "abc", 3);
    for (size_t i = 0; i < PROTOCOL_MAX_REPLY_BLOCKS; i++)
        protocol_add_block(message, NULL, 0);
    g_assert_false(protocol_read_reply(&reply, message));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/worker-pool/replacement", test_only_a_worker_that_cannot_go_on_is_replaced);
    g_test_add_func("/worker-pool/threads/limit", test_threads_never_start_more_workers_than_allowed);
    g_test_add_func("/protocol/garbled", test_a_reply_that_is_cut_short_or_too_long_is_garbled);
    return g_test_run();
}
