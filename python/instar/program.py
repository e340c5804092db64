"""Finds the `instar` program, which holds the engine."""

import os
import shutil
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def find_program() -> Path:
    """The program inside the installed package, else $INSTAR_PROGRAM, the checkout's build, or on PATH."""
    packaged = PACKAGE / "bin" / "instar"
    if packaged.is_file():
        return packaged
    if chosen := os.environ.get("INSTAR_PROGRAM"):
        if not (found := shutil.which(chosen)):
            raise FileNotFoundError(f"INSTAR_PROGRAM is '{chosen}', which is not a program")
        return Path(found).absolute()
    if found := shutil.which(PACKAGE.parent.parent / "build" / "instar") or shutil.which("instar"):
        return Path(found).absolute()
    raise FileNotFoundError(
        "cannot find the instar program; install Instar with pip, run scripts/build, or set INSTAR_PROGRAM"
    )
