#include "federated/subjects/bridge.h"

static void *open_state(unsigned n_threads, GError **error)
{
    (void)error;
    static const bridge_kind kind = { .adapter = "federated_nvflare", .spreads = TRUE };
    return bridge_open(&kind, n_threads);
}

const framework_def framework_nvflare = {
    .name = "nvflare",
    .alias = "flare",
    .summary = "NVFlare's FedAvg, in its simulator.",
    .open = open_state,
    .close = bridge_close,
    .run = bridge_run,
};
