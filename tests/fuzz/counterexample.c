#include "tabular/counterexample.h"

#include "input.h"
#include "tabular/suite.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    INPUT_WRITE(bytes, size, "case.json", "source_train.csv", "source_test.csv", "followup_train.csv",
                "followup_test.csv");
    GError *error = NULL;
    g_autoptr(counterexample) saved = counterexample_load(input_folder(), &error);
    /* Any other subject would run code of the fuzzer's choosing. */
    if (!input_accepted(saved != NULL, &error) || !node_get(saved->file->root, "builtin"))
        return 0;
    g_autoptr(thread_pool) pool = thread_pool_new(1);
    g_autoptr(suite) replay = tabular_replay_new(input_folder(), &error);
    g_assert_no_error(error);
    g_autoptr(findings) found =
        replay->check(replay, &(check_options){ .executor = &(executor){ .pool = pool } }, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(found->outcomes->len, ==, 1);
    return 0;
}
