#include "engine/counterexample.h"

#include "input.h"
#include "tabular/suite.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    INPUT_WRITE(bytes, size, "case.json", "source_train.csv", "source_test.csv", "followup_train.csv",
                "followup_test.csv");
    GError *error = NULL;
    counterexample *saved = counterexample_open(input_folder(), &error);
    if (!input_accepted(saved != NULL, &error))
        return 0;
    const gboolean is_builtin = json_object_get(json_object_get(saved->json, "subject"), "builtin") != NULL;
    g_autoptr(suite) replay = tabular_replay_new(saved, &error);
    /* Any other subject would run code of the fuzzer's choosing. */
    if (!input_accepted(replay != NULL, &error) || !is_builtin)
        return 0;
    g_autoptr(thread_pool) pool = thread_pool_new(1);
    g_autoptr(findings) found =
        replay->test(replay, &(test_options){ .executor = &(executor){ .pool = pool } }, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(found->outcomes->len, ==, 1);
    return 0;
}
