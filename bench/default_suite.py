"""Times the default suite on one core, against its subject's own fit and on a table 100 times as long.

    python bench/default_suite.py TABLE.csv FILE.py:NAME

NAME makes a model, and the table's last column is its label. The fits and the suite take turns, as a shared
machine's pace drifts, and the ratio is the median of 15 turns. The other figures are medians of three.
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


def time_check(table: str, subject: str, folder: str, repeats: int) -> float:
    command = [str(ROOT / "build/instar"), "check", table, "--python", subject, "-j1", "-o", folder]
    return median_seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), repeats)


def main(path: str, subject: str) -> None:
    import pandas

    from instar.adapters.user_code import import_file

    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    file, _, name = subject.rpartition(":")
    table, make = pandas.read_csv(path), getattr(import_file(file), name)
    X, y = table.iloc[:, :-1], table.iloc[:, -1]

    def time_fit() -> float:
        return median_seconds(lambda: make().fit(X, y), 21)

    with tempfile.TemporaryDirectory() as folder:
        turns = []
        for _ in range(15):
            before, whole = time_fit(), time_check(path, subject, folder, 1)
            fit = (before + time_fit()) / 2
            turns.append((whole / fit, whole, fit))
        turns.sort()
        ratio, whole, fit = turns[len(turns) // 2]
        print(f"{len(table)} rows: {whole:.2f} s, the time of {ratio:.0f} fits of {1000 * fit:.1f} ms")
        print(f"The turns ranged from {turns[0][0]:.0f} to {turns[-1][0]:.0f} fits")
        seconds = []
        for n_rows in (2000, 200000):
            table.sample(n_rows, replace=True, random_state=0).to_csv(f"{folder}/long.csv", index=False)
            seconds.append(time_check(f"{folder}/long.csv", subject, folder, 3))
    print(f"2,000 rows: {seconds[0]:.2f} s; 200,000: {seconds[1]:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
