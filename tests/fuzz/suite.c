/* A byte that picks a config in workers/, then all that its worker replies. The whole suite runs on that. */
#include "exec/protocol.h"
#include "input.h"
#include "library/open_suite.h"
#include "outside.h"

static void try_as_one_reply(const uint8_t *bytes, size_t size)
{
    const GString message = { (char *)bytes, size, size };
    protocol_reply reply;
    if (!protocol_read_reply(&reply, &message))
        return;
    for (size_t i = 0; i < reply.n_blocks; i++)
        g_assert_true(reply.blocks[i].bytes + reply.blocks[i].size <= message.str + size);
}

static const suite *suite_at(size_t index)
{
    static const char *const names[] = { "aggregator", "app",       "classifier",
                                         "framework",  "regressor", "relation" };
    static config *files[G_N_ELEMENTS(names)];
    static suite *suites[G_N_ELEMENTS(names)];
    index %= G_N_ELEMENTS(names);
    if (!suites[index]) {
        g_autofree char *path = g_strdup_printf("%s/%s.yaml", WORKERS_DIR, names[index]);
        GError *error = NULL;
        files[index] = config_load(path, &error);
        g_assert_no_error(error);
        suites[index] = open_suite(files[index], &(suite_options){ 0 }, &error);
        g_assert_no_error(error);
    }
    return suites[index];
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return 0;
    try_as_one_reply(bytes + 1, size - 1);
    outside_set_replies(bytes + 1, size - 1);
    const suite *tested = suite_at(bytes[0]);
    g_autoptr(thread_pool) pool = thread_pool_new(1);
    GError *error = NULL;
    const test_options options = { .executor = &(executor){ .pool = pool }, .fails_fast = TRUE };
    g_autoptr(findings) found = tested->test(tested, &options, &error);
    if (input_accepted(found != NULL, &error))
        g_assert_cmpuint(found->outcomes->len, >, 0);
    return 0;
}
