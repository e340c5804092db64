"""Faults in preparing, training and tuning FAIL, and the correct designs that look most like them do not."""

import json
from pathlib import Path

import pytest
from support.classifiers import by_relation
from support.designs import VERDICTS
from support.pipelines import write_table

CLASSIFIERS = (
    "TorchClassifier",
    "Priors",
    "Balanced",
    "Threshold",
    "Centroids",
    "Votes",
    "Filled",
    "Undersampled",
)
# Written by a model that was told which faults are looked for, and not how.
LOOKALIKES = Path(__file__).with_name("lookalikes")
NEAREST = (
    *("StopperNet", "SearchThenRefit", "TruncatedBooster"),
    *("SafetyScorecard", "ZeroWeightHoldout", "FirstSeenChain", "BalancedPosterior"),
)


@pytest.mark.parametrize(("file", "relation", "model", "fault", "status", "words"), VERDICTS)
def test_a_design_gets_its_verdict(instar, file, relation, model, fault, status, words):
    table = write_table(instar.folder, "two" if model in CLASSIFIERS else "value")
    if model == "Buffered":  # A column with a gap is never one of integers.
        (instar.folder / table).write_text((instar.folder / table).read_text().replace(",,", ",40,"))
    subject = [
        "--python",
        f"{Path(__file__).with_name(file)}:{model}",
        *(["--param", f"fault={fault}"] if fault else []),
    ]
    chosen = ["--only", relation, "--skip", "learns", "-j1"]
    code = {"PASS": 0, "FAIL": 1, "SKIP": 3}[status]
    outcome = by_relation(instar("check", table, *subject, *chosen, code=code))[relation]
    assert outcome["status"] == status and words in outcome["detail"]


@pytest.mark.parametrize(
    ("folder", "model"),
    [
        pytest.param(
            path.parent, each, id=each["name"], marks=() if each["name"] in NEAREST else pytest.mark.slow
        )
        for path in sorted(LOOKALIKES.glob("*/round.json"))
        for each in json.loads(path.read_text())
    ],
)
def test_correct_code_that_looks_like_such_a_fault_passes(instar_release, folder, model):
    subject = ["--python", f"{folder / model['file']}:{model['name']}", "-j1"]
    instar_release("check", folder / model["table"], *subject, code=0)
