"""Regressors, transformers and trained models, as commands, Weka classes and scikit-learn estimators."""

import shutil
import subprocess
import sys

import pytest
from support.classifiers import by_relation, with_status
from support.pipelines import write_table
from support.programs import need_peer

# The mean target, or the shares of the labels, among the rows whose size has the same sign.
COMMAND = """
import csv, sys
kind, train, test, out = sys.argv[1:5]
rows, asked = (list(csv.reader(open(path)))[1:] for path in (train, test))
labels, answers, shares = sorted({row[-1] for row in rows}, reverse=True), [], []
for row in asked:
    alike = [other[-1] for other in rows if (float(other[0]) > 0) == (float(row[0]) > 0)] or labels
    shares.append([alike.count(label) / len(alike) for label in labels])
    if kind == "mean":
        answers.append([sum(map(float, alike)) / len(alike)])
    elif kind == "centred":
        answers.append([float(row[0]) - sum(float(other[0]) for other in asked) / len(asked), 1])
    else:
        answers.append([max(labels, key=alike.count)])
csv.writer(open(out, "w")).writerows(answers)
if sys.argv[5:]:
    csv.writer(open(sys.argv[5], "w")).writerows([sorted(labels) if kind == "mixed_up" else labels, *shares])
"""
SAVE = """
import joblib, pandas, sklearn.linear_model as linear
table = pandas.read_csv("table.csv").dropna()
X = table[["size", "age"]]
X.to_csv("features.csv", index=False)
table.drop(columns="region").to_csv("labelled.csv", index=False)
joblib.dump(linear.LogisticRegression().fit(X, table.outcome), "model.joblib")
"""
PIPELINES = """
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

scaled = make_pipeline(StandardScaler(), LogisticRegression())
searched = GridSearchCV(scaled, {"logisticregression__C": [1]}, cv=2)
own_step = make_pipeline(FunctionTransformer(lambda X: X.iloc[:, :4]), scaled)

class Renamed(LogisticRegression):
    pass
"""


def command(instar, kind, labels, *flags, code, more=()):
    (instar.folder / "learner.py").write_text(COMMAND)
    words = [sys.executable, "-S", "learner.py", kind, "{train}", "{test}", "{out}", *more]
    return instar("check", write_table(instar.folder, labels, 120), *flags, "--", *words, code=code)


def test_a_command_that_predicts_values_is_a_regressor(instar):
    result = command(instar, "mean", "value", code=0)
    assert with_status(result, "PASS") >= {"batch", "learns", "level", "shuffle_rows"}
    skill = result.report["skill"]
    assert skill["metric"] == "rmse" and skill["value"] < skill["baseline"]
    assert "classes in" not in result.out


def test_a_transforming_command_needs_no_label(instar):
    result = command(instar, "centred", "two", "--task", "transform", "--only", "batch", code=1)
    assert result.report["setup"]["settings"]["columns"] == 4
    instar("replay", result.outcomes[0]["evidence"]["counterexample"], code=1)


@pytest.mark.parametrize(("kind", "code"), [("shares", 0), ("mixed_up", 1)])
def test_a_command_may_give_probabilities(instar, kind, code):
    command(instar, kind, "two", "--only", "probabilities", code=code, more=["{probabilities}"])


@pytest.mark.parametrize(
    ("text", "cause"), [("1\n", "short answer"), ("1,2\n3\n", "equally long"), ("a\n" * 30, "no number")]
)
def test_garbled_numbers_are_an_error(instar, text, cause):
    (instar.folder / "answer").write_text(text)
    table = write_table(instar.folder, "value", 120)
    assert cause in instar("check", table, "--task", "regression", "--", "cp", "answer", "{out}", code=3).out


def test_weka_regresses(instar):
    need_peer(shutil.which("java"), "Java")
    subject = ["--weka", "weka.classifiers.functions.LinearRegression", "-j1"]
    result = instar("check", write_table(instar.folder, "value"), *subject, code=0)
    assert with_status(result, "PASS") >= {"learns", "level", "batch"}
    assert "not all numbers" in instar("check", "iris", *subject, code=2).err


@pytest.mark.parametrize("table", ["features.csv", "labelled.csv"])
def test_a_trained_model_is_never_fitted(instar, table):
    write_table(instar.folder)
    subprocess.run([sys.executable, "-c", SAVE], cwd=instar.folder, check=True)
    result = instar("check", table, "--trained", "model.joblib", "--increasing", "age:yes", "-j1", code=0)
    assert with_status(result, "PASS") >= {"batch", "pickle", "probabilities", "monotonic"}
    assert result.report["cost"]["runs"] <= 1 and "shuffle_rows" not in by_relation(result)
    assert "Whether the subject learns was not judged" in result.out


def test_a_file_that_is_no_model_is_refused(instar):
    assert (
        "no model that joblib or pickle can load"
        in instar("check", "iris", "--trained", sys.executable, code=2).err
    )


@pytest.mark.parametrize(
    ("name", "profile", "required"),
    [
        ("scaled", "logistic", {"shuffle_rows"}),
        ("Renamed", "logistic", {"shuffle_rows", "add_constant_attribute"}),
        ("searched", "logistic", set()),
        ("own_step", None, set()),
    ],
)
def test_profiles_see_through_what_is_known(instar, name, profile, required):
    (instar.folder / "model.py").write_text(PIPELINES)
    chosen = ["--only", "shuffle_rows", "--only", "MR-1", "--skip", "learns", "-j1"]
    result = instar("check", "iris", "--python", f"model.py:{name}", *chosen, code=0)
    assert result.report["profile"] == profile
    assert {each["relation"] for each in result.outcomes if each["evidence"]["required"]} == required
    assert ("drops or refuses a new column" in str(result.outcomes)) == (name == "own_step")


def test_dates_and_free_text_are_not_exchanged(instar):
    rows = [f"2024-01-{1 + row % 28:02},word {row} of a text,{'ab'[row % 2]}\n" for row in range(40)]
    (instar.folder / "table.csv").write_text("day,note,label\n" + "".join(rows))
    config = {"dataset": "table.csv", "subject": {"builtin": "id3"}, "profile": "cart"}
    result = instar.config("metamorphic", {**config, "testing": {"metamorphic": ["rename_values"]}}, code=3)
    assert "the steps changed nothing" in result.out


@pytest.mark.parametrize("task", [[], ["--task", "regression"]])
def test_a_target_that_is_no_number_is_named(instar, task):
    rows = "".join(f"{row};{row},5\n" for row in range(30))
    (instar.folder / "table.csv").write_text(f"x;y\n{rows}30;NA\n")
    check = ["check", "table.csv", "--sklearn", "sklearn.linear_model.Ridge", *task, "--only", "level", "-j1"]
    assert "'NA'" in instar(*check, code=2).err
    assert instar(*check, "--missing", "NA", code=0).report["skill"]["value"] < 1
