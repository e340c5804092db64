"""Which test rows a fitted model cannot decide: those whose two best scores are too close to tell apart."""

from __future__ import annotations

import contextlib
import itertools
from typing import Any, NamedTuple

from instar.adapters.tabular.forms import np
from instar.adapters.tabular.neighbors import is_nearest_neighbors, tied_by_distance
from instar.adapters.tabular.pipelines import steps_of, transformed

# The bits of a prediction's `tie`, as in src/tabular/answers.h.
TIE_MARKED, TIE_UNCONVERGED, TIE_BY_TOLERANCE, TIE_NEARLY = 1, 2, 8, 16
DOUBLE_MARGIN, SINGLE_MARGIN = 1e-7, 1e-5
# A solver stops anywhere within its tolerance of the optimum, and where depends on the order of the rows.
TOLERANCES_IN_MARGIN, WIDEST_MARGIN = 100, 0.02
NEAR_MARGIN = 0.01


class Closeness(NamedTuple):
    """Each field holds one boolean for each test row."""

    equal: Any  # The best scores are equal within rounding.
    tied: Any
    near: Any


def rounding_margin(scores: Any) -> float:
    return SINGLE_MARGIN if scores.dtype == np.float32 else DOUBLE_MARGIN


def tie_margin(estimator: Any, scores: Any) -> float:
    tolerance = getattr(estimator, "tol", None)
    if hasattr(estimator, "n_iter_") and isinstance(tolerance, float):
        return max(rounding_margin(scores), min(TOLERANCES_IN_MARGIN * tolerance, WIDEST_MARGIN))
    return rounding_margin(scores)


def possible_winners(scores: Any, n_classes: int, margin: float) -> Any:
    """For each row and class: whether it could win, if the contests within the margin could go either way."""
    sure = np.zeros((len(scores), n_classes))
    possible = sure.copy()
    for (first, second), score in zip(itertools.combinations(range(n_classes), 2), scores.T):
        sure[:, first] += score > margin
        sure[:, second] += score < -margin
        possible[:, first] += score >= -margin
        possible[:, second] += score <= margin
    return possible >= sure.max(axis=1, keepdims=True)


def svm_closeness(svm: Any, rows: Any) -> Closeness:
    """In an SVM each pair of classes has a contest, and the class with most wins is the answer."""
    n_classes = len(svm.classes_)
    shape, svm.decision_function_shape = svm.decision_function_shape, "ovo"
    try:
        scores = np.asarray(svm.decision_function(rows))
    finally:
        svm.decision_function_shape = shape
    margin, rounding = tie_margin(svm, scores), rounding_margin(scores)
    drawn, near = abs(scores) <= rounding, abs(scores) <= max(NEAR_MARGIN, 2 * margin)
    if n_classes <= 2:
        return Closeness(drawn, abs(scores) <= margin, near)
    tied = possible_winners(scores, n_classes, margin).sum(axis=1) > 1
    equal = np.zeros(len(scores), bool)
    if drawn.any():
        # Classes that beat each other in a circle also tie, so a possible winner must have drawn a contest.
        winners = possible_winners(scores, n_classes, rounding)
        first, second = np.triu_indices(n_classes, 1)
        equal = (winners.sum(axis=1) > 1) & (drawn & (winners[:, first] | winners[:, second])).any(axis=1)
    return Closeness(equal, tied, near.any(axis=1))


def probability_closeness(estimator: Any, scores: Any) -> Closeness:
    margin, rounding = tie_margin(estimator, scores), rounding_margin(scores)
    if scores.ndim == 1:
        from_half = abs(scores - 0.5)
        return Closeness(from_half <= rounding, from_half <= margin, 2 * from_half <= NEAR_MARGIN)
    second, best = np.sort(scores)[:, -2:].T
    # Probabilities that have all underflowed, like NaN ones, are a fault and must not excuse the row.
    gap = np.where(best > margin, best - second, np.inf)
    return Closeness(gap <= rounding, gap <= margin, gap <= NEAR_MARGIN)


def decision_closeness(estimator: Any, scores: Any) -> Closeness:
    if scores.ndim == 1:
        gap, scale = abs(scores), 1
    else:
        second, best = np.sort(scores)[:, -2:].T
        # These scores have no fixed scale, so above 1 nearness is relative to the best one.
        gap, scale = best - second, np.maximum(1, abs(best))
    near = np.isfinite(gap) & (gap <= NEAR_MARGIN * scale)
    return Closeness(gap <= rounding_margin(scores), gap <= tie_margin(estimator, scores), near)


def stopped_early(estimator: Any) -> bool:
    """Logistic regression is defined by its optimum. Short of that, rounding decides where it ends."""
    is_logistic = type(estimator).__name__ == "LogisticRegression" and hasattr(estimator, "n_iter_")
    return is_logistic and bool(max(estimator.n_iter_) >= estimator.max_iter)


def tie_words(model: Any, rows: Any, scores: Any) -> Any:
    *earlier_steps, (_, estimator) = steps_of(model)
    if hasattr(estimator, "decision_function_shape"):
        equal, tied, near = svm_closeness(estimator, transformed(earlier_steps, rows))
    elif hasattr(estimator, "predict_proba"):
        equal, tied, near = probability_closeness(estimator, scores)
    else:
        equal, tied, near = decision_closeness(estimator, scores)
    # Instar finds a bare estimator's equal distances itself, but it cannot see what earlier steps did.
    if earlier_steps and is_nearest_neighbors(estimator):
        with contextlib.suppress(Exception):  # A user's own class may only look like scikit-learn's.
            tied = tied | tied_by_distance(estimator, transformed(earlier_steps, rows))
    words = np.where(tied, np.where(equal, TIE_MARKED, TIE_MARKED | TIE_BY_TOLERANCE), near * TIE_NEARLY)
    return words | TIE_UNCONVERGED if stopped_early(estimator) else words


def find_ties(model: Any, rows: Any, scores: Any, count: int) -> list[int]:
    """The labels are under test, not the scores: if those cannot be had, no row is excused."""
    try:
        return list(tie_words(model, rows, np.asarray(scores)).reshape(count).tolist())
    except Exception:
        return [0] * count
