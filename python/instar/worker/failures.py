"""Puts a failure of the user's code or config into words for Instar."""

from __future__ import annotations

import os
import shlex
import sys
import traceback

from instar.worker.protocol import FAILURE, MISTAKE

PACKAGE_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
PACKAGES = {
    "sklearn": "scikit-learn",
    "imblearn": "imbalanced-learn",
    "huggingface_hub": "transformers",
    "PIL": "pillow",
    "yaml": "pyyaml",
    "flwr": "flwr[simulation]",
    "ray": "flwr[simulation]",
}


class Mistake(Exception):
    """The config names something that does not exist, or that the code under test refuses."""


class Failure(Exception):
    """The code under test cannot run, or answered nonsense. The text follows its name in a message."""


def requirement_advice(requirement: str) -> str:
    command = f"{shlex.quote(sys.executable)} -m pip install {shlex.quote(requirement)}"
    return f"run `{command}`, or set INSTAR_PYTHON to an interpreter that has it"


def install_advice(module: str) -> str:
    package = module.partition(".")[0]
    return requirement_advice(PACKAGES.get(package, package))


def summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0][:300]}"


def print_traceback(error: BaseException) -> None:
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [
        frame for frame in frames if not frame.filename.startswith((PACKAGE_FOLDER + os.sep, "<frozen"))
    ]
    # The user's own last line says more than a third one from inside a library.
    libraries = ("site-packages", "dist-packages", os.path.dirname(os.__file__))
    own = [frame for frame in theirs if not any(place in frame.filename for place in libraries)]
    shown = theirs[-3:] if not own or own[-1] in theirs[-2:] else [*own[-2:], theirs[-1]]
    lines = traceback.format_list(shown) + traceback.format_exception_only(type(error), error)
    print("".join(lines), file=sys.__stderr__)


def describe_failure(error: BaseException) -> tuple[str, str]:
    """Returns the kind of reply and its text."""
    if isinstance(error, Mistake):
        return MISTAKE, str(error)
    if isinstance(error, Failure):
        return FAILURE, str(error)
    if isinstance(error, ModuleNotFoundError) and error.name:
        return FAILURE, f"needs the Python module '{error.name}': {install_advice(error.name)}"
    print_traceback(error)
    return FAILURE, f"raised {summary(error)}"
