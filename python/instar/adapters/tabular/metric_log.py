"""Records whether the answers that training hands to scikit-learn's metrics go with the labels."""

from __future__ import annotations

import contextlib
from typing import Any

from instar.adapters.tabular.forms import np

# Accuracy and ROC are left out: those of the other class can rightly be read as one minus them.
OF_LABELS, OF_SCORES = ("f1_score", "fbeta_score"), ("average_precision_score", "precision_recall_curve")
METRICS = (*OF_LABELS, *OF_SCORES)
MOST_CALLS = 2000


class MetricLog:
    def __init__(self) -> None:
        self.correlations: list[float] = []  # One for each call on two classes.

    def see(self, name: str, arguments: list[Any], positive: Any) -> None:
        if len(self.correlations) >= MOST_CALLS:
            return
        with contextlib.suppress(
            TypeError, ValueError, IndexError
        ):  # The metric itself will say what is wrong.
            truth, answers = map(np.asarray, arguments[:2])
            classes = np.unique(truth)
            positive = classes[-1] if positive is None or name in OF_LABELS else positive
            answers = answers[:, -1] if answers.ndim == 2 else answers
            answers = (answers == positive if name in OF_LABELS else answers).astype(float)
            if len(classes) == 2 and positive in classes and answers.std() > 0:
                self.correlations.append(np.corrcoef(truth == positive, answers)[0, 1])

    def arrays(self) -> dict[str, Any]:
        return {"metrics": self.correlations}
