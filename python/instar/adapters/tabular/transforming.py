"""What a subject of the task `transform` is asked: a transformer, a clusterer or an outlier detector."""

from __future__ import annotations

import contextlib
import inspect
from typing import Any

from instar.adapters.tabular.forms import copy_of, np
from instar.adapters.tabular.replies import read_rows

UNSUPERVISED = ("clusterer", "outlier_detector", "density_estimator", "DensityEstimator")
SCORING = ("transform", "decision_function", "score_samples")


def estimator_type(model: Any) -> str:
    kind = getattr(model, "_estimator_type", None)
    with contextlib.suppress(Exception):  # A pipeline has no tags if a step has none.
        kind = model.__sklearn_tags__().estimator_type or kind
    return str(kind)


def is_unsupervised(model: Any) -> bool:
    """Its predictions are no labels of the table."""
    return estimator_type(model) in UNSUPERVISED and hasattr(model, "predict")


def methods_to_ask(model: Any) -> list[str]:
    if hasattr(model, "transform") and not is_unsupervised(model):
        return ["transform"]
    return ["predict", *[name for name in SCORING if np and hasattr(model, name)][:1]]


def fits_without_target(model: Any) -> bool:
    """Whether its fit has no place for one."""
    with contextlib.suppress(ValueError):  # Compiled code may have no signature.
        try:
            inspect.signature(model.fit).bind("X", "y")
        except TypeError:
            return True
    return False


def transform(model: Any, rows: Any) -> Any:
    """One row for each. A row that the model drops on purpose becomes all gaps."""
    first, *others = (getattr(model, name)(copy_of(rows)) for name in methods_to_ask(model))
    if others:
        count = np.shape(rows)[0]
        return np.column_stack([read_rows(each, count) for each in (first, *others)])
    # With transform_x_y a transformer says that it drops rows. In any other, that is a fault.
    if hasattr(model, "transform_x_y") and hasattr(rows, "iloc") and len(first) < len(rows):
        return first.reindex(rows.index)
    return first
