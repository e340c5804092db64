"""Records what a model hands to the models inside it, in training and in serving."""

from __future__ import annotations

import contextlib
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from instar.adapters.tabular.candidate_log import CandidateLog
from instar.adapters.tabular.checkpoint_log import CheckpointLog
from instar.adapters.tabular.checkpoint_sites import sites_in
from instar.adapters.tabular.forms import np
from instar.adapters.tabular.loading import comes_from
from instar.adapters.tabular.metric_log import METRICS, MetricLog
from instar.adapters.tabular.search_log import SearchLog
from instar.adapters.tabular.torch_log import TORCH_FUNCTIONS, TorchLog
from instar.adapters.tabular.validation_log import ValidationLog, evaluation_sets

TRAINING_METHODS = ("fit", "partial_fit", "forward")
SERVING_METHODS = ("predict", "predict_proba", "decision_function", "forward")
METHODS = {*TRAINING_METHODS, *SERVING_METHODS}
WATCHED = {*METHODS, "cross_val_score", *TORCH_FUNCTIONS, *METRICS}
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
    rows = as_numbers(given, 2)
    is_sparse = rows is not None and hasattr(given, "tocoo")
    if is_sparse and comes_from("xgboost", model) and getattr(model, "missing", 0) != 0:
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

    def __init__(self, whole: Any, candidates: CandidateLog | None = None) -> None:
        self.whole, self.candidates = whole, candidates or CandidateLog()
        self.asked: dict[FrameType, Any] = {}  # The calls under way whose answers that log gets.
        self.inner: dict[tuple[int, bool], Inner] = {}
        self.is_serving = False
        self.search, self.torch, self.checkpoints = SearchLog(), TorchLog(), CheckpointLog()
        self.awaited: dict[FrameType, Inner] = {}
        self.validations, self.metrics = ValidationLog(), MetricLog()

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
        elif name in TORCH_FUNCTIONS and event == "call":
            self.torch.see(frame)
        elif name in METRICS and event == "call" and frame.f_globals["__name__"].startswith("sklearn."):
            self.metrics.see(name, arguments_of(frame), frame.f_locals.get("pos_label"))
        if event == "call" and name in METHODS and frame.f_code.co_argcount >= 2:
            self.see_call(frame, name, *arguments_of(frame))
        elif event == "return":
            self.see_return(frame, returned)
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
            self.torch.see_forward(model, given)
        if not is_layer and not is_within and model is not self.whole:
            self.see_candidate(frame, model, target, outer)
        if (
            is_within
            or (model is self.whole and not is_layer)
            or (rows := rows_as_read(given, model)) is None
        ):
            return
        inner = self.inner.setdefault((id(model), is_layer), Inner(model))
        if name == "fit" and not self.is_serving:
            inner.n_fits += 1
            inner.trained, inner.target = [rows], as_codes(target)
            inner.weights = as_numbers(frame.f_locals.get("sample_weight"), 1)
            sets = [rows_as_read(each, model) for each in evaluation_sets(frame.f_locals)]
            self.validations.see_booster(
                model, frame.f_locals.get("callbacks"), inner.rows_that_count(), sets
            )
        elif name in (SERVING_METHODS if self.is_serving else TRAINING_METHODS):
            seen = inner.served if self.is_serving else inner.trained
            if len(seen) * rows.size <= MOST_CELLS:
                seen.append(rows)
            if self.is_serving:
                inner.is_member = not any((id(owner), False) in self.inner for _, owner in outer)
                self.awaited[frame] = inner
        elif not self.is_serving:
            self.validations.see_batch(inner.rows_that_count(), rows)

    def see_candidate(self, frame: FrameType, model: Any, target: Any, outer: list[tuple[str, Any]]) -> None:
        if frame.f_code.co_name in TRAINING_METHODS:
            self.candidates.see_fit(model, target)
        elif self.is_serving:
            if type(model) in self.candidates.classes:
                self.asked[frame] = model
        elif not any(method in SERVING_METHODS and owner is not self.whole for method, owner in outer):
            self.asked[frame] = model

    def see_return(self, frame: FrameType, returned: Any) -> None:
        if frame in self.awaited:
            self.awaited.pop(frame).answers = as_numbers(returned, 1, 2)
        if frame in self.asked and self.is_serving:
            self.candidates.see_serving(self.asked.pop(frame), returned)
        elif frame in self.asked:
            self.candidates.see_trial(self.asked.pop(frame), returned, frame)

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
        for log in (self.torch, self.checkpoints, self.candidates, self.validations, self.metrics):
            arrays.update(log.arrays())
        return {**arrays, "search": self.search.rows()}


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
