"""Names the step of a model that draws random numbers without a seed of its own."""

from __future__ import annotations

import os
import random
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

from instar.adapters.tabular.forms import np
from instar.adapters.user_code import is_own_file

Result = TypeVar("Result")
STEP_METHODS = ("fit", "fit_transform", "fit_resample", "transform", "predict")


def global_states() -> dict[str, Any]:
    states: dict[str, Any] = {"Python's": random.getstate()}
    if np:
        _, key, position, *_ = np.random.get_state()
        states["NumPy's"] = key.tobytes(), position
    if "torch" in sys.modules:
        states["PyTorch's"] = sys.modules["torch"].get_rng_state().numpy().tobytes()
    return states


def name_of_step(frame: FrameType) -> str:
    code, owner = frame.f_code, frame.f_locals.get("self")
    name = code.co_name if owner is None else f"{type(owner).__name__}.{code.co_name}"
    return f"{name} in {os.path.basename(code.co_filename)}" if is_own_file(code.co_filename) else name


def is_step(frame: FrameType) -> bool:
    return frame.f_code.co_name in STEP_METHODS or is_own_file(frame.f_code.co_filename)


class Tracer:
    """A profile function. It looks for a draw whenever one step hands over to another."""

    def __init__(self) -> None:
        self.states = global_states()
        self.global_draw = self.fresh_entropy = ""

    def __call__(self, frame: FrameType, event: str, _: Any) -> None:
        code, caller = frame.f_code, frame.f_back
        if (
            event == "call"
            and code.co_name == "getrandbits"
            and caller
            and is_own_file(caller.f_code.co_filename)
        ):
            # NumPy asks the system for a seed here. RandomState does so even when it is given one.
            self.fresh_entropy = self.fresh_entropy or f"{name_of_step(caller)}, line {caller.f_lineno}"
        if event in ("call", "return") and is_step(frame) and not self.global_draw:
            self.look_for_draw(frame if event == "return" else caller)

    def look_for_draw(self, frame: FrameType | None) -> None:
        while frame and not is_step(frame):
            frame = frame.f_back
        for name, state in global_states().items():
            if frame and state != self.states.get(name, state):
                self.global_draw = f"{name_of_step(frame)} draws from {name} global generator"


def find_unseeded_step(make: Callable[[], Any], use: Callable[[Any], Result]) -> tuple[Result, str]:
    model, tracer = make(), Tracer()
    sys.setprofile(tracer)
    try:
        result = use(model)
    finally:
        sys.setprofile(None)
    entropy = (
        tracer.fresh_entropy and f"a generator is made, perhaps without a seed, by {tracer.fresh_entropy}"
    )
    return result, "; ".join(filter(None, [entropy, tracer.global_draw]))
