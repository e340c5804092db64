"""An adapter's view of a federated run. src/federated/subjects/adapter_calls.h describes the calls."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from instar.adapters.user_code import read_settings
from instar.worker.channel import Channel


class Upload(NamedTuple):
    client: int  # Its place in the order to use.
    rows: int
    weights: np.ndarray


class Run:
    def __init__(self, channel: Channel, description: bytes) -> None:
        self.channel = channel
        self.settings: dict[str, Any] = read_settings(description)
        self.client_ids: list[int] = [client["id"] for client in self.settings["clients"]]
        self.client_rows: list[int] = [client["rows"] for client in self.settings["clients"]]
        self.rounds: int = self.settings["num_rounds"]
        self.sizes: dict[str, int] = self.settings["tensors"]

    def call(self, name: str, *numbers: int, weights: np.ndarray | None = None) -> memoryview:
        values = b"" if weights is None else weights.astype(np.float32).tobytes()
        return self.channel.call(name, struct.pack(f"{len(numbers)}I", *numbers), values)

    def global_weights(self) -> np.ndarray:
        return np.frombuffer(self.call("global_weights"), np.float32).copy()

    def epochs(self, client: int) -> Iterator[bytes]:
        """The client's rows for each epoch of this round, as pytorch/training.py reads them."""
        return (bytes(self.call("epoch", client, epoch)) for epoch in range(self.settings["client_epochs"]))

    def tamper(self, trained: Iterable[tuple[int, np.ndarray]]) -> Iterator[Upload]:
        """What reaches the server after the attacks and defenses, which may leave one upload for them all."""
        for client, weights in trained:
            edited = np.frombuffer(self.call("upload", client, weights=weights), np.float32)
            if not self.settings["needs_all"]:
                yield Upload(client, self.client_rows[client], edited.copy())
        if self.settings["needs_all"]:
            layout = np.dtype([("client", "u4"), ("rows", "u4"), ("weights", "f4", sum(self.sizes.values()))])
            for client, rows, weights in np.frombuffer(self.call("all_uploads"), layout):
                yield Upload(int(client), int(rows), weights.copy())

    def end_round(self, weights: np.ndarray) -> None:
        self.call("end_round", weights=weights)
