"""Records statements of the user's code that make a changed copy of the rows and throw it away."""

from __future__ import annotations

import ast
import linecache
import os
from functools import cache
from types import FrameType
from typing import Any

from instar.adapters.tabular.forms import np
from instar.adapters.user_code import is_own_file

# Methods that one might call only to see whether they raise, such as `astype` or `drop`, are left out.
OF_FRAMES = ("fillna", "clip", "replace", "dropna", "drop_duplicates", "truediv")
COPYING_METHODS = (*OF_FRAMES, "transform")


@cache
def bare_calls(path: str) -> set[tuple[int, str]]:
    """The lines of statements that are only a call of a method, each with that method."""
    try:
        tree = ast.parse("".join(linecache.getlines(path)))
    except (SyntaxError, ValueError):  # The file is not the source that runs.
        return set()
    return {
        (line, "truediv" if node.value.func.attr == "div" else node.value.func.attr)
        for node in ast.walk(tree)
        if isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Call)
        and isinstance(node.value.func, ast.Attribute)
        and ast.unparse(node).count(f".{node.value.func.attr}(") == 1
        for line in range(node.lineno, (node.end_lineno or node.lineno) + 1)
    }


def own_caller(frame: FrameType) -> FrameType | None:
    """Past the wrapper that scikit-learn puts around `transform`."""
    caller = frame.f_back
    caller = caller.f_back if caller and caller.f_code.co_name == "wrapped" else caller
    return caller if caller and is_own_file(caller.f_code.co_filename) else None


class DiscardLog:
    def __init__(self) -> None:
        self.n_calls = 0
        self.discarded: dict[int, str] = {}  # By the id of the scaler, or by 0 for frames.
        self.used_scalers: set[int] = set()
        self.given: dict[FrameType, Any] = {}

    def see(self, frame: FrameType, event: str, returned: Any) -> None:
        name, owner = frame.f_code.co_name, frame.f_locals.get("self")
        module = type(owner).__module__
        is_scaler = module.startswith("sklearn.") and type(owner).__name__.endswith("Scaler")
        if not (is_scaler if name == "transform" else module.startswith("pandas") and hasattr(owner, "iloc")):
            return
        caller = own_caller(frame)
        is_bare = caller is not None and (caller.f_lineno, name) in bare_calls(caller.f_code.co_filename)
        if event == "call":
            self.n_calls += caller is not None
            if is_bare:
                self.given[frame] = frame.f_locals.get("X") if is_scaler else owner
            elif is_scaler:
                self.used_scalers.add(id(owner))
        elif event == "return" and caller and frame in self.given:
            given = self.given.pop(frame)
            is_same = np.array_equal(given, returned) if is_scaler else given.equals(returned)
            if returned is not None and getattr(owner, "copy", True) and not is_same:
                place = f"{os.path.basename(caller.f_code.co_filename)}, line {caller.f_lineno}"
                self.discarded.setdefault(id(owner) if is_scaler else 0, f"{name}() in {place}")

    def arrays(self) -> dict[str, Any]:
        """A scaler that is put to use elsewhere may only have been tried out."""
        lost = [text for owner, text in self.discarded.items() if owner not in self.used_scalers]
        return {"copies": [self.n_calls, len(lost)], "discarded": "".join(lost[:1])}
