"""Times the default suite on one core, against its subject's own fit and on a table 100 times as long.

    python bench/default_suite.py TABLE.csv FILE.py:NAME

NAME makes a model, and the table's last column is its label. Each figure is a median of three.
"""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", INSTAR_PYTHON=sys.executable)
ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "python"))


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(repeats))


def time_check(table: str, subject: str, folder: str) -> float:
    command = [str(ROOT / "build/instar"), "check", table, "--python", subject, "-j1", "-o", folder]
    return median_seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), 3)


def main(path: str, subject: str) -> None:
    import pandas

    from instar.adapters.user_code import import_file

    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    file, _, name = subject.rpartition(":")
    table, make = pandas.read_csv(path), getattr(import_file(file), name)
    fit = median_seconds(lambda: make().fit(table.iloc[:, :-1], table.iloc[:, -1]), 31)
    with tempfile.TemporaryDirectory() as folder:
        whole = time_check(path, subject, folder)
        print(f"{len(table)} rows: {whole:.2f} s, the time of {whole / fit:.0f} fits of {1000 * fit:.1f} ms")
        seconds = []
        for n_rows in (2000, 200000):
            table.sample(n_rows, replace=True, random_state=0).to_csv(f"{folder}/long.csv", index=False)
            seconds.append(time_check(f"{folder}/long.csv", subject, folder))
    print(f"2,000 rows: {seconds[0]:.2f} s; 200,000: {seconds[1]:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
