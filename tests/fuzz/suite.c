/* A byte that picks a config in workers/, then all that its worker replies. The whole suite runs on that, so
 * every relation meets outputs that are well-formed but odd. worker.c is the fast test of the replies' form.
 */
#include "configs.h"
#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    configs_test(bytes, size);
    return 0;
}
