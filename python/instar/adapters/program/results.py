"""Writes what a function returned as a command's {result}."""

from __future__ import annotations

import contextlib
import json
import numbers
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from instar.worker.failures import Failure

__all__ = ["np", "write_result"]


def to_array(value: Any) -> Any:
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        if value.is_floating_point() and value.element_size() < 4:
            value = value.float()  # NumPy has no bfloat16.
        value = value.numpy()
    array = np.asarray(value)
    if array.dtype.kind == "O" and all(isinstance(item, numbers.Real) for item in array.flat):
        return array.astype(np.float64)  # Integers beyond 64 bits, as masks may be.
    return array.astype(np.float64) if array.dtype.kind == "f" and array.itemsize > 8 else array


def is_array(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return all(isinstance(item, numbers.Number) for item in value)
    return hasattr(value, "__array__") or isinstance(value, (str, bytes)) or not isinstance(value, Iterable)


def named_arrays(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if is_array(value):
        array = to_array(value)
        if array.dtype.kind not in "biuf":
            kind = type(value).__name__ if array.dtype.kind == "O" else array.dtype
            raise Failure(f"returned {name or 'weights'} of type {kind}, which is no array of real numbers")
        yield name, array
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield from named_arrays(item, f"{name}.{key}" if name else str(key))
    else:
        for index, item in enumerate(value):
            yield from named_arrays(item, f"{name or 'weights'}[{index}]")


def flatten(arrays: list[Any]) -> Any:
    """Chooses the type as src/federated/subjects/command_arrays.c does."""
    widest_float = max((array.itemsize for array in arrays if array.dtype.kind == "f"), default=8)
    dtype = np.float64 if widest_float == 8 else np.float32
    return np.concatenate([array.astype(dtype).ravel() for array in arrays])


def save_weights(weights: Any, stem: str) -> str:
    arrays = list(named_arrays(weights))
    if not any(array.size for _, array in arrays):
        raise Failure("returned weights that hold no numbers")
    if is_array(weights):
        np.save(stem + ".npy", flatten([arrays[0][1]]))
        return stem + ".npy"
    # numpy.savez would take a tensor named "file" for its own argument.
    with zipfile.ZipFile(stem + ".npz", "w") as archive:
        for name, array in arrays:
            with archive.open(name + ".npy", "w", force_zip64=True) as member:
                np.save(member, array.ravel())
    return stem + ".npz"


def save_uploads(uploads: Any, stem: str) -> str | None:
    """As for a command, malformed uploads count as absent."""
    with contextlib.suppress(Failure, TypeError, ValueError, OverflowError):
        if is_array(uploads) and to_array(uploads).ndim < 2:
            return None
        rows = uploads.values() if isinstance(uploads, Mapping) else uploads
        np.save(stem + ".npy", np.stack([flatten([each for _, each in named_arrays(row)]) for row in rows]))
        return stem + ".npy"
    return None


def to_plain(value: Any) -> Any:
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Mapping):
        return {str(key): to_plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [to_plain(item) for item in value]
    array = to_array(value)
    if array.dtype.kind not in "biuf":
        return str(value)
    return array.item() if array.size == 1 else array.tolist()


def describe_wrong_result(result: Any) -> str:
    if not isinstance(result, Mapping):
        return "None" if result is None else f"a {type(result).__name__}"
    if "final" in result:
        return f'a {type(result["final"]).__name__} as "final"'
    return f"the keys {list(result)}"


def write_result(result: Any, path: str) -> None:
    if not isinstance(result, Mapping) or not isinstance(result.get("final"), Mapping):
        what = describe_wrong_result(result)
        raise Failure(
            f'returned {what}; return a dict such as {{"final": {{"accuracy": 0.9}}, "weights": w}}'
        )
    written = {key: to_plain(result.get(key)) for key in ("final", "history")}
    for key, save in (("weights", save_weights), ("uploads", save_uploads)):
        value = result.get(key)
        written[key] = value if value is None or isinstance(value, str) else save(value, f"{path}.{key}")
    with open(path, "w") as file:
        json.dump(written, file)
