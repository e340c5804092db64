"""Turns what a model returned into the blocks of a reply."""

from __future__ import annotations

import json
import math
import numbers
import zlib
from array import array
from dataclasses import dataclass, field
from typing import Any

from instar.adapters.tabular.forms import np
from instar.worker.failures import Failure

ABSTAINED = 0xFFFFFFFF


class Declined(Exception):
    """This way of using a model does not apply to the subject. The text says why."""


@dataclass
class Answer:
    """As the model gave it, so it may still change if the model reuses its buffers."""

    predicted: Any
    scores: Any = None  # A classifier's, or a regressor's deviations.
    are_probabilities: bool = False
    classes: list[Any] | None = None  # Those of the scores' columns, if the model names them.
    ties: list[int] | None = None
    extras: dict[str, Any] = field(default_factory=dict)  # Further texts and arrays for the output.


def encode(labels: list[int], ties: list[int] | None, extras: dict[str, Any]) -> list[bytes]:
    pairs = array("I", [number for pair in zip(labels, ties or [0] * len(labels)) for number in pair])
    arrays = {
        name: (np.asarray(value, float) if np else array("d", value)).tobytes()
        for name, value in extras.items()
        if not isinstance(value, str)
    }
    contents = {name: len(arrays[name]) // 8 if name in arrays else value for name, value in extras.items()}
    return [pairs.tobytes(), json.dumps(contents).encode(), b"".join(arrays.values())]


def declined_reply(count: int, reason: str) -> list[bytes]:
    return encode([ABSTAINED] * count, None, {"declined": reason})


def one_for_each_row(answer: Any, count: int, what: str) -> list[Any]:
    listed = answer.to_numpy() if hasattr(answer, "to_numpy") else answer
    listed = listed.tolist() if hasattr(listed, "tolist") else listed
    if isinstance(listed, (str, bytes, dict, set)) or not hasattr(listed, "__iter__"):
        raise Failure(f"gave a garbled answer: predict returned {repr(answer)[:60]}, not one {what} a row")
    items = [each[0] if isinstance(each, list) and len(each) == 1 else each for each in listed]
    if len(items) != count:
        length = "short" if len(items) < count else "long"
        raise Failure(f"gave a {length} answer: {len(items)} {what}s for {count} test rows")
    return items


def read_labels(answer: Any, indices: dict[Any, int], count: int) -> list[int]:
    labels = one_for_each_row(answer, count, "label")
    known = {None: ABSTAINED, "?": ABSTAINED, **indices}
    for row, label in enumerate(labels, 1):
        if label.__hash__ is None:
            raise Failure(f"gave a garbled answer: test row {row} got {repr(label)[:60]}, not one label")
        if label not in known:
            raise Failure(
                f"gave an unknown label: test row {row} got {repr(label)[:60]}, "
                "which is no label of the training rows"
            )
    return [known[label] for label in labels]


def read_values(answer: Any, count: int) -> list[float]:
    """None, like NaN, abstains."""
    values = one_for_each_row(answer, count, "number")
    for row, value in enumerate(values, 1):
        if value is not None and not isinstance(value, numbers.Real):
            raise Failure(f"gave a garbled answer: test row {row} got {repr(value)[:60]}, not one number")
    return [math.nan if value is None else float(value) for value in values]


def cell_as_number(cell: Any) -> float:
    """Any other cell stands for itself by a checksum, which is enough to compare it."""
    return float(cell) if isinstance(cell, numbers.Real) else float(zlib.crc32(repr(cell).encode()) % 9973)


def read_rows(answer: Any, count: int) -> Any:
    cells = np.asarray(answer.toarray() if hasattr(answer, "toarray") else answer)
    if cells.shape == (count, 0):
        raise Failure("gave nothing to compare: transform left no column")
    if cells.shape[:1] != (count,) or not cells.size:
        raise Failure(f"gave a garbled answer: transform returned the shape {cells.shape} for {count} rows")
    return cells if cells.dtype.kind in "biuf" else np.vectorize(cell_as_number, otypes=[float])(cells)


def scores_by_class(
    answer: Answer, trained_on: list[Any], indices: dict[Any, int], shape: tuple[int, int]
) -> dict[str, Any]:
    """One column for each class of the table. Empty if it is not known which column is which class."""
    classes = trained_on if answer.classes is None else answer.classes
    scores = np.asarray(answer.scores, float)
    if len(classes) == 2 and scores.shape in ((shape[0],), (shape[0], 1)):
        scores = np.column_stack([1 - scores if answer.are_probabilities else -scores, scores])
    if scores.shape != (shape[0], len(classes)):
        is_wrong = answer.are_probabilities and (answer.classes is not None or scores.shape[:1] != shape[:1])
        flaw = f"predict_proba gave the shape {scores.shape} for {shape[0]} rows and {len(classes)} classes"
        return {"flaw": flaw} if is_wrong else {}
    if not all(label in indices for label in classes):
        return {}
    ordered = np.zeros(shape)
    ordered[:, [indices[label] for label in classes]] = scores
    return {"probabilities" if answer.are_probabilities else "scores": ordered}
