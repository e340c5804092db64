"""A saved counterexample, held in memory, since its folder may be a temporary one."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# The apostrophe that src/tabular/counterexamples/formulas.c puts before a text such as =SUM(1).
GUARD = re.compile(r"\A'(?=[' \t\r\n]*(?![+-](\d+(\.\d*)?|\d*[.,]\d+)([eE][+-]?\d+)?\Z)[=+@-].)", re.S | re.A)


@dataclass(frozen=True, eq=False)
class Side:
    """One of the two runs. Its tables need pandas."""

    predicted: list[Any] | None  # For each test row: a label as text, or a value.
    weights: list[float] | None
    _saved: dict[str, Any] = field(repr=False)
    _files: dict[str, str] = field(repr=False)
    _restore: Callable[[Any], Any] | None = field(repr=False)

    @property
    def train(self) -> Any:
        """A DataFrame of the training rows, whose last column is the label, if there is one."""
        return self._frame("train")

    @property
    def test(self) -> Any:
        """A DataFrame of the test rows."""
        return self._frame("test")

    def _frame(self, part: str) -> Any:
        import pandas

        lines = csv.reader(io.StringIO(self._files[part], newline=""))
        names, *rows = ([GUARD.sub("", cell) for cell in line] for line in lines)
        is_text = [values is not None for values in self._saved["nominal_values"]]
        is_text.append(self._saved["task"] != "regression")
        frame = pandas.DataFrame(rows, columns=names, dtype=object)
        frame = frame.where(frame != "").astype(
            {name: float for name, text in zip(names, is_text) if not text}
        )
        return self._restore(frame) if self._restore else frame


@dataclass(frozen=True, eq=False, repr=False)
class Counterexample:
    """A shrunk failure. `source` and `followup` are None unless it is about a table."""

    description: dict[str, Any] = field(repr=False)  # Its case.json.
    source: Side | None
    followup: Side | None
    _text: str

    def __repr__(self) -> str:
        return self._text


def read_counterexample(
    folder: str | None, text: str, restore: Callable[[Any], Any] | None
) -> Counterexample | None:
    if not folder:
        return None
    description = json.loads(Path(folder, "case.json").read_text(encoding="utf-8"))

    def side(name: str) -> Side | None:
        paths = {part: Path(folder, f"{name}_{part}.csv") for part in ("train", "test")}
        if not paths["train"].exists():
            return None
        saved = {**description[name], "task": description["task"]}
        files = {part: path.read_bytes().decode() for part, path in paths.items()}
        return Side(saved["predicted"], saved["weights"], saved, files, restore)

    return Counterexample(description, side("source"), side("followup"), text)
