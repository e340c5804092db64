"""An update as a model's layers, and back."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np


def flatten(value: Any) -> Any:
    """All the numbers in an array, a tensor, or nested lists and dicts of those."""
    if isinstance(value, Mapping):
        value = [value[key] for key in sorted(value)]
    if isinstance(value, (list, tuple)):
        return np.concatenate([np.empty(0), *map(flatten, value)])
    if hasattr(value, "detach"):
        value = value.detach().cpu().double()
    return np.array(value.numpy() if hasattr(value, "numpy") else value, dtype=np.float64).ravel()


def as_layers(update: Any) -> list[Any]:
    """A matrix and a vector, as a model has them."""
    half = len(update) // 2
    return [update[:half].reshape(1, -1), update[half:]] if half else [update]


def as_named_layers(update: Any) -> dict[str, Any]:
    return {f"layer{index}": layer for index, layer in enumerate(as_layers(update))}
