"""Scores one blind round with the default suite, and with scikit-learn's check_estimator.

    python bench/blind_round.py tests/pipelines/rounds/3 [--seed N] [--check-estimator]

Only a round's first score says how Instar does on faults that it has not seen; docs/pipelines.md has it.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "python"))


def instar_fails(folder: Path, model: dict[str, Any], seed: int) -> bool:
    subject = f"{folder / model['file']}:{model['name']}"
    command = [str(ROOT / "build/instar"), "check", str(folder / model["table"]), "--python", subject, "-j1"]
    with tempfile.TemporaryDirectory() as reports:
        environment = {**os.environ, "INSTAR_PYTHON": sys.executable}
        code = subprocess.run(
            [*command, f"--seed={seed}", "-o", reports], capture_output=True, env=environment
        ).returncode
    print(model["name"], "faulty" if model["faulty"] else "correct", f"exit {code}", flush=True)
    return code == 1 if model["faulty"] else code != 0


def check_estimator_fails(folder: Path, model: dict[str, Any]) -> bool:
    from sklearn.utils.estimator_checks import check_estimator

    from instar.adapters.user_code import import_file

    try:
        check_estimator(getattr(import_file(str(folder / model["file"])), model["name"])())
    except Exception:
        return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--check-estimator", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    models = json.loads((options.folder / "round.json").read_text())
    if options.check_estimator:
        failed = [check_estimator_fails(options.folder, model) for model in models]
    else:
        pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
        failed = list(pool.map(lambda model: instar_fails(options.folder, model, options.seed), models))
    for kind, faulty in (("faulty", True), ("correct", False)):
        own = [fails for fails, model in zip(failed, models) if model["faulty"] == faulty]
        print(f"{sum(own)} of {len(own)} {kind} models fail")


if __name__ == "__main__":
    main()
