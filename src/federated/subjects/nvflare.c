#include "federated/subjects/adapter.h"

static void *open_state(unsigned n_threads, GError **error)
{
    (void)error;
    return framework_adapter_open("nvflare", ADAPTER_ONE_WORKER, n_threads);
}

const framework_def framework_nvflare = {
    .name = "nvflare",
    .alias = "flare",
    .summary = "NVFlare's FedAvg, in its simulator.",
    .open = open_state,
    .close = framework_adapter_close,
    .run = framework_adapter_run,
};
