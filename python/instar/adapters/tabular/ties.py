"""Which test rows a fitted model cannot decide: those whose two best scores are too close to tell apart."""

from __future__ import annotations

import itertools
from typing import Any

from instar.adapters.tabular.forms import np

UNCONVERGED = 2  # TIE_UNCONVERGED of learner.h.
DOUBLE_MARGIN, SINGLE_MARGIN = 1e-7, 1e-5
# A solver stops anywhere within its tolerance of the optimum, and where depends on the order of the rows.
TOLERANCES_IN_MARGIN, WIDEST_MARGIN = 100, 0.02


def has_scores(model: Any) -> bool:
    return bool(np) and (hasattr(model, "predict_proba") or hasattr(model, "decision_function"))


def margin_for(model: Any, scores: Any) -> float:
    rounding = SINGLE_MARGIN if scores.dtype == np.float32 else DOUBLE_MARGIN
    tolerance = getattr(model, "tol", None)
    if hasattr(model, "n_iter_") and isinstance(tolerance, float):
        return max(rounding, min(TOLERANCES_IN_MARGIN * tolerance, WIDEST_MARGIN))
    return rounding


def tied_contests(model: Any, rows: Any) -> Any:
    """For an SVM, where each pair of classes has a contest and most wins decide."""
    model.decision_function_shape = "ovo"
    scores = model.decision_function(rows)
    margin = margin_for(model, scores)
    sure = np.zeros((len(scores), len(model.classes_)))
    possible = sure.copy()
    for (first, second), score in zip(itertools.combinations(range(len(model.classes_)), 2), scores.T):
        sure[:, first] += score > margin
        sure[:, second] += score < -margin
        possible[:, first] += score >= -margin
        possible[:, second] += score <= margin
    return (possible >= sure.max(axis=1, keepdims=True)).sum(axis=1) > 1


def tied_scores(model: Any, rows: Any) -> Any:
    is_svm = hasattr(model, "decision_function_shape")
    if is_svm and len(model.classes_) > 2:
        return tied_contests(model, rows)
    probabilities = not is_svm and hasattr(model, "predict_proba")
    scores = np.asarray(model.predict_proba(rows) if probabilities else model.decision_function(rows))
    if scores.ndim == 1:
        return abs(scores - (0.5 if probabilities else 0)) <= margin_for(model, scores)
    second, best = np.sort(scores)[:, -2:].T
    close = best - second <= margin_for(model, scores)
    # Probabilities that have all underflowed, like NaN ones, are a fault and must not excuse the row.
    return close & (best > margin_for(model, scores)) if probabilities else close


def stopped_early(model: Any) -> bool:
    """Logistic regression is defined by its optimum. Short of that, rounding decides where it ends."""
    is_logistic = type(model).__name__ == "LogisticRegression" and hasattr(model, "n_iter_")
    return is_logistic and bool(max(model.n_iter_) >= model.max_iter)


def find_ties(model: Any, rows: Any, count: int) -> list[int]:
    """The labels are under test, not the scores: if those cannot be had, no row is excused."""
    try:
        ties = tied_scores(model, rows).reshape(count).tolist()
        return [tied | UNCONVERGED for tied in ties] if stopped_early(model) else list(ties)
    except Exception:
        return [0] * count
