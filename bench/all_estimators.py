"""Runs the default suite on every scikit-learn classifier and regressor that works with its defaults.

    python bench/all_estimators.py [PATTERN]

Each gets three real tables that come with scikit-learn. It prints every run that does not exit 0 or has more
than two WARNs. docs/findings.md says what they turned out to be. A pattern chooses classes by name.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from sklearn import datasets
from sklearn.utils import all_estimators

PROGRAM = os.environ.get("INSTAR", str(Path(__file__).resolve().parents[1] / "build" / "instar"))


def tables(kind: str) -> dict[str, Any]:
    """The label is the last column."""
    iris, wine = (load(as_frame=True).frame for load in (datasets.load_iris, datasets.load_wine))
    if kind == "classifier":
        return {"iris": iris, "wine": wine, "cancer": datasets.load_breast_cancer(as_frame=True).frame[::3]}
    diabetes = datasets.load_diabetes(as_frame=True, scaled=False).frame
    return {"petal_width": iris.iloc[:, :4], "alcohol": wine.iloc[:, ::-1], "diabetes": diabetes[::2]}


def works(kind: type[Any], table: Any) -> bool:
    try:
        kind().fit(table.iloc[:, :-1].to_numpy(), table.iloc[:, -1]).predict(table.iloc[:, :-1].to_numpy())
    except Exception:
        return False
    return True


def check(job: tuple[type[Any], Path]) -> str:
    kind, table = job
    name = f"{kind.__module__.split('._')[0]}.{kind.__name__}"
    with tempfile.TemporaryDirectory() as folder:
        command = [PROGRAM, "check", str(table), "--sklearn", name, "-j1", "-o", folder]
        done = subprocess.run(
            command, capture_output=True, env={**os.environ, "INSTAR_PYTHON": sys.executable}
        )
        reports = [json.loads(path.read_text()) for path in Path(folder).glob("*.json")]
    outcomes = [each for report in reports for each in report["outcomes"]]
    named = {
        status: [each["relation"] for each in outcomes if each["status"] == status]
        for status in ("FAIL", "ERROR", "WARN")
    }
    if done.returncode or len(named["WARN"]) > 2:
        print(kind.__name__, table.stem, f"exit {done.returncode}", named, flush=True)
    return f"exit {done.returncode}" + ("" if done.returncode else f" with {len(named['WARN'])} WARN")


def main() -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        jobs = []
        for task in ("classifier", "regressor"):
            for name, table in tables(task).items():
                table.to_csv(path := Path(folder, f"{name}.csv"), index=False)
                kinds = (kind for own, kind in all_estimators(task) if re.search("".join(sys.argv[1:]), own))
                jobs += [(kind, path) for kind in kinds if works(kind, table)]
        counts = Counter(ThreadPoolExecutor(len(os.sched_getaffinity(0))).map(check, jobs))
    print(len(jobs), "runs:", dict(sorted(counts.items())))


if __name__ == "__main__":
    main()
