"""An adapter's view of a federated run. src/federated/subjects/adapter_calls.h describes the calls."""

from __future__ import annotations

import importlib
import json
import math
import struct
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from instar.adapters.user_code import CONFIG_FOLDER
from instar.worker.channel import Channel

FILTER_SHAPE = (5, 5)


class Upload(NamedTuple):
    client: int  # Its place in the order to use.
    rows: int
    weights: np.ndarray


def built_in_shapes(sizes: dict[str, int]) -> dict[str, tuple[int, ...]]:
    """As in PyTorch, which is slow to import."""
    shapes: dict[str, tuple[int, ...]] = {name: (size,) for name, size in sizes.items()}
    for name in sizes:
        if name.endswith(".weight"):
            outputs = sizes[name.replace(".weight", ".bias")]
            window = FILTER_SHAPE if name.startswith("conv") else ()
            shapes[name] = (outputs, sizes[name] // outputs // math.prod(window), *window)
    return shapes


class Run:
    def __init__(self, channel: Channel, description: bytes) -> None:
        self.channel = channel
        self.settings: dict[str, Any] = json.loads(description)
        self.client_ids: list[int] = [client["id"] for client in self.settings["clients"]]
        self.client_rows: list[int] = [client["rows"] for client in self.settings["clients"]]
        self.rounds: int = self.settings["num_rounds"]
        self.round = 1
        self.settings["folder"] = CONFIG_FOLDER
        self.server_device: str = self.settings["device"]
        self.shapes = (
            built_in_shapes(self.settings["tensors"]) if self.settings["is_built_in"] else self.start_model()
        )
        self.n_weights = sum(map(math.prod, self.shapes.values()))

    def start_model(self) -> dict[str, tuple[int, ...]]:
        """Tells Instar of a model that is not built in."""
        training = importlib.import_module("instar.adapters.pytorch.training")
        training.find_device(self.settings["device"])
        shapes, weights = training.initial_model(self.settings)
        sizes = [(name, math.prod(shape)) for name, shape in shapes.items()]
        self.channel.call("model", json.dumps(sizes).encode(), weights.tobytes())
        return dict(shapes)

    def training_seed(self, client: int) -> int:
        """For dropout. It follows the client's id, so the clients' order changes nothing."""
        stream = np.random.SeedSequence([self.settings["seed"], self.round, self.client_ids[client]])
        return int(stream.generate_state(1)[0])

    def call(self, name: str, *numbers: int, weights: np.ndarray | None = None) -> memoryview:
        values = b"" if weights is None else weights.astype(np.float32).tobytes()
        return self.channel.call(name, struct.pack(f"{len(numbers)}I", *numbers), values)

    def global_weights(self) -> np.ndarray:
        return np.frombuffer(self.call("global_weights"), np.float32).copy()

    def cohort(self) -> list[int]:
        """The clients that take part in this round."""
        ids = set(np.frombuffer(self.call("cohort"), np.uint32).tolist())
        return [client for client, client_id in enumerate(self.client_ids) if client_id in ids]

    def epochs(self, client: int) -> Iterator[bytes]:
        """The client's rows for each epoch of this round, as rows.py reads them."""
        return (bytes(self.call("epoch", client, epoch)) for epoch in range(self.settings["client_epochs"]))

    def tamper(self, trained: Iterable[tuple[int, np.ndarray]]) -> Iterator[Upload]:
        """What reaches the server after the attacks and defenses, which may leave one upload for them all."""
        for client, weights in trained:
            edited = np.frombuffer(self.call("upload", client, weights=weights), np.float32)
            if not self.settings["needs_all"]:
                yield Upload(client, self.client_rows[client], edited.copy())
        if self.settings["needs_all"]:
            layout = np.dtype([("client", "u4"), ("rows", "u4"), ("weights", "f4", (self.n_weights,))])
            for client, rows, weights in np.frombuffer(self.call("all_uploads"), layout):
                yield Upload(int(client), int(rows), weights.copy())

    def end_round(self, weights: np.ndarray) -> None:
        rows = self.call("end_round", weights=weights)
        if rows:
            training = importlib.import_module("instar.adapters.pytorch.training")
            learner = training.Learner({**self.settings, "device": self.server_device}, weights)
            while rows:
                predictions, losses = learner.score(bytes(rows))
                rows = self.channel.call("scores", predictions.astype(np.uint32).tobytes(), losses.tobytes())
        self.round += 1
