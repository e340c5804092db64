"""Makes a forked child begin and end as a new interpreter would."""

from __future__ import annotations

import atexit
import contextlib
import gc
import io
import os
import sys
import tempfile
import threading

from instar.adapters.user_code import is_own_file

BUFFERED_FILES = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
# Python has these before it looks into a script's folder.
NEVER_HIDDEN = {
    "__main__",
    "abc",
    "codecs",
    "encodings",
    "io",
    "os",
    "site",
    "stat",
    *sys.builtin_module_names,
}


def reseed_global_generators() -> None:
    """Otherwise every child would draw the same numbers, and a forgotten seed would not show.

    Python does this itself for `random`.
    """
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.seed()


def forget_hidden_modules(folder: str) -> None:
    """A file beside the program hides an installed module of its name, even one that is loaded."""
    for entry in os.listdir(folder):
        name = entry.removesuffix(".py")
        if name not in sys.modules or name in NEVER_HIDDEN:
            continue
        if name != entry or os.path.isfile(os.path.join(folder, name, "__init__.py")):
            for loaded in [each for each in sys.modules if each.partition(".")[0] == name]:
                del sys.modules[loaded]


def start_afresh(path: str, run_folder: str) -> None:
    os.environ["TMPDIR"] = run_folder
    tempfile.tempdir = None
    reseed_global_generators()
    forget_hidden_modules(os.path.dirname(path))


def exit_code(request: SystemExit) -> int:
    if request.code is None or isinstance(request.code, int):
        return (request.code or 0) & 255
    print(request.code, file=sys.stderr)
    return 1


def shut_down() -> None:
    """Does what a program may count on at exit, but leaves the installed modules loaded."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    run_objects = gc.get_objects()  # Without the worker's, which are frozen.
    for file in [*(each for each in run_objects if type(each) in BUFFERED_FILES), sys.stdout, sys.stderr]:
        with contextlib.suppress(Exception):
            file.flush()
    namespaces = [vars(each) for each in run_objects if type(each) is type(sys)]
    del run_objects
    for namespace in namespaces:
        if is_own_file(namespace.get("__file__") or "<built in>"):
            namespace.clear()
