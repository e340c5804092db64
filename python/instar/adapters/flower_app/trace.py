"""Records a run's messages in the form that src/federated/app/trace.h describes."""

from __future__ import annotations

import hashlib
import json
import math
from typing import Any

import numpy as np

from instar.adapters.flower_app.arrays import model_arrays


def metrics_of(content: Any) -> dict[str, float]:
    """A NumPyClient's own metrics travel in a config record."""
    legacy = [record for name, record in content.config_records.items() if name.endswith("res.metrics")]
    return {
        name: max(-1e300, min(1e300, float(value))) if not math.isnan(value) else 1e300
        for record in (*legacy, *content.metric_records.values())
        for name, value in record.items()
        if isinstance(value, (int, float))
    }


class Trace:
    def __init__(self) -> None:
        self.exchanges: list[dict[str, Any]] = []
        self.numbers = bytearray()
        self.n_reversed = 0
        self.starts: dict[bytes, int] = {}  # By digest, since most nodes are sent the same model.
        self.epsilon = float(np.finfo(np.float32).eps)  # An app may compute in less than it sends.

    def add_model(self, content: Any) -> dict[str, Any]:
        found = model_arrays(content)
        floats = [each.values.dtype for each in found if each.values.dtype.kind == "f"]
        self.epsilon = max([self.epsilon, *(float(np.finfo(dtype).eps) for dtype in floats)])
        numbers = b"".join(each.values.astype(np.float64).tobytes() for each in found)
        digest = hashlib.sha256(numbers).digest()
        if digest not in self.starts:
            self.starts[digest] = len(self.numbers) // 8
            self.numbers += numbers
        arrays = [[each.key, each.values.size] for each in found]
        return {"start": self.starts[digest], "count": len(numbers) // 8, "arrays": arrays}

    def blocks(self) -> list[bytes]:
        text = json.dumps(
            {"exchanges": self.exchanges, "epsilon": self.epsilon, "n_reversed": self.n_reversed}
        )
        return [text.encode(), bytes(self.numbers)]
