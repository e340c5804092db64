"""Reads rows as src/federated/subjects/adapter_calls.c writes them."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

SIDE = 32


def read_rows(block: bytes, settings: dict[str, Any]) -> tuple[torch.Tensor, torch.Tensor]:
    channels = settings["channels"]
    rows = len(block) // (3 * 4 + channels * SIDE * SIDE)
    labels, sizes, values = np.frombuffer(block, np.uint32, 3 * rows).reshape(3, rows)
    pixels = np.frombuffer(block, np.uint8, offset=3 * 4 * rows).reshape(rows, channels, SIDE, SIDE)
    images = (pixels.astype(np.float32) / 255 - 0.5) / 0.5
    for row in np.flatnonzero(sizes):
        size = int(sizes[row])
        images[row, :, -size:, -size:] = values.view(np.float32)[row]
    return torch.from_numpy(images), torch.from_numpy(labels.astype(np.int64))
