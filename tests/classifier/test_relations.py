"""Each relation catches a planted fault, and is silent on correct code."""

import random
import re
import sys

import pytest
from support.classifiers import by_relation, config, own, saved_rows, with_status
from support.designs import VERDICTS
from support.pipelines import FAULTS as GENERAL_FAULTS
from support.programs import ROOT

OTHER_ID3 = {"python": f"{ROOT}/examples/id3/id3.py:ID3"}
# fault: the relations that must each catch it in the default suite.
TREE_FAULTS = {
    "answers_in_sorted_order": {"test_subset"},
    "drops_last_row": {"shuffle_rows", "duplicate_rows"},
    "skips_first_column": {"add_constant_attribute", "permute_attributes", "duplicate_attribute"},
    "entropy_skips_a_class": {"permute_labels"},
    "compares_first_letters": {"rename_values"},
    "stops_at_three_rows": {"duplicate_rows"},
    "takes_worst_split": {"label_attribute"},
    "ignores_columns": {"label_attribute"},
    "folds_case": {"rename_labels"},
    "reads_na_as_missing": {"rename_labels"},
    "divides_by_split_information": {"add_constant_attribute"},
    "rolls_dice": {"predict_twice"},
}
CLASS_RELATIONS = ["duplicate_class", "duplicate_to_new_classes", "remove_class"]
WEIGHT_RELATIONS = ["weights_as_repeats", "zero_weight"]
NEAREST_RELATIONS = ["add_informative_attribute", "repredict", "split_other_classes", "remove_rows"]
# (class, its parameters, fault, the relations that must each catch it)
NUMERIC_FAULTS = [
    ("Centroids", {}, "rounds", ["scale"]),
    ("Centroids", {"normalize": True}, "divides_by_maximum", ["affine"]),
    ("Centroids", {}, "assumes_equal_classes", CLASS_RELATIONS),
    ("Centroids", {}, "ignores_weights", WEIGHT_RELATIONS),
    ("Neighbors", {"k": 1}, "prefers_the_first_rows", ["remove_rows"]),
    ("Neighbors", {"k": 1}, "labels_off_by_one", ["add_informative_attribute", "repredict"]),
    ("Centroids", {}, "assumes_equal_classes", ["split_other_classes"]),
]


@pytest.fixture
def blobs(tmp_path):
    """Three overlapping classes. With this many digits, no two distances are equal."""
    draw = random.Random(1)
    rows = [f"{draw.gauss(i % 3, 1)},{draw.gauss(i % 3 % 2, 1)},{'abc'[i % 3]}\n" for i in range(48)]
    (tmp_path / "blobs.csv").write_text("x,y,label\n" + "".join(rows))
    return "blobs.csv"


def test_every_listed_relation_has_a_fault_here(instar):
    listing = instar("list", code=0).out.split("Classifier relations")[1].split("\n\n")[0]
    covered = set().union(*TREE_FAULTS.values(), *(row[-1] for row in NUMERIC_FAULTS))
    covered |= {"rerun", "invariant", "monotonic", *(row[0] for row in GENERAL_FAULTS)}  # In tests/pipelines.
    covered |= {row[1] for row in VERDICTS if row[4] == "FAIL"}
    assert set(re.findall(r"^  (\w+)", listing, re.M)) == covered


@pytest.mark.parametrize("fault", TREE_FAULTS)
def test_the_default_suite_catches_a_fault_and_shrinks_it(instar_release, fault):
    result = instar_release.config(
        "metamorphic", config(own("Tree", fault=fault), profile="id3"), "--jobs=1", code=1
    )
    assert with_status(result, "FAIL") >= TREE_FAULTS[fault]
    for relation in TREE_FAULTS[fault]:
        assert len(saved_rows(result, by_relation(result)[relation], "source_train")) <= 6


def test_the_tree_without_a_fault_keeps_all_that_id3_promises(instar):
    result = instar.config("metamorphic", config(own("Tree"), profile="id3"), code=0)
    assert with_status(result, "PASS") >= {"chain"}.union(*TREE_FAULTS.values())


@pytest.mark.parametrize(("learner", "params", "fault", "relations"), NUMERIC_FAULTS)
def test_a_numeric_fault_is_caught(instar_release, blobs, learner, params, fault, relations):
    faulty = config(own(learner, fault=fault, **params), *relations, dataset=blobs)
    assert with_status(instar_release.config("metamorphic", faulty, "--jobs=1", code=1), "FAIL") == set(
        relations
    )


@pytest.mark.parametrize(
    ("subject", "relations"),
    [
        (own("Centroids"), ["scale", "duplicate_class", "remove_class", *WEIGHT_RELATIONS]),
        (own("Centroids", normalize=True), ["affine"]),
        (own("Neighbors", k=1), [*NEAREST_RELATIONS, *CLASS_RELATIONS]),
    ],
)
def test_correct_numeric_learners_pass(instar, blobs, subject, relations):
    result = instar.config("metamorphic", config(subject, *relations, dataset=blobs), "--jobs=1", code=0)
    assert with_status(result, "PASS") == set(relations)


def test_what_only_an_extreme_breaks_is_a_warn_that_names_the_limit(instar, blobs):
    faulty = config(own("Centroids", fault="adds_epsilon"), "scale", dataset=blobs)
    (outcome,) = instar.config("metamorphic", faulty, code=0).outcomes
    assert outcome["status"] == "WARN"
    assert "multiply every number by 2^-30" in outcome["detail"]


def test_a_stall_on_an_extreme_is_a_warn_and_the_moderate_cases_still_run(instar, blobs):
    faulty = config(own("Centroids", fault="stalls_on_large_numbers"), "scale", dataset=blobs, timeout=2)
    (outcome,) = instar.config("metamorphic", faulty, "--jobs=1", code=0).outcomes
    assert outcome["status"] == "WARN"
    assert "only extreme numbers" in outcome["detail"] and "1 follow-up did not" in outcome["detail"]
    assert outcome["evidence"]["cases"] == 30 and outcome["evidence"]["comparisons"] > 0


@pytest.mark.parametrize(
    ("subject", "relations"), [({"builtin": "id3"}, []), (OTHER_ID3, ["MR-2", "MR-5", "shuffle_rows"])]
)
def test_correct_id3s_get_no_fail_over_1000_splits(instar_release, subject, relations):
    listed = config(subject, *relations, profile="id3", splits=1000)
    result = instar_release.config("metamorphic", listed, "--jobs=1", code=0)
    evidence = by_relation(result)["permute_attributes"]["evidence"]
    assert evidence["cases"] == 1000
    assert evidence["ties"] > 300
    assert evidence["comparisons"] > 5000
    assert not relations or "remove_class" in with_status(result, "WARN")


def test_only_the_screen_keeps_ties_from_failing_a_correct_command(instar):
    command = {"command": [sys.executable, "-S", f"{ROOT}/examples/id3/id3.py", "{train}", "{test}", "{out}"]}
    instar.config("metamorphic", config(OTHER_ID3, "MR-2"), "--jobs=1", code=1)
    instar.config("metamorphic", config(command, "MR-2", profile="id3"), code=0)


@pytest.mark.parametrize("seed", range(6))
def test_screens_leave_no_false_alarm_on_noisy_tables(instar_release, tmp_path, seed):
    """Few values and random labels make ties of every kind."""
    draw = random.Random(seed)
    rows = [[*draw.choices("012", k=2 + seed % 3), draw.choice("abc")] for _ in range(40)]
    (tmp_path / "noise.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    subject, profile = (own("Tree"), "id3") if seed % 2 else (own("Neighbors", k=seed + 1), "knn")
    noisy = config(subject, dataset="noise.csv", header=False, profile=profile)
    evidence = by_relation(instar_release.config("metamorphic", noisy, "--jobs=1", code=0))["shuffle_rows"][
        "evidence"
    ]
    assert evidence["ties"] > 0
    assert evidence["comparisons"] > 0
