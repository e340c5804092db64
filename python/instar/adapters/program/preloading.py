"""Loads into the worker the installed modules that its children need, and never the user's own."""

from __future__ import annotations

import contextlib
import gc
import importlib.util
import os
import sys
import weakref
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import NamedTuple

from instar.adapters.program.source_imports import is_installed, predict_imports


class Import(NamedTuple):
    name: str
    origin: str | None  # The file that a child found it in; None is any.
    environment: dict[str, str]  # What the program had set by then, such as KERAS_BACKEND.


class ImportRecorder:
    """A finder that finds nothing, but notes each import as it starts. sys.modules has them as they end."""

    def __init__(self) -> None:
        self.inherited = dict(os.environ)
        self.started: dict[str, dict[str, str]] = {}
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> None:
        self.started[name] = {
            key: text for key, text in os.environ.items() if self.inherited.get(key) != text
        }

    def installed(self) -> list[Import]:
        specs = {name: getattr(sys.modules.get(name), "__spec__", None) for name in list(self.started)}
        return [
            Import(name, spec.origin, self.started[name])
            for name, spec in specs.items()
            if isinstance(spec, ModuleSpec) and is_installed(spec)
        ]


class OwnModule(BaseException):
    """No ImportError, after which an installed module might go on without the user's."""


class OwnModuleGuard:
    """A finder that stops an installed module from bringing the user's code into the worker."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                if spec.has_location and not is_installed(spec):
                    raise OwnModule(name)
                return spec
        return None


@contextlib.contextmanager
def importing_from(folder: str) -> Iterator[None]:
    guard = OwnModuleGuard()
    sys.path.insert(0, folder)
    sys.meta_path.insert(0, guard)
    # Collecting would slow the imports, and in a child it would copy every page that it visits.
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        sys.meta_path.remove(guard)
        sys.path.remove(folder)
        sys.path_importer_cache.pop(folder, None)


@contextlib.contextmanager
def environment_with(settings: dict[str, str]) -> Iterator[None]:
    former = {key: os.environ.get(key) for key in settings}
    os.environ.update(settings)
    try:
        yield
    finally:
        for key, text in former.items():
            if text is None:
                os.environ.pop(key, None)
            else:
                os.environ[key] = text


def keep_finalizers_from_children() -> None:
    """What a loaded module would clean up at exit is the next run's too. PyTorch's take longer than a run."""
    for finalizer in list(weakref.finalize._registry):  # type: ignore[attr-defined]
        finalizer.atexit = False


class Preloader:
    def __init__(self) -> None:
        self.pending: list[Import] = []  # What the last child had to import itself.
        self.programs: set[str] = set()
        self.tried: set[str] = set()

    def prepare(self, path: str) -> None:
        """Call before each run of the program at `path`."""
        with importing_from(os.path.dirname(path)):
            if path not in self.programs:
                self.programs.add(path)
                self.pending += [Import(name, None, {}) for name in predict_imports(path)]
            for wanted in self.pending:
                self.load(wanted)
        keep_finalizers_from_children()

    def load(self, wanted: Import) -> None:
        package, _, member = wanted.name.rpartition(".")
        if wanted.name in sys.modules or wanted.name in self.tried:
            return
        # A submodule would replace the function or class of its name, which `from` may have meant.
        if package and (package not in sys.modules or member in vars(sys.modules[package])):
            return
        self.tried.add(wanted.name)
        # If it fails here, the child meets the same failure, at the line of the user's that asked for it.
        with contextlib.suppress(BaseException), environment_with(wanted.environment):
            spec = importlib.util.find_spec(wanted.name)
            if spec and is_installed(spec) and wanted.origin in (None, spec.origin):
                importlib.import_module(wanted.name)
