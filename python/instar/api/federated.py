"""instar.check_federated"""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from instar.api.process import OPTIONS
from instar.api.result import Result
from instar.api.shipping import name_of
from instar.api.workspace import Workspace

SIDE = 32
CHOSEN_KEYS = ("framework", "function", "script", "command", "runs", "subject")


def read_part(part: Any, what: str) -> tuple[Any, Any]:
    if not isinstance(part, (tuple, list)) or len(part) != 2:
        raise ValueError(f"{what} must be a pair (x, y) of images and labels")
    x, y = map(np.asarray, part)
    is_image = x.ndim == 3 or x.ndim == 4 and {x.shape[1], x.shape[3]} & {1, 3}
    if not is_image or x.dtype.kind not in "biuf":
        raise ValueError(
            f"{what} has x of shape {x.shape} and dtype {x.dtype}, but Instar takes only images here: "
            "numbers of shape (N, H, W), or (N, C, H, W) or (N, H, W, C) with 1 or 3 channels. It cannot "
            "take tables, sequences or text. If the rows are flattened images, reshape them."
        )
    if y.shape[:1] != x.shape[:1] or y.dtype.kind not in "biuf":
        raise ValueError(f"{what} has {len(x)} images, so its y must be as many class numbers")
    return x, y


def write_images(folder: Path, clients: Iterable[Any], test: Any) -> dict[str, Any]:
    """Returns the config's keys. The clients are pooled, as the default suite cuts shards of its own."""
    parts = [read_part(client, f"client {index}") for index, client in enumerate(clients)]
    if not parts or test is None:
        raise ValueError("give both clients=[(x, y), ...] and test=(x, y)")
    test_x, test_y = read_part(test, "test")
    if len({(x.shape[1:], y.shape[1:]) for x, y in (*parts, (test_x, test_y))}) > 1:
        raise ValueError("the images and labels of all clients and of test must have the same shape")
    if test_x.shape[1:] not in ((1, SIDE, SIDE), (3, SIDE, SIDE)):
        message = f"the function gets images of shape (channels, {SIDE}, {SIDE}), and not {test_x.shape[1:]}"
        warnings.warn(message, stacklevel=3)
    x, y = map(np.concatenate, zip(*parts))
    arrays = {"x": x, "y": y, "test_x": test_x, "test_y": test_y}
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)
    dataset = {name: f"{name}.npy" for name in arrays}
    return {"dataset": dataset, "num_clients": len(parts), "dataset_partitions": len(parts)}


def check_federated(
    train: Callable[[dict[str, Any]], Any],
    *,
    clients: Iterable[tuple[Any, Any]] | None = None,
    test: tuple[Any, Any] | None = None,
    extra: Iterable[Any] = (),
    **keys: Any,
) -> Result:
    """Runs the default federated suite on a training function, in other processes.

    Args:
        train: Takes a spec and returns a result, as a function under `framework: python` does.
        clients: In place of `dataset`, each client's images and labels. They are pooled and dealt anew, and
            `train` gets them as float32 of shape (rows, channels, 32, 32), from -1 to 1.
        test: The test images and labels that go with `clients`.
        extra: Items of a config's list of relations, to check as well.
        keys: Keys of a federated config, such as `dataset="digits"` or `params={"mu": 0.1}`, and the options
            `only`, `skip`, `traits`, `seed`, `jobs`, `strict` and `output` of `check`.

    Raises:
        ValueError: For bad usage or data.
    """
    if not callable(train):
        raise ValueError(f"train must be a function of one argument, the spec, not {train!r:.60}")
    if refused := [key for key in CHOSEN_KEYS if key in keys]:
        raise ValueError(f"check_federated takes no '{refused[0]}'; write a config, and use instar.run")
    if ("dataset" in keys) == (clients is not None or test is not None):
        raise ValueError("give either a dataset, such as dataset='digits', or clients= and test=")
    if isinstance(keys.get("dataset"), dict):
        keys["dataset"] = {name: os.path.abspath(path) for name, path in keys["dataset"].items()}
    options = {name: keys.pop(name) for name in OPTIONS if name in keys}
    with Workspace(name_of(train), **options) as workspace:
        data = {} if "dataset" in keys else write_images(workspace.folder, clients or [], test)
        if items := workspace.items(extra):
            keys["testing"] = {**keys.get("testing", {}), "extra": items}
        function = workspace.ship(train, preload=True)
        return workspace.run({**data, **keys, "framework": "python", "function": function})
