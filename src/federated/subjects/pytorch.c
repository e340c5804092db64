#include "federated/subjects/adapter.h"

static void *open_state(unsigned n_threads, GError **error)
{
    (void)error;
    return framework_adapter_open("pytorch", ADAPTER_WORKER_PER_THREAD, n_threads);
}

const framework_def framework_pytorch = {
    .name = "pytorch",
    .summary = "FedAvg in plain PyTorch.",
    .open = open_state,
    .close = framework_adapter_close,
    .run = framework_adapter_run,
};
