"""A client's rows for one epoch, as the call `epoch` of src/federated/subjects/adapter_calls.h gives them."""

from __future__ import annotations

from typing import Any

import numpy as np


def read_epoch(epoch: bytes, rows: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """x and y. `rows` is the settings' entry: a row's `shape` and `dtype`, its `form` (images, table or raw),
    the `target` (class or number), and the `outputs` that a model needs.

    Images are float32 from -1 to 1. y is an int64 class from 0, or a float32 number."""
    row = np.dtype((rows["dtype"], tuple(rows["shape"])))
    count = len(epoch) // (3 * 4 + row.itemsize)
    targets, sizes, values = np.frombuffer(epoch, np.uint32, 3 * count).reshape(3, count)
    x = np.frombuffer(epoch, row, offset=3 * 4 * count)
    is_image = rows["form"] == "images"
    x = (x.astype(np.float32) / 255 - 0.5) / 0.5 if is_image else x.astype(x.dtype.newbyteorder("="))
    for index in np.flatnonzero(sizes):
        size, value = int(sizes[index]), values.view(np.float32)[index]
        if is_image:
            x[index, :, -size:, -size:] = value
        else:
            x.reshape(count, -1)[index, -size:] = value
    return x, targets.view(np.float32).copy() if rows["target"] == "number" else targets.astype(np.int64)
