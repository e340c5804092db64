"""Hands a relation's function its rows, and checks what comes back."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from instar.adapters.relation.cells import Texts, in_given_order, read_rows
from instar.adapters.relation.labels import Labels
from instar.adapters.tabular import forms
from instar.adapters.tabular.layout import Layout
from instar.adapters.tabular.run import seed_globals
from instar.adapters.tabular.task import Rows, Task
from instar.api.relations import Relation
from instar.worker.failures import Failure

# What the versions of pandas say to X[:, 0].
SLICE_COMPLAINTS = ("slice(None, None, None)", "unhashable type: 'slice'")


class Change:
    """`layout` is that of the caller's X, if the relation came through the Python API."""

    def __init__(self, relation: Relation, layout: Layout | None) -> None:
        self.relation, self.layout = relation, layout
        self.as_frame = forms.HAS_PANDAS
        self.repeats_itself = False

    def prepare(self, rows: Rows, task: Task) -> Any:
        if self.layout:
            return self.layout.prepare(rows, task.columns, self.layout.form(filled=False))
        return forms.prepare(rows, task.columns, forms.Form("text", self.as_frame, filled=False))

    def keep_untouched_cells(self, changed: Any, rows: Rows, task: Task) -> Any:
        """The caller's dtype may round a cell, and that must not count as a change."""
        if not self.layout or len(changed) != rows.count:
            return changed
        texts = [Texts(column.values) for column in task.columns]
        given = read_rows(self.prepare(rows, task), task.columns, texts, self.layout)
        return np.where(changed == given, forms.matrix(rows, task.columns), changed)

    def change_test_rows(self, task: Task, rng: Any, texts: list[Texts]) -> Any:
        returned = self.relation.change(self.prepare(task.test, task), rng)
        changed = read_rows(in_given_order(returned), task.columns, texts, self.layout)
        if len(changed) != task.test.count:
            raise Failure(
                f"returned {len(changed)} of {task.test.count} test rows; "
                "return them all, and leave those that it is not about as they are"
            )
        return self.keep_untouched_cells(changed, task.test, task)

    def change_training(
        self, task: Task, rng: Any, texts: list[Texts], labels: Labels
    ) -> tuple[Any, list[int]]:
        given = self.prepare(task.train, task)
        returned = self.relation.change(given, labels.given_with(given), rng)
        if not isinstance(returned, (tuple, list)) or len(returned) != 2:
            raise Failure(f"must return the rows and their labels, not a {type(returned).__name__}")
        changed = read_rows(returned[0], task.columns, texts, self.layout)
        if not len(changed):
            raise Failure("returned no training rows")
        return self.keep_untouched_cells(changed, task.train, task), labels.read(returned[1], len(changed))

    def call(self, task: Task, kind: str, seed: int) -> list[bytes]:
        seed_globals(seed % 2**32)  # For the likes of DataFrame.sample.
        rng = np.random.default_rng(seed)
        texts, labels = [Texts(column.values) for column in task.columns], Labels(task, kind, self.layout)
        if self.relation.on == "train":
            changed, indices = self.change_training(task, rng, texts, labels)
        else:
            changed, indices = self.change_test_rows(task, rng, texts), []
        added = {"values": [each.added() for each in texts], "classes": labels.classes.added()}
        return [changed.tobytes(), np.array(indices, np.uint32).tobytes(), json.dumps(added).encode()]

    def apply(self, task: Task, kind: str, seed: int) -> list[bytes]:
        try:
            reply = self.call(task, kind, seed)
        except Exception as error:
            if self.layout or not self.as_frame or not any(each in str(error) for each in SLICE_COMPLAINTS):
                raise
            self.as_frame = False
            reply = self.call(task, kind, seed)
        # A failure is shrunk and saved by making the change again.
        if not self.repeats_itself and self.call(task, kind, seed) != reply:
            raise Failure("gave other rows when it was called again; draw random numbers only from its rng")
        self.repeats_itself = True
        return reply
