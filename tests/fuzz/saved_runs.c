/* A federated or an aggregator's counterexample. It is loaded and planned; to train it could take any time.
 */
#include "input.h"
#include "library/open_suite.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    INPUT_WRITE(bytes, size, "case.json", "y.npy", "test_y.npy", "x.npy", "test_x.npy", "labels.npy",
                "test_labels.npy", "typical_y.npy");
    GError *error = NULL;
    g_autoptr(suite) replay = open_replay(input_folder(), &error);
    if (!input_accepted(replay != NULL, &error))
        return 0;
    g_autoptr(GString) plan = g_string_new(NULL);
    replay->describe(replay, plan);
    g_assert_true(g_str_has_prefix(plan->str, "Replay "));
    return 0;
}
