#include "federated/subjects/adapter.h"

const framework_def framework_nvflare = {
    .base.name = "nvflare",
    .alias = "flare",
    .base.summary = "NVFlare's FedAvg, in its simulator.",
    .python_adapter = "nvflare",
    .one_worker = TRUE,
    .base.uses_python = TRUE,
    .base.start = framework_adapter_start,
    .base.stop = framework_adapter_stop,
    .base.run = framework_adapter_run,
};
