"""For frameworks whose clients run in other processes: their rows travel in files, and weights as layers."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import math
import os
import pickle
import tempfile
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from instar.adapters.federated.run import Run
from instar.worker.failures import Failure

Shapes = Mapping[str, tuple[int, ...]]


def check_clients_can_train(run: Run) -> None:
    """A framework would report what is missing as a client that dropped out. PyTorch is slow to import."""
    if run.settings["device"].lower() != "cpu" or not importlib.util.find_spec("torch"):
        importlib.import_module("instar.adapters.pytorch.training").find_device(run.settings["device"])


def to_layers(shapes: Shapes, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Named and shaped as in PyTorch."""
    parts = np.split(weights, np.cumsum([math.prod(shape) for shape in shapes.values()])[:-1])
    return {name: part.reshape(shape) for (name, shape), part in zip(shapes.items(), parts)}


def from_layers(shapes: Shapes, layers: Mapping[str, np.ndarray] | list[np.ndarray]) -> np.ndarray:
    """By name where the names are ours, and otherwise in order."""
    if isinstance(layers, Mapping):
        layers = [layers[name] for name in (shapes if set(layers) == set(shapes) else layers)]
    found, expected = [layer.size for layer in layers], [math.prod(shape) for shape in shapes.values()]
    if found != expected:
        raise Failure(f"gave a model whose layers have {found} weights, not {expected}")
    return np.concatenate([layer.ravel() for layer in layers])


def rows_path(name: object) -> str:
    """In the worker's private folder, which the framework's processes inherit as theirs."""
    return os.path.join(tempfile.gettempdir(), f"rows-{name}")


@functools.cache
def short_private_folder() -> str:
    """The same folder by a path with no spaces, and short enough for sockets, which may have 107 bytes."""
    return f"/proc/{os.getpid()}/fd/{os.open(tempfile.gettempdir(), os.O_RDONLY)}"


class Rounds:
    """The server's side. `names` are the framework's for the clients, in the order to use."""

    def __init__(self, run: Run, names: list[Any]) -> None:
        self.run, self.names = run, names
        self.places = {name: place for place, name in enumerate(names)}
        self.deal_rows()

    def deal_rows(self) -> None:
        for place, name in enumerate(self.names):
            with open(rows_path(name), "wb") as file:
                run = self.run
                pickle.dump(
                    (run.settings, run.shapes, run.client_rows[place], run.training_seed(place)), file
                )
                for epoch in self.run.epochs(place):
                    pickle.dump(epoch, file)

    def deliver(self, trained: dict[Any, Any]) -> Iterator[tuple[Any, int, dict[str, np.ndarray]]]:
        """Takes layers by name, as they arrived, and gives the names, rows and layers to aggregate.

        The order of arrival is chance. Two runs that a relation compares must differ only in what it changes,
        so they get the clients' order, unless the question is whether a run repeats itself."""
        shapes, cohort = self.run.shapes, set(self.run.cohort())
        arrived = [self.places[name] for name in trained if self.places[name] in cohort]
        weights = ((place, from_layers(shapes, trained[self.names[place]])) for place in arrived)
        uploads = {upload.client: upload for upload in self.run.tamper(weights)}
        for place in arrived if self.run.settings["tests_chance"] else sorted(arrived):
            if place in uploads:
                yield self.names[place], uploads[place].rows, to_layers(shapes, uploads[place].weights)

    def end(self, number: int, layers: Any) -> None:
        """Round 0 is the initial model."""
        if number > 0:
            self.run.end_round(from_layers(self.run.shapes, layers))
        if 0 < number < self.run.rounds:
            self.deal_rows()


class RemoteClient:
    settings: dict[str, Any]
    shapes: Shapes
    rows: int
    seed: int

    def __init__(self, name: object) -> None:
        self.path = rows_path(name)
        with open(self.path, "rb") as file:
            self.settings, self.shapes, self.rows, self.seed = pickle.load(file)
            self.first_epoch = file.tell()

    def epochs(self) -> Iterator[bytes]:
        with open(self.path, "rb") as file:
            file.seek(self.first_epoch)
            for _ in range(self.settings["client_epochs"]):
                yield pickle.load(file)

    def learner(self, layers: Any) -> Any:
        weights = from_layers(self.shapes, layers)
        return importlib.import_module("instar.adapters.pytorch.training").Learner(self.settings, weights)

    def train(self, layers: Any, proximal_mu: float = 0) -> tuple[dict[str, np.ndarray], float]:
        weights, loss = self.learner(layers).train(self.epochs(), self.seed, proximal_mu)
        return to_layers(self.shapes, weights), loss

    def evaluate(self, layers: Any) -> tuple[float, float]:
        loss, accuracy = self.learner(layers).evaluate(next(self.epochs()))
        return loss, accuracy
