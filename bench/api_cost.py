"""Times the Python API against the program on the same checks, with one job.

    python bench/api_cost.py [REPEATS]

The two take turns, and each figure is the least of the repeats. The program's files are written beforehand.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "python"))

MODEL = """
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

def make():
    return make_pipeline(StandardScaler(), LogisticRegression())
"""
TRAIN = """
import numpy as np

def train(spec):
    model = np.zeros((64, spec["num_classes"]))
    for _ in range(spec["num_rounds"]):
        slopes = []
        for client in spec["clients"]:
            x = client["x"][:, 0, ::4, ::4].reshape(-1, 64)
            slopes.append(x.T @ (x @ model - np.eye(spec["num_classes"])[client["y"]]))
        model = model - spec["client_lr"] / 64 * sum(slopes) / sum(len(each["y"]) for each in spec["clients"])
    return {"final": {}, "weights": model}
"""


def seconds_of(work: Callable[[], object]) -> tuple[float, float]:
    """On the clock, and of processor time with the children's, which a busy machine disturbs less."""
    start, used = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - start, sum(os.times()[:4]) - used


def compare(name: str, arguments: list[str], call: Callable[[], object], repeats: int) -> None:
    from instar.program import find_program

    command = [str(find_program()), *arguments, "-j1"]

    def by_program() -> None:
        if subprocess.run(command, stdout=subprocess.DEVNULL).returncode > 1:
            sys.exit(f"{name} checked nothing")

    times = [(*seconds_of(by_program), *seconds_of(call)) for _ in range(repeats)]
    program, program_cpu, api, api_cpu = map(min, zip(*times))
    print(
        f"{name:24} {program:7.2f} {api:7.2f} {api - program:+7.2f} {api_cpu - program_cpu:+7.2f}", flush=True
    )


def main(repeats: int) -> None:
    import pandas
    from sklearn.datasets import make_classification

    import instar

    Path("model.py").write_text(MODEL)
    Path("fl.py").write_text(TRAIN)
    Path("fl.yaml").write_text("{dataset: digits, framework: python, function: 'fl.py:train'}")
    own: dict[str, Callable[..., object]] = {"__name__": "__main__"}  # type: ignore[dict-item]
    exec(MODEL + TRAIN, own)  # As in a notebook.
    print(f"{'Seconds':24} program     API    more  of CPU")
    for n_rows in (500, 20_000, 200_000):
        cells, y = make_classification(n_rows, 10, random_state=0)
        X = pandas.DataFrame(cells).add_prefix("x")
        X.assign(y=y).to_csv("table.csv", index=False)
        call = partial(instar.check, own["make"], X, y, jobs=1)
        compare(f"{n_rows} rows, 10 columns", ["check", "table.csv", "--python=model.py:make"], call, repeats)
    call = partial(instar.check_federated, own["train"], dataset="digits", jobs=1)
    compare("federated, digits", ["metamorphic", "fl.yaml"], call, repeats)


if __name__ == "__main__":
    os.environ.update(OMP_NUM_THREADS="1", INSTAR_PYTHON=sys.executable)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(int(sys.argv[1]) if sys.argv[1:] else 3)
