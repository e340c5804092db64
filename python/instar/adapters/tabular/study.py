"""Finds out, once, what a learner does and in which form it takes the user's table."""

from __future__ import annotations

import contextlib
import dataclasses
import gc
import importlib
import json
import sys
from collections.abc import Iterable
from typing import Any

from instar.adapters.tabular import forms, replies
from instar.adapters.tabular.description import describe_model, library_class, task_by_tags
from instar.adapters.tabular.loading import Maker, comes_from, settings_of
from instar.adapters.tabular.pipelines import steps_of
from instar.adapters.tabular.run import Run, Subject, has_scores
from instar.adapters.tabular.task import CLASSIFICATION, NUMBER, REGRESSION, TRANSFORM, Task, all_integers
from instar.adapters.tabular.weights import is_routing_refusal, prepare_for_weights, routing_is_on
from instar.worker.failures import Failure, Mistake, print_traceback, summary


def imports_pandas(maker: Maker) -> bool:
    origins = (
        getattr(value, "__package__", None) or getattr(value, "__module__", None)
        for value in vars(maker.module).values()
    )
    return any(str(origin).partition(".")[0] == "pandas" for origin in origins)


def usual_forms(subject: Subject) -> list[forms.Form]:
    maker = subject.maker
    if maker.is_trained:
        return forms.candidates(subject.source, True, frame_first=hasattr(maker.example, "feature_names_in_"))
    *earlier_steps, final = steps_of(maker.example)
    # Earlier steps are written for the table's own cells, so only a lone CategoricalNB is given codes.
    if not earlier_steps and "min_categories" in settings_of(final.estimator):
        return [forms.Form("codes", frame=False, filled=False)]
    knows_frames = imports_pandas(maker) or comes_from("sklearn", maker.example)
    return forms.candidates(subject.source, maker.is_own_file, frame_first=maker.is_own_file and knows_frames)


def candidate_forms(subject: Subject) -> list[forms.Form]:
    layout, model = subject.maker.layout, subject.maker.example
    if not layout:
        return usual_forms(subject)
    given = [layout.form(filled) for filled in (False, True)[: 1 + forms.has_missing_numbers(subject.source)]]
    has_parts = any(hasattr(each, "fit") or callable(each) for each in settings_of(model).values())
    # Another form could hide a crash of the user's code on the user's rows.
    if subject.maker.is_trained or has_parts or not library_class(model):
        return given
    usual = usual_forms(subject)
    return usual if usual[0].nominal == "codes" else given + usual


def first_run(subject: Subject, table: Task, form: forms.Form) -> Run:
    subject.form = form
    return Run(subject, forms.sample_task(table, form), model_use="reuse")


def attempt(subject: Subject, table: Task, form: forms.Form) -> Exception | None:
    run = first_run(subject, table, form)
    subject.kept = None
    try:
        forms.check_encodable(table, form)
        run.reply(run.ask(run.fitted()))
    except Exception as error:
        if type(error).__name__ == "InvalidParameterError":
            raise Mistake(str(error)) from None
        return error
    return None


def foiled_by_missing_categories(subject: Subject, refused: Iterable[forms.Form]) -> forms.Form | None:
    """Such a learner does take text, and has a fault that one-hot columns would hide."""
    whole = forms.without_missing_categories(subject.source)
    texts = (form for form in refused if form.nominal == "text")
    return next((form for form in texts if whole and attempt(subject, whole, form) is None), None)


def find_form(subject: Subject) -> tuple[forms.Form, str]:
    """The first in which the learner gets through the whole table, and a remark for the report."""
    refusals: dict[forms.Form, Exception] = {}
    for form in candidate_forms(subject):
        if form.nominal == "one-hot" and (fitting := foiled_by_missing_categories(subject, refusals)):
            return fitting, ""
        error = attempt(subject, subject.source, form)
        if error is None:
            return form, forms.remark_on_fallback(form, {key: summary(why) for key, why in refusals.items()})
        refusals[form] = error
    # If it answered, however wrongly, or fails alike in every form, the real runs will tell more.
    form, first = min(refusals.items(), key=lambda refusal: not isinstance(refusal[1], Failure))
    is_alike = len(set(map(summary, refusals.values()))) == 1
    if (isinstance(first, Failure) or is_alike) and not subject.maker.is_trained:
        return form, ""
    print_traceback(first)
    tried = "".join(f"\n  given {form}: {summary(error)}" for form, error in refusals.items())
    raise Failure(f"raised an exception on this table in every form:{tried}")


def predicts_values(subject: Subject) -> bool:
    """For a learner without tags: the rule of src/tabular/task.c, or that it cannot run as a classifier."""
    source = subject.source
    if not subject.maker.is_trained and not (source.has_numbers() and len(source.classes) > 2):
        return False
    subject.kind = REGRESSION
    try:
        run = first_run(subject, source, find_form(subject)[0])
        values = replies.read_values(run.ask(run.fitted()).predicted, run.task.test.count)
    except Mistake:
        raise
    except Exception:
        return False
    labels = set(map(float, source.classes)) if source.has_numbers() else set()
    others = [value for value in values if value == value and value not in labels]
    if others or len(labels) <= 10 or subject.maker.is_trained:
        return any(len(labels) > 10 or value % 1 for value in others)
    subject.kind = CLASSIFICATION  # A deep tree predicts only labels, yet may need them as numbers.
    return attempt(subject, source, subject.form) is not None


def find_task(subject: Subject, asked: str) -> str:
    model, source = subject.maker.example, subject.source
    kind = task_by_tags(model) if asked == "auto" else asked
    if not hasattr(model, "predict") and not (kind == TRANSFORM and hasattr(model, "transform")):
        raise Mistake(f"{subject.maker.name} has no {'transform' if kind == TRANSFORM else 'predict'} method")
    if kind == REGRESSION and not source.has_numbers() and not subject.maker.is_trained:
        text = next(label for label in source.classes if not NUMBER.fullmatch(label))
        advice = "list it in the option 'missing', or name another column with label"
        raise Mistake(f"{subject.maker.name} is a regressor, but a label is '{text[:60]}'; {advice}")
    return kind or (REGRESSION if predicts_values(subject) else CLASSIFICATION)


def takes_weights(subject: Subject) -> bool:
    if subject.maker.is_trained or not prepare_for_weights(subject.maker.make()):
        return False
    if routing_is_on():
        # Some estimators cannot route weights, and say so only when they are fitted.
        run = first_run(subject, subject.source, subject.form)
        try:
            run.on(weights=[1.0] * run.task.train.count).fitted()
        except Exception as error:
            return not is_routing_refusal(error)
    return True


def refuses_new_values(subject: Subject) -> bool:
    """Asks the model that find_form left."""
    if subject.form.nominal != "text" or not forms.np or not subject.kept or subject.maker.is_trained:
        return False
    run = first_run(subject, subject.source, subject.form)
    try:
        novel = Run(subject, forms.with_new_values(run.task))
        novel.ask(subject.kept[1])
    except Exception:
        return True
    return False


def own_classes(subject: Subject) -> list[str]:
    """Of a trained classifier."""
    run = first_run(subject, subject.source, subject.form)
    answer = run.ask(subject.maker.example, run.train_rows())
    predicted = replies.one_for_each_row(answer.predicted, run.task.train.count, "label")
    return list(
        dict.fromkeys(str(name) for name in [*(answer.classes or []), *predicted] if name is not None)
    )


def shed_overhead(maker: Maker) -> None:
    """Pays for the scores that ties need."""
    gc.freeze()  # Otherwise every full collection walks the imported frameworks.
    if type(maker.example).__module__.startswith("sklearn."):
        # The parameters never change, and the first fit has checked them.
        with contextlib.suppress(TypeError):  # Before scikit-learn 1.3.
            sys.modules["sklearn"].set_config(skip_parameter_validation=True)


def study_first(subject: Subject, asked: str) -> dict[str, Any]:
    subject.kind = find_task(subject, asked)
    subject.form, remark = find_form(subject)
    form, maker = subject.form, subject.maker
    spares = subject.is_default_suite and refuses_new_values(subject)
    is_classifier = subject.kind == CLASSIFICATION
    return {
        **describe_model(maker),
        "task": subject.kind,
        "classes": own_classes(subject) if maker.is_trained and is_classifier else [],
        "takes_weights": takes_weights(subject),
        "reports_ties": not is_classifier or has_scores(maker.example),
        "gives_probabilities": is_classifier
        and has_scores(maker.example)
        and hasattr(maker.example, "predict_proba"),
        "takes_frames": form.frame,
        "takes_new_values": form.nominal == "text",
        "gets_category_dtype": form.typed == "categories"
        or bool(form.as_given and maker.layout and maker.layout.has_category_dtype()),
        "is_spared": spares,
        "needs_filling": form.filled,
        "remark": remark,
        "form": json.dumps([dataclasses.astuple(form), subject.kind, spares, "torch" in sys.modules]),
    }


def study(subject: Subject, source: Task, found: str, asked: str, suite: str) -> dict[str, Any]:
    """`found` is empty for the first worker. Later ones are given the "form" of its result."""
    subject.source = source
    subject.is_default_suite = suite == "default"
    labels = subject.maker.layout.labels.values() if subject.maker.layout else []
    subject.integers = all_integers(source.classes) and not any(isinstance(each, str) for each in labels)
    if subject.integers:
        subject.maker.number_class_weights()
    description = {"form": found} if found else study_first(subject, asked)
    form, subject.kind, subject.spares_new_values, uses_torch = json.loads(description["form"])
    subject.form = forms.Form(*form)
    if uses_torch:  # Or a fit that imports it would be the one that is not seeded.
        importlib.import_module("torch")
    subject.kept = None
    shed_overhead(subject.maker)
    return description
