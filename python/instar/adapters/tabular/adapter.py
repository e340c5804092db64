"""Runs a scikit-learn-style estimator, or a user's class with fit and predict, for Instar."""

from __future__ import annotations

import contextlib
import dataclasses
import gc
import json
import sys
from array import array
from collections.abc import Iterable
from typing import Any

from instar.adapters.tabular import forms
from instar.adapters.tabular.description import describe_model
from instar.adapters.tabular.loading import Maker, settings_of
from instar.adapters.tabular.pipelines import fitted_steps, steps_of
from instar.adapters.tabular.task import Task, all_integers, integer_labels, read_task
from instar.adapters.tabular.ties import find_ties, has_scores
from instar.adapters.tabular.weights import is_routing_refusal, prepare_for_weights, routing_is_on
from instar.worker.channel import Channel
from instar.worker.failures import Failure, Mistake, print_traceback, summary
from instar.worker.protocol import Message

ABSTAINED = 0xFFFFFFFF


def comes_from(package: str, thing: Any) -> bool:
    return any(kind.__module__.partition(".")[0] == package for kind in type(thing).__mro__)


def imports_pandas(maker: Maker) -> bool:
    origins = (
        getattr(value, "__package__", None) or getattr(value, "__module__", None)
        for value in vars(maker.module).values()
    )
    return any(str(origin).partition(".")[0] == "pandas" for origin in origins)


def read_labels(answer: Any, indices: dict[Any, int], count: int) -> list[int]:
    listed = answer.to_numpy() if hasattr(answer, "to_numpy") else answer
    listed = listed.tolist() if hasattr(listed, "tolist") else listed
    if isinstance(listed, (str, bytes, dict, set)) or not hasattr(listed, "__iter__"):
        raise Failure(f"gave a garbled answer: predict returned {repr(answer)[:60]}, not one label a row")
    labels = [each[0] if isinstance(each, list) and len(each) == 1 else each for each in listed]
    if len(labels) != count:
        length = "short" if len(labels) < count else "long"
        raise Failure(f"gave a {length} answer: {len(labels)} labels for {count} test rows")
    known = {None: ABSTAINED, "?": ABSTAINED, **indices}
    for row, label in enumerate(labels, 1):
        if label.__hash__ is None:
            raise Failure(f"gave a garbled answer: test row {row} got {repr(label)[:60]}, not one label")
        if label not in known:
            raise Failure(
                f"gave an unknown label: test row {row} got {repr(label)[:60]}, "
                "which is no label of the training rows"
            )
    return [known[label] for label in labels]


class Subject:
    """A loaded learner, and how it takes the user's table."""

    def __init__(self, kind: str, name: str, params: str, seed: str) -> None:
        self.maker = Maker(kind, name, json.loads(params), int(seed))
        self.own_file = kind == "python"
        model = self.maker.example
        *earlier_steps, final = steps_of(model)
        # Earlier steps are written for the table's own cells, so only a lone CategoricalNB is given codes.
        self.needs_codes = not earlier_steps and "min_categories" in settings_of(final.estimator)
        self.needs_ranks = comes_from("xgboost", fitted_steps(model)[-1].estimator)
        self.has_scores = has_scores(model)
        self.remark = ""

    def study(self, source: Task, form: str) -> dict[str, Any]:
        self.source = source
        self.integers = all_integers(source.classes)
        if self.integers:
            self.maker.number_class_weights()
        self.form = forms.Form(*json.loads(form)) if form else self.find_form()
        self.shed_overhead()
        return {
            **describe_model(self.maker),
            "takes_weights": self.takes_weights(),
            "reports_ties": self.has_scores,
            "needs_filling": self.form.filled,
            "remark": self.remark,
            "form": json.dumps(dataclasses.astuple(self.form)),
        }

    def takes_weights(self) -> bool:
        if not prepare_for_weights(self.maker.make()):
            return False
        if routing_is_on():
            # Some estimators cannot route weights, and say so only when they are fitted.
            sample = forms.sample_task(self.source, self.form)
            try:
                self.run(
                    dataclasses.replace(sample, weights=[1.0] * sample.train.count), self.form, self.integers
                )
            except Exception as error:
                return not is_routing_refusal(error)
        return True

    def shed_overhead(self) -> None:
        """Pays for the scores that ties need."""
        gc.freeze()  # Otherwise every full collection walks the imported frameworks.
        if type(self.maker.example).__module__.startswith("sklearn."):
            # The parameters never change, and the first fit has checked them.
            with contextlib.suppress(TypeError):  # Before scikit-learn 1.3.
                sys.modules["sklearn"].set_config(skip_parameter_validation=True)

    def candidate_forms(self) -> list[forms.Form]:
        if self.needs_codes:
            return [forms.Form("codes", frame=False, filled=False)]
        knows_frames = imports_pandas(self.maker) or comes_from("sklearn", self.maker.example)
        return forms.candidates(self.source, self.own_file, frame_first=self.own_file and knows_frames)

    def attempt(self, table: Task, form: forms.Form) -> Exception | None:
        try:
            self.run(forms.sample_task(table, form), form, self.integers)
        except Exception as error:
            if type(error).__name__ == "InvalidParameterError":
                raise Mistake(str(error)) from None
            return error
        return None

    def foiled_by_missing_categories(self, refused: Iterable[forms.Form]) -> forms.Form | None:
        """Such a learner does take text, and has a fault that one-hot columns would hide."""
        whole = forms.without_missing_categories(self.source)
        texts = (form for form in refused if form.nominal == "text")
        return next((form for form in texts if whole and self.attempt(whole, form) is None), None)

    def find_form(self) -> forms.Form:
        """The first in which the learner gets through the whole table."""
        refusals: dict[forms.Form, Exception] = {}
        for form in self.candidate_forms():
            if form.nominal == "one-hot" and (fitting := self.foiled_by_missing_categories(refusals)):
                return fitting
            error = self.attempt(self.source, form)
            if error is None:
                self.remark = forms.remark_on_fallback(
                    form, {key: summary(why) for key, why in refusals.items()}
                )
                return form
            refusals[form] = error
        # If it answered, however wrongly, or fails alike in every form, the real runs will tell more.
        form, first = min(refusals.items(), key=lambda refusal: not isinstance(refusal[1], Failure))
        if isinstance(first, Failure) or len(set(map(summary, refusals.values()))) == 1:
            return form
        print_traceback(first)
        tried = "".join(f"\n  given {form}: {summary(error)}" for form, error in refusals.items())
        raise Failure(f"raised an exception on this table in every form:{tried}")

    def label_values(self, task: Task, integers: bool) -> dict[int, Any]:
        values: Any = integer_labels(task.classes) if integers else task.classes
        if self.needs_ranks:
            return {
                index: rank for rank, index in enumerate(sorted(set(task.labels), key=values.__getitem__))
            }
        return dict(enumerate(values))

    def run(self, task: Task, form: forms.Form, integers: bool) -> bytes:
        model = self.maker.make()
        if form.nominal == "codes":
            known = forms.categories(task, self.source)
            train, test = (forms.codes(rows, task.columns, known) for rows in (task.train, task.test))
            estimator = steps_of(model)[-1].estimator
            if settings_of(estimator)["min_categories"] is None:
                estimator.set_params(min_categories=[len(each) for each in known])
        else:
            train, test = (forms.prepare(rows, task.columns, form) for rows in (task.train, task.test))
        values = self.label_values(task, integers)
        keywords = prepare_for_weights(model) if task.weights else []
        weights = {keyword: forms.vector(task.weights) for keyword in keywords}
        model.fit(train, forms.vector([values[label] for label in task.labels]), **weights)

        count = task.test.count
        untouched = test.copy() if self.has_scores else None
        labels = read_labels(model.predict(test), {value: index for index, value in values.items()}, count)
        ties = find_ties(model, untouched, count) if self.has_scores else [0] * count
        return array("I", [number for pair in zip(labels, ties) for number in pair]).tobytes()


class TabularAdapter:
    """Answers the requests that src/tabular/subjects/adapter.h describes."""

    subject: Subject

    def handle(self, request: Message) -> list[bytes]:
        if request.name == "load":
            self.subject = Subject(*request.arguments)
            return []
        subject, task = self.subject, read_task(request.blocks)
        if request.name == "study":
            return [json.dumps(subject.study(task, *request.arguments)).encode()]
        return [subject.run(task, subject.form, subject.integers and request.arguments != ("text",))]

    def close(self) -> None:
        """Python exits in the usual way, so the learner's exit handlers run."""


def make_adapter(channel: Channel) -> TabularAdapter:
    return TabularAdapter()
