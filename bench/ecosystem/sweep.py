"""Runs the default checks on the subjects of subjects.yaml, and compares each result with settled.yaml.

    PYTHONPATH=python nice python bench/ecosystem/sweep.py [--again] [PATTERN]

A pattern chooses subjects by their expression. Each result is kept in build/ecosystem, and a subject that
has one is run only with --again. It exits with 1 if a result is not the settled one.
"""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import importlib
import json
import os
import re
import sys
import warnings
from collections import Counter
from pathlib import Path
from typing import Any, Literal

import inputs
import yaml

import instar

HERE = Path(__file__).resolve().parent
RESULTS = HERE.parents[1] / "build" / "ecosystem"
AGGREGATORS: dict[str, Literal["mean", "robust"]] = {"mean": "mean", "robust": "robust"}
UNSETTLED = "UNSETTLED"


def build(expression: str) -> Any:
    """Imports the modules that the expression names."""
    packages = {}
    for dotted in re.findall(r"(?<![\w.])[a-z]\w*(?:\.[a-z_]\w*)*(?=\.\w)", expression):
        importlib.import_module(dotted)
        packages[dotted.split(".")[0]] = sys.modules[dotted.split(".")[0]]
    return eval(expression, packages)


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def check(given: str, expression: str) -> dict[str, Any]:
    subject, start = build(expression), cpu_seconds()
    try:
        if kind := AGGREGATORS.get(given):
            result = instar.check_aggregator(subject, kind, jobs=1)
        else:
            X, y = getattr(inputs, given)()
            result = instar.check(subject, X, y, task="transform" if y is None else None, jobs=1)
        found = {"exit": result.exit_code, "text": result.text}
        for key, status in (("fails", "FAIL"), ("warns", "WARN")):
            found[key] = sorted({each.relation for each in result.outcomes if each.status == status})
    except ValueError as refusal:
        found = {"exit": 2, "fails": [], "warns": [], "text": str(refusal)}
    return {"subject": expression, "given": given, "seconds": cpu_seconds() - start, **found}


def result_of(given: str, expression: str, again: bool) -> dict[str, Any]:
    file = RESULTS / f"{hashlib.sha256(f'{given} {expression}'.encode()).hexdigest()[:12]}.json"
    if not again:
        with contextlib.suppress(FileNotFoundError, json.JSONDecodeError):
            return dict(json.loads(file.read_text()))
    result = check(given, expression)
    file.write_text(json.dumps(result))
    return result


def standing(result: dict[str, Any], findings: list[dict[str, Any]]) -> str:
    """A subject that no finding names must pass."""
    name = f"{result['given']} {result['subject']}"
    named = [each for each in findings if re.search(each["subjects"], name)]
    settled: dict[str, Any] = named[0] if named else {"kind": "passes"}
    if settled.get("varies"):  # Its defect gives other answers in each run.
        return str(settled["kind"])
    fails: list[str] = settled.get("fails", [])
    is_same = (result["exit"], result["fails"]) == (settled.get("exit", int(bool(fails))), fails)
    return (
        settled["kind"]
        if is_same and all(each in result["warns"] for each in settled.get("warns", []))
        else UNSETTLED
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--again", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    RESULTS.mkdir(parents=True, exist_ok=True)
    findings = yaml.safe_load((HERE / "settled.yaml").read_text())
    counts: Counter[str] = Counter()
    seconds = 0.0
    for group in yaml.safe_load((HERE / "subjects.yaml").read_text()):
        for expression in filter(re.compile(arguments.pattern).search, group["subjects"]):
            result = result_of(group["given"], expression, arguments.again)
            counts[kind := standing(result, findings)] += 1
            seconds += result["seconds"]
            print(
                f"{kind:10} exit {result['exit']}  {group['given']}  {expression}",
                *result["fails"],
                flush=True,
            )
            if kind == UNSETTLED:
                print(result["text"], flush=True)
    print(f"{sum(counts.values())} subjects in {seconds:.0f} CPU-seconds:", dict(counts))
    return int(UNSETTLED in counts)


if __name__ == "__main__":
    sys.exit(main())
