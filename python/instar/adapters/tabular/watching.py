"""Records what a model hands to the models inside it, in training and in serving."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from instar.adapters.tabular.boosters import TRAINERS, Stopping, read_train_call, stopping_in_fit
from instar.adapters.tabular.candidate_log import CandidateLog
from instar.adapters.tabular.checkpoint_log import CheckpointLog
from instar.adapters.tabular.checkpoint_sites import sites_in
from instar.adapters.tabular.discard_log import COPYING_METHODS, DiscardLog
from instar.adapters.tabular.inner_models import (
    MOST_CELLS,
    Inner,
    as_codes,
    as_numbers,
    describe_all,
    rows_as_read,
)
from instar.adapters.tabular.loading import comes_from
from instar.adapters.tabular.metric_log import METRICS, MetricLog
from instar.adapters.tabular.search_log import SearchLog
from instar.adapters.tabular.torch_log import TORCH_FUNCTIONS, TorchLog
from instar.adapters.tabular.validation_log import ValidationLog

TRAINING_METHODS = ("fit", "partial_fit", "forward")
SERVING_METHODS = ("predict", "predict_proba", "decision_function", "forward")
METHODS = {*TRAINING_METHODS, *SERVING_METHODS}
WATCHED = {*METHODS, "cross_val_score", "train", *TORCH_FUNCTIONS, *METRICS, *COPYING_METHODS}


def arguments_of(frame: FrameType) -> list[Any]:
    code = frame.f_code
    return [frame.f_locals.get(name) for name in code.co_varnames[: code.co_argcount]]


def enclosing_calls(frame: FrameType) -> Iterator[tuple[str, Any]]:
    outer = frame.f_back
    while outer:
        if outer.f_code.co_name in METHODS:
            yield outer.f_code.co_name, outer.f_locals.get("self")
        outer = outer.f_back


class Watcher:
    """It traces calls. A profile function would be called four times as often."""

    def __init__(self, whole: Any, candidates: CandidateLog | None = None) -> None:
        self.whole, self.candidates = whole, candidates or CandidateLog()
        self.asked: dict[FrameType, Any] = {}  # The calls under way whose answers that log gets.
        self.inner: dict[tuple[int, bool], Inner] = {}
        self.is_serving = False
        self.search, self.torch, self.checkpoints = SearchLog(), TorchLog(), CheckpointLog()
        self.awaited: dict[FrameType, Inner] = {}
        self.validations, self.metrics, self.discards = ValidationLog(), MetricLog(), DiscardLog()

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
        elif name in COPYING_METHODS:
            self.discards.see(frame, event, returned)
        elif name == "train" and event == "call" and frame.f_globals["__name__"] in TRAINERS:
            self.see_train(frame)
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
            weights = frame.f_locals.get("sample_weight")
            self.see_fit(inner, rows, target, weights, stopping_in_fit(model, frame.f_locals))
        elif name in (SERVING_METHODS if self.is_serving else TRAINING_METHODS):
            seen = inner.served if self.is_serving else inner.trained
            if len(seen) * rows.size <= MOST_CELLS:
                seen.append(rows)
            if self.is_serving:
                inner.is_member = not any((id(owner), False) in self.inner for _, owner in outer)
                self.awaited[frame] = inner
        elif not self.is_serving:
            self.validations.see_batch(inner.rows_that_count(), rows)

    def see_fit(self, inner: Inner, rows: Any, target: Any, weights: Any, stopping: Stopping) -> None:
        inner.n_fits += 1
        inner.trained, inner.target, inner.weights = [rows], as_codes(target), as_numbers(weights, 1)
        sets = [rows_as_read(each, inner.model) for each in stopping.sets]
        self.validations.see_booster(inner.rows_that_count(), sets, stopping.deciding)

    def see_train(self, frame: FrameType) -> None:
        """A booster's own `train`, unless its estimator calls that. The model is what it will return."""
        package = frame.f_globals["__name__"].partition(".")[0]
        if self.is_serving or any(comes_from(package, owner) for _, owner in enclosing_calls(frame)):
            return
        given, *rest = read_train_call(frame.f_locals)
        if (rows := rows_as_read(given, None)) is not None:
            self.awaited[frame] = Inner(None)
            self.see_fit(self.awaited[frame], rows, *rest)

    def see_candidate(self, frame: FrameType, model: Any, target: Any, outer: list[tuple[str, Any]]) -> None:
        if frame.f_code.co_name in TRAINING_METHODS:
            self.candidates.see_fit(model, target)
        elif self.is_serving:
            if type(model) in self.candidates.classes:
                self.asked[frame] = model
        elif not any(method in SERVING_METHODS and owner is not self.whole for method, owner in outer):
            self.asked[frame] = model

    def see_return(self, frame: FrameType, returned: Any) -> None:
        if frame in self.awaited and not self.is_serving:
            inner = self.inner[id(returned), False] = self.awaited.pop(frame)
            inner.model = returned
        elif frame in self.awaited:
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
        arrays = describe_all(self.inner.values())
        for log in (
            self.torch,
            self.checkpoints,
            self.candidates,
            self.validations,
            self.metrics,
            self.discards,
        ):
            arrays.update(log.arrays())
        return {**arrays, "search": self.search.rows()}
