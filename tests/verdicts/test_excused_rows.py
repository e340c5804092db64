"""Ties, abstentions and skips excuse rows, but cannot add up to a pass or hide a violation."""

import pytest
from support.programs import ROOT, large_data
from verdicts.helpers import HERE, command, few, library, only, own, statuses, tabular, verdict_count

LOGISTIC = "sklearn.linear_model.LogisticRegression"
FIVE = only("rerun", "test_subset", "shuffle_rows", "MR-2", "MR-4")
WIDEN = few("add_constant_attribute")


@pytest.mark.parametrize("name", ["Tying", "Abstaining"])
def test_a_relation_whose_rows_are_nearly_all_excused_is_inconclusive(instar, name):
    result = tabular(instar, own(name, percent=97), few("shuffle_rows", 10), splits=10)
    assert result.outcomes[0]["evidence"]["comparisons"] > 0
    assert (result.statuses, result.code) == (["INCONCLUSIVE"], 3)


def test_a_default_suite_of_nearly_only_ties_says_how_little_it_checked(instar_release):
    reached, required = verdict_count(
        tabular(instar_release, own("Tying", percent=97), profile="cart", splits=10, code=3)
    )
    assert 2 * reached < required


@pytest.mark.parametrize("name", ["Tying", "Abstaining"])
def test_some_excused_rows_leave_a_pass(instar, name):
    result = tabular(instar, own(name, percent=20), few("shuffle_rows"), code=0)
    evidence = result.outcomes[0]["evidence"]
    assert result.statuses == ["PASS"] and evidence["ties"] + evidence["skipped"] > 0


@pytest.mark.parametrize(
    "subject",
    [own("AbstainsWhenWide"), own("BlankWhenWide"), command("abstains"), command("ties_elsewhere")],
    ids=["abstains", "equal scores", "command abstains", "command ties"],
)
def test_a_followup_that_gives_up_on_a_decisive_row_violates(instar_release, subject):
    assert tabular(instar_release, subject, WIDEN, code=1).statuses == ["FAIL"]


def test_a_followup_that_ties_but_keeps_its_label_does_not_violate(instar):
    assert tabular(instar, command("ties_in_place"), WIDEN).statuses != ["FAIL"]


def test_ties_that_the_screen_explains_do_not_violate(instar):
    listed = [few(name, 20) for name in ("shuffle_rows", "MR-2", "MR-4", "repredict")]
    result = tabular(instar, {"builtin": "id3"}, *listed, dataset="lenses", splits=10, code=0)
    assert result.outcomes[0]["evidence"]["ties"] > 0


def test_requiring_a_relation_that_cannot_be_applied_exits_3(instar):
    flags = [*only("zero_weight", "rerun"), "--require", "zero_weight", "--splits=2", "--jobs=1"]
    result = instar("check", ROOT / "data/iris.csv", *flags, "--", *command("correct")["command"], code=3)
    assert statuses(result)["zero_weight"] == "SKIP"


def test_required_true_on_a_relation_that_cannot_be_applied_exits_3(instar):
    result = tabular(
        instar, command("correct"), few("shuffle_rows"), few("zero_weight", required=True), code=3
    )
    assert result.statuses == ["PASS", "SKIP"]


def test_a_required_relation_that_can_be_applied_passes(instar):
    result = tabular(instar, command("correct", "{weights}"), few("zero_weight", required=True), code=0)
    assert result.statuses == ["PASS"]


def test_a_skip_that_the_user_did_not_require_exits_0(instar):
    result = tabular(instar, command("correct"), few("shuffle_rows"), few("zero_weight"), code=0)
    assert result.statuses == ["PASS", "SKIP"]


def test_a_fail_outranks_a_required_relation_that_compared_nothing(instar):
    result = tabular(instar, own("FirstRows"), few("shuffle_rows"), few("zero_weight", required=True), code=1)
    assert result.statuses == ["FAIL", "SKIP"]


def assert_under_half_was_checked(result):
    reached, required = verdict_count(result)
    assert 2 * reached < required and statuses(result)["shuffle_rows"] == "INCONCLUSIVE"


def test_a_solver_that_never_converges_exits_3(instar):
    assert_under_half_was_checked(tabular(instar, library(LOGISTIC, max_iter=12), flags=FIVE, code=3))


def test_logistic_regression_on_glass_exits_3(instar):
    glass = large_data("tables") / "glass.arff"
    assert_under_half_was_checked(tabular(instar, library(LOGISTIC), dataset=glass, flags=FIVE, code=3))


def test_a_solver_that_converges_passes(instar):
    listed = [few(name) for name in ("test_subset", "shuffle_rows", "MR-2")]
    assert tabular(instar, library(LOGISTIC, max_iter=1000), *listed, code=0).statuses == ["PASS"] * 3


def test_half_of_the_verdicts_are_enough_and_the_console_counts_them(instar):
    listed = [few(name) for name in ("test_subset", "shuffle_rows")]
    result = tabular(instar, library(LOGISTIC, max_iter=12), *listed, code=0)
    assert result.statuses == ["PASS", "INCONCLUSIVE"] and verdict_count(result) == (1, 2)


@pytest.mark.parametrize(
    ("edit", "code"),
    [(("", ""), 1), (("return False", "return True"), 3), (("list(first.values()), list(first)", "X, y"), 0)],
    ids=["unchanged", "now a tie", "mended"],
)
def test_replay_passes_only_a_row_that_it_compared(instar, edit, code):
    source, model = (HERE / "learners.py").read_text(), instar.folder / "model.py"
    model.write_text(source)
    (outcome,) = tabular(instar, {"python": "model.py:FirstRows"}, few("shuffle_rows"), code=1).outcomes
    model.write_text(source.replace(*edit))
    assert ("PASS" in instar("replay", outcome["evidence"]["counterexample"], code=code).statuses) == (
        code == 0
    )
