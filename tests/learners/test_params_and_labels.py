"""Params, labels and numbers reach an estimator in a form that it takes."""

import json

import pytest
from support.classifiers import by_relation

NOT_FINITE = """
import math
def check(high, more):
    assert (high, more["low"][0]) == (math.inf, -math.inf) and math.isnan(more["low"][1])

class First:
    def __init__(self, high, more): check(high, more)
    def fit(self, X, y): self.label = y[0]
    def predict(self, X): return [self.label] * len(X)

def mean(updates, high, more):
    check(high, more)
    return updates.mean(axis=0)

def train(spec):
    check(**spec["params"])
    return {"final": {"accuracy": 0.5}}
"""
PARAMS = "params: {high: .inf, more: {low: [-.inf, .nan]}}"
WRAPPED = """
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier

model = make_pipeline(GridSearchCV(make_pipeline(XGBClassifier(n_estimators=2)), {}, cv=2))
"""


@pytest.mark.parametrize(
    ("command", "config"),
    [
        (
            "metamorphic --only rerun --skip learns",
            f"dataset: iris\nsubject: {{python: 'own.py:First', {PARAMS}}}",
        ),
        ("metamorphic --only scale", f"aggregator: 'own.py:mean'\n{PARAMS}"),
        ("run", f"dataset: digits\nruns: [{{framework: python, function: 'own.py:train', {PARAMS}}}]"),
    ],
    ids=["estimator", "aggregator", "federated"],
)
def test_params_that_are_not_finite_arrive_as_numbers(instar, command, config):
    (instar.folder / "own.py").write_text(NOT_FINITE)
    (instar.folder / "config.yaml").write_text(config)
    instar(*command.split(), "config.yaml", "-j1", code=0)


def test_an_infinite_param_may_be_a_flag_and_shows_in_the_report(instar):
    subject = ["--sklearn", "sklearn.linear_model.LogisticRegression", "--param", "C=.inf"]
    result = instar("check", "iris", *subject, "--only", "pickle", "--skip", "learns", "-j1", code=0)
    assert '"C": ".inf"' in json.dumps(result.report["setup"])


def test_xgboost_gets_numbered_labels_inside_a_search(instar):
    (instar.folder / "own.py").write_text(WRAPPED)
    instar("check", "iris", "--python", "own.py:model", "--only", "pickle", "--skip", "learns", "-j1", code=0)


def test_a_learner_for_counts_may_refuse_negative_numbers_unless_they_are_asked_for(instar):
    subject = ["check", "iris", "--sklearn", "sklearn.naive_bayes.MultinomialNB", "--thorough", "-j1"]
    only = ["--only", "add_constant_attribute", "--only", "affine", "--skip", "learns"]
    result = instar(*subject, *only, "--require", "affine", code=1)
    assert "Negative values" not in by_relation(result)["add_constant_attribute"]["detail"]
    assert "Negative values" in by_relation(result)["affine"]["detail"]
