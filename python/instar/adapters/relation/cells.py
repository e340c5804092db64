"""Turns the rows that a relation's function returns back into a table's numbers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from instar.adapters.tabular.layout import VERBATIM, Field, Layout
from instar.adapters.tabular.task import Column
from instar.api.tables import is_missing, is_pandas
from instar.worker.failures import Failure


class Texts:
    """The values of a nominal column, or the classes. A text that is new gets the next index."""

    def __init__(self, known: Sequence[str]) -> None:
        self.indices = {text: index for index, text in enumerate(known)}
        self.n_known = len(known)

    def index(self, text: str) -> int:
        if "\0" in text:
            raise Failure(f"returned a text with a NUL in it: {text[:60]!r}")
        return self.indices.setdefault(text, len(self.indices))

    def added(self) -> list[str]:
        return list(self.indices)[self.n_known :]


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


def in_given_order(rows: Any) -> Any:
    """Each test row is compared with what it was, so a frame whose rows have moved is sorted back."""
    has_index = is_pandas(rows, "DataFrame") or is_pandas(rows, "Series")
    return rows.sort_index() if has_index and set(rows.index) == set(range(len(rows))) else rows


def split_columns(rows: Any, names: Sequence[Any]) -> list[Any]:
    """A frame's columns are found by name, and an array's by position."""
    if rows is None:
        raise Failure("returned None; it must return the changed rows")
    if is_pandas(rows, "DataFrame"):
        if len(rows.columns) != len(names) or set(rows.columns) != set(names):
            wrong = [f"adds {name!r}" for name in rows.columns if name not in names]
            wrong += [f"lacks {name!r}" for name in names if name not in rows.columns]
            raise Failure(f"must keep the columns, but its result {', '.join(wrong[:5]) or 'repeats one'}")
        return [rows[name] for name in names]
    cells = rows.toarray() if hasattr(rows, "toarray") else rows
    cells = np.asarray(cells, dtype=None if isinstance(cells, np.ndarray) else object)
    if cells.ndim == 1 and len(names) == 1:
        return [cells]
    if cells.ndim != 2 or cells.shape[1] != len(names):
        raise Failure(
            f"must return rows of {len(names)} columns, not a {type(rows).__name__} of shape {cells.shape}"
        )
    return list(cells.T)


def text_in_file(value: Any, texts: Texts) -> str:
    """A file's categories are texts, but a function may write 1 or 1.0 for "1"."""
    if isinstance(value, float) and value.is_integer() and str(value) not in texts.indices:
        return str(int(value))
    return str(value)


def text_for_caller(value: Any, field: Field) -> str:
    """A text of which the subject's worker makes this very value again."""
    text = str(value)
    if isinstance(value, str):
        return VERBATIM + text if not text or field.value_of(text) != value else text
    if field.restore(np.zeros(1), (text,))[0] != value:
        raise Failure(f"returned {value!r:.60} for {field.name!r}, which is not of that column's type")
    return text


def read_categories(values: Any, texts: Texts, field: Field | None) -> Any:
    known = {value: text for text, value in field.values.items()} if field else {}
    indices = []
    for value in values:
        if not is_missing(value) and value not in known:
            known[value] = text_for_caller(value, field) if field else text_in_file(value, texts)
        text = "" if is_missing(value) else known[value]
        indices.append(texts.index(text) if text else np.nan)
    return np.array(indices, float)


def read_rows(rows: Any, columns: list[Column], texts: list[Texts], layout: Layout | None) -> Any:
    fields = [layout.fields.get(column.name) if layout else None for column in columns]
    names = [field.name if field else column.name for field, column in zip(fields, columns)]
    cells = np.column_stack(
        [
            read_categories(values, known, field) if column.nominal else as_numbers(values, repr(column.name))
            for values, column, known, field in zip(split_columns(rows, names), columns, texts, fields)
        ]
    )
    cells[np.isnan(cells)] = np.nan  # Equal rows must have equal bits.
    return cells
