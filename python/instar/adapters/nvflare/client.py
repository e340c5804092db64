"""The executor of an NVFlare site."""

from __future__ import annotations

from typing import Any

from nvflare.apis.executor import Executor
from nvflare.apis.fl_constant import FLMetaKey
from nvflare.app_common.abstract.fl_model import FLModel
from nvflare.app_common.utils.fl_model_utils import FLModelUtils

from instar.adapters.federated.remote import RemoteClient


class Trainer(Executor):
    def execute(self, task_name: str, shareable: Any, fl_ctx: Any, abort_signal: Any) -> Any:
        client = RemoteClient(fl_ctx.get_identity_name())
        layers, _ = client.train(FLModelUtils.from_shareable(shareable).params)
        trained = FLModel(params=layers, meta={FLMetaKey.NUM_STEPS_CURRENT_ROUND: client.rows})
        return FLModelUtils.to_shareable(trained)
