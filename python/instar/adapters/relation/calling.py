"""Hands a relation's function its rows, and checks what comes back."""

from __future__ import annotations

import importlib
import json
from typing import Any

import numpy as np

from instar.adapters.relation import cells
from instar.adapters.tabular import forms
from instar.adapters.tabular.run import seed_globals
from instar.adapters.tabular.task import CLASSIFICATION, Rows, Task, all_integers
from instar.api.relations import Relation
from instar.worker.failures import Failure


def label_values(task: Task, kind: str) -> list[Any]:
    """What the function gets for each class."""
    if kind != CLASSIFICATION and task.has_numbers():
        return list(map(float, task.classes))
    return list(map(int, task.classes)) if all_integers(task.classes) else list(task.classes)


def read_labels(returned: Any, n_rows: int, task: Task, kind: str, classes: cells.Texts) -> list[int]:
    if not task.has_labels():
        return [0] * n_rows
    labels = np.asarray(returned, dtype=object)
    if labels.shape not in ((n_rows,), (n_rows, 1)):
        raise Failure(f"returned {n_rows} rows, but labels of shape {labels.shape}")
    labels = labels.ravel()
    indices = {value: index for index, value in enumerate(label_values(task, kind))}
    indices.update(classes.indices)
    if any(map(cells.is_missing, labels)):
        raise Failure("returned a training row without a label")
    if kind != CLASSIFICATION and task.has_numbers():
        numbers = cells.as_numbers(labels, "a label").tolist()
        return [indices[each] if each in indices else classes.index(each) for each in numbers]
    found = [indices.get(each, indices.get(str(each))) for each in labels]
    if None in found:
        raise Failure(f"returned the label {labels[found.index(None)]!r}, which the table does not have")
    return [index for index in found if index is not None]


def wants_array(error: Exception) -> bool:
    """Whether the function wrote X[:, 0], to which each version of pandas has its own objection."""
    return type(error).__name__ == "InvalidIndexError" or "slice(None, None, None)" in str(error) or "unhashable type: 'slice'" in str(error)


class Change:
    def __init__(self, relation: Relation, layout: Any) -> None:
        self.relation, self.layout = relation, layout
        self.as_frame = forms.HAS_PANDAS
        self.repeats_itself = False

    def rows_for(self, rows: Rows, task: Task) -> Any:
        return forms.prepare(rows, task.columns, forms.Form("text", self.as_frame, filled=False))

    def labels_for(self, task: Task, kind: str, given: Any) -> Any:
        if not task.has_labels():
            return None
        labels = np.array(label_values(task, kind), dtype=None if task.has_numbers() else object)[task.labels]
        return importlib.import_module("pandas").Series(labels) if cells.is_frame(given) else labels

    def read_rows(self, returned: Any, task: Task, texts: list[cells.Texts]) -> Any:
        values = cells.split_columns(returned, [column.name for column in task.columns])
        return np.column_stack(list(map(cells.read_cells, values, task.columns, texts)))

    def change_test_rows(self, task: Task, rng: Any, texts: list[cells.Texts]) -> Any:
        returned = self.relation.change(self.rows_for(task.test, task), rng)
        changed = self.read_rows(cells.in_given_order(returned), task, texts)
        if len(changed) != task.test.count:
            raise Failure(
                f"returned {len(changed)} of {task.test.count} test rows; "
                "return them all, and leave those that it is not about as they are"
            )
        return changed

    def call(self, task: Task, kind: str, seed: int) -> list[bytes]:
        seed_globals(seed % 2**32)  # For the likes of DataFrame.sample.
        rng = np.random.default_rng(seed)
        texts, classes = [cells.Texts(column.values) for column in task.columns], cells.Texts(task.classes)
        labels: list[int] = []
        if self.relation.on == "test":
            changed = self.change_test_rows(task, rng, texts)
        else:
            given = self.rows_for(task.train, task)
            returned = self.relation.change(given, self.labels_for(task, kind, given), rng)
            if not isinstance(returned, (tuple, list)) or len(returned) != 2:
                raise Failure(f"must return the rows and their labels, not a {type(returned).__name__}")
            changed = self.read_rows(returned[0], task, texts)
            if not len(changed):
                raise Failure("returned no training rows")
            labels = read_labels(returned[1], len(changed), task, kind, classes)
        changed[np.isnan(changed)] = np.nan  # Equal rows must have equal bits.
        added = {"values": [each.added() for each in texts], "classes": classes.added()}
        return [changed.tobytes(), np.array(labels, np.uint32).tobytes(), json.dumps(added).encode()]

    def apply(self, task: Task, kind: str, seed: int) -> list[bytes]:
        try:
            reply = self.call(task, kind, seed)
        except Exception as error:
            if self.layout or not self.as_frame or not wants_array(error):
                raise
            self.as_frame = False
            reply = self.call(task, kind, seed)
        # A failure is shrunk and saved by making the change again.
        if not self.repeats_itself and self.call(task, kind, seed) != reply:
            raise Failure("gave other rows when it was called again; draw random numbers only from its rng")
        self.repeats_itself = True
        return reply
