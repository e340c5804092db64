"""Records whether the weights that training keeps as its best change while it trains on."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from types import FrameType, ModuleType
from typing import Any

from instar.adapters.tabular.checkpoint_sites import Site, sites_in
from instar.adapters.tabular.forms import np

MOST_STEPS, MOST_DEPTH, MOST_COPIED_CELLS = 200_000, 14, 1 << 27
ATTRIBUTES = "__dict__"
Place = tuple[Any, ...]


def arrays_in(thing: Any, place: Place, seen: set[int]) -> Iterator[tuple[Place, Any]]:
    """Its arrays of fractions, each with the keys that lead there. An optimizer's state is no model."""
    if id(thing) in seen or len(seen) > MOST_STEPS:
        return
    seen.add(id(thing))
    if hasattr(type(thing), "detach") and hasattr(type(thing), "is_floating_point"):
        if thing.is_floating_point() and not thing.is_sparse:
            yield place, thing.detach().cpu().double().numpy()
    elif isinstance(thing, np.ndarray):
        if thing.dtype.kind == "f":
            yield place, thing
    elif len(place) < MOST_DEPTH and not isinstance(thing, (type, ModuleType)):
        parts = dict(enumerate(thing)) if isinstance(thing, (list, tuple)) else thing
        if not isinstance(parts, dict):
            parts, place = getattr(thing, ATTRIBUTES, {}), (*place, ATTRIBUTES)
        for key, part in [] if "param_groups" in parts else list(parts.items()):
            yield from arrays_in(part, (*place, key), seen)


def value_of(name: str, frame: FrameType) -> Any:
    """It runs none of the user's code, as a property would."""
    variable, *attributes = name.split(".")
    thing = frame.f_locals.get(variable)
    for attribute in attributes:
        parts = getattr(thing, ATTRIBUTES, {})
        thing = parts.get(attribute, parts.get("_modules", {}).get(attribute))
    return thing


def is_overwritten(then: Any, now: Any) -> bool:
    """To fill in cells that were still empty loses nothing."""
    return bool(then.shape != now.shape or not np.all(np.isclose(then, now) | (then == 0) | np.isnan(then)))


@dataclass
class Checkpoint:
    file: str
    site: Site
    things: dict[str, Any]
    arrays: dict[Place, Any]  # Copies, from when it was kept.
    changed: str | None = None  # The name of what has changed; None until it was looked at again.

    def must_stay(self, place: Place) -> bool:
        """A model that is kept with something else, such as its settings, may be rebuilt from that."""
        is_lone_model = len(self.things) == 1 and place[1:2] == (ATTRIBUTES,)
        return place[0] in self.site.untouched and (is_lone_model or ATTRIBUTES not in place)

    def look_again(self, seen: set[int]) -> None:
        """Beside a true copy it may hold a log or the live weights, so most must change, and no copy stay."""
        now = dict(arrays_in(self.things, (), seen))
        changed = {
            place: then
            for place, then in self.arrays.items()
            if place in now and self.must_stay(place) and is_overwritten(then, now[place])
        }
        others = [then for place, then in self.arrays.items() if place not in changed]
        is_most = sum(each.size for each in changed.values()) > sum(each.size for each in others)
        has_copy = any(np.array_equal(each, other) for each in changed.values() for other in others)
        if any(map(self.must_stay, self.arrays)):
            self.changed = next(iter(changed))[0] if is_most and not has_copy else ""


class CheckpointLog:
    def __init__(self) -> None:
        self.checkpoints: dict[tuple[Site, int], Checkpoint] = {}  # The latest of each site and owner.
        self.finished: list[Checkpoint] = []
        self.lines: dict[FrameType, int] = {}
        self.n_steps = self.n_cells = 0

    def sites_of(self, frame: FrameType) -> list[Site]:
        """None once following them has cost too much, as in a tree's search for a split."""
        code = frame.f_code
        if not (sites := sites_in(code.co_filename)) or self.is_spent():
            return []
        return sites.get((code.co_name, code.co_firstlineno), [])

    def is_spent(self) -> bool:
        return self.n_steps > MOST_STEPS or self.n_cells > MOST_COPIED_CELLS

    def see(self, frame: FrameType, event: str) -> None:
        self.n_steps += 1
        before, now = self.lines.pop(frame, 0), 0 if event == "return" else frame.f_lineno
        sites = self.sites_of(frame)
        frame.f_trace_lines = bool(sites)
        if now and sites:
            self.lines[frame] = now
        for site in sites:
            if before in site.branch and now not in site.branch:
                self.keep(frame, site)
            if (before in site.loop and now not in site.loop) or not (site.loop or now):
                self.check(frame, site)

    def key_of(self, frame: FrameType, site: Site) -> tuple[Site, int]:
        return site, id(frame if site.loop else frame.f_locals.get(site.untouched[0].partition(".")[0]))

    def keep(self, frame: FrameType, site: Site) -> None:
        things = {name: value_of(name, frame) for name in site.names}
        seen: set[int] = set()
        arrays = {place: part.copy() for place, part in arrays_in(things, (), seen)}
        self.n_steps += len(seen)
        self.n_cells += sum(part.size for part in arrays.values())
        file = os.path.basename(frame.f_code.co_filename)
        self.checkpoints[self.key_of(frame, site)] = Checkpoint(file, site, things, arrays)

    def check(self, frame: FrameType, site: Site) -> None:
        key = self.key_of(frame, site)
        if (kept := self.checkpoints.get(key)) and kept.arrays:
            seen: set[int] = set()
            kept.look_again(seen)
            self.n_steps += len(seen)
        if kept and site.loop:
            self.finished.append(self.checkpoints.pop(key))

    def arrays(self) -> dict[str, Any]:
        judged = [each for each in (*self.finished, *self.checkpoints.values()) if each.changed is not None]
        changed = [
            f"{each.changed} in {each.file}, line {each.site.branch.start}" for each in judged if each.changed
        ]
        return {"checkpoints": [len(judged), len(changed)], "checkpoint": "".join(changed[:1])}
