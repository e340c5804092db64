"""A classifier that does not learn keeps most relations, and must not pass for that."""

import pytest
from support.programs import ROOT
from verdicts.helpers import command, few, library, only, own, statuses, tabular, write_table

NON_LEARNERS = ["Constant", "Hashing", "SeededRandom", "IgnoresLabels", "FixedRule"]
ID3 = {"builtin": "id3"}


@pytest.mark.parametrize("dataset", ["iris", "lenses"])
@pytest.mark.parametrize("name", NON_LEARNERS)
def test_the_default_suite_fails_a_predictor_that_does_not_learn(instar_release, name, dataset):
    assert statuses(tabular(instar_release, own(name), dataset=dataset, code=1)).get("learns") == "FAIL"


@pytest.mark.parametrize("name", ["Constant", "Hashing"])
def test_it_fails_under_a_profile_too(instar_release, name):
    assert statuses(tabular(instar_release, own(name), profile="cart", code=1)).get("learns") == "FAIL"


@pytest.mark.parametrize(("subject", "dataset"), [(own("Centroids"), "iris"), (ID3, "lenses")])
def test_the_default_suite_passes_a_learner(instar_release, subject, dataset):
    result = tabular(instar_release, subject, dataset=dataset, code=0)
    assert statuses(result).get("learns") == "PASS"


@pytest.mark.parametrize(
    ("subject", "dataset"),
    [
        (command("correct"), "iris"),
        (own("Tree", max_depth=1), "iris"),
        (library("sklearn.neighbors.KNeighborsClassifier"), "lenses"),
        (library("sklearn.linear_model.LogisticRegression"), "lenses"),
    ],
)
def test_weak_and_smooth_learners_learn(instar, subject, dataset):
    assert tabular(instar, subject, dataset=dataset, flags=only("learns"), code=0).statuses == ["PASS"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("subject", [own("Centroids"), ID3], ids=["centroids", "id3"])
def test_a_learner_learns_on_a_small_table(instar, subject, seed):
    rows = [line.split(",") for line in (ROOT / "data/iris.csv").read_text().splitlines()[1::10]]
    table = write_table(instar, rows)
    assert tabular(instar, subject, dataset=table, seed=seed, flags=only("learns"), code=0).statuses == [
        "PASS"
    ]


@pytest.mark.parametrize("subject", [own("Hashing"), own("FixedRule"), command("constant")])
def test_a_list_withholds_its_passes_from_a_predictor_that_does_not_learn(instar, subject):
    result = tabular(instar, subject, few("shuffle_rows"), few("test_subset"), code=3)
    assert statuses(result) == {"shuffle_rows": "INCONCLUSIVE", "test_subset": "INCONCLUSIVE"}


@pytest.mark.parametrize("name", ["Constant", "Hashing"])
def test_only_withholds_them_too(instar, name):
    result = tabular(instar, own(name), flags=only("shuffle_rows"), profile="cart", code=3)
    assert statuses(result) == {"shuffle_rows": "INCONCLUSIVE"}


def test_a_list_or_only_adds_no_outcome_for_a_learner(instar):
    assert tabular(instar, own("Centroids"), few("shuffle_rows"), code=0).statuses == ["PASS"]
    assert tabular(instar, own("Centroids"), flags=only("shuffle_rows"), code=0).statuses == ["PASS"]


def test_a_violation_by_a_predictor_that_does_not_learn_still_fails(instar):
    assert tabular(instar, own("Constant"), few("permute_labels"), code=1).statuses == ["FAIL"]


@pytest.mark.parametrize(("name", "status", "code"), [("Centroids", "PASS", 0), ("Hashing", "FAIL", 1)])
def test_learns_can_be_listed(instar, name, status, code):
    assert statuses(tabular(instar, own(name), "learns", code=code)) == {"learns": status}


@pytest.mark.parametrize("waiver", [{"flags": ["--skip", "learns"]}, {"testing": {"skip": ["learns"]}}])
def test_skipping_learns_waives_it(instar_release, waiver):
    assert tabular(instar_release, own("Hashing"), few("shuffle_rows"), code=0, **waiver).statuses == ["PASS"]
    assert statuses(tabular(instar_release, own("Hashing"), code=0, **waiver)).get("learns") in (None, "SKIP")


@pytest.mark.parametrize("pattern", ["permute_labels", "MR-4", "permute_*"])
def test_skip_leaves_out_what_only_keeps(instar, pattern):
    listed = [few(name) for name in ("shuffle_rows", "permute_labels", "permute_attributes", "test_subset")]
    kept = set(statuses(tabular(instar, own("Centroids"), *listed, flags=only(pattern), code=0)))
    rest = set(statuses(tabular(instar, own("Centroids"), *listed, flags=["--skip", pattern], code=0)))
    assert kept and rest == {item["relation"] for item in listed} - kept


def test_check_takes_skip_more_than_once(instar):
    flags = [*only("shuffle_rows", "MR-2", "MR-4"), "--skip", "MR-2", "--skip", "MR-4"]
    result = instar("check", ROOT / "data/lenses.csv", "--builtin", "id3", *flags, code=0)
    assert statuses(result) == {"shuffle_rows": "PASS"}
