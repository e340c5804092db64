"""Records how many of the rows on which training validates a model that model has trained on."""

from __future__ import annotations

from typing import Any

MOST_VALIDATIONS = 50


class ValidationLog:
    def __init__(self) -> None:
        self.overlaps: list[float] = []
        self.stops: list[float] = []  # For each booster that stops early, that of the rows which decide it.

    def see_batch(self, trained: list[Any], rows: Any) -> None:
        if trained and len(self.overlaps) < MOST_VALIDATIONS:
            self.overlaps.append(overlap(trained, rows))

    def see_booster(self, trained: list[Any], sets: list[Any], deciding: slice) -> None:
        for rows in sets:
            if rows is not None:
                self.see_batch(trained, rows)
        if sets[deciding] and all(rows is not None for rows in sets) and len(self.stops) < MOST_VALIDATIONS:
            self.stops.append(min(overlap(trained, rows) for rows in sets[deciding]))

    def arrays(self) -> dict[str, Any]:
        return {"overlaps": self.overlaps, "stops": self.stops}


def overlap(trained: list[Any], rows: Any) -> float:
    known = {row.tobytes() for part in trained for row in part}
    return sum(row.tobytes() in known for row in rows) / len(rows)
