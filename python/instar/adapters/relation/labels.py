"""The labels that a relation on training rows gets and returns."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np

from instar.adapters.relation.cells import Texts, as_numbers
from instar.adapters.tabular.layout import Layout
from instar.adapters.tabular.task import CLASSIFICATION, Task, all_integers
from instar.api.tables import is_missing, is_pandas
from instar.worker.failures import Failure


class Labels:
    def __init__(self, task: Task, kind: str, layout: Layout | None) -> None:
        self.task, self.layout, self.classes = task, layout, Texts(task.classes)
        self.are_targets = kind != CLASSIFICATION and task.has_numbers()
        self.values: list[Any] = list(task.classes)  # What the function gets for each class.
        if self.are_targets:
            self.values = list(map(float, task.classes))
        elif layout:
            self.values = [layout.labels.get(text, text) for text in task.classes]
        elif all_integers(task.classes):
            self.values = list(map(int, task.classes))

    def given_with(self, rows: Any) -> Any:
        if not self.task.has_labels():
            return None
        has_texts = any(isinstance(value, str) for value in self.values)
        labels = np.array(self.values, object if has_texts else None)[self.task.labels]
        if self.layout:
            return self.layout.target_for(labels, rows)
        return importlib.import_module("pandas").Series(labels) if is_pandas(rows, "DataFrame") else labels

    def read(self, returned: Any, n_rows: int) -> list[int]:
        """Only a regressor's targets may be new ones."""
        if not self.task.has_labels():
            return [0] * n_rows
        labels = np.asarray(returned, dtype=object)
        if labels.shape not in ((n_rows,), (n_rows, 1)):
            raise Failure(f"returned {n_rows} rows, but labels of shape {labels.shape}")
        if any(map(is_missing, labels.ravel())):
            raise Failure("returned a training row without a label")
        indices = {value: index for index, value in enumerate(self.values)}
        found = (as_numbers(labels.ravel(), "a label") if self.are_targets else labels.ravel()).tolist()
        for label in found:
            if label not in indices and not self.are_targets:
                raise Failure(f"returned the label {label!r:.60}, which the table does not have")
        return [indices[each] if each in indices else self.classes.index(repr(each)) for each in found]
