"""Loads an object that api/shipping.py saved in the caller's process."""

from __future__ import annotations

import linecache
import os
import pickle
import sys
from typing import Any, NamedTuple


class Surroundings(NamedTuple):
    """What the object may rely on in the caller's process."""

    folder: str
    path: list[str]
    sklearn_config: dict[str, Any]


def adopt(thing: Any, namespace: dict[str, Any]) -> None:
    """Gives a class or function that came by value a home, where pickle and a new process can find it."""
    thing.__module__ = namespace["__name__"]
    if thing.__name__.isidentifier():  # A lambda stays what pickle refuses.
        name = thing.__name__
        while namespace.get(name, thing) is not thing:
            name += "_"
        thing.__qualname__ = name
        namespace[name] = thing


def load(namespace: dict[str, Any], name: str) -> None:
    """Fills the globals of NAME.py from NAME.pickle."""
    with open(os.path.splitext(namespace["__file__"])[0] + ".pickle", "rb") as file:
        caller = pickle.load(file)
        sys.path[:] = dict.fromkeys([*sys.path[:1], *caller.path, *sys.path])
        if os.path.isdir(caller.folder):
            os.chdir(caller.folder)
        unpickler = pickle.Unpickler(file)
        namespace[name], namespace["__layout__"] = unpickler.load()
        own_code, sources = unpickler.load()
    for thing in own_code:
        adopt(thing, namespace)
    for path, lines in sources.items():
        linecache.cache[path] = (0, None, lines, path)
    if caller.sklearn_config and "sklearn" in sys.modules:
        sys.modules["sklearn"].set_config(**caller.sklearn_config)
