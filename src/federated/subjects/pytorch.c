#include "federated/subjects/adapter.h"

const framework_def framework_pytorch = {
    .base.name = "pytorch",
    .base.summary = "FedAvg in plain PyTorch.",
    .python_adapter = "pytorch",
    .base.uses_python = TRUE,
    .base.start = framework_adapter_start,
    .base.stop = framework_adapter_stop,
    .base.run = framework_adapter_run,
};
