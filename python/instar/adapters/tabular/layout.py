"""How the caller of the Python API holds a table, so that a model gets its rows in the same way.

The engine knows only numbers and texts. api/tables.py makes those and a Layout, which turns them back.
"""

from __future__ import annotations

import contextlib
import importlib
from dataclasses import dataclass, field
from typing import Any

from instar.adapters.tabular import forms
from instar.adapters.tabular.forms import np
from instar.adapters.tabular.replies import Declined
from instar.adapters.tabular.task import NUMBER, Column, Rows, as_integer

VERBATIM = (
    "\u200b"  # Starts a text from the user's own relation that is empty, or would stand for another value.
)


def holds_exactly(numbers: Any, dtype: Any) -> bool:
    if dtype.kind == "b":
        return bool(np.isin(numbers, (0, 1)).all())
    limits = np.iinfo(getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", dtype)))
    return bool(np.all((numbers % 1 == 0) & (numbers >= limits.min) & (numbers <= limits.max)))


def numbers_as(numbers: Any, dtype: Any) -> Any:
    """They stay floats if a relation made them fractions, or made a gap that the dtype cannot hold."""
    is_numpy = isinstance(dtype, np.dtype)
    if dtype.kind in "biu" and not holds_exactly(numbers if is_numpy else numbers[~np.isnan(numbers)], dtype):
        return numbers
    if is_numpy:
        return numbers.astype(dtype)
    return importlib.import_module("pandas").Series(numbers).astype(dtype).array


@dataclass
class Field:
    """One of the caller's columns."""

    name: Any
    dtype: Any
    is_nominal: bool
    values: dict[str, Any] = field(default_factory=dict)  # By their texts, where the two differ.
    gap: Any = None  # What stands for a missing category.
    is_numbered: bool = False  # Its categories are numbers.

    def value_of(self, text: str) -> Any:
        """A category that a relation made up is a number if the others are."""
        if text in self.values:
            return self.values[text]
        if text.startswith(VERBATIM):
            return text[1:]
        if self.is_numbered and NUMBER.fullmatch(text):
            return float(text) if as_integer(text) is None else int(text)
        with contextlib.suppress(AttributeError, ValueError):  # Among dates, it may spell another.
            example: Any = next(iter(self.values.values()), None)
            return example.fromisoformat(text)
        return max(self.values.values(), default=0) + 1 if self.is_numbered else text

    def categories_as_given(self, cells: Any) -> Any:
        if isinstance(self.dtype, np.dtype) and self.dtype.kind == "O":
            return cells
        if isinstance(self.dtype, np.dtype) and self.dtype.kind in "US":
            return cells.astype(self.dtype.kind)
        pandas, dtype = importlib.import_module("pandas"), self.dtype
        if isinstance(dtype, pandas.CategoricalDtype):
            new = pandas.Index(list(cells)).dropna().unique().difference(dtype.categories, sort=False)
            dtype = pandas.CategoricalDtype([*dtype.categories, *new], dtype.ordered) if len(new) else dtype
        with contextlib.suppress(TypeError, ValueError):
            return pandas.array(list(cells), dtype=dtype)
        return cells

    def restore(self, cells: Any, texts: tuple[str, ...]) -> Any:
        """A nominal column's cells are indices into the texts."""
        if not self.is_nominal:
            return numbers_as(cells, self.dtype)
        used, places = np.unique(np.nan_to_num(cells, nan=-1).astype(int), return_inverse=True)
        values = np.empty(len(used), object)
        for place, index in enumerate(used):
            values[place] = self.gap if index < 0 else self.value_of(texts[index])
        return self.categories_as_given(values[places])


@dataclass
class Layout:
    container: str  # "frame", "array", "sparse", or for a single column "series", "vector" or "list".
    fields: dict[str, Field]  # By the names that the engine has.
    dtype: Any = None  # Of an array or a sparse matrix.
    sparse_class: Any = None
    labels: dict[str, Any] = field(default_factory=dict)  # By their texts.
    target_series: tuple[Any] | None = None  # Holds the target's name, if that is a Series.

    def form(self, filled: bool) -> forms.Form:
        has_texts = any(each.is_nominal for each in self.fields.values())
        return forms.Form(
            "text" if has_texts else "one-hot", self.container == "frame", filled, as_given=True
        )

    def has_category_dtype(self) -> bool:
        return any(each.dtype.name == "category" for each in self.fields.values())

    def column(self, cells: Any, column: Column) -> tuple[Any, Any]:
        """Its name and its cells. A column that a relation added has no Field."""
        own = self.fields.get(column.name)
        if own and own.is_nominal == column.nominal:
            return own.name, own.restore(cells, column.values)
        dtype = np.dtype(object if column.nominal else float)
        # A model that is given `category` columns may take categories in no other dtype.
        if column.nominal and self.has_category_dtype():
            dtype = importlib.import_module("pandas").CategoricalDtype(sorted(column.values))
        added = Field(column.name, dtype, column.nominal)
        return added.name, added.restore(cells, column.values)

    def prepare(self, rows: Rows, columns: list[Column], form: forms.Form) -> Any:
        cells = forms.matrix(rows, columns)
        if form.nominal == "one-hot":
            cells = forms.one_hot(rows, columns)
            columns = [Column(name, "numeric", ()) for name in forms.one_hot_names(columns)]
        if self.container in ("array", "sparse") and form.nominal == "one-hot":
            numbers = numbers_as(cells, self.dtype)
            return self.sparse_class(numbers) if self.sparse_class else numbers
        names, parts = zip(*map(self.column, cells.T, columns))
        if self.container == "array":
            return np.column_stack(parts)
        if self.container == "frame":
            return as_frame(names, parts)
        if len(parts) > 1:
            raise Declined("X is a single column, so none can be added")
        if self.container == "series":
            return as_frame(names, parts).iloc[:, 0]
        return parts[0].tolist() if self.container == "list" else parts[0]

    def target_for(self, target: Any, rows: Any) -> Any:
        if not self.target_series or not isinstance(target, np.ndarray):
            return target
        index = rows.index if hasattr(rows, "iloc") else None
        return importlib.import_module("pandas").Series(target, index, name=self.target_series[0])


def as_frame(names: tuple[Any, ...], parts: tuple[Any, ...]) -> Any:
    pandas = importlib.import_module("pandas")
    # Otherwise pandas would infer another dtype for a column of objects.
    typed = (pandas.Series(part, dtype=object) if part.dtype == object else part for part in parts)
    frame = pandas.DataFrame(dict(enumerate(typed)))
    # scikit-learn refuses names of mixed types, so among numbers an added column gets one too.
    numbers = [name for name in names if isinstance(name, (int, np.integer))]
    if numbers and len(numbers) < len(names):
        names = tuple(
            max(numbers) + 1 + place if isinstance(name, str) else name for place, name in enumerate(names)
        )
    frame.columns = pandas.Index(names)
    return frame
