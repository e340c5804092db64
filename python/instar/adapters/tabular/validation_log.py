"""Records how many of the rows on which training validates a model that model has trained on."""

from __future__ import annotations

from typing import Any

from instar.adapters.tabular.loading import comes_from

MOST_VALIDATIONS = 50


def evaluation_sets(arguments: dict[str, Any]) -> list[Any]:
    """The rows on which a booster validates itself as it trains, from the arguments of its `fit`."""
    if (rows := arguments.get("eval_X")) is not None:
        return list(rows) if isinstance(rows, tuple) else [rows]
    pairs = arguments.get("eval_set")
    pairs = pairs if isinstance(pairs, list) else [pairs]
    return [pair[0] for pair in pairs if isinstance(pair, tuple) and pair]


class ValidationLog:
    def __init__(self) -> None:
        self.overlaps: list[float] = []
        self.stops: list[float] = []  # For each booster that stops early, that of the rows which decide it.

    def see_batch(self, trained: list[Any], rows: Any) -> None:
        if trained and len(self.overlaps) < MOST_VALIDATIONS:
            self.overlaps.append(overlap(trained, rows))

    def see_booster(self, model: Any, callbacks: Any, trained: list[Any], sets: list[Any]) -> None:
        """XGBoost stops on its last set, and LightGBM on any that is not its training set."""
        for rows in sets:
            if rows is not None:
                self.see_batch(trained, rows)
        if not sets or any(rows is None for rows in sets) or len(self.stops) >= MOST_VALIDATIONS:
            return
        if comes_from("xgboost", model) and model.early_stopping_rounds:
            self.stops.append(overlap(trained, sets[-1]))
        elif comes_from("lightgbm", model) and any(
            hasattr(each, "stopping_rounds") for each in callbacks or ()
        ):
            self.stops.append(min(overlap(trained, rows) for rows in sets))

    def arrays(self) -> dict[str, Any]:
        return {"overlaps": self.overlaps, "stops": self.stops}


def overlap(trained: list[Any], rows: Any) -> float:
    known = {row.tobytes() for part in trained for row in part}
    return sum(row.tobytes() in known for row in rows) / len(rows)
