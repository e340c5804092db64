#include "federated/subjects/adapter.h"

static gboolean start(test_subject *self, G_GNUC_UNUSED GError **error)
{
    framework_adapter_start(self, "pytorch", ADAPTER_WORKER_PER_THREAD);
    return TRUE;
}

const framework_def framework_pytorch = {
    .base.name = "pytorch",
    .base.summary = "FedAvg in plain PyTorch.",
    .base.uses_python = TRUE,
    .base.start = start,
    .base.stop = framework_adapter_stop,
    .base.run = framework_adapter_run,
};
