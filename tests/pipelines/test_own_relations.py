"""The user's own relations, as a config names them."""

import json

import pytest
from support.classifiers import saved_rows
from support.manual import example
from support.pipelines import MODELS, write_table
from support.programs import ROOT

CHANGES = ROOT / "tests/pipelines/changes.py"


def own(name, **keys):
    return {"relation": f"{CHANGES}:{name}", **keys}


def nearest(fault=None):
    return {"python": f"{CHANGES}:Nearest", "params": {"fault": fault}}


def run(instar, subject, *items, code, labels="two", **keys):
    testing = {"metamorphic": items, "skip": "learns"}
    config = {"dataset": write_table(instar.folder, labels), "subject": subject, "testing": testing}
    return instar.config("metamorphic", {**config, "splits": 2, **keys}, "-j1", code=code)


def test_a_correct_model_keeps_them_all(instar):
    names = ["older", "by_position", "older_in_another_order", "shouting", "doubled", "scale"]
    composite = {"compose": ["permute_labels", own("bigger"), f"{CHANGES}:older", own("doubled")], "cases": 2}
    result = run(instar, nearest(), *map(own, names), f"{CHANGES}:bigger", composite, code=0)
    assert [each["relation"] for each in result.outcomes[:7]] == [*names, "bigger/better: yes"]
    assert result.outcomes[5]["name"] == "scale (your own)"
    assert result.statuses == ["PASS"] * 8
    assert all(each["evidence"]["comparisons"] > 100 for each in result.outcomes)


@pytest.mark.parametrize(
    ("item", "fault", "column"),
    [
        (own("older"), "reads_age", "age"),
        (own("by_position"), "reads_age", "age"),
        (own("shouting"), "minds_case", "region"),
        ({"compose": ["shuffle_rows", own("older")], "cases": 2}, "reads_age", "age"),
    ],
)
def test_a_fault_is_shrunk_and_replayed_until_it_is_mended(instar, item, fault, column):
    result = run(instar, nearest(fault), item, code=1)
    (outcome,) = result.outcomes
    assert f"change '{column}' in the test rows" in result.out
    assert len(saved_rows(result, outcome, "source_test")) == 1
    assert len(saved_rows(result, outcome, "source_train")) <= 4
    folder = instar.folder / outcome["evidence"]["counterexample"]
    instar("replay", folder, code=1)
    case = json.loads((folder / "case.json").read_text())
    case["subject"]["params"]["fault"] = None
    (folder / "case.json").write_text(json.dumps(case))
    instar("replay", folder, code=0)


def test_a_change_of_the_training_rows_is_shrunk_and_replayed(instar):
    result = run(instar, nearest("shrinks_means"), own("doubled"), code=1, labels="three")
    (outcome,) = result.outcomes
    source = saved_rows(result, outcome, "source_train")
    assert len(source) < 30
    assert saved_rows(result, outcome, "followup_train") == source * 2
    instar("replay", outcome["evidence"]["counterexample"], code=1)


def test_a_config_can_turn_the_direction(instar):
    result = run(
        instar, nearest(), own("bigger", label="no"), own("grow", expect="non_increasing", label="no"), code=1
    )
    assert result.statuses == ["FAIL", "PASS"]
    folder = result.outcomes[0]["evidence"]["counterexample"]
    assert folder.endswith("/01_bigger_better: yes")
    instar("replay", folder, code=1)


def test_a_regressor_follows_new_targets(instar):
    items = own("dearer", cases=2), own("dearer", expect="non_increasing", cases=2)
    result = run(instar, {"python": f"{MODELS}:Regressor"}, *items, code=1, labels="value")
    assert result.statuses == ["PASS", "FAIL"]
    instar("replay", result.outcomes[1]["evidence"]["counterexample"], code=1)


def test_shrinking_keeps_the_column_that_a_position_means(instar):
    result = run(
        instar, {"sklearn": "sklearn.naive_bayes.GaussianNB"}, own("by_position"), code=1, dataset="iris"
    )
    folder = instar.folder / result.outcomes[0]["evidence"]["counterexample"]
    assert (folder / "source_test.csv").read_text().splitlines()[0] == "sepal_length,sepal_width"


def test_a_function_that_fails_or_changes_nothing_gives_no_verdict(instar):
    expected = {
        "nothing": ("SKIP", "left the test rows as they were"),
        "same_training": ("SKIP", "changed nothing"),
        "raises": ("ERROR", 'return X["salary"]'),
        "dies": ("ERROR", "your relation"),
        "in_place": ("ERROR", "returned None"),
        "filters": ("ERROR", "of 60 test rows"),
        "misspells": ("ERROR", "adds 'Age'"),
        "words": ("ERROR", "other than a number for 'age'"),
        "unseeded": ("ERROR", "only from its rng"),
        "relabelled": ("ERROR", "which the table does not have"),
        "unlabelled": ("ERROR", "labels of shape (179,)"),
    }
    result = run(instar, nearest(), *(own(name, cases=1) for name in expected), own("older"), code=3)
    for outcome, (status, words) in zip(result.outcomes, expected.values()):
        assert (outcome["status"], words in outcome["detail"]) == (status, True), outcome["detail"]
    assert result.statuses[len(expected) :] == ["PASS"]


def test_one_that_compared_nothing_withholds_the_pass(instar):
    result = run(
        instar,
        {"sklearn": "sklearn.naive_bayes.GaussianNB"},
        own("shouting"),
        {"relation": "rerun", "cases": 2},
        code=3,
    )
    assert "a category that the table lacks" in result.outcomes[1]["detail"]
    assert "You required shouting" in result.out


def test_a_function_that_hangs_is_given_up(instar):
    result = run(instar, {"builtin": "id3"}, own("hangs", cases=1000), code=3, dataset="lenses", timeout=0.5)
    assert "timed out" in result.outcomes[0]["detail"]


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("absent.py:change", "there is no Python file 'absent.py'"),
        (own("oldr"), "did you mean 'older'"),
        (own("number"), "needs a function, not 3"),
        (own("twice"), "takes (X, rng)"),
        (own("older", column="age"), "takes no column"),
        (own("older", label="yes"), "a label needs an expect"),
        (own("older", expect="non_decreasing"), "say whose score your relation expects to rise"),
    ],
)
def test_a_wrong_one_is_refused(instar, item, message):
    assert message in run(instar, {"builtin": "id3"}, item, code=2).err


MODEL = """\
class Model:
    def fit(self, X, y):
        pass

    def predict(self, X):
        return ["yes" if row[0] > (row[1] > 45) - (row[1] > 45) else "no" for row in X]
"""


def test_it_kills_the_mutants_that_break_it(instar):
    (instar.folder / "model.py").write_text(MODEL)
    config = {
        "dataset": write_table(instar.folder),
        "subject": {"python": "model.py:Model"},
        "splits": 2,
        "testing": {"metamorphic": [own("older")], "skip": "learns"},
        "mutation": {"sources": ["model.py"], "operators": ["AOR"]},
    }
    result = instar.config("mutate", config, "-j2", code=0)
    assert [(each["status"], each["killed_by"]) for each in result.report["mutants"]] == [
        ("killed", ["older"])
    ]


LOANS = """
import numpy as np

class Model:
    def fit(self, X, y):
        self.limit = np.mean([row[1] for row in X])

    def predict(self, X):
        return ["approve" if row[1] > self.limit else "refuse" for row in X]
"""


def test_the_manuals_example_passes(instar):
    (instar.folder / "mine.py").write_text(example("own-relations.md", "python") + LOANS)
    rows = [f"n{row % 7},{row},{'approve' if row > 50 else 'refuse'}" for row in range(100)]
    (instar.folder / "loans.csv").write_text("\n".join(["name,income,loan", *rows]))
    config = "dataset: loans.csv\nsubject: {python: 'mine.py:Model'}\n" + example("own-relations.md", "yaml")
    result = instar.config(
        "metamorphic", config, "-j1", "--only=other_name*", "--only=pay_rise", "--skip=learns", code=0
    )
    assert result.statuses == ["PASS"] * 3
