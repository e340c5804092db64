"""Turns the rows and labels that a relation's function returns back into a table's numbers."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from instar.adapters.tabular.task import Column
from instar.worker.failures import Failure


class Texts:
    """The values of a nominal column, or the classes. A text that is new gets the next index."""

    def __init__(self, known: Sequence[str]) -> None:
        self.indices = {text: index for index, text in enumerate(known)}
        self.n_known = len(known)

    def index(self, value: Any) -> int:
        text = str(value)
        if text not in self.indices and isinstance(value, float) and f"{value:.0f}.0" == text:
            text = f"{value:.0f}" if f"{value:.0f}" in self.indices else text  # NumPy made 1.0 of a 1.
        if "\0" in text:
            raise Failure(f"returned a text with a NUL in it: {text[:60]!r}")
        return self.indices.setdefault(text, len(self.indices))

    def added(self) -> list[str]:
        return list(self.indices)[self.n_known :]


def is_frame(rows: Any) -> bool:
    return "pandas" in sys.modules and isinstance(rows, sys.modules["pandas"].DataFrame)


def is_missing(value: Any) -> bool:
    if "pandas" in sys.modules and value is sys.modules["pandas"].NA:
        return True
    return value is None or (isinstance(value, str) and not value) or bool(value != value)


def as_numbers(values: Any, what: str) -> Any:
    values = np.asarray(values)
    try:
        if values.dtype.kind not in "biuf":
            values = np.array([np.nan if is_missing(each) else float(each) for each in values.tolist()])
    except (TypeError, ValueError) as error:
        raise Failure(f"returned something other than a number for {what}: {error}") from None
    if np.isinf(values).any():
        raise Failure(f"returned an infinite number for {what}")
    return values.astype(float)


def split_columns(rows: Any, names: Sequence[Any]) -> list[Any]:
    """A frame's columns are found by name, and an array's by position."""
    if rows is None:
        raise Failure("returned None; it must return the changed rows")
    if is_frame(rows):
        if len(rows.columns) != len(names) or set(rows.columns) != set(names):
            wrong = [f"adds {name!r}" for name in rows.columns if name not in names]
            wrong += [f"lacks {name!r}" for name in names if name not in rows.columns]
            raise Failure(f"must keep the columns, but its result {', '.join(wrong[:5]) or 'repeats one'}")
        return [rows[name] for name in names]
    if hasattr(rows, "toarray"):
        rows = rows.toarray()
    cells = np.asarray(rows) if isinstance(rows, np.ndarray) else np.array(rows, dtype=object)
    if cells.ndim != 2 or cells.shape[1] != len(names):
        raise Failure(f"must return rows of {len(names)} columns, not a {type(rows).__name__} of shape {cells.shape}")
    return list(cells.T)


def read_cells(values: Iterable[Any], column: Column, texts: Texts) -> Any:
    if not column.nominal:
        return as_numbers(values, f"'{column.name}'")
    return np.array([np.nan if is_missing(each) else texts.index(each) for each in values], float)


def in_given_order(rows: Any) -> Any:
    """Each test row is compared with what it was, so a frame whose rows have moved is sorted back."""
    if is_frame(rows) and set(rows.index) == set(range(len(rows))):
        return rows.sort_index()
    return rows
