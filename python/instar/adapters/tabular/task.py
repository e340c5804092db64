"""A request to a learner's worker, laid out as src/tabular/subjects/adapter.h describes."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from instar.worker.protocol import read_texts

CLASSIFICATION, REGRESSION, TRANSFORM = "classification", "regression", "transform"
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Column:
    name: str
    kind: str  # "numeric", "nominal", "date" or "text".
    values: tuple[str, ...]

    @property
    def nominal(self) -> bool:
        return self.kind != "numeric"


@dataclass(frozen=True)
class Rows:
    count: int
    cells: memoryview[float]  # Row by row. NaN is missing, and a nominal cell is an index into the values.


@dataclass(frozen=True)
class Task:
    classes: tuple[str, ...]
    columns: list[Column]
    train: Rows
    test: Rows
    labels: list[int]  # Indices into the classes.
    weights: list[float]  # Empty when there are none.

    def has_labels(self) -> bool:
        return self.classes != ("",)

    def has_numbers(self) -> bool:
        return all(map(NUMBER.fullmatch, self.classes))

    def has_fractions(self) -> bool:
        return self.has_numbers() and not all_integers(self.classes)

    def training_key(self, with_values: bool) -> tuple[object, ...]:
        """Equal for two tasks that fit the same model. One-hot columns also depend on the values."""
        columns = self.columns if with_values else [column.name for column in self.columns]
        return self.train.cells.tobytes(), self.classes, *columns, *self.labels, *self.weights


@lru_cache(maxsize=4096)
def read_column(block: bytes) -> Column:
    name, kind, *values = read_texts(block)
    return Column(name, kind, tuple(values))


def read_task(blocks: list[memoryview]) -> Task:
    classes, train, labels, weights, n_test, test, *columns = blocks
    return Task(
        classes=read_texts(bytes(classes)),
        columns=[read_column(bytes(column)) for column in columns],
        train=Rows(len(labels.cast("I")), train.cast("d")),
        test=Rows(n_test.cast("Q")[0], test.cast("d")),
        labels=labels.cast("I").tolist(),
        weights=list(weights.cast("d")),
    )


def as_integer(label: str) -> int | None:
    return int(label) if re.fullmatch(r"[-+]?[0-9]{1,18}", label) else None


def all_integers(classes: tuple[str, ...]) -> bool:
    """False for "1" beside "01" too, since integers would merge them."""
    return len({as_integer(label) for label in classes} - {None}) == len(classes)


@lru_cache(maxsize=256)
def integer_labels(classes: tuple[str, ...]) -> list[int]:
    """A class that a relation made up gets an integer that no other has."""
    typed = [as_integer(label) for label in classes]
    unused = max((number for number in typed if number is not None), default=0) + 1
    numbers: dict[int, None] = {}
    for index, number in enumerate(typed):
        numbers[unused + index if number is None or number in numbers else number] = None
    return list(numbers)
