"""Reads and changes the arrays in a message."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from flwr.app import Array

NPY_MAGIC = b"\x93NUMPY"


class Found(NamedTuple):
    record: Any
    key: str
    values: Any


def is_mask(values: Any) -> bool:
    """Attention masks hold minus infinity. An array that diverged holds NaN or plus infinity too."""
    return bool(values.min() == -np.inf and values.max() < np.inf)


def numeric_arrays(content: Any) -> Iterator[Found]:
    for record in content.array_records.values():
        for key, array in record.items():
            if array.data.startswith(NPY_MAGIC):  # A NumPyClient's arrays do not state their type.
                values = np.load(io.BytesIO(array.data))
                if values.dtype.kind in "fiub" and values.size and not is_mask(values):
                    yield Found(record, key, values)


def model_arrays(content: Any) -> list[Found]:
    """Leaves out lone numbers beside a model: a count of batches grows even if nothing is learned."""
    found = list(numeric_arrays(content))
    return [each for each in found if each.values.ndim] or found


def root_mean_square(values: Any) -> float:
    return float(np.sqrt(np.mean(np.square(values, dtype=np.float64))))


def perturb(content: Any, size: float, only: int) -> None:
    """Moves each number away from zero, so that a variance stays one. `only` counts from 1; 0 is all."""
    found = model_arrays(content)
    scales = [root_mean_square(each.values) for each in found]
    for number, ((record, key, values), scale) in enumerate(zip(found, scales), 1):
        if values.dtype.kind == "f" and only in (0, number):
            step = size * (scale or max(scales) or 1) * np.random.default_rng(number).random(values.shape)
            record[key] = Array(np.asarray(values + np.copysign(step, values), values.dtype))


def replace_model(content: Any, model: list[Any]) -> None:
    found = model_arrays(content)
    if [each.values.shape for each in found] == [values.shape for values in model]:
        for each, values in zip(found, model):
            each.record[each.key] = Array(values)
