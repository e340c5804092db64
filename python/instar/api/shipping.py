"""Saves an object of the caller's as a Python file that a config can name. adapters/shipped.py loads it."""

from __future__ import annotations

import inspect
import linecache
import os
import pickle
import re
import sys
import threading
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import IO, Any

import cloudpickle

from instar.adapters.program.source_imports import LATE_IMPORTS, predict_imports
from instar.adapters.shipped import Surroundings

LOADER = """\
# Written by Instar's Python API. The object is in the .pickle file of the same name.
from instar.adapters import shipped as __shipped__

__shipped__.load(globals(), {name!r})
{imports}"""
REGISTRY_LOCK = threading.Lock()  # cloudpickle's list of modules to pickle by value is global.


def is_installed(module: ModuleType) -> bool:
    package = module.__name__.partition(".")[0]
    path = getattr(module, "__file__", None) or ""
    is_pythons = path.startswith(os.path.dirname(os.__file__)) or not path and package != "__main__"
    return package == "instar" or is_pythons or "site-packages" in path or "dist-packages" in path


def must_go_by_value(module: ModuleType) -> bool:
    """A worker should not import a test file, and cannot import one that was loaded by its path."""
    if module.__name__ == "__main__" or is_installed(module):
        return False  # cloudpickle sees to the first.
    if type(getattr(module, "__loader__", None)).__module__.startswith("_pytest."):
        return True
    package = module.__name__.partition(".")[0]
    finders = (each for each in sys.meta_path if not type(each).__module__.startswith("_pytest."))
    specs = (each.find_spec(package, None) for each in (PathFinder, *finders) if hasattr(each, "find_spec"))
    spec = next(filter(None, specs), None)
    return spec is None or package == module.__name__ and spec.origin != module.__file__


class Packer(cloudpickle.Pickler):
    """Also notes which of the user's classes and functions went by value."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.own_code: list[Any] = []
        self.sources: dict[str, list[str]] = {}  # A notebook's cells, for tracebacks.
        self.words: set[str] = set()  # The names in that code.
        self.seen = set(cloudpickle.list_registry_pickle_by_value())
        self.registered: list[ModuleType] = []
        self.imports: dict[str, None] = {}  # The installed modules that it is known to need.

    def note_imports(self, module: ModuleType) -> None:
        file = getattr(module, "__file__", None)
        for name in [module.__name__] if is_installed(module) or not file else predict_imports(file):
            loaded = sys.modules.get(name)
            if loaded and is_installed(loaded) or name in LATE_IMPORTS.values():
                self.imports[name] = None

    def reducer_override(self, thing: Any) -> Any:
        if inspect.ismodule(thing):
            self.note_imports(thing)
        if not (inspect.isclass(thing) or inspect.isfunction(thing)):
            return super().reducer_override(thing)
        module = sys.modules.get(thing.__module__)
        if module and module.__name__ not in self.seen:
            self.seen.add(module.__name__)
            if module.__name__ in sys.modules and must_go_by_value(module):
                cloudpickle.register_pickle_by_value(module)
                self.registered.append(module)
            elif module.__name__ != "__main__":
                self.note_imports(module)
        reduced = super().reducer_override(thing)
        if reduced is not NotImplemented and not (module and is_installed(module)):
            self.own_code.append(thing)
            self.words.update(thing.__code__.co_names if inspect.isfunction(thing) else ())
            if inspect.isfunction(thing) and not os.path.exists(path := thing.__code__.co_filename):
                self.sources[path] = linecache.getlines(path)
        return reduced

    def pack(self, contents: Any) -> None:
        with REGISTRY_LOCK:
            try:
                self.dump(contents)
                self.dump((list(self.own_code), self.sources))
            finally:
                for module in self.registered:
                    cloudpickle.unregister_pickle_by_value(module)


def name_of(thing: Any) -> str:
    """As a config can spell it."""
    name = getattr(thing, "__name__", None)
    return re.sub(r"\W", "", name if isinstance(name, str) else type(thing).__name__, flags=re.A) or "subject"


def ship(thing: Any, file: Path, layout: Any = None, preload: bool = False) -> str:
    """Returns "FILE:NAME". The loaded file has `layout` as its `__layout__`."""
    name = name_of(thing)
    sklearn_config = sys.modules["sklearn"].get_config() if "sklearn" in sys.modules else {}
    with open(file.with_suffix(".pickle"), "wb") as saved:
        pickle.dump(Surroundings(os.getcwd(), list(map(os.path.abspath, sys.path)), sklearn_config), saved)
        try:
            (packer := Packer(saved)).pack((thing, layout))
        except (pickle.PickleError, TypeError, AttributeError, RuntimeError) as error:
            raise ValueError(
                f"{name} cannot be sent to a worker: {error}. Pass a class or a function that makes it, "
                "and open files, locks and connections in there."
            ) from error
    late = [module for words, module in LATE_IMPORTS.items() if packer.words.issuperset(words)]
    # A worker that forks for each run reads these lines, to load the modules beforehand.
    imports = (
        "".join(f"import {each} as __loaded__\n" for each in [*packer.imports, *late]) if preload else ""
    )
    file.write_text(LOADER.format(name=name, imports=imports), encoding="utf-8")
    return f"{file.name}:{name}"
