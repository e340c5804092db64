"""Looks into a pipeline, or a pipeline of pipelines, for the estimator that gives the answers."""

from __future__ import annotations

from typing import Any, NamedTuple

from instar.adapters.tabular.loading import settings_of
from instar.adapters.user_code import is_own_code

PIPELINE_PACKAGES = ("sklearn", "imblearn")
PIPELINE_METHODS = ("fit", "predict", "predict_proba", "decision_function")


class Step(NamedTuple):
    prefix: str  # What the whole model's parameters call it, such as "inner__svc__"; empty for a bare one.
    estimator: Any


def is_plain_pipeline(model: Any) -> bool:
    """False for a subclass that fits or predicts in its own way, since its last step may not decide."""
    kinds = type(model).__mro__
    if not any(kind.__name__ == "Pipeline" for kind in kinds) or not hasattr(model, "steps"):
        return False
    own_kinds = (kind for kind in kinds if kind.__module__.partition(".")[0] not in PIPELINE_PACKAGES)
    return not any(method in vars(kind) for kind in own_kinds for method in PIPELINE_METHODS)


def inner_steps(named_steps: list[tuple[str, Any]], prefix: str) -> list[Step]:
    """Leaves out the steps that are None or "passthrough"."""
    return [
        step
        for name, estimator in named_steps
        if hasattr(estimator, "fit")
        for step in steps_of(estimator, f"{prefix}{name}__")
    ]


def steps_of(model: Any, prefix: str = "") -> list[Step]:
    """The steps in order, with nested pipelines opened. Any other model is its own only step."""
    return inner_steps(model.steps, prefix) if is_plain_pipeline(model) else [Step(prefix, model)]


def fitted_steps(model: Any) -> list[Step]:
    """Like steps_of, but it also opens a user's own kind of pipeline."""
    named_steps = settings_of(model).get("steps")
    return inner_steps(named_steps, "") if isinstance(named_steps, list) else [Step("", model)]


def innermost_estimator(model: Any) -> Any:
    """The one that gets the labels, behind pipelines and a library's wrappers, such as a search."""
    final = fitted_steps(model)[-1].estimator
    inner = None if is_own_code(type(final)) else settings_of(final).get("estimator")
    return innermost_estimator(inner) if hasattr(inner, "fit") else final


def transformed(earlier_steps: list[Step], rows: Any) -> Any:
    """The test rows as the final estimator gets them."""
    for _, estimator in earlier_steps:
        if not hasattr(estimator, "fit_resample"):  # The samplers of imbalanced-learn act only in training.
            rows = estimator.transform(rows)
    return rows


def last_step_and_features(model: Any, rows: Any) -> tuple[Any, Any]:
    """Lets labels and scores share one pass through a pipeline's steps. None for any other model."""
    is_pipeline = (type(model).__module__, type(model).__name__) == ("sklearn.pipeline", "Pipeline")
    if not is_pipeline or any(method in vars(model) for method in PIPELINE_METHODS):
        return None, None
    for _, step in model.steps[:-1]:
        rows = step.transform(rows) if hasattr(step, "transform") else rows
    return (model.steps[-1][1], rows) if hasattr(rows, "shape") else (None, None)
