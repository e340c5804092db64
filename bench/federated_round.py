"""Scores one blind round of federated programs with the default suite.

    python bench/federated_round.py tests/federated/rounds/3 [--seed N]

Each fault is run with nothing declared, and then with the traits of its correct twin listed as intended.
Only a round's first score says how Instar does on unseen faults; docs/federated-suite.md has it.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]


@dataclass
class Verdict:
    exit_code: int
    runs: int
    failed: list[str]
    traits: list[str]


def judge(folder: Path, program: dict[str, Any], name: str, *flags: str) -> Verdict:
    run = {"framework": "python", "function": f"{folder.resolve() / program['file']}:{name}"}
    config = {"name": "round", "dataset": "digits", "runs": [{**run, **program.get("config", {})}]}
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "round.yaml").write_text(json.dumps(config))
        command = [str(ROOT / "build/instar"), "metamorphic", "round.yaml", "-j1", "-o", ".", *flags]
        environment = {**os.environ, "INSTAR_PYTHON": sys.executable}
        code = subprocess.run(command, cwd=scratch, capture_output=True, env=environment).returncode
        report = json.loads(Path(scratch, "round_metamorphic.json").read_text())
    failed, traits = (
        [each["relation"] for each in report["outcomes"] if each["status"] == status]
        for status in ("FAIL", "WARN")
    )
    verdict = Verdict(code, report["cost"]["runs"], failed, traits)
    print(name, verdict, flush=True)
    return verdict


def judge_with_twin(folder: Path, program: dict[str, Any], seed: int) -> tuple[Verdict, Verdict | None]:
    own = judge(folder, program, program["name"], f"--seed={seed}")
    if not program["faulty"]:
        return own, None
    return own, judge(folder, program, program["name"] + "_fixed", f"--seed={seed}")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    programs = json.loads((options.folder / "round.json").read_text())
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    verdicts = list(pool.map(lambda each: judge_with_twin(options.folder, each, options.seed), programs))
    pairs = [(own, twin) for own, twin in verdicts if twin]
    # A trait that the twin lacks is one that its author would not list, so it would FAIL.
    with_traits = sum(own.exit_code == 1 or bool(set(own.traits) - set(twin.traits)) for own, twin in pairs)
    print(f"{sum(own.exit_code == 1 for own, _ in pairs)} of {len(pairs)} faulty programs fail")
    print(f"{with_traits} of {len(pairs)} fail with their twin's traits listed")
    correct = [own for own, twin in verdicts if not twin]
    for kind, group in (("correct programs", correct), ("twins", [twin for _, twin in pairs])):
        codes = [each.exit_code for each in group]
        print(f"{codes.count(1)} of {len(codes)} {kind} fail, and {codes.count(3)} get no verdict")
    print(f"at most {max(each.runs for pair in verdicts for each in pair if each)} runs")


if __name__ == "__main__":
    main()
