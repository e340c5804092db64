"""Records the rows that a model hands to the models inside it, in training and in serving."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from instar.adapters.tabular.forms import np

TRAINING_METHODS = ("fit", "partial_fit", "forward")
SERVING_METHODS = ("predict", "predict_proba", "decision_function", "forward")
MOST_MODELS, MOST_OF_A_CLASS, MOST_CELLS = 6, 2, 1 << 21


@dataclass
class Inner:
    model: Any  # Held, so that its id stays its own.
    trained: list[Any] = field(default_factory=list)
    served: list[Any] = field(default_factory=list)


def as_matrix(value: Any) -> Any:
    """A copy, or None if it is no such array."""
    with contextlib.suppress(Exception):
        value = value.detach() if hasattr(value, "detach") else value
        if len(np.shape(value)) == 2 and 0 < np.prod(np.shape(value)) <= MOST_CELLS:
            return np.asarray(value.toarray() if hasattr(value, "toarray") else value).astype(float)
    return None


def arguments_of(frame: FrameType) -> list[Any]:
    code = frame.f_code
    return [frame.f_locals.get(name) for name in code.co_varnames[: code.co_argcount]]


def is_nested(frame: FrameType, model: Any, methods: tuple[str, ...]) -> bool:
    """Within a call of the same model, or a layer within a network, the rows may already be transformed."""
    is_layer, outer = frame.f_code.co_name == "forward", frame.f_back
    while outer:
        name = outer.f_code.co_name
        if name == "forward" if is_layer else name in methods and outer.f_locals.get("self") is model:
            return True
        outer = outer.f_back
    return False


def joined(parts: list[Any]) -> Any:
    if not parts or len({part.shape[1] for part in parts}) > 1:
        return None
    rows = np.nan_to_num(np.vstack(parts), nan=-1e300)
    return rows if len(parts) == 1 else np.unique(rows, axis=0)


class Watcher:
    def __init__(self, whole: Any) -> None:
        self.whole = whole
        self.inner: dict[tuple[int, bool], Inner] = {}
        self.methods: tuple[str, ...] = ()

    def __call__(self, frame: FrameType, event: str, argument: Any) -> None:
        name = frame.f_code.co_name
        if event != "call" or name not in self.methods or frame.f_code.co_argcount < 2:
            return
        model, given, *_ = arguments_of(frame)
        if model is self.whole and name != "forward" or is_nested(frame, model, self.methods):
            return
        if (rows := as_matrix(given)) is None:
            return
        inner = self.inner.setdefault((id(model), name == "forward"), Inner(model))
        seen = inner.served if self.methods is SERVING_METHODS else inner.trained
        if name == "fit":
            seen.clear()
        if len(seen) * rows.size <= MOST_CELLS:
            seen.append(rows)

    @contextlib.contextmanager
    def watching(self, methods: tuple[str, ...]) -> Iterator[None]:
        self.methods = methods
        sys.setprofile(self)
        try:
            yield
        finally:
            sys.setprofile(None)

    def training(self) -> contextlib.AbstractContextManager[None]:
        return self.watching(TRAINING_METHODS)

    def serving(self) -> contextlib.AbstractContextManager[None]:
        return self.watching(SERVING_METHODS)

    def arrays(self) -> dict[str, Any]:
        """As src/tabular/probes/inner_models.h reads them."""
        arrays: dict[str, Any] = {}
        names: list[str] = []
        for inner in self.inner.values():
            name = type(inner.model).__name__
            if len(names) == MOST_MODELS or names.count(name) == MOST_OF_A_CLASS:
                continue
            trained, served = joined(inner.trained), joined(inner.served)
            if trained is None or served is None or trained.shape[1] != served.shape[1]:
                continue
            sizes = [trained.shape[1], sum(map(len, inner.served))]
            parts = {"model": name, "sizes": sizes, "trained": trained, "served": served}
            arrays.update({f"{key} {len(names)}": part for key, part in parts.items()})
            names.append(name)
        return arrays
