"""Times `instar check` on scikit-learn estimators against a plain Python loop that does the same fits.

A first, untimed run records the arguments of every fit and predict, and the loop replays them. Both sides are
whole processes on one core, and take turns. The aim is a ratio under 1.2.

    python bench/sklearn_overhead.py [DATA]
"""

from __future__ import annotations

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

INSTAR = Path(__file__).resolve().parents[1] / "build" / "instar"
REPEATS = 5
ESTIMATORS = [
    "sklearn.naive_bayes.GaussianNB",
    "sklearn.tree.DecisionTreeClassifier",
    "sklearn.neighbors.KNeighborsClassifier",
    "sklearn.svm.SVC",
    "sklearn.linear_model.LogisticRegression",
]

# Python imports sitecustomize as it starts, so the worker's own class is wrapped.
RECORDER = """
import atexit, functools, pickle
from {module} import {name} as Estimator

runs = []
fit, predict = Estimator.fit, Estimator.predict

@functools.wraps(fit)
def recording_fit(self, X, y, **weights):
    self.run_index = len(runs)
    runs.append((self.get_params(), X.copy(), y.copy(), weights, []))
    return fit(self, X, y, **weights)

def recording_predict(self, X):
    runs[self.run_index][-1].append(X.copy())
    return predict(self, X)

def save():
    with open("runs.pickle", "wb") as file:
        pickle.dump(runs, file)

Estimator.fit, Estimator.predict = recording_fit, recording_predict
atexit.register(save)
"""

PLAIN_LOOP = """
import contextlib, pickle
from {module} import {name} as Estimator

with open("runs.pickle", "rb") as file:
    runs = pickle.load(file)
for params, X, y, weights, tests in runs:
    with contextlib.suppress(ValueError):  # Some runs ask whether it takes missing numbers.
        model = Estimator(**params).fit(X, y, **weights)
    for test in tests:
        with contextlib.suppress(ValueError):
            model.predict(test)
print(len(runs))
"""


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: list[str], folder: str, **variables: str) -> tuple[float, float, str]:
    """Returns wall seconds, CPU seconds and stdout."""
    environment = {**os.environ, "INSTAR_PYTHON": sys.executable, "OMP_NUM_THREADS": "1", **variables}
    wall, cpu = time.perf_counter(), cpu_seconds()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode != 0 and not (done.returncode == 1 and command[0] == str(INSTAR)):
        sys.exit(done.stdout + done.stderr)
    return time.perf_counter() - wall, cpu_seconds() - cpu, done.stdout


def compare(estimator: str, data: str, folder: str) -> None:
    module, _, name = estimator.rpartition(".")
    check = [str(INSTAR), "check", data, "--sklearn", estimator, "-j", "1"]
    loop = [sys.executable, "-c", PLAIN_LOOP.format(module=module, name=name)]
    Path(folder, "sitecustomize.py").write_text(RECORDER.format(module=module, name=name))
    run(check, folder, PYTHONPATH=folder)
    pairs = [(run(check, folder), run(loop, folder)) for _ in range(REPEATS)]
    (our_walls, our_cpus, _), (walls, cpus, counts) = (zip(*side) for side in zip(*pairs))
    our_wall, our_cpu, wall, cpu = (median(times) for times in (our_walls, our_cpus, walls, cpus))
    print(
        f"{name:24} {int(counts[0]):5} fits  instar {our_wall:6.2f} s  loop {wall:6.2f} s  "
        f"ratio {our_wall / wall:.2f} (CPU time {our_cpu / cpu:.2f})",
        flush=True,
    )


def main() -> None:
    data = sys.argv[1] if len(sys.argv) > 1 else "iris"
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    for estimator in ESTIMATORS:
        with tempfile.TemporaryDirectory() as folder:
            compare(estimator, os.path.abspath(data) if os.path.exists(data) else data, folder)


if __name__ == "__main__":
    main()
