#include "federated/subjects/bridge.h"

static void *open_state(unsigned n_threads, GError **error)
{
    (void)error;
    static const bridge_kind kind = { .adapter = "federated_pytorch" };
    return bridge_open(&kind, n_threads);
}

const framework_def framework_pytorch = {
    .name = "pytorch",
    .summary = "FedAvg in plain PyTorch.",
    .open = open_state,
    .close = bridge_close,
    .run = bridge_run,
};
