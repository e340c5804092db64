"""The files of one call: its config, its data and the caller's objects."""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Union, runtime_checkable

from instar.api.process import BAD_INPUT, as_list, call_program, flags_for
from instar.api.result import Result, read_result

if TYPE_CHECKING:
    from instar.api.tables import Table

PLANNED_CHECK = re.compile(r"^  (\S.*?)  +\d+ cases?\b(.*)$", re.M)

NOT_FINITE = re.compile(r'"(?:[^"\\]|\\.)*"|Infinity|NaN')  # Texts match too, so that they are passed over.


def as_yaml(found: re.Match[str]) -> str:
    return {"Infinity": ".inf", "NaN": ".nan"}.get(found[0], found[0])


@runtime_checkable
class ConfigItem(Protocol):
    """A relation that `extra=` takes, beside names and dicts."""

    def config_item(self, workspace: Workspace) -> dict[str, Any]:
        """Its item of `testing.extra`. Code goes into it as `workspace.ship(code)`."""


Item = Union[ConfigItem, str, Mapping[str, Any]]


def plain(value: Any) -> Any:
    """For json.dumps."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.path.abspath(value)
    raise ValueError(f"a config holds numbers, texts, lists and dicts, but not {value!r}")


class Workspace:
    """Takes the options that every call has: those of process.OPTIONS.

    with Workspace("name", seed=1) as workspace:
        result = workspace.run({"subject": {"python": workspace.ship(model)}, "dataset": "iris"})
    """

    def __init__(self, name: str, **options: Any) -> None:
        self.name, self.flags = name, flags_for(options)
        self.n_shipped = 0
        self.own_relations: dict[str, object] = {}  # By name, so that no two get the same.
        self.table: Table | None = None
        self.temporary = None
        if options.get("output") is None:
            self.temporary = tempfile.TemporaryDirectory(prefix="instar-")
            self.output = Path(self.temporary.name)
        else:
            self.output = Path(options["output"])

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *_: object) -> None:
        if self.temporary:
            self.temporary.cleanup()

    @property
    def folder(self) -> Path:
        """The config's. It stays beside the reports, since `instar replay` needs it."""
        folder = self.output / f"{self.name}_inputs"
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ValueError(f"output must be a folder that can be written: {error}") from None
        return folder

    def ship(self, thing: Any, layout: Any = None, preload: bool = False) -> str:
        """Saves a class, a function or any other object. Returns "FILE:NAME", for a config."""
        from instar.api.shipping import ship  # A config file's run needs no cloudpickle.

        self.n_shipped += 1
        return ship(thing, self.folder / f"shipped_{self.n_shipped}.py", layout, preload)

    def column_text(self, column: Any) -> str:
        """What a config calls one of the caller's columns."""
        return (self.table.names if self.table else {}).get(column, str(column))

    def label_text(self, label: Any) -> str:
        return (self.table.target.texts if self.table and self.table.target else {}).get(label, str(label))

    def items(self, relations: Iterable[Item] | Item | None) -> list[Any]:
        """For a list of relations in a config."""
        return [self.item(each) for each in as_list(relations)]

    def item(self, relation: Item) -> Any:
        if isinstance(relation, ConfigItem):
            return relation.config_item(self)
        if isinstance(relation, Mapping):
            item = dict(relation)
            if isinstance(item.get("relation"), ConfigItem):
                item = {**self.item(item.pop("relation")), **item}
            return {**item, "compose": self.items(item["compose"])} if "compose" in item else item
        if callable(relation):
            raise ValueError(f"{relation!r} is no relation; make one of it with instar.relation(...)")
        if not isinstance(relation, str):
            raise ValueError(f"{relation!r} is no relation; give a name, a dict, or one that Instar made")
        return relation

    def call(self, config: Mapping[str, Any] | Path, *flags: str) -> tuple[int, str, str]:
        python = sys.executable  # No other can load what was shipped.
        if isinstance(config, Path):
            path, python = config.absolute(), os.environ.get("INSTAR_PYTHON") or python
        else:
            path = self.folder.absolute() / "config.yaml"
            text = json.dumps({"name": self.name, **config}, ensure_ascii=False, indent=1, default=plain)
            path.write_text(NOT_FINITE.sub(as_yaml, text), encoding="utf-8")
        done = call_program(
            ["metamorphic", str(path), f"--output={self.output}", *self.flags, *flags], python
        )
        complaint = done.stderr.strip()
        if not isinstance(config, Path):  # The caller never saw that file.
            complaint = re.sub(rf"{re.escape(str(path))}(:\d+)*: ", "", complaint)
            complaint = complaint.replace(f"{path.parent}{os.sep}", "")
        if done.returncode == BAD_INPUT:
            raise ValueError(complaint)
        return done.returncode, done.stdout, complaint

    def plan(self, config: Mapping[str, Any] | Path) -> list[str]:
        """The names of the checks, as far as they are known before the subject starts."""
        code, out, complaint = self.call(config, "--dry-run")
        if code:
            raise RuntimeError(f"Instar ended with code {code}: {complaint}")
        return [name for name, role in PLANNED_CHECK.findall(out) if role.strip() != "control"]

    def run(self, config: Mapping[str, Any] | Path) -> Result:
        """Does `instar metamorphic` on a config's keys, or on its file."""
        code, out, complaint = self.call(config)
        _, found, report = out.rpartition("\nReport: ")
        if not found or code not in (0, 1, 3):
            raise RuntimeError(f"Instar ended with code {code} and no report: {complaint}")
        restore = self.table.restore if self.table else None
        return read_result(code, out, Path(report.rstrip("\n")), self.temporary is None, restore)
