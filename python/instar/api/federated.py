"""instar.check_federated"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from instar.api.process import OPTIONS
from instar.api.result import Result
from instar.api.shipping import name_of
from instar.api.workspace import Workspace

PATH_KEYS = ("x", "y", "test_x", "test_y", "table", "test")
CHOSEN_KEYS = ("framework", "function", "script", "command", "runs", "subject")


def read_part(part: Any, what: str) -> tuple[Any, Any]:
    if not isinstance(part, (tuple, list)) or len(part) != 2:
        raise ValueError(f"{what} must be a pair (x, y) of arrays")
    x, y = map(np.asarray, part)
    for name, array in (("x", x), ("y", y)):
        if array.dtype.kind not in "biufcSU" or not array.ndim or not array.size:
            raise ValueError(
                f"{what} has {name} of shape {array.shape} and dtype {array.dtype}; it must be a dense array "
                "of numbers or texts, with at least one row. astype(float) converts objects. "
                "To have a table's categories encoded, save it and pass "
                "dataset={'table': FILE, 'label': COLUMN}."
            )
    if len(x) != len(y):
        raise ValueError(f"{what} has {len(x)} rows in x, but {len(y)} in y")
    return x, y


def row_type(array: Any) -> str:
    """Arrays of texts differ in their width alone."""
    return f"{array.shape[1:]} of {array.dtype.kind if array.dtype.kind in 'SU' else array.dtype}"


def write_clients(folder: Path, clients: Iterable[Any], test: Any, task: str | None) -> dict[str, Any]:
    """Returns the config's keys."""
    parts = {f"client {index}": client for index, client in enumerate(clients)}
    if not parts or test is None:
        raise ValueError("give both clients=[(x, y), ...] and test=(x, y)")
    parts = {what: read_part(part, what) for what, part in parts.items()}
    test_x, test_y = read_part(test, "test")
    for what, (x, y) in parts.items():
        for name, own, tested in (("x", x, test_x), ("y", y, test_y)):
            if row_type(own) != row_type(tested):
                raise ValueError(
                    f"all rows must have the same shape and dtype, but those of {name} are {row_type(own)} "
                    f"for {what} and {row_type(tested)} for test"
                )
    x, y = (np.concatenate(column) for column in zip(*parts.values()))
    arrays = {"x": x, "y": y, "test_x": test_x, "test_y": test_y}
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)
    np.save(folder / "sites.npy", np.repeat(np.arange(len(parts)), [len(x) for x, _ in parts.values()]))
    dataset = {**{name: f"{name}.npy" for name in arrays}, "raw": True, **({"task": task} if task else {})}
    return {"dataset": dataset, "data_distribution": "natural", "partition_by": "sites.npy"}


def whole_path(value: Any) -> Any:
    return (
        os.path.abspath(value) if isinstance(value, (str, os.PathLike)) and os.path.exists(value) else value
    )


def make_paths_whole(keys: dict[str, Any]) -> None:
    """The config is written to another folder than the caller's."""
    dataset = keys.get("dataset")
    if isinstance(dataset, dict):
        paths = {key: whole_path(dataset[key]) for key in PATH_KEYS if dataset.get(key, "train") != "train"}
        keys["dataset"] = {**dataset, **paths}
    elif "/" in str(dataset):
        keys["dataset"] = whole_path(dataset)
    if str(keys.get("partition_by")).endswith((".npy", ".npy.gz")):
        keys["partition_by"] = whole_path(keys["partition_by"])
    if "tokenizer" in keys:
        keys["tokenizer"] = whole_path(keys["tokenizer"])


def check_federated(
    train: Callable[[dict[str, Any]], Any],
    *,
    clients: Iterable[tuple[Any, Any]] | None = None,
    test: tuple[Any, Any] | None = None,
    task: str | None = None,
    extra: Iterable[Any] = (),
    **keys: Any,
) -> Result:
    """Runs the default federated suite on a training function, in other processes.

    Args:
        train: Takes a spec and returns a result, as a function under `framework: python` does.
        clients: In place of `dataset`, each client's arrays, of any shape and type. `train` gets their rows
            untouched, though the default suite deals them out anew.
        test: The test rows that go with `clients`.
        task: With `clients`, "classification" or "regression". Else the values of y decide.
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
    if task and "dataset" in keys:
        raise ValueError("task goes with clients=; for a table or raw arrays, put it in dataset")
    make_paths_whole(keys)
    options = {name: keys.pop(name) for name in OPTIONS if name in keys}
    with Workspace(name_of(train), **options) as workspace:
        data = {} if "dataset" in keys else write_clients(workspace.folder, clients or [], test, task)
        if items := workspace.items(extra):
            keys["testing"] = {**keys.get("testing", {}), "extra": items}
        function = workspace.ship(train, preload=True)
        return workspace.run({**data, **keys, "framework": "python", "function": function})
