"""Loads the code that a config names."""

from __future__ import annotations

import difflib
import importlib.util
import inspect
import os
import sys
import sysconfig
from functools import cache
from types import ModuleType
from typing import Any

from instar.worker.failures import PACKAGE_FOLDER, Mistake

CONFIG_FOLDER = os.getcwd()  # Code that was loaded earlier may have moved to another.


def find_file(name: str) -> str:
    return os.path.abspath(os.path.join(CONFIG_FOLDER, os.path.expanduser(name)))


def import_file(name: str) -> ModuleType:
    path = find_file(name)
    spec = importlib.util.spec_from_file_location(os.path.splitext(os.path.basename(path))[0], path)
    if not os.path.isfile(path) or not spec or not spec.loader:
        raise Mistake(f"there is no Python file '{os.path.expanduser(name)}' in {CONFIG_FOLDER}")
    if sys.path[:1] != [os.path.dirname(path)]:
        sys.path.insert(0, os.path.dirname(path))
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(spec.name, module)  # Pickle and dataclasses look for it there.
    spec.loader.exec_module(module)
    return module


@cache
def is_own_file(path: str) -> bool:
    """False for the files of Python, of installed packages and of Instar."""
    is_installed = "site-packages" in path or "dist-packages" in path
    return not is_installed and not path.startswith(("<", sysconfig.get_path("stdlib"), PACKAGE_FOLDER))


def is_own_code(thing: Any) -> bool:
    """For a class or a function."""
    return is_own_file(getattr(sys.modules.get(thing.__module__), "__file__", None) or "<built in>")


def find_member(module: ModuleType, name: str, where: str) -> Any:
    if not hasattr(module, name):
        near = difflib.get_close_matches(name, dir(module), n=1)
        raise Mistake(f"{where} has no '{name}'" + (f"; did you mean '{near[0]}'?" if near else ""))
    return getattr(module, name)


def check_params(target: Any, name: str, params: dict[str, Any], n_positional: int = 0) -> None:
    signature = inspect.signature(target)
    try:
        signature.bind(*[None] * n_positional, **params)
    except TypeError as error:
        unknown = [key for key in params if key not in signature.parameters]
        near = difflib.get_close_matches(unknown[0], signature.parameters, n=1) if unknown else []
        advice = f"did you mean '{near[0]}'?" if near else "check `params`"
        raise Mistake(f"{name}: {error}; {advice}") from None
