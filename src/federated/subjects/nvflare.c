#include "federated/subjects/adapter.h"

static gboolean start(test_subject *self, G_GNUC_UNUSED GError **error)
{
    framework_adapter_start(self, "nvflare", ADAPTER_ONE_WORKER);
    return TRUE;
}

const framework_def framework_nvflare = {
    .base.name = "nvflare",
    .alias = "flare",
    .base.summary = "NVFlare's FedAvg, in its simulator.",
    .base.uses_python = TRUE,
    .base.start = start,
    .base.stop = framework_adapter_stop,
    .base.run = framework_adapter_run,
};
