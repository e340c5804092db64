#include "exec/rank_messages.h"

/* A transport that delivers to the sender itself, in order. */
static GQueue pieces;

static void send_piece(G_GNUC_UNUSED int to, const void *bytes, size_t size)
{
    g_assert_cmpuint(size, <, 2 * MESSAGE_PIECE_BYTES);
    g_queue_push_tail(&pieces, g_bytes_new(bytes, size));
}

static gboolean is_sent(void)
{
    return TRUE;
}

static GBytes *receive_piece(int *from)
{
    *from = 1;
    g_assert_false(g_queue_is_empty(&pieces));
    return g_queue_pop_head(&pieces);
}

static void test_a_message_of_any_size_arrives_whole_in_bounded_pieces(void)
{
    const size_t sizes[] = { 0, 1, MESSAGE_PIECE_BYTES, MESSAGE_PIECE_BYTES + 1,
                             3 * (size_t)MESSAGE_PIECE_BYTES + 7 };
    const size_t most = sizes[G_N_ELEMENTS(sizes) - 1];
    rank_group group = { .mpi = &(transport){
                             .send = send_piece, .is_sent = is_sent, .receive = receive_piece } };
    g_autofree char *body = g_malloc(most);
    for (size_t i = 0; i < most; i++)
        body[i] = (char)(i % 251);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        g_assert_true(ranks_send(&group, LEADER, MESSAGE_DONE, i, body, sizes[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_auto(rank_message) message = { 0 };
        g_assert_true(ranks_receive(&group, TRANSPORT_ANY_RANK, &message));
        g_assert_cmpuint(message.number, ==, i);
        g_assert_cmpmem(message.body, message.size, body, sizes[i]);
        g_assert_cmpint(message.body[message.size], ==, '\0');
    }
    g_assert_true(g_queue_is_empty(&pieces));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/rank_messages/pieces", test_a_message_of_any_size_arrives_whole_in_bounded_pieces);
    return g_test_run();
}
