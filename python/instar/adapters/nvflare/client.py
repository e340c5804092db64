"""The executor of an NVFlare site."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

from nvflare.apis.executor import Executor
from nvflare.apis.fl_constant import FLMetaKey
from nvflare.app_common.abstract.fl_model import FLModel
from nvflare.app_common.utils.fl_model_utils import FLModelUtils

from instar.adapters.federated.remote import RemoteClient
from instar.worker.failures import summary


def failure_path() -> Path:
    """Where a site says why it failed. NVFlare tells the server only that it did."""
    return Path(tempfile.gettempdir(), "site-failure")


class Trainer(Executor):
    def execute(self, task_name: str, shareable: Any, fl_ctx: Any, abort_signal: Any) -> Any:
        try:
            client = RemoteClient(fl_ctx.get_identity_name())
            layers, _ = client.train(FLModelUtils.from_shareable(shareable).params)
        except Exception as error:
            failure_path().write_text(summary(error), errors="replace")
            raise
        trained = FLModel(params=layers, meta={FLMetaKey.NUM_STEPS_CURRENT_ROUND: client.rows})
        return FLModelUtils.to_shareable(trained)
