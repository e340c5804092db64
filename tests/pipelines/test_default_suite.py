"""How much a default suite does, and how it says so."""

from collections import Counter

import pytest
from support.classifiers import by_relation, own, with_status
from support.pipelines import MODELS, check, write_table


def test_it_is_brief_quick_and_the_same_on_any_number_of_jobs(instar):
    result = check(instar, "Classifier", code=0)
    assert len(result.out.splitlines()) < 25 and "metamorphic: batch" not in result.out
    assert result.report["cost"]["runs"] < 90
    assert "Always naming the commonest class gives" in result.out
    verbose = check(instar, "Classifier", None, "-v", "--jobs=2", code=0)
    assert "metamorphic: batch" in verbose.out and verbose.outcomes == result.outcomes


def test_what_only_asks_the_fitted_model_trains_no_other(instar):
    def count_runs(*names):
        flags = [f"--only={name}" for name in names]
        result = check(instar, "Classifier", None, *flags, "--skip=learns", code=0)
        assert {by_relation(result)[name]["status"] for name in names} == {"PASS"}
        return result.report["cost"]["runs"]

    assert count_runs("inputs_unchanged", "decision_threshold", "ignored_column") == count_runs("pickle")


@pytest.mark.parametrize("fault", ["folds_case", "reads_na_as_missing"])
def test_two_classes_get_each_kind_of_awkward_pair(instar, fault):
    rows = "".join(f"{row % 2},{row % 3},{'ab'[row % 2]}\n" for row in range(300))
    (instar.folder / "table.csv").write_text("x,z,label\n" + rows)
    flags = ["--only=rerun", "--only=rename_labels", "--strict", "-j1"]
    subject = ["--python", own("Tree")["python"], "--param", f"fault={fault}"]
    result = instar("check", "table.csv", *subject, *flags, code=1)
    outcome = by_relation(result)["rename_labels"]
    assert outcome["status"] in ("FAIL", "WARN") and outcome["evidence"]["cases"] == 5


def test_what_a_profile_expects_is_no_warning(instar):
    result = instar("check", "lenses", "--builtin", "id3", "--strict", "--thorough", code=0)
    outcome = by_relation(result)["remove_class"]
    assert outcome["status"] == "SKIP" and outcome["evidence"]["cases"] == 30
    assert "violated, as expected: remove_class" in result.out


def test_an_advisory_relation_warns_only_beyond_the_noise(instar):
    flags = ["--only", "shuffle_rows", "--only", "pickle", "--skip", "learns"]
    assert "own noise" in check(instar, "Classifier", "bags", *flags, code=0).outcomes[0]["detail"]
    flags += ["--only", "permute_labels"]
    assert with_status(check(instar, "Classifier", "decodes_by_frequency", *flags, code=0), "WARN")


def test_a_relation_on_one_row_is_no_pass_where_noise_would_excuse_that_row(instar):
    outcome = by_relation(check(instar, "Classifier", None, "--only=repredict", "--only=pickle", code=0))
    assert outcome["repredict"]["status"] == "SKIP" and "too few rows" in outcome["repredict"]["detail"]


def test_a_list_compares_scores_only_when_asked(instar):
    subject = {"python": f"{MODELS}:Classifier", "params": {"fault": "fills_from_the_batch"}}
    for scores, code in ((False, 0), (True, 1)):
        item = {"relation": "test_subset", "cases": 2, "scores": scores}
        config = {
            "dataset": write_table(instar.folder),
            "subject": subject,
            "testing": {"metamorphic": [item]},
        }
        instar.config("metamorphic", config, "-j1", code=code)


@pytest.mark.parametrize(
    ("flags", "n_rows"), [([], 2000), (["--rows", "100"], 100), (["--rows=0"], 3000), (["--thorough"], 3000)]
)
def test_a_large_table_is_sampled_by_class(instar, flags, n_rows):
    rows = [f"{row % 7},{'rare' if row % 1000 == 5 else 'ab'[row % 4 == 0]}\n" for row in range(3000)]
    (instar.folder / "table.csv").write_text("x,label\n" + "".join(rows))
    copy = 'cp "$0" seen.csv; sed "1d; s/.*/a/" "$1" > "$2"'
    chosen = ["--only", "rerun", "--skip", "learns", "--test", "train", "-j1"]
    instar(
        "check", "table.csv", *flags, *chosen, "--", "sh", "-c", copy, "{train}", "{test}", "{out}", code=0
    )
    counts = Counter(line.split(",")[1] for line in (instar.folder / "seen.csv").read_text().split()[1:])
    assert counts.total() == n_rows and counts["rare"] >= (3 if n_rows > 100 else 1)
    assert counts["b"] == pytest.approx(n_rows / 4, abs=2)


def test_what_the_budget_leaves_undone_is_no_pass(instar):
    result = check(instar, "Classifier", None, "--budget", "0.001", code=3)
    assert set(result.statuses) == {"INCONCLUSIVE"} and "The budget ran out before" in result.out
    assert all("the budget had run out" in outcome["detail"] for outcome in result.outcomes)
    assert "INCONCLUSIVE" not in check(instar, "Classifier", None, "--budget", "1000", code=0).statuses


PIPELINE = """
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

class Wiping(LogisticRegression):
    def decision_function(self, X):
        scores = super().decision_function(X)
        X[:] = 0
        return scores

def make():
    return make_pipeline(FunctionTransformer(lambda X: X.copy()), "passthrough", Wiping(max_iter=500))
"""


def test_a_last_step_may_change_the_features_that_its_labels_and_scores_share(instar):
    (instar.folder / "model.py").write_text(PIPELINE)
    result = instar("check", "iris", "--python", "model.py:make", "--only", "predict_twice", "-j1", code=0)
    assert by_relation(result)["predict_twice"]["status"] == "PASS"


SCORECARD = """
import numpy as np
import pandas as pd

class Scorecard:
    def is_high(self, X):
        return np.asarray((X["size"] > 0.5) | (X["region"] == "east"))

    def fit(self, X, y):
        if len(set(y)) > 2:
            raise ValueError("two classes only")
        self.low, self.high = sorted(set(y), key=lambda label: self.is_high(X)[y == label].mean())
        return self

    def predict(self, X):
        return np.where(self.is_high(X), self.high, self.low)
"""


def check_scorecard(instar, *flags, code):
    (instar.folder / "card.py").write_text(SCORECARD)
    flags = [*flags, "--only=pickle", "--skip=learns", "-j1"]
    return instar("check", write_table(instar.folder), "--python", "card.py:Scorecard", *flags, code=code)


def test_a_learner_may_refuse_more_classes_than_its_table_has(instar):
    names = ["split_other_classes", "duplicate_to_new_classes"]
    outcomes = by_relation(check_scorecard(instar, *(f"--only={name}" for name in names), "--strict", code=0))
    assert [outcomes[name]["detail"] for name in names] == ["the subject refuses such rows"] * 2
    check_scorecard(instar, f"--only={names[0]}", f"--require={names[0]}", code=1)


def test_one_warning_stands_for_the_relations_on_columns(instar):
    outcomes = by_relation(check_scorecard(instar, "--only=rename_values", "--only=affine", code=0))
    assert outcomes["rename_values"]["status"] == "WARN" and outcomes["affine"]["status"] == "SKIP"
    assert "Likewise: affine" in outcomes["rename_values"]["detail"]
