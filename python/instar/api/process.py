"""Starts the program, and ends it when the caller is interrupted."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from instar.program import find_program

BAD_INPUT = 2
SECONDS_TO_STOP = 10
LIST_FLAGS, VALUE_FLAGS = ("only", "skip", "traits"), ("seed", "jobs")
OPTIONS = (*LIST_FLAGS, *VALUE_FLAGS, "strict", "output")
# The program would take itself for a rank of the caller's MPI job.
RANK_COUNTS = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")


def as_list(value: Any) -> list[Any]:
    """One item stands for a list of one."""
    if value is None:
        return []
    return [value] if isinstance(value, (str, Mapping)) or not hasattr(value, "__iter__") else list(value)


def refuse_unknown(options: Mapping[str, Any], further: Sequence[str] = ()) -> None:
    known = sorted([*OPTIONS, *further])
    for name in options:
        if name not in known:
            raise ValueError(f"there is no option '{name}'; choose from {', '.join(known)}")


def flags_for(options: Mapping[str, Any]) -> list[str]:
    """For all of OPTIONS but `output`."""
    given = {name: value for name, value in options.items() if value is not None}
    refuse_unknown(given)
    given.update({name: as_list(given[name]) for name in LIST_FLAGS if name in given})
    if given.get("only") == []:
        raise ValueError("only is empty, so nothing would be checked")
    flags = [f"--{name}={each}" for name in ("only", "skip") for each in given.get(name, [])]
    flags += [f"--{name}={given[name]}" for name in VALUE_FLAGS if name in given]
    if "traits" in given:
        flags += ["--traits", ",".join(map(str, given["traits"]))]
    return flags + ["--strict"] * bool(given.get("strict"))


def call_program(arguments: Sequence[str], python: str = sys.executable) -> subprocess.CompletedProcess[str]:
    environment = {name: text for name, text in os.environ.items() if name not in RANK_COUNTS}
    with subprocess.Popen(
        [os.fspath(find_program()), *arguments],
        env={**environment, "INSTAR_PYTHON": python},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="surrogateescape",
    ) as program:
        try:
            out, err = program.communicate()
        except BaseException:
            program.terminate()  # It then ends its workers, which a kill would leave behind.
            try:
                program.communicate(timeout=SECONDS_TO_STOP)
            finally:
                program.kill()
            raise
    return subprocess.CompletedProcess(program.args, program.returncode, out, err)
