"""Records what a model hands to the models inside it, in training and in serving."""

from __future__ import annotations

import contextlib
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from instar.adapters.tabular.checkpoint_log import CheckpointLog
from instar.adapters.tabular.checkpoint_sites import sites_in
from instar.adapters.tabular.forms import np
from instar.adapters.tabular.loading import comes_from
from instar.adapters.tabular.search_log import SearchLog
from instar.adapters.tabular.torch_log import TorchLog

TRAINING_METHODS = ("fit", "partial_fit", "forward")
SERVING_METHODS = ("predict", "predict_proba", "decision_function", "forward")
METHODS = {*TRAINING_METHODS, *SERVING_METHODS}
WATCHED = {*METHODS, "cross_val_score", "backward", "step"}
MOST_CLASSES, MOST_VALIDATIONS, MOST_CELLS = 4, 50, 1 << 21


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

    def checksum(self) -> int:
        parts = [*self.trained, self.weights, self.answers]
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
    rows = as_numbers(given, 2)
    is_sparse = rows is not None and hasattr(given, "tocoo")
    if is_sparse and comes_from("xgboost", model) and getattr(model, "missing", 0) != 0:
        stored, is_absent = given.tocoo(), np.ones(rows.shape, bool)
        is_absent[stored.row, stored.col] = False
        rows[is_absent] = np.nan
    return rows


def evaluation_rows(eval_set: Any, model: Any) -> list[Any]:
    """Of the pairs of rows and labels on which a booster validates itself as it trains."""
    pairs = eval_set if isinstance(eval_set, list) else [eval_set]
    found = (rows_as_read(pair[0], model) for pair in pairs if isinstance(pair, tuple) and pair)
    return [rows for rows in found if rows is not None]


def arguments_of(frame: FrameType) -> list[Any]:
    code = frame.f_code
    return [frame.f_locals.get(name) for name in code.co_varnames[: code.co_argcount]]


def enclosing_calls(frame: FrameType) -> Iterator[tuple[str, Any]]:
    outer = frame.f_back
    while outer:
        if outer.f_code.co_name in METHODS:
            yield outer.f_code.co_name, outer.f_locals.get("self")
        outer = outer.f_back


def joined(parts: list[Any]) -> Any:
    if not parts or len({part.shape[1] for part in parts}) > 1:
        return None
    rows = np.nan_to_num(np.vstack(parts), nan=-1e300)
    return rows if len(parts) == 1 else np.unique(rows, axis=0)


class Watcher:
    """It traces calls. A profile function would be called four times as often."""

    def __init__(self, whole: Any) -> None:
        self.whole = whole
        self.inner: dict[tuple[int, bool], Inner] = {}
        self.is_serving = False
        self.search, self.torch, self.checkpoints = SearchLog(), TorchLog(), CheckpointLog()
        self.awaited: dict[FrameType, Inner] = {}
        self.overlaps: list[float] = []  # Of each batch that training has a model predict, with its own rows.

    def trace(self, frame: FrameType, event: str, returned: Any) -> Any:
        name = frame.f_code.co_name
        if name not in WATCHED and not sites_in(frame.f_code.co_filename):
            return None  # Nearly every call ends here, so this comes first.
        keeps_best = event == "line" or (not self.is_serving and bool(self.checkpoints.sites_of(frame)))
        if keeps_best:
            self.checkpoints.see(frame, event)
        if event == "line" or name not in WATCHED:
            return self.trace if keeps_best else None
        frame.f_trace_lines = keeps_best
        if name in ("fit", "cross_val_score"):
            self.search.see(frame, event, returned)
        elif name == "backward" and event == "call" and frame.f_globals.get("__name__") == "torch._tensor":
            self.torch.see_backward(frame.f_locals["self"])
        elif name == "step" and event == "call" and hasattr(frame.f_locals.get("self"), "param_groups"):
            self.torch.gradients.has_stepped = True
        if event == "call" and name in METHODS and frame.f_code.co_argcount >= 2:
            self.see_call(frame, name, *arguments_of(frame))
        elif event == "return" and frame in self.awaited:
            self.awaited.pop(frame).answers = as_numbers(returned, 1, 2)
        return self.trace

    def wrapper_of(self, model: Any) -> Any:
        """A LightGBM model is often trained through its wrapper, and then asked through `booster_`."""
        known = (each.model for each in self.inner.values()) if comes_from("lightgbm", model) else ()
        return next((each for each in known if getattr(each, "_Booster", None) is model), model)

    def see_call(
        self, frame: FrameType, name: str, model: Any, given: Any, target: Any = None, *_: Any
    ) -> None:
        is_layer, outer = name == "forward", list(enclosing_calls(frame))
        model = self.wrapper_of(model)
        # Within a call of the same model, or within a network, the rows may already be transformed.
        is_within = any(method == "forward" if is_layer else owner is model for method, owner in outer)
        if is_layer and not is_within and not self.is_serving:
            self.torch.see_forward(model)
        if (
            is_within
            or (model is self.whole and not is_layer)
            or (rows := rows_as_read(given, model)) is None
        ):
            return
        inner = self.inner.setdefault((id(model), is_layer), Inner(model))
        if name == "fit" and not self.is_serving:
            inner.n_fits += 1
            inner.trained, inner.target = [rows], as_numbers(target, 1)
            inner.weights = as_numbers(frame.f_locals.get("sample_weight"), 1)
            for held_out in evaluation_rows(frame.f_locals.get("eval_set"), model):
                self.see_validation(inner, held_out)
        elif name in (SERVING_METHODS if self.is_serving else TRAINING_METHODS):
            seen = inner.served if self.is_serving else inner.trained
            if len(seen) * rows.size <= MOST_CELLS:
                seen.append(rows)
            if self.is_serving:
                inner.is_member = not any((id(owner), False) in self.inner for _, owner in outer)
                self.awaited[frame] = inner
        elif not self.is_serving:
            self.see_validation(inner, rows)

    def see_validation(self, inner: Inner, rows: Any) -> None:
        if inner.trained and len(self.overlaps) < MOST_VALIDATIONS:
            known = {row.tobytes() for part in inner.trained for row in part}
            self.overlaps.append(sum(row.tobytes() in known for row in rows) / len(rows))

    @contextlib.contextmanager
    def watching(self, is_serving: bool) -> Iterator[None]:
        self.is_serving, earlier = is_serving, sys.gettrace()
        sys.settrace(self.trace)
        try:
            yield
        finally:
            sys.settrace(earlier)

    def arrays(self) -> dict[str, Any]:
        """The first and the last model of each class, as src/tabular/probes/inner_models.h reads them."""
        by_class: dict[str, list[Inner]] = {}
        first_targets: dict[str, Any] = {}
        for inner in self.inner.values():
            first_targets.setdefault(type(inner.model).__name__, inner.target)
            if inner.trained and inner.served:
                by_class.setdefault(type(inner.model).__name__, []).append(inner)
        described = [
            parts
            for name, alike in list(by_class.items())[:MOST_CLASSES]
            for inner in alike[:1] + alike[1:][-1:]
            if (
                parts := describe(
                    name, inner, [each for each in alike if each.is_member], first_targets[name]
                )
            )
        ]
        arrays = {
            f"{key} {index}": part for index, parts in enumerate(described) for key, part in parts.items()
        }
        logs = {**self.torch.arrays(), **self.checkpoints.arrays()}
        return {**arrays, **logs, "overlaps": self.overlaps, "search": self.search.rows()}


def describe(name: str, inner: Inner, members: list[Inner], first_target: Any) -> dict[str, Any]:
    trained, served = joined(inner.trained), joined(inner.served)
    if trained is None or served is None or trained.shape[1] != served.shape[1]:
        return {}
    n_distinct = len({member.checksum() for member in members})
    sizes = [trained.shape[1], sum(map(len, inner.served)), sum(map(Inner.count_places, members)), n_distinct]
    parts = {"model": name, "sizes": sizes, "trained": trained, "served": served}
    optional = {
        "target": inner.target,
        "weights": inner.weights,
        "answers": inner.answers,
        "first target": first_target,
    }
    return {**parts, **{key: part for key, part in optional.items() if part is not None}}
