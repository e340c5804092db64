"""Writes the caller's X and y as a CSV file that leaves the reader nothing to guess."""

from __future__ import annotations

import contextlib
import numbers
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from instar.adapters.tabular.layout import Field, Layout
from instar.api.numerals import numerals

ROWS_AT_ONCE = 4096
EXACT_INTEGERS = 2**53


def is_pandas(thing: Any, kind: str) -> bool:
    return "pandas" in sys.modules and isinstance(thing, getattr(sys.modules["pandas"], kind))


def is_missing(value: Any) -> bool:
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, (float, np.floating)) and bool(value != value)


def distinct_texts(values: Iterable[Any], taken: Iterable[str] = ()) -> dict[Any, str]:
    """Texts that the reader leaves as they are, and that differ where the values do."""
    texts: dict[Any, str] = {}
    taken = set(taken)
    for value in values:
        text = unicodedata.normalize("NFC", str(value))
        if not text.isprintable():
            text = "".join(letter if letter.isprintable() else " " for letter in text)
        text = text.strip() or '""'
        while text in taken:
            text += "'"
        taken.add(texts.setdefault(value, text))
    return texts


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


class Source:
    """One column of the caller's, as numbers or as categories."""

    def __init__(self, name: Any, cells: Any, is_label: bool = False) -> None:
        self.numbers = None if is_label else self.read_numbers(name, cells)
        self.field = Field(name, cells.dtype, is_nominal=self.numbers is None)
        self.texts: dict[Any, str] = {}
        if self.numbers is None:
            self.read_categories(name, cells.tolist() if cells.dtype.kind not in "mM" else list(cells))

    @staticmethod
    def read_numbers(name: Any, cells: Any) -> Any:
        """None if they are no numbers."""
        if cells.dtype.kind == "c":
            raise ValueError(f"column {name!r} holds complex numbers, which Instar cannot take")
        if cells.dtype == object:
            known = [each for each in cells if not is_missing(each)]
            if not known or not all(isinstance(each, numbers.Real) for each in known):
                return None
            floats = np.array([np.nan if is_missing(each) else each for each in cells], float)
        elif cells.dtype.kind not in "biuf":
            return None
        else:
            floats = cells.to_numpy(float, na_value=np.nan) if hasattr(cells, "iloc") else cells.astype(float)
        if np.isinf(floats).any():
            raise ValueError(f"column {name!r} holds an infinite number; replace it, for example by NaN")
        is_id = cells.dtype.kind in "iu" and (abs(floats) >= EXACT_INTEGERS).any()
        return None if is_id else floats

    def read_categories(self, name: Any, values: list[Any]) -> None:
        try:
            distinct = dict.fromkeys(values)
        except TypeError as error:
            raise ValueError(
                f"column {name!r} must hold numbers, texts, dates or categories: {error}"
            ) from None
        self.field.gap = next(filter(is_missing, distinct), np.nan)
        self.texts = distinct_texts(each for each in distinct if not is_missing(each))
        self.field.values = {
            text: each for each, text in self.texts.items() if type(each) is not str or each != text
        }
        self.field.is_numbered = all(isinstance(each, numbers.Real) for each in self.texts)
        # A line without quotes is read faster.
        written = {each: text if text.isalnum() else quoted(text) for each, text in self.texts.items()}
        self.written = [written.get(each, "") for each in values]

    def cells(self, start: int, stop: int) -> Iterable[str]:
        if self.numbers is None:
            return self.written[start:stop]
        return numerals(self.numbers[start:stop])


def read_target(y: Any, n_rows: int) -> Source:
    if is_pandas(y, "DataFrame") and y.shape[1] == 1:
        y = y.iloc[:, 0]
    cells = y if is_pandas(y, "Series") else np.asarray(y)
    if cells.ndim == 2 and cells.shape[1] == 1:
        cells = cells[:, 0]
    if isinstance(y, str):
        raise ValueError(f"y must be the labels and not a name: pass X.drop(columns={y!r}) and X[{y!r}]")
    if cells.ndim != 1:
        raise ValueError(f"y must hold one label for each row, but its shape is {cells.shape}")
    if len(cells) != n_rows:
        raise ValueError(f"X has {n_rows} rows, but y has {len(cells)}")
    return Source(getattr(cells, "name", None), cells, is_label=True)


def as_array(X: Any) -> Any:
    if isinstance(X, (list, tuple)):
        with contextlib.suppress(ValueError):
            if (array := np.asarray(X)).dtype.kind in "biuf":
                return array
        return np.array(X, dtype=object)
    if type(X).__module__.partition(".")[0] in ("polars", "pyarrow"):
        raise ValueError("X must be a pandas DataFrame, an array or a sparse matrix; try X.to_pandas()")
    return np.asarray(X)


class Table:
    def __init__(self, X: Any, y: Any) -> None:
        self.layout = Layout("array", {})
        self.sparse: Any = None
        self.sources: list[Source] = []
        if not (is_pandas(X, "DataFrame") or is_pandas(X, "Series") or hasattr(X, "tocsr")):
            is_list, X = isinstance(X, (list, tuple)), as_array(X)
            self.layout.container = "array" if X.ndim != 1 else "list" if is_list else "vector"
        if X.ndim not in (1, 2) or 0 in X.shape:
            raise ValueError(
                f"X must be a DataFrame, an array or a sparse matrix of rows and columns; got shape {X.shape}"
            )
        self.n_rows = X.shape[0]
        names = self.read_columns(X)
        self.target = None if y is None else read_target(y, self.n_rows)
        self.names = distinct_texts(names)
        if len(self.names) < len(names):
            raise ValueError("two columns of X have the same name")
        self.layout.fields = {self.names[each.field.name]: each.field for each in self.sources}
        self.header = list(self.names.values())
        if self.target:
            name = self.target.field.name
            (text,) = distinct_texts(["y" if name is None else name], taken=self.header).values()
            self.header.append(text)
            self.layout.labels = {text: value for value, text in self.target.texts.items()}
            self.layout.target_series = (name,) if is_pandas(y, "Series") else None

    def read_columns(self, X: Any) -> list[Any]:
        """Returns their names. Those of an array are its indices."""
        if is_pandas(X, "DataFrame"):
            self.layout.container = "frame"
            self.sources = [Source(name, cells) for name, cells in X.items()]
        elif is_pandas(X, "Series"):
            self.layout.container = "series"
            self.sources = [Source(X.name, X)]
        elif hasattr(X, "tocsr"):
            self.layout.container, self.layout.dtype, self.layout.sparse_class = "sparse", X.dtype, type(X)
            self.sparse = X.tocsr(copy=True)
            self.sparse.sum_duplicates()
            if X.ndim != 2 or X.dtype.kind == "c" or np.isinf(self.sparse.data).any():
                raise ValueError("a sparse X must have rows and columns of finite, real numbers")
            return list(range(X.shape[1]))
        else:
            self.layout.dtype = X.dtype
            self.sources = [Source(*each) for each in enumerate(X.reshape(len(X), -1).T)]
        return [each.field.name for each in self.sources]

    def sparse_rows(self, start: int, stop: int) -> Iterator[str]:
        for row in range(start, stop):
            cells, own = ["0"] * self.sparse.shape[1], slice(*self.sparse.indptr[row : row + 2])
            for column, number in zip(self.sparse.indices[own], self.sparse.data[own].astype(float).tolist()):
                cells[column] = repr(number) if number == number else ""
            yield ",".join(cells)

    def write(self, path: Path) -> dict[str, Any]:
        """Returns the keys of a config that reads it."""
        with open(path, "w", encoding="utf-8", newline="") as file:
            file.write(",".join(map(quoted, self.header)) + "\n")
            for start in range(0, self.n_rows, ROWS_AT_ONCE):
                stop = min(start + ROWS_AT_ONCE, self.n_rows)
                parts: list[Iterable[str]] = [] if self.sparse is None else [self.sparse_rows(start, stop)]
                parts += [each.cells(start, stop) for each in (*self.sources, self.target) if each]
                file.write("\n".join(map(",".join, zip(*parts))) + "\n")
        return {
            "dataset": path.name,
            **({"label": self.header[-1]} if self.target else {}),
            "header": True,
            "separator": ",",
            "decimal": ".",
            "ignore": [],
            "missing": [],
            "nominal": [name for name, each in self.layout.fields.items() if each.is_nominal],
        }

    def restore(self, frame: Any) -> Any:
        """Gives a counterexample's frame of floats and texts the caller's names, values and dtypes."""
        import pandas

        restored = {}
        for name, cells in frame.items():
            own = self.layout.fields.get(name)
            if self.target and name == self.header[-1] and cells.dtype == object:
                cells = pandas.Series([self.layout.labels.get(each, each) for each in cells])
            elif own and own.is_nominal and cells.dtype == object:
                codes, texts = pandas.factorize(cells)
                cells = own.restore(codes.astype(float), tuple(texts))
            elif own and not own.is_nominal and cells.dtype != object:
                cells = own.restore(cells.to_numpy(), ())
            restored[own.name if own else name] = cells
        return pandas.DataFrame(restored)
