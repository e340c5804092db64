#!/usr/bin/env python3
"""Prints how quickly each bomb is refused under a cap of 1 GB, and what ten times the size costs."""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from support.bombs import BOMBS, MEMORY_CAP  # noqa: E402

KNN = "sklearn.neighbors.KNeighborsClassifier"
# Answers at once, so that what is measured is Instar's own work.
CONSTANT = ["sh", "-c", 'sed "1d; s/.*/0/" $1 > $2', "{train}", "{test}", "{out}"]


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


def measure(program: Path, arguments: list[str], folder: str, capped: bool) -> tuple[int, float, float]:
    """The exit code, and the CPU seconds and peak MB of the program with its children."""
    child = subprocess.Popen(
        [str(program), *arguments],
        cwd=folder,
        env={**os.environ, "INSTAR_PYTHON": sys.executable},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=cap_memory if capped else None,
    )
    _, status, usage = os.wait4(child.pid, 0)
    return os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def write_table(folder: Path, n_rows: int, n_columns: int, with_ids: bool = False) -> None:
    draw = random.Random(0)
    lines = [[*(f"x{column}" for column in range(n_columns)), *["remark"] * with_ids, "y"]]
    for row in range(n_rows):
        cells = [f"{draw.gauss(row % 2, 1):.4f}" for _ in range(n_columns)]
        lines.append([*cells, *[f"text {row}"] * with_ids, str(row % 2)])
    (folder / "a.csv").write_text("".join(",".join(line) + "\n" for line in lines))


def default_check(folder: Path, n_rows: int, subject: str, with_ids: bool = False) -> list[str]:
    write_table(folder, n_rows, 4, with_ids)
    return ["check", "a.csv", "-j1", "--only", "shuffle_rows", "--sklearn", subject]


def knn_on_all_rows(folder: Path, n_rows: int, n_columns: int, subject: dict[str, object]) -> list[str]:
    write_table(folder, n_rows, n_columns)
    testing = {"metamorphic": ["shuffle_rows", "permute_attributes"], "skip": ["learns"]}
    config = {"dataset": "a.csv", "profile": "knn", "subject": subject, "testing": testing}
    (folder / "a.yaml").write_text(json.dumps(config))
    return ["metamorphic", "a.yaml", "-j1"]


GROWTH: dict[str, Callable[[Path, int], list[str]]] = {
    "distinct texts, sampled": partial(
        default_check, subject="sklearn.naive_bayes.GaussianNB", with_ids=True
    ),
    "knn, sampled": partial(default_check, subject=KNN),
    "knn, all rows, 4 columns": partial(knn_on_all_rows, n_columns=4, subject={"sklearn": KNN}),
    "knn screen, 4 columns": partial(knn_on_all_rows, n_columns=4, subject={"command": CONSTANT}),
    "knn screen, 10 columns": partial(knn_on_all_rows, n_columns=10, subject={"command": CONSTANT}),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/instar")
    parser.add_argument("--only", default="", help="a part of the cases' names")
    options = parser.parse_args()
    program = options.program.resolve()
    print(f"{'bomb':32}exit  CPU s  peak MB")
    for bomb in (each for each in BOMBS if options.only in each.__name__):
        with tempfile.TemporaryDirectory() as folder:
            code, seconds, peak = measure(program, bomb(Path(folder))[0], folder, capped=True)
        print(f"{bomb.__name__:32}{code:4}{seconds:7.2f}{peak:9.0f}", flush=True)
    print(f"\n{'2,000 and 20,000 rows':32}exits  CPU s  CPU s  ratio  peak MB")
    for name in (each for each in GROWTH if options.only in each):
        with tempfile.TemporaryDirectory() as folder:
            (code, small, _), (other_code, large, peak) = (
                measure(program, GROWTH[name](Path(folder), n_rows), folder, capped=False)
                for n_rows in (2000, 20_000)
            )
        print(
            f"{name:32}{code:3}{other_code:2}{small:7.2f}{large:7.2f}{large / small:7.1f}{peak:9.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
