"""Records the search over settings that a model makes while it trains."""

from __future__ import annotations

from types import FrameType
from typing import Any

from instar.adapters.tabular.forms import np

LOSS_ENDINGS = ("_error", "_loss", "_deviance")


def is_within(frame: FrameType | None, function: str) -> bool:
    while frame and frame.f_code.co_name != function:
        frame = frame.f_back
    return frame is not None


def settings_text(model: Any) -> str:
    return f"{type(model).__name__}{model.get_params()}" if hasattr(model, "get_params") else ""


def direction_of(scoring: Any) -> int:
    """1 if its higher scores are better, -1 if its lower ones are, and 0 if that is unknown."""
    metric = getattr(scoring, "_score_func", None)
    if scoring is None or isinstance(scoring, str):
        return 1
    if not getattr(metric, "__module__", "").startswith("sklearn.metrics"):
        return 0
    return int(getattr(scoring, "_sign", 0)) * (
        -1 if getattr(metric, "__name__", "").endswith(LOSS_ENDINGS) else 1
    )


class SearchLog:
    def __init__(self) -> None:
        self.candidates: list[tuple[str, Any]] = []
        self.fitted: set[str] = set()
        self.searched: list[list[float]] = []

    def see(self, frame: FrameType, event: str, returned: Any) -> None:
        name, own = frame.f_code.co_name, frame.f_locals
        if event == "return" and name == "cross_val_score" and isinstance(returned, np.ndarray):
            self.candidates.append(
                (settings_text(own.get("estimator")), direction_of(own.get("scoring")) * returned)
            )
        elif event == "return" and getattr(own.get("self"), "refit", None) is True:
            self.see_search(own["self"])
        elif (
            event == "call" and name == "fit" and self.candidates and not is_within(frame, "cross_val_score")
        ):
            self.fitted.add(settings_text(own.get("self")))

    def see_search(self, search: Any) -> None:
        """GridSearchCV and its like. A halving search scores its candidates on unequal rows."""
        results = getattr(search, "cv_results_", {})
        if "mean_test_score" in results and "iter" not in results:
            means = direction_of(search.scoring) * results["mean_test_score"]
            scores = enumerate(zip(means, results["std_test_score"]))
            self.searched = [[mean, spread, index == search.best_index_] for index, (mean, spread) in scores]

    def rows(self) -> list[list[float]]:
        """For each candidate: its mean score, where more is better; their deviation; whether it won."""
        return self.searched or [
            [scores.mean(), scores.std(), text in self.fitted] for text, scores in self.pooled()
        ]

    def pooled(self) -> list[tuple[str, Any]]:
        """A candidate may be scored one fold at a time."""
        if not self.candidates or any(len(scores) > 1 for _, scores in self.candidates):
            return self.candidates
        folds: dict[str, list[float]] = {}
        for text, scores in self.candidates:
            folds.setdefault(text, []).extend(scores)
        top = max(folds, key=lambda text: max(folds[text]))
        if top in self.fitted:  # The calls may differ in their features, and the best one have won.
            folds[top] = [max(folds[top])]
        return [(text, np.array(scores)) for text, scores in folds.items()]
