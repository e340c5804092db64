"""Answers the requests that src/federated/simulator/python_plugin.h describes."""

from __future__ import annotations

import importlib
import json
import os
from types import ModuleType
from typing import Any

import numpy as np

from instar.adapters.plugin.function import Function
from instar.adapters.user_code import find_member, import_file
from instar.worker.channel import Channel
from instar.worker.protocol import Message


def slices(tensors: list[tuple[str, int]]) -> dict[str, slice]:
    ends = np.cumsum([size for _, size in tensors]).tolist()
    return {name: slice(end - size, end) for (name, size), end in zip(tensors, ends)}


def read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


def edit(function: Function, facts: dict[str, Any], weights: np.ndarray, updates: np.ndarray) -> np.ndarray:
    """Returns the new updates of the targeted clients, or one that stands for them all."""
    shared = {"weights": weights, "round": facts["round"], "layers": slices(facts["tensors"])}
    clients = facts["clients"]
    if function.takes_all:
        sizes, ids = (np.array([client[key] for client in clients]) for key in ("rows", "id"))
        shapes = [weights.shape, updates.shape]
        return function.call(updates, shapes, facts["seed"], sizes=sizes, ids=ids, **shared)
    if "honest" in function.wanted:
        shared["honest"] = read_only(updates[[not client["is_target"] for client in clients]])
    return np.array(
        [
            function.call(update, [weights.shape], client["seed"], client=client["id"], **shared)
            for client, update in zip(clients, updates)
            if client["is_target"]
        ]
    ).reshape(-1, len(weights))


class PluginAdapter:
    def __init__(self) -> None:
        self.modules: dict[str, ModuleType] = {}
        self.functions: dict[int, Function] = {}

    def load(self, facts: dict[str, Any]) -> Function:
        path, _, member = facts["python"].rpartition(":")
        if path not in self.modules:
            self.modules[path] = import_file(path)
        found = find_member(self.modules[path], member, path)
        return Function(found, facts["python"], facts["kind"], facts["params"])

    def handle(self, request: Message) -> list[bytes]:
        if request.name == "dlg":  # Only this needs PyTorch.
            return list(importlib.import_module("instar.adapters.pytorch.dlg").answer(request.blocks))
        facts = json.loads(bytes(request.blocks[0]))
        if facts["is_new_run"]:  # The files are run again, so that their globals keep nothing of the last.
            self.modules, self.functions = {}, {}
        if facts["slot"] not in self.functions:
            self.functions[facts["slot"]] = self.load(facts)
        weights, *uploads = (np.frombuffer(block, np.float32) for block in request.blocks[1:])
        # In float64 the difference is exact, so an update that comes back unchanged gives the same bits.
        start = read_only(weights.astype(np.float64))
        with np.errstate(invalid="ignore", over="ignore"):
            updates = edit(self.functions[facts["slot"]], facts, start, np.array(uploads) - start)
            return [b"merged" * (updates.ndim == 1), (start + updates).astype(np.float32).tobytes()]

    def close(self) -> None:
        """Exits without waiting for threads that the user's code may have started."""
        os._exit(0)


def make_adapter(channel: Channel) -> PluginAdapter:
    return PluginAdapter()
