"""The two ways into the user's program. Both run in a child."""

from __future__ import annotations

import inspect
import os
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType

from instar.adapters.user_code import find_member, import_file, read_settings
from instar.worker.failures import Mistake


def run_script(file: str, *arguments: str) -> None:
    """Unlike runpy, it leaves the script as __main__, for its threads and exit handlers."""
    path = os.path.abspath(os.path.expanduser(file))
    sys.argv = [file, *arguments]
    sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = path
    main.__loader__ = loader = SourceFileLoader("__main__", path)
    exec(loader.source_to_code(loader.get_data(path), path), vars(main))


def call_function(file: str, name: str, spec_path: str, result_path: str) -> None:
    # Only here, because a script need not have NumPy.
    from instar.adapters.program.results import np, write_result

    with open(spec_path, encoding="utf-8") as text:
        spec = read_settings(text.read())
    for part in (*spec["clients"], spec["test"]):
        part["x"], part["y"] = np.load(part["x"]), np.load(part["y"])
    sys.argv = [file]
    train = find_member(import_file(file), name, file)
    try:
        inspect.signature(train, follow_wrapped=False).bind(spec)
    except TypeError:
        raise Mistake(f"{file}:{name} must be a function of one argument, the spec") from None
    write_result(train(spec), result_path)
