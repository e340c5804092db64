"""Records two things that a model does while it trains: its search over settings, and its gradient steps."""

from __future__ import annotations

from types import FrameType
from typing import Any

from instar.adapters.tabular.forms import np


def is_within(frame: FrameType | None, function: str) -> bool:
    while frame and frame.f_code.co_name != function:
        frame = frame.f_back
    return frame is not None


def settings_text(model: Any) -> str:
    return f"{type(model).__name__}{model.get_params()}" if hasattr(model, "get_params") else ""


class SearchLog:
    """scikit-learn's named scores are all better when they are higher."""

    def __init__(self) -> None:
        self.candidates: list[tuple[str, Any]] = []
        self.fitted: set[str] = set()

    def see(self, frame: FrameType, event: str, returned: Any) -> None:
        name = frame.f_code.co_name
        if event == "return" and name == "cross_val_score" and isinstance(returned, np.ndarray):
            if isinstance(frame.f_locals.get("scoring") or "", str):
                self.candidates.append((settings_text(frame.f_locals.get("estimator")), returned.copy()))
        elif (
            event == "call" and name == "fit" and self.candidates and not is_within(frame, "cross_val_score")
        ):
            self.fitted.add(settings_text(frame.f_locals.get("self")))

    def rows(self) -> list[list[float]]:
        """For each candidate: its scores' mean and deviation, and whether it was then fitted."""
        return [[scores.mean(), scores.std(), text in self.fitted] for text, scores in self.candidates]


class GradientLog:
    """Counts an optimizer's steps, and those since whose last step each backward pass found old gradients."""

    def __init__(self) -> None:
        self.optimizer: Any = None
        self.found_old: list[bool] = []
        self.n_steps = self.n_uncleared = 0

    def see(self, frame: FrameType, event: str) -> None:
        name = frame.f_code.co_name
        if event != "call" or not frame.f_globals.get("__name__", "").startswith("torch."):
            return
        if name == "backward" and self.optimizer:
            gradients = (each.grad for group in self.optimizer.param_groups for each in group["params"])
            self.found_old.append(any(each is not None and bool(each.any()) for each in gradients))
        elif name == "step" and hasattr(owner := frame.f_locals.get("self"), "param_groups"):
            self.optimizer = self.optimizer or owner
            if owner is self.optimizer and self.found_old:
                self.n_steps += 1
                self.n_uncleared += all(self.found_old)
                self.found_old = []
