"""Makes the network that a config names, and finds the tensors of it that are federated."""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import os
import random
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import nn

from instar.adapters.pytorch import models
from instar.adapters.user_code import find_member, import_file
from instar.worker.failures import Mistake


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    torch.default_generator.manual_seed(seed)  # torch.manual_seed takes longer than a small client.


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Puts the generators back afterwards, since a Flower strategy draws from them between our calls."""
    states = random.getstate(), np.random.get_state(), torch.get_rng_state()
    seed_generators(seed)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        torch.set_rng_state(states[2])


def input_type(rows: dict[str, Any]) -> Any:
    """Layers compute with float32, and an embedding takes its ids as int64."""
    return np.int64 if rows["form"] != "images" and np.dtype(rows["dtype"]).kind in "iu" else np.float32


def find_users_maker(name: str, folder: str) -> Any:
    path, _, member = name.rpartition(":")
    file = os.path.join(folder, os.path.expanduser(path))
    if not os.path.isfile(file):
        raise Mistake(f"there is no Python file '{path}' in {folder}")
    maker = find_member(import_file(file), member, path)
    try:
        inspect.signature(maker).bind((), 0)
        if isinstance(maker, nn.Module):
            raise TypeError("it is a model already")
    except TypeError as error:
        raise Mistake(f"it cannot be called as {member}(input_shape, num_classes): {error}") from None
    return maker


def find_maker(name: str, folder: str) -> Any:
    if ":" in name and not name.startswith("hf:"):
        return find_users_maker(name, folder)
    module = "hub_models" if name.startswith("hf:") else "torchvision_models"
    build = importlib.import_module(f"instar.adapters.pytorch.{module}").build
    return functools.partial(build, name.removeprefix("hf:"))


def call_maker(settings: dict[str, Any]) -> nn.Module:
    rows = settings["rows"]
    shape = tuple(rows["shape"])
    maker = find_maker(settings["model_name"], settings["folder"])
    seed_generators(settings["seed"])  # Again, since a package may draw when it is first imported.
    network = maker(shape, rows["outputs"])
    if not isinstance(network, nn.Module):
        raise Mistake(f"it must return a torch.nn.Module, and gave {type(network).__name__}")
    network.float()
    if any(map(nn.parameter.is_lazy, network.state_dict(keep_vars=True).values())):
        with torch.no_grad():
            network.eval()(torch.from_numpy(np.zeros((2, *shape), input_type(rows))))
    if not any(each.requires_grad for each in network.parameters()):
        raise Mistake("it has no parameter to train; keep layers in an nn.ModuleList, not in a list")
    return network


def make_network(settings: dict[str, Any]) -> nn.Module:
    """A new one each time, with the same initial weights, so that no client sees what another left in it."""
    if settings["is_built_in"]:
        return models.build(
            settings["model_name"], tuple(settings["rows"]["shape"]), settings["rows"]["outputs"]
        )
    folder = os.getcwd()  # A framework's processes run in folders of their own.
    os.chdir(settings["folder"])
    try:
        with seeded(settings["seed"]):
            return call_maker(settings)
    except Mistake as mistake:
        raise Mistake(f"model '{settings['model_name']}': {mistake}") from None
    finally:
        os.chdir(folder)


def federated_tensors(network: nn.Module) -> dict[str, torch.Tensor]:
    """Parameters and buffers, with tied ones once. Counters and masks are not averaged or noised."""
    unique: dict[int, tuple[str, torch.Tensor]] = {}
    for name, tensor in network.state_dict(keep_vars=True).items():
        if isinstance(tensor, torch.Tensor) and tensor.is_floating_point() and tensor.numel():
            unique.setdefault(id(tensor), (name, tensor))
    return dict(unique.values())
