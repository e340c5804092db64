/* The input of suite.c, but only the subject's start and one case run on it, which reads every kind of reply.
 */
#include "configs.h"
#include "engine/compose.h"
#include "engine/tester.h"
#include "exec/protocol.h"
#include "input.h"

static void try_as_one_reply(const uint8_t *bytes, size_t size)
{
    const GString message = { (char *)bytes, size, size };
    protocol_reply reply;
    if (!protocol_read_reply(&reply, &message))
        return;
    for (size_t i = 0; i < reply.n_blocks; i++)
        g_assert_true(reply.blocks[i].bytes + reply.blocks[i].size <= message.str + size);
}

static void try_first_case(const test_plan *setup, const test_options *options)
{
    const check *first = setup->checks->pdata[0];
    for (guint i = 1; i < setup->checks->len && first->hidden; i++)
        first = setup->checks->pdata[i];
    size_t n_steps;
    g_autofree relation_step *steps = compose_draw_steps(first, 0, MAX(setup->n_samples, 1), &n_steps);
    const test_input *base = setup->n_samples ? setup->draw_sample(setup, 0) : first->base;
    g_auto(runner) means = runner_new(options);
    g_autoptr(test_case) tried =
        test_case_try(&means, setup, first, base, setup->n_samples > 0, steps, n_steps);
    g_assert_cmpint(tried->result, !=, CASE_PENDING);
}

__typeof__(tester_run) __wrap_tester_run; /* NOLINT(bugprone-reserved-identifier) */

gboolean __wrap_tester_run(const test_plan *setup, const test_options *options, const GError *start_error,
                           G_GNUC_UNUSED findings *found, GError **error)
{
    if (!start_error)
        try_first_case(setup, options);
    return FAIL(error, ERROR_INPUT, "no other case runs here");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return 0;
    try_as_one_reply(bytes + 1, size - 1);
    configs_test(bytes, size);
    return 0;
}
