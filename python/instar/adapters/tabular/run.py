"""One request to a subject: its rows in the subject's form, a model, and the model's answer."""

from __future__ import annotations

import contextlib
import copy
import math
import random
import sys
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from instar.adapters.tabular import forms, replies
from instar.adapters.tabular.forms import copy_of, np
from instar.adapters.tabular.loading import Maker, accepts, comes_from, settings_of
from instar.adapters.tabular.pipelines import innermost_estimator, last_step_and_features, steps_of
from instar.adapters.tabular.replies import ABSTAINED, Answer
from instar.adapters.tabular.task import CLASSIFICATION, REGRESSION, TRANSFORM, Rows, Task, integer_labels
from instar.adapters.tabular.ties import find_ties
from instar.adapters.tabular.transforming import fits_without_target, transform
from instar.adapters.tabular.weights import prepare_for_weights
from instar.worker.failures import summary


class Subject:
    """A loaded learner, and what study.py has found out about it."""

    source: Task
    form: forms.Form
    latest_inputs: tuple[Any, Any]  # The X and y of the latest fit, as the model has left them.

    def __init__(self, maker: Maker) -> None:
        self.maker = maker
        self.kind = CLASSIFICATION
        self.integers = False  # It gets its labels as integers.
        self.is_default_suite = False
        self.spares_new_values = False  # It refuses them, so test rows that have one are left unanswered.
        self.needs_ranks = comes_from("xgboost", innermost_estimator(maker.example))
        self.fits_without_target = not maker.is_trained and fits_without_target(maker.example)
        # Only the latest model is kept, as a later fit may change state that the two share.
        self.kept: tuple[int, Any] | None = None


def seed_globals(seed: int) -> None:
    random.seed(seed)
    if np:
        np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(seed)


def add_scores(answer: Answer, model: Any, rows: Any) -> None:
    answer.are_probabilities = hasattr(model, "predict_proba")
    try:
        scores = (model.predict_proba if answer.are_probabilities else model.decision_function)(rows)
        classes = getattr(model, "classes_", None)
        if classes is not None and set(getattr(scores, "columns", ())) == set(classes):
            classes = scores.columns
        answer.scores = scores.detach() if hasattr(scores, "detach") else scores
        answer.classes = None if classes is None else np.asarray(classes).tolist()
    except Exception as error:  # A relation on labels must not fail for this.
        answer.extras["no scores"] = summary(error)


def classify(model: Any, rows: Any, transforms_once: bool) -> Answer:
    final, features = last_step_and_features(model, copy_of(rows)) if transforms_once else (None, None)
    if final is None:
        answer = Answer(model.predict(copy_of(rows)))
        add_scores(answer, model, copy_of(rows))
    else:
        answer = Answer(final.predict(copy.deepcopy(features)))
        add_scores(answer, final, features)
    n_rows = rows.shape[0] if hasattr(rows, "shape") else len(rows)
    answer.ties = find_ties(model, rows, answer.scores, n_rows)
    return answer


def ask(model: Any, kind: str, rows: Any, transforms_once: bool = False) -> Answer:
    """Each call gets a copy of the rows, since a model may change them."""
    if kind == TRANSFORM:
        return Answer(transform(model, rows))
    if kind == CLASSIFICATION and has_scores(model):
        return classify(model, rows, transforms_once)
    answer = Answer(model.predict(copy_of(rows)))
    if np and kind == REGRESSION and accepts(model.predict, "return_std"):
        with contextlib.suppress(Exception):
            answer.scores = model.predict(copy_of(rows), return_std=True)[1]
    return answer


def has_scores(model: Any) -> bool:
    return bool(np) and (hasattr(model, "predict_proba") or hasattr(model, "decision_function"))


@dataclass
class Run:
    subject: Subject
    task: Task
    labels_as_text: bool = False
    model_use: str = "fresh"  # Or "keep" it for later runs, or "reuse" the one that was kept.
    keeps_new_values: bool = False

    @cached_property
    def known_categories(self) -> list[Any]:
        return forms.categories(self.task, self.subject.source)

    def prepare(self, rows: Rows) -> Any:
        if self.subject.form.nominal == "codes":
            return forms.codes(rows, self.task.columns, self.known_categories)
        if self.subject.form.as_given and self.subject.maker.layout:
            return self.subject.maker.layout.prepare(rows, self.task.columns, self.subject.form)
        return forms.prepare(rows, self.task.columns, self.subject.form)

    @cached_property
    def spared_rows(self) -> list[int]:
        if not self.subject.spares_new_values or self.keeps_new_values:
            return []
        return forms.rows_with_new_values(self.task)

    def train_rows(self) -> Any:
        return self.prepare(self.task.train)

    def test_rows(self) -> Any:
        if not self.spared_rows:
            return self.prepare(self.task.test)
        cells = forms.matrix(self.task.test, self.task.columns)
        cells[self.spared_rows] = self.task.train.cells[: len(self.task.columns)]
        return self.prepare(forms.rows_of(cells))

    @cached_property
    def label_values(self) -> dict[int, Any]:
        """What the model gets for each class of the table."""
        task, subject = self.task, self.subject
        if subject.kind == REGRESSION or subject.kind == TRANSFORM and task.has_fractions():
            return {index: float(task.classes[index]) for index in set(task.labels)}
        values: Any = task.classes
        given = subject.maker.layout.labels if subject.maker.layout else {}
        if not self.labels_as_text and all(name in given for name in task.classes):
            values = [given[name] for name in task.classes]
        elif subject.integers and not self.labels_as_text:
            values = integer_labels(task.classes)
        if subject.needs_ranks and not subject.maker.is_trained:
            return {
                index: rank for rank, index in enumerate(sorted(set(task.labels), key=values.__getitem__))
            }
        return dict(enumerate(values))

    def target(self) -> Any:
        values = self.label_values
        return forms.vector([values[label] for label in self.task.labels]) if self.task.has_labels() else None

    def target_for(self, rows: Any, target: Any = None) -> Any:
        """A Series with the rows' index, if the caller of the Python API gave one."""
        if self.subject.kind == TRANSFORM and self.subject.fits_without_target:
            return None
        layout, target = self.subject.maker.layout, self.target() if target is None else target
        return layout.target_for(target, rows) if layout else target

    def new_model(self, seed_shift: int = 0) -> Any:
        """Seeding comes before the model is made, and never before predict, where it would hide dropout."""
        self.subject.kept = None
        if self.subject.is_default_suite:
            seed_globals(self.subject.maker.seed + seed_shift)
        model = self.subject.maker.make()
        if self.subject.form.nominal == "codes":
            estimator = steps_of(model)[-1].estimator
            if settings_of(estimator)["min_categories"] is None:
                estimator.set_params(min_categories=[len(each) for each in self.known_categories])
        return model

    def weights_for(self, model: Any) -> dict[str, Any]:
        keywords = prepare_for_weights(model) if self.task.weights else []
        return {keyword: forms.vector(self.task.weights) for keyword in keywords}

    def fit(self, model: Any, rows: Any = None, target: Any = None) -> Any:
        if not self.subject.maker.is_trained:
            rows = self.train_rows() if rows is None else rows
            target = self.target_for(rows, target)
            self.subject.latest_inputs = rows, target
            model.fit(rows, *([] if target is None else [target]), **self.weights_for(model))
        return model

    def fitted(self) -> Any:
        subject = self.subject
        if self.model_use == "fresh" or subject.form.nominal == "codes":
            return self.fit(self.new_model())
        key = hash((self.task.training_key(subject.form.nominal == "one-hot"), self.labels_as_text))
        if not (self.model_use == "reuse" and subject.kept and subject.kept[0] == key):
            subject.kept = key, self.fit(self.new_model())
        return subject.kept[1]

    def ask(self, model: Any, rows: Any = None) -> Answer:
        rows = self.test_rows() if rows is None else rows
        return ask(model, self.subject.kind, rows, transforms_once=self.subject.is_default_suite)

    def on(self, **changes: Any) -> Run:
        """The same run, on a changed task."""
        return replace(self, task=replace(self.task, **changes))

    def classes_of(self, answer: Answer) -> tuple[list[int], dict[str, Any]]:
        count = self.task.test.count
        if self.subject.maker.is_trained:
            # Such a model has labels of its own, which Instar knows as text.
            indices = {name: index for index, name in enumerate(self.task.classes)}
            names = replies.one_for_each_row(answer.predicted, count, "label")
            labels = [indices.get(str(name), ABSTAINED) for name in names]
            answer = replace(answer, classes=list(map(str, answer.classes or [])) or None)
            trained_on = []
        else:
            indices = {value: index for index, value in self.label_values.items()}
            labels = replies.read_labels(answer.predicted, indices, count)
            trained_on = sorted({self.label_values[label] for label in self.task.labels})
        with contextlib.suppress(TypeError, ValueError):  # Scores that are no numbers are left out.
            if answer.scores is not None:
                shape = count, len(self.task.classes)
                return labels, replies.scores_by_class(answer, trained_on, indices, shape)
        return labels, {}

    def values_of(self, answer: Answer) -> tuple[list[int], dict[str, Any]]:
        count = self.task.test.count
        if self.subject.kind == TRANSFORM:
            return [0] * count, {"scores": replies.read_rows(answer.predicted, count)}
        values = replies.read_values(answer.predicted, count)
        labels = [ABSTAINED if math.isnan(value) else 0 for value in values]
        has_deviations = answer.scores is not None and np.size(answer.scores) == count
        return labels, {"scores": np.column_stack([values, answer.scores]) if has_deviations else values}

    def reply(self, answer: Answer) -> list[bytes]:
        labels, arrays = (self.classes_of if self.subject.kind == CLASSIFICATION else self.values_of)(answer)
        for row in self.spared_rows:
            labels[row] = ABSTAINED
        return replies.encode(labels, answer.ties, {**arrays, **answer.extras})
