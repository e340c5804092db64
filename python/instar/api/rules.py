"""instar.invariant and instar.monotonic"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from instar.api.workspace import Workspace

DIRECTIONS = ("non_decreasing", "non_increasing")


@dataclass(frozen=True)
class Rule:
    relation: str
    column: Any
    label: Any = None
    expect: str | None = None

    def config_item(self, workspace: Workspace) -> dict[str, Any]:
        item = {"relation": self.relation, "column": workspace.column_text(self.column)}
        if self.label is not None:
            item["label"] = workspace.label_text(self.label)
        return {**item, "expect": self.expect} if self.expect else item


def invariant(column: Any) -> Rule:
    """For `extra=`: changing this column of a test row changes nothing. An array's columns count from 0."""
    return Rule("invariant", column)


def monotonic(column: Any, label: Any = None, expect: str = "non_decreasing") -> Rule:
    """For `extra=`: raising this column does not lower a regressor's value, or the score of `label`.

    With `expect="non_increasing"`, it does not raise it.
    """
    if expect not in DIRECTIONS:
        raise ValueError(f"expect must be {' or '.join(DIRECTIONS)}, not {expect!r}")
    return Rule("monotonic", column, label, expect)
