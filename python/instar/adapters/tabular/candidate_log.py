"""Records the candidates that training tries out on some rows, and can spoil what they answer there."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from instar.adapters.tabular.forms import np
from instar.adapters.tabular.loading import settings_of
from instar.adapters.user_code import is_own_file

MOST_CALLS, LEAST_ROWS = 400, 10
SCALARS = (bool, int, float, str, type(None))
Settings = frozenset[tuple[str, str]]


def settings_key(model: Any) -> Settings:
    """Its class and its settings. Another seed makes no other candidate."""
    settings = {"": type(model).__name__, **settings_of(model)}
    return frozenset(
        (name, str(value))
        for name, value in settings.items()
        if isinstance(value, (*SCALARS, tuple, dict, np.generic)) and not name.endswith(("state", "seed"))
    )


def as_columns(answers: Any) -> Any:
    """Texts get a column each."""
    cells = np.array(answers).reshape(len(answers), -1)
    if cells.dtype.kind in "biuf":
        return cells.astype(float)
    return (cells[:, :1].astype(str) == np.unique(cells.astype(str))).astype(float)


def agreement(one: Any, other: Any) -> float:
    """The strongest correlation of a column of each; 0 if they are not of the same length."""
    if one is None or len(one) != len(other):
        return 0.0
    one, other = ((each - each.mean(0)) / (each.std(0) + 1e-300) for each in (one, other))
    return float(np.nan_to_num(np.abs(one.T @ other).max() / len(one)))


def own_frames(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        if is_own_file(frame.f_code.co_filename):
            yield frame
        frame = frame.f_back


@dataclass
class Candidate:
    answers: list[Any] = field(default_factory=list)  # In training, before they were spoiled.
    memory: list[float] = field(default_factory=list)  # How well each follows the labels that it trained on.

    def batch_sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.answers))


class CandidateLog:
    def __init__(self, spoils: Callable[[Settings], bool] = lambda _: False) -> None:
        self.spoils = spoils
        self.candidates: dict[Settings, Candidate] = {}
        self.served: dict[Settings, list[Any]] = {}
        self.classes: set[type] = set()
        self.targets: dict[int, Any] = {}
        self.frames: set[FrameType] = set()  # Of the user's code that asks the candidates.
        self.n_calls = 0

    def see_fit(self, model: Any, target: Any) -> None:
        self.targets[id(model)] = target

    def see_trial(self, model: Any, answers: Any, frame: FrameType) -> None:
        """Shuffling them in place needs no patch, and reaches whatever score is made of them."""
        self.n_calls += 1
        if self.n_calls > MOST_CALLS or not isinstance(answers, np.ndarray) or not answers.ndim:
            return
        if len(answers) < LEAST_ROWS or not answers.flags.writeable:
            return
        key, columns, target = settings_key(model), as_columns(answers), self.targets.get(id(model))
        candidate = self.candidates.setdefault(key, Candidate())
        candidate.answers.append(columns)
        self.classes.add(type(model))
        with contextlib.suppress(TypeError, ValueError):  # It trained on no labels, or on odd ones.
            candidate.memory.append(agreement(as_columns(target), columns))
        self.frames.update(own_frames(frame))
        if self.spoils(key):
            answers[:] = answers[np.random.default_rng(0).permutation(len(answers))]

    def see_serving(self, model: Any, answers: Any) -> None:
        if len(self.candidates) > 1 and isinstance(answers, np.ndarray) and answers.ndim and answers.size:
            self.served.setdefault(settings_key(model), []).append(as_columns(answers))

    def rivals(self) -> list[Settings]:
        """The most candidates that were all asked alike, in the order of their turns."""
        groups: dict[tuple[int, ...], list[Settings]] = {}
        for key, candidate in self.candidates.items():
            groups.setdefault(candidate.batch_sizes(), []).append(key)
        largest = max(groups.values(), key=len, default=[])
        return largest if len(largest) > 1 and self.n_calls <= MOST_CALLS else []

    def differences(self, rival: Settings) -> Settings:
        """What sets it apart. The model that serves may differ in the rest, as in its number of trees."""
        common = frozenset.intersection(*self.rivals())
        return frozenset(pair for pair in rival if pair not in common or not pair[0])

    def served_by(self, rival: Settings) -> list[Any]:
        own = self.differences(rival)
        return [answers for key, calls in self.served.items() if own <= key for answers in calls]

    def kept(self) -> list[Settings]:
        return [rival for rival in self.rivals() if self.served_by(rival)]

    def remembered_settings(self) -> set[tuple[str, str]]:
        """The variables and attributes of the user's code that end up holding a rival's setting."""
        values = {value for rival in self.rivals() for _, value in self.differences(rival)}
        found = set()
        for frame in self.frames:
            variables = {**frame.f_locals, **getattr(frame.f_locals.get("self"), "__dict__", {})}
            for name, held in variables.items():
                parts = held.values() if isinstance(held, dict) else held if type(held) is tuple else [held]
                texts = (str(part) for part in parts if isinstance(part, (*SCALARS, np.generic)))
                found |= {(name, text) for text in texts if text in values}
        return found

    def arrays(self) -> dict[str, Any]:
        rivals, kept = self.rivals(), self.kept()
        memory = [[min(self.candidates[rival].memory, default=0), rival in kept] for rival in rivals if kept]
        return {"rivals": memory}
