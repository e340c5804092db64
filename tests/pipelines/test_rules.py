"""The user's own rules: invariant and monotonic."""

import pytest
from support.classifiers import saved_rows
from support.pipelines import MODELS, check, write_table


@pytest.mark.parametrize(
    ("model", "fault", "rule", "code"),
    [
        ("Classifier", "drops_a_column", ["--invariant", "AGE"], 0),
        ("Classifier", None, ["--invariant", "region"], 1),
        ("Classifier", None, ["--increasing", "size:yes"], 0),
        ("Classifier", None, ["--increasing", "size:no"], 1),
        ("Regressor", None, ["--increasing", "age"], 0),
        ("Regressor", None, ["--decreasing", "age"], 1),
    ],
)
def test_a_rule_holds_or_is_shrunk_and_replayed(instar, model, fault, rule, code):
    relation = "invariant" if rule[0] == "--invariant" else "monotonic"
    result = check(instar, model, fault, *rule, "--only", relation, "--skip", "learns", code=code)
    (outcome,) = result.outcomes
    assert outcome["evidence"]["comparisons"] > 100
    if code:
        assert len(saved_rows(result, outcome, "source_test")) == 1
        instar("replay", outcome["evidence"]["counterexample"], code=1)


@pytest.mark.parametrize(("label", "code"), [("yes", 0), ("no", 1)])
def test_a_rule_composes_and_follows_exchanged_labels(instar, label, code):
    steps = ["permute_labels", {"relation": "monotonic", "column": "size", "label": label}, "shuffle_rows"]
    testing = {"metamorphic": [{"compose": steps, "cases": 4}], "skip": "learns"}
    subject = {"python": f"{MODELS}:Classifier"}
    config = {"dataset": write_table(instar.folder), "subject": subject, "testing": testing}
    instar.config("metamorphic", config, "-j1", code=code)


@pytest.mark.parametrize(
    ("model", "rule", "message"),
    [
        (
            "Classifier",
            ["--invariant", "sex"],
            "no column 'sex' beside its label; choose from size, age, region",
        ),
        ("Classifier", ["--increasing", "region:yes"], "holds no numbers"),
        ("Classifier", ["--increasing", "size"], "say whose score"),
        ("Classifier", ["--increasing", "size:maybe"], "say whose score"),
        ("Regressor", ["--increasing", "size:yes"], "a regressor has no label"),
        ("Classifier", ["--require", "invariant"], "needs a column"),
        ("Classifier", ["--traits", "ignored_columns"], "did you mean 'ignored_column'"),
    ],
)
def test_a_wrong_rule_is_refused(instar, model, rule, message):
    assert message in check(instar, model, None, *rule, code=2).err
