"""The ClientApp, which runs in Ray's actors. It answers both of Flower's kinds of strategy."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from flwr.app import Array, ArrayRecord, Context, Message, MessageType, MetricRecord, RecordDict
from flwr.client import NumPyClient
from flwr.client import mod as legacy_mods
from flwr.clientapp import ClientApp
from flwr.clientapp import mod as mods

from instar.adapters.federated.remote import RemoteClient

ROWS_KEY = "num-examples"
CLIPPING_KEY = "clipping_norm"


def to_record(layers: Mapping[str, np.ndarray]) -> ArrayRecord:
    return ArrayRecord({name: Array(values) for name, values in layers.items()})


def from_record(record: ArrayRecord) -> dict[str, np.ndarray]:
    return {name: array.numpy() for name, array in record.items()}


class LegacyClient(NumPyClient):
    def __init__(self, client: RemoteClient) -> None:
        self.client = client

    def fit(self, parameters: list[np.ndarray], config: dict[str, Any]) -> tuple[Any, int, dict[str, float]]:
        layers, loss = self.client.train(parameters, config.get("proximal_mu", 0))
        return list(layers.values()), self.client.rows, {"train_loss": loss}

    def evaluate(
        self, parameters: list[np.ndarray], config: dict[str, Any]
    ) -> tuple[float, int, dict[str, float]]:
        loss, accuracy = self.client.evaluate(parameters)
        return loss, self.client.rows, {"accuracy": accuracy}


def make_legacy_client(context: Context) -> Any:
    return LegacyClient(RemoteClient(context.node_id)).to_client()


def answer(message: Message, context: Context) -> Message:
    key, record = next(iter(message.content.array_records.items()))
    if key in ("fitins.parameters", "evaluateins.parameters"):
        return ClientApp(client_fn=make_legacy_client)(message, context)
    client = RemoteClient(context.node_id)
    if message.metadata.message_type == MessageType.EVALUATE:
        loss, accuracy = client.evaluate(from_record(record))
        metrics = MetricRecord({ROWS_KEY: client.rows, "eval_loss": loss, "eval_acc": accuracy})
        return Message(RecordDict({"metrics": metrics}), reply_to=message)
    config: Mapping[str, Any] = next(iter(message.content.config_records.values()), {})
    layers, loss = client.train(from_record(record), config.get("proximal-mu", 0))
    metrics = MetricRecord({ROWS_KEY: client.rows, "train_loss": loss})
    return Message(RecordDict({key: to_record(layers), "metrics": metrics}), reply_to=message)


def clip_if_asked(message: Message, context: Context, call_next: Any) -> Message:
    """The client's half of Flower's client-side DP wrappers. The adaptive mod serves both."""
    if not any(CLIPPING_KEY in config for config in message.content.config_records.values()):
        return call_next(message, context)
    is_legacy = "fitins.parameters" in message.content
    return (legacy_mods if is_legacy else mods).adaptiveclipping_mod(message, context, call_next)


def make_app() -> ClientApp:
    app = ClientApp()
    app.train(mods=[clip_if_asked])(answer)
    app.evaluate()(answer)
    return app
