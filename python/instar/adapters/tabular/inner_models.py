"""What is recorded of each model inside a subject: its rows, targets, weights and answers."""

from __future__ import annotations

import contextlib
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from instar.adapters.tabular.forms import np
from instar.adapters.tabular.loading import comes_from

MOST_CLASSES, MOST_CELLS = 4, 1 << 21


@dataclass
class Inner:
    model: Any  # Held, so that its id stays its own.
    trained: list[Any] = field(default_factory=list)
    served: list[Any] = field(default_factory=list)
    target: Any = None
    weights: Any = None
    answers: Any = None
    n_fits: int = 0
    is_member: bool = True  # The whole model asks it, and no other inner one.

    def count_places(self) -> int:
        """One object that is fitted again and again, and then asked as often, stands for several members."""
        is_asked_alike = (
            len(self.served) == self.n_fits and len({rows.tobytes() for rows in self.served}) == 1
        )
        return self.n_fits if is_asked_alike else 1

    def rows_that_count(self) -> list[Any]:
        """A weight of zero holds a row out."""
        weights = self.weights
        return [rows[weights > 0] if np.shape(weights) == (len(rows),) else rows for rows in self.trained]

    def checksum(self, *more: Any) -> int:
        parts = [*self.trained, self.weights, *more]
        return zlib.crc32(b"".join(part.tobytes() for part in parts if part is not None))


def as_numbers(value: Any, *n_dimensions: int) -> Any:
    """A copy, or None if it is no array of that shape."""
    with contextlib.suppress(Exception):
        value = value.detach() if hasattr(value, "detach") else value
        if len(np.shape(value)) in n_dimensions and 0 < np.prod(np.shape(value)) <= MOST_CELLS:
            return np.asarray(value.toarray() if hasattr(value, "toarray") else value).astype(float)
    return None


def rows_as_read(given: Any, model: Any) -> Any:
    """XGBoost takes the cells that a sparse matrix leaves out for missing ones, and not for zeros."""
    is_matrix = type(given).__name__ == "DMatrix"  # Its quantile twin has already put the numbers into bins.
    given = given.get_data() if is_matrix else given
    rows = as_numbers(given, 2)
    is_sparse = rows is not None and hasattr(given, "tocoo")
    if is_sparse and (is_matrix or (comes_from("xgboost", model) and getattr(model, "missing", 0) != 0)):
        stored, is_absent = given.tocoo(), np.ones(rows.shape, bool)
        is_absent[stored.row, stored.col] = False
        rows[is_absent] = np.nan
    return rows


def as_codes(target: Any) -> Any:
    """Numbers stay as they are, and texts become their ranks."""
    with contextlib.suppress(TypeError, ValueError):
        if (numbers := as_numbers(target, 1)) is not None or np.ndim(target) != 1:
            return numbers
        return np.unique(np.asarray(target, str), return_inverse=True)[1].astype(float)
    return None


def joined(parts: list[Any]) -> Any:
    if not parts or len({part.shape[1] for part in parts}) > 1:
        return None
    rows = np.nan_to_num(np.vstack(parts), nan=-1e300)
    return rows if len(parts) == 1 else np.unique(rows, axis=0)


def describe(name: str, inner: Inner, members: list[Inner], first_target: Any) -> dict[str, Any]:
    trained, served = joined(inner.trained), joined(inner.served)
    if trained is None or served is None or trained.shape[1] != served.shape[1]:
        return {}
    sizes = [trained.shape[1], sum(map(len, inner.served)), sum(map(Inner.count_places, members))]
    sizes += [len({each.checksum(getattr(each, part)) for each in members}) for part in ("answers", "target")]
    parts = {"model": name, "sizes": sizes, "trained": trained, "served": served}
    optional = {
        "target": inner.target,
        "weights": inner.weights,
        "answers": inner.answers,
        "first target": first_target,
    }
    return {**parts, **{key: part for key, part in optional.items() if part is not None}}


def describe_all(models: Iterable[Inner]) -> dict[str, Any]:
    """The first and the last model of each class, as src/tabular/probes/inner_models.h reads them."""
    by_class: dict[str, list[Inner]] = {}
    first_targets: dict[str, Any] = {}
    for inner in models:
        first_targets.setdefault(type(inner.model).__name__, inner.target)
        if inner.trained and inner.served:
            by_class.setdefault(type(inner.model).__name__, []).append(inner)
    described = [
        parts
        for name, alike in list(by_class.items())[:MOST_CLASSES]
        for inner in alike[:1] + alike[1:][-1:]
        if (parts := describe(name, inner, [each for each in alike if each.is_member], first_targets[name]))
    ]
    return {f"{key} {index}": part for index, parts in enumerate(described) for key, part in parts.items()}
