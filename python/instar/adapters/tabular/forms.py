"""The forms in which a Python learner can be given its rows.

How a cell is prepared never depends on the other rows of a run, since a relation changes those.
"""

from __future__ import annotations

import copy
import importlib.util
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

from instar.adapters.tabular.task import Column, Rows, Task

# A learner in plain Python needs neither package, and pandas is slow to import.
np: Any = importlib.import_module("numpy") if importlib.util.find_spec("numpy") else None
HAS_PANDAS = importlib.util.find_spec("pandas") is not None
MOST_CELLS = 1 << 29
MOST_CELLS_OF_IDS = 1 << 25  # With a value for nearly each row, the cells grow as the square of the rows.


@dataclass(frozen=True)
class Form:
    nominal: str  # "text", "one-hot", or "codes", which makes categories of numbers too.
    frame: bool
    filled: bool  # Whether Instar has to fill in missing numbers first.
    typed: str = ""  # A frame with "dates" and integers as such, or also with "categories".
    as_given: bool = False  # As the caller of the Python API has them; see layout.py.

    def __str__(self) -> str:
        if self.as_given:
            return "X as it is" + (", but no missing numbers" if self.filled else "")
        container = "a DataFrame" if self.frame else "an array" if np else "lists"
        container += f" with dtypes for {self.typed}" if self.typed else ""
        return f"{container}, categories as {self.nominal}" + (", no missing numbers" if self.filled else "")


def vector(items: list[Any]) -> Any:
    return np.array(items) if np else items


def copy_of(rows: Any) -> Any:
    return [copy.copy(row) for row in rows] if isinstance(rows, list) else rows.copy()


def matrix(rows: Rows, columns: list[Column]) -> Any:
    """A copy, since a learner may change it."""
    return np.array(rows.cells, dtype=float).reshape(rows.count, len(columns))


def rows_of(cells: Any) -> Rows:
    return Rows(len(cells), memoryview(cells.ravel()))


@cache
def text_dtype() -> Any:
    """What read_csv gives text: object before pandas 3."""
    return importlib.import_module("pandas").Series([], dtype=str).dtype


@lru_cache(maxsize=256)
def text_array(column: Column) -> Any:
    """Its values, and last a missing one. To take from these is quicker than to convert each run's texts."""
    texts, dtype = np.array([*column.values, np.nan], object), text_dtype()
    return texts if isinstance(dtype, np.dtype) else importlib.import_module("pandas").array(texts, dtype)


def frame_column(cells: Any, column: Column, typed: str) -> Any:
    """Its dtype does not depend on which cells are missing."""
    pandas = importlib.import_module("pandas")
    if not column.nominal:
        return cells.astype(np.int64) if typed and np.all((cells % 1 == 0) & (abs(cells) < 2**53)) else cells
    texts = text_array(column).take(np.where(np.isnan(cells), len(column.values), cells).astype(int))
    if typed and column.kind == "date":
        return pandas.to_datetime(np.asarray(texts), format="mixed")
    if typed == "categories" and column.kind == "nominal":
        return pandas.Categorical(np.asarray(texts), sorted(column.values))
    return texts  # A frame of arrays is made in half the time of one of Series.


@lru_cache(maxsize=2)
def shared_frame(cells: bytes, n_rows: int, columns: tuple[Column, ...], typed: str) -> Any:
    """Most runs have the training rows or the test rows of the one before."""
    named = zip(np.frombuffer(cells).reshape(n_rows, len(columns)).T, columns)
    pandas = importlib.import_module("pandas")
    return pandas.DataFrame({each.name: frame_column(own, each, typed) for own, each in named})


def text_rows(rows: Rows, columns: list[Column], missing: Any) -> list[list[Any]]:
    def cell(number: float, column: Column) -> Any:
        if not column.nominal:
            return number
        return column.values[int(number)] if number == number else missing

    width = len(columns)
    return [
        list(map(cell, rows.cells[row * width : (row + 1) * width], columns)) for row in range(rows.count)
    ]


def too_many_values(column: Column) -> MemoryError:
    return MemoryError(f"column '{column.name}' has too many values to encode; list it under `ignore`")


def check_encodable(table: Task, form: Form) -> None:
    for column in table.columns if form.nominal == "one-hot" else []:
        n_rows, n_values = table.train.count, len(column.values)
        if 2 * n_values > n_rows and n_rows * n_values > MOST_CELLS_OF_IDS:
            raise too_many_values(column)


def one_hot(rows: Rows, columns: list[Column]) -> Any:
    """Every declared value has its column, even if no row of this run has it. A missing one is all zeros."""
    cells = matrix(rows, columns)
    if not any(column.nominal for column in columns):
        return cells
    widths = [len(column.values) if column.nominal else 1 for column in columns]
    if rows.count * sum(widths) > MOST_CELLS:
        raise too_many_values(columns[widths.index(max(widths))])
    encoded = np.zeros((rows.count, sum(widths)))
    nominal = np.array([column.nominal for column in columns])
    starts = np.cumsum([0, *widths[:-1]])
    encoded[:, starts[~nominal]] = cells[:, ~nominal]
    row, column = np.nonzero(nominal & ~np.isnan(cells))
    encoded[row, starts[column] + cells[row, column].astype(int)] = 1
    return encoded


def one_hot_names(columns: list[Column]) -> list[str]:
    return [
        name
        for column in columns
        for name in (
            [f"{column.name}={value}" for value in column.values] if column.nominal else [column.name]
        )
    ]


def categories(task: Task, source: Task) -> list[Any]:
    """Each column's distinct cells, sorted, with NaN last. They are the source's where that has them all,
    because smoothing depends on how many there are."""
    known = dict(zip((column.name for column in source.columns), matrix(source.train, source.columns).T))
    cells = np.vstack([matrix(task.train, task.columns), matrix(task.test, task.columns)])
    found = []
    for column, own in zip(task.columns, cells.T):
        declared = np.arange(len(column.values), dtype=float)
        of_source = np.union1d(declared, known.get(column.name, own))
        fits = len(np.union1d(of_source, own)) == len(of_source)
        found.append(of_source if fits else np.union1d(declared, own))
    return found


def codes(rows: Rows, columns: list[Column], known: list[Any]) -> Any:
    return np.column_stack([np.searchsorted(*pair) for pair in zip(known, matrix(rows, columns).T)])


def prepare(rows: Rows, columns: list[Column], form: Form) -> Any:
    as_text = form.nominal == "text" and any(column.nominal for column in columns)
    if not np:
        return text_rows(rows, columns, None)
    if form.frame:
        pandas = importlib.import_module("pandas")
        if as_text or form.typed:
            frame = shared_frame(rows.cells.tobytes(), rows.count, tuple(columns), form.typed).copy()
            if frame.columns.dtype == object:  # A learner can change such names in place.
                frame.columns = frame.columns.copy(deep=True)
            return frame
        return pandas.DataFrame(one_hot(rows, columns), columns=one_hot_names(columns))
    return np.array(text_rows(rows, columns, None), dtype=object) if as_text else one_hot(rows, columns)


def has_missing_numbers(task: Task) -> bool:
    numeric = [not column.nominal for column in task.columns]
    return bool(np and np.isnan(matrix(task.train, task.columns)[:, numeric]).any())


def without_missing_categories(source: Task) -> Task | None:
    """None if it has none."""
    cells = matrix(source.train, source.columns)
    missing = np.isnan(cells) & [column.nominal and bool(column.values) for column in source.columns]
    cells[missing] = 0
    return replace(source, train=rows_of(cells)) if missing.any() else None


def rows_with_new_values(task: Task) -> list[int]:
    """The test rows with a category that no training row has."""
    train, test = matrix(task.train, task.columns), matrix(task.test, task.columns)
    is_new = np.zeros(len(test), bool)
    for index, column in enumerate(task.columns):
        if column.kind == "nominal":
            is_new |= ~np.isin(np.nan_to_num(test[:, index], nan=-1), np.nan_to_num(train[:, index], nan=-1))
    return list(np.flatnonzero(is_new))


def with_new_values(task: Task) -> Task:
    """Every category of the test rows is one that training never saw."""
    cells, columns = matrix(task.test, task.columns), list(task.columns)
    for index, column in enumerate(columns):
        if column.kind == "nominal":
            cells[:, index] = len(column.values)
            columns[index] = replace(column, values=(*column.values, "never seen"))
    return replace(task, columns=columns, test=rows_of(cells))


def remark_on_fallback(taken: Form, refusals: dict[Form, str]) -> str:
    """For the report, when the learner gets categories otherwise than it was first offered them."""
    causes = [cause for form, cause in refusals.items() if form.nominal != taken.nominal]
    if refused := [cause for form, cause in refusals.items() if form.as_given and not taken.as_given]:
        return f"The subject got {taken}, since it raised this on X as it is: {refused[0]}"
    if taken.typed:
        return f"The subject refused plain columns, so it got a DataFrame with dtypes for {taken.typed}."
    if not causes:
        return ""
    offered, given = (
        ("text", "one-hot columns") if taken.nominal == "one-hot" else ("one-hot columns", "text")
    )
    return f"The subject got categories as {given}, since it raised this on {offered}: {causes[-1]}"


def candidates(source: Task, text_first: bool, frame_first: bool) -> list[Form]:
    """The forms that make a difference on this table, in the order to try them."""
    kinds = ["text", "one-hot"] if text_first else ["one-hot", "text"]
    if not np:
        kinds = ["text"]
    elif not any(column.nominal for column in source.columns):
        kinds = ["one-hot"]
    frames = [frame_first, not frame_first] if HAS_PANDAS else [False]
    fills = [False, True] if has_missing_numbers(source) else [False]
    typed = [Form("text", True, False, dtypes) for dtypes in ("dates", "categories") if HAS_PANDAS]
    return [Form(kind, frame, filled) for kind in kinds for filled in fills for frame in frames] + typed


def sample_task(source: Task, form: Form) -> Task:
    """A run on the whole table, to find out whether a learner takes the form."""
    rows = source.train
    if form.filled:
        cells = matrix(rows, source.columns)
        for column, numbers in zip(source.columns, cells.T):
            missing = np.isnan(numbers)
            if not column.nominal:
                numbers[missing] = 0 if missing.all() else np.median(numbers[~missing])
        rows = rows_of(cells)
    # Values such as "1" would let a learner that needs numbers pass, and crash once they are renamed.
    columns = [
        Column(column.name, column.kind, tuple(f"v{value}" for value in column.values))
        if column.nominal
        and not form.as_given
        and all(value.lstrip("+-").replace(".", "").isdigit() for value in column.values)
        else column
        for column in source.columns
    ]
    few = min(rows.count, len(columns) + 20)
    test = Rows(few, rows.cells[: few * len(columns)])
    return Task(source.classes, columns, rows, test, source.labels, [])
