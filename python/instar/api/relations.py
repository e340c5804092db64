"""instar.relation. A worker imports this too, and adapters/relation calls the function."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from instar.api.workspace import Workspace

EXPECTATIONS = ("same", "non_decreasing", "non_increasing")
ARGUMENTS = {"test": ("X", "rng"), "train": ("X", "y", "rng")}


@dataclass(frozen=True)
class Relation:
    """What `instar.relation` makes."""

    change: Callable[..., Any]
    expect: str
    name: str | None  # None for a lambda, until a config or a call gives it one.
    label: object
    on: str

    def config_item(self, workspace: Workspace) -> dict[str, Any]:
        stem = self.name or "own_relation"
        names = (f"{stem}_{number}" if number > 1 else stem for number in itertools.count(1))
        name = next(each for each in names if workspace.own_relations.setdefault(each, self) is self)
        label = None if self.label is None else workspace.label_text(self.label)
        layout = workspace.table.layout if workspace.table else None
        return {"relation": workspace.ship(replace(self, name=name, label=label), layout)}


def check_arguments(change: Callable[..., Any], on: str) -> None:
    try:
        signature = inspect.signature(change)
    except (TypeError, ValueError):  # Compiled code may have none.
        return
    try:
        signature.bind(*ARGUMENTS[on])
    except TypeError:
        raise ValueError(
            f"with on='{on}', a relation's function takes ({', '.join(ARGUMENTS[on])}), not {signature}"
        ) from None


def relation(
    change: Callable[..., Any],
    expect: str = "same",
    name: str | None = None,
    *,
    label: object = None,
    on: str = "test",
) -> Relation:
    """A relation of your own, for `extra=` or for a config's `{relation: "FILE:NAME"}`.

    `change(X, rng)` returns the test rows, changed. With `on="train"`, `change(X, y, rng)` returns new
    training rows and their labels. `rng` is a NumPy Generator, and must be its only source of chance.

    `expect` says what the answers may do: stay the "same", or be "non_decreasing" or "non_increasing".
    The last two watch a regressor's value, or a classifier's score for `label`.
    """
    if not callable(change):
        raise ValueError(f"a relation needs a function, not {change!r}")
    if expect not in EXPECTATIONS:
        raise ValueError(f"expect must be one of {', '.join(EXPECTATIONS)}, not {expect!r}")
    if on not in tuple(ARGUMENTS):
        raise ValueError(f"on must be 'test' or 'train', not {on!r}")
    if label is not None and expect == "same":
        raise ValueError("a label needs an expect of non_decreasing or non_increasing")
    if name is not None and not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise ValueError(f"a relation's name must be one line of text, not {name!r}")
    check_arguments(change, on)
    own_name = getattr(change, "__name__", "")
    name = name or (own_name if own_name.isidentifier() else None)
    return Relation(change, expect, name, label, on)
