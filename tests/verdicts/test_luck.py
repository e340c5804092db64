"""Subjects that are nondeterministic, or that crash by bad luck."""

import shutil

import pytest
from verdicts.helpers import HERE, command, federated, few, mentions_a_second_try, own, program, tabular

ADVISORY_RERUN = {"relation": "rerun", "required": False}
SWITCHED = """
import learners, switches
Model = learners.RollsDice if switches.ROLLS_DICE else learners.Centroids
"""


def test_a_nondeterministic_subject_exits_3_when_rerun_is_advisory(instar):
    assert (
        "PASS" not in tabular(instar, own("RollsDice"), ADVISORY_RERUN, few("shuffle_rows"), code=3).statuses
    )


def test_a_deterministic_subject_passes_when_rerun_is_advisory(instar):
    result = tabular(instar, own("Centroids"), ADVISORY_RERUN, few("shuffle_rows"), code=0)
    assert result.statuses == ["PASS", "PASS"]


def test_a_nondeterministic_subject_fails_a_required_rerun(instar):
    assert tabular(instar, own("RollsDice"), "rerun", few("shuffle_rows"), code=1).statuses[0] == "FAIL"


@pytest.mark.parametrize("listed", [[], [few("rerun")]], ids=["without rerun", "with rerun"])
def test_a_nondeterministic_mutant_is_killed_and_an_idle_one_is_not(instar, listed):
    shutil.copy(HERE / "learners.py", instar.folder)
    (instar.folder / "model.py").write_text(SWITCHED)
    (instar.folder / "switches.py").write_text("ROLLS_DICE = 0\nIDLE = 0\n")
    config = {
        "dataset": "iris",
        "splits": 2,
        "subject": {"python": "model.py:Model"},
        "testing": {"metamorphic": [*listed, few("shuffle_rows")]},
        "mutation": {"sources": ["switches.py"], "operators": ["CRP"]},
    }
    mutants = instar.config("mutate", config, "--jobs=1").report["mutants"]
    assert {mutant["line"]: mutant["status"] for mutant in mutants} == {1: "killed", 2: "unchanged"}


@pytest.mark.parametrize(
    "subject",
    [*(own("Unlucky", mishap=mishap) for mishap in ("killed", "exits", "raises")), command("crashes_once")],
    ids=["killed", "exits", "raises", "command"],
)
def test_a_crash_that_does_not_repeat_is_mentioned_and_its_run_counts(instar, subject):
    result = tabular(instar, subject, few("shuffle_rows", 12), code=0)
    calm = tabular(instar, own("Centroids"), few("shuffle_rows", 12), flags=["-o", "calm"], code=0)
    assert result.statuses == ["PASS"] and mentions_a_second_try(result) and not mentions_a_second_try(calm)
    assert result.outcomes[0]["evidence"]["comparisons"] == calm.outcomes[0]["evidence"]["comparisons"]


def test_a_crash_that_repeats_fails(instar):
    result = tabular(instar, own("RaisesWhenWide"), few("add_constant_attribute"), code=1)
    assert result.statuses == ["FAIL"] and "too many columns" in result.out


@pytest.mark.parametrize("call", [1, 2])
def test_a_federated_crash_that_does_not_repeat_is_mentioned_and_its_run_counts(instar, call):
    result = federated(instar, program(instar, "crashes_once", at_call=call), "client_order", code=0)
    assert result.statuses == ["PASS"] and mentions_a_second_try(result)


def test_a_federated_crash_that_repeats_fails(instar):
    assert federated(instar, program(instar, "crashes_in_reverse"), "client_order", code=1).statuses == [
        "FAIL"
    ]
