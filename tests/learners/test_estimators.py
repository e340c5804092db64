"""Real estimators, bare and in pipelines: what the adapter says of them, and the verdicts that follow."""

import os
import shutil
import struct
import subprocess

import numpy as np
import pytest
import sklearn
from support.classifiers import config
from support.programs import ROOT, need_peer

from instar.adapters.tabular import study as studying
from instar.adapters.tabular.adapter import answer_task
from instar.adapters.tabular.loading import make_maker
from instar.adapters.tabular.run import Subject
from instar.adapters.tabular.task import Column, Rows, Task
from instar.worker import protocol

TIE, UNCONVERGED, BY_TOLERANCE, NEARLY = 1, 2, 8, 16
SEED = 7
HEAD = """
import numpy as np
import sklearn
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

class Scores:
    "Each test row is its own scores."
    def fit(self, X, y): return self
    def predict(self, X): return [0] * len(X)

class Probabilities(Scores):
    def predict_proba(self, X): return X

class Margins(Scores):
    def decision_function(self, X): return X

class Contests(Margins):
    decision_function_shape, classes_, tol, n_iter_ = "ovr", [0, 1, 2], 1e-4, 1

class OwnRule(Pipeline):
    def predict(self, X): return super().predict(X)
"""
ROUTING = "sklearn.set_config(enable_metadata_routing=True)\n"
LINE = ([[0], [10], [20]], [0, 1, 2])


def write_model(folder, expression, preamble=""):
    (folder / "estimator.py").write_text(f"{HEAD}\n{preamble}model = {expression}\n")
    return f"{folder}/estimator.py:model"


def task(train, labels, test=(), weights=()):
    def rows(cells):
        return Rows(len(cells), memoryview(np.array(cells, float).ravel()))

    columns = [Column(f"x{index}", "numeric", ()) for index in range(len(train[0]))]
    return Task(("0", "1", "2"), columns, rows(train), rows(test), list(labels), list(weights))


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Loads a model in this process, as a worker would, and returns it with its description."""
    monkeypatch.syspath_prepend(tmp_path)  # Also undoes what loading adds to the path.
    monkeypatch.setattr(studying, "shed_overhead", lambda maker: None)

    def load(expression, data=LINE, preamble=""):
        subject = Subject(make_maker("python", write_model(tmp_path, expression, preamble), "{}", str(SEED)))
        return subject, studying.study(subject, task(*data), "", "classification", "list")

    with sklearn.config_context():
        yield load


def answers(subject, *parts):
    """The labels and the tie words."""
    return (
        np.frombuffer(answer_task(subject, task(*parts), "auto", "", "fresh")[0], np.uint32)
        .reshape(-1, 2)
        .T.tolist()
    )


def ties(study, expression, data, test):
    return answers(study(expression, data)[0], *data, test)[1]


def verdicts(instar, expression, *relations, preamble="", **keys):
    case = config({"python": write_model(instar.folder, expression, preamble)}, *relations, **keys)
    outcomes = instar.config("metamorphic", case, "--jobs=1", code=0).outcomes
    return [(each["relation"], each["status"], each["detail"]) for each in outcomes]


@pytest.mark.parametrize(
    ("estimator", "profile"), [("SVC()", "svm"), ("KNeighborsClassifier(3)", "knn")], ids=["svm", "knn"]
)
def test_a_pipeline_of_one_step_gets_the_bare_estimators_verdicts(instar_release, estimator, profile):
    keys = {"dataset": "iris", "profile": profile, "splits": 2}
    bare = verdicts(instar_release, estimator, **keys)
    wrapped = verdicts(instar_release, f"make_pipeline({estimator})", **keys)
    # The relations on inner models find one only in the pipeline.
    assert {each for each in bare if each[1] != "SKIP"} <= set(wrapped)


def test_earlier_steps_keep_a_pipeline_from_choosing_a_profile(instar_release):
    """A kNN must keep its answers when the columns move, but not behind a step that takes the first."""
    model = "make_pipeline(FunctionTransformer(lambda X: np.asarray(X)[:, :1]), KNeighborsClassifier())"
    assert "FAIL" not in [each[1] for each in verdicts(instar_release, model, dataset="iris", splits=2)]


@pytest.mark.parametrize(
    ("shape", "has_earlier_steps"),
    [
        ("{}", False),
        ("make_pipeline({})", False),
        ("make_pipeline('passthrough', make_pipeline({}))", False),
        ("make_pipeline(StandardScaler(), {})", True),
        ("make_pipeline(make_pipeline(StandardScaler(), {}))", True),
    ],
)
def test_the_description_is_of_the_final_estimator(study, shape, has_earlier_steps):
    description = study(shape.format("KNeighborsClassifier(np.int64(2))"))[1]
    assert description["class_name"] == "sklearn.neighbors.KNeighborsClassifier"
    assert description["settings"]["n_neighbors"] == 2 and "steps" not in description["settings"]
    assert description["changed_settings"] == ["n_neighbors"]
    assert description["has_earlier_steps"] is has_earlier_steps


def test_a_pipeline_with_its_own_predict_is_not_taken_for_its_last_step(study):
    assert study("OwnRule([('svc', SVC())])")[1]["class_name"] == "estimator.OwnRule"


def test_class_weights_of_earlier_steps_stay_in_the_settings(study):
    preamble = "from sklearn.feature_selection import SelectFromModel\n"
    model = "make_pipeline(SelectFromModel(RidgeClassifier(class_weight={0: 2})), SVC())"
    settings = study(model, preamble=preamble)[1]["settings"]
    assert {name: value for name, value in settings.items() if name.endswith("class_weight")} == {
        "class_weight": None,
        "selectfrommodel__estimator__class_weight": "{0: 2}",
    }


def test_categorical_bayes_in_a_pipeline_knows_every_value(study):
    subject = study("make_pipeline(CategoricalNB())")[0]
    assert answers(subject, [[0], [0]], [1, 1], [[20]])[0] == [1]


@pytest.mark.parametrize(
    ("expression", "changed"),
    [
        ("SVC", []),
        ("SVC(C=1, gamma=0.5)", ["gamma"]),
        (f"SVC(random_state={SEED})", ["random_state"]),
        ("lambda random_state=None: make_pipeline(SVC(random_state=random_state))", []),
        ("make_pipeline(StandardScaler(with_mean=False), DecisionTreeClassifier())", []),
        ("BaggingClassifier(SVC(C=2), max_features=1)", ["estimator", "max_features"]),
        ("__import__('xgboost').XGBClassifier()", []),
        ("__import__('xgboost').XGBClassifier(max_depth=2, eta=0.1)", ["eta", "max_depth"]),
        ("__import__('lightgbm').LGBMClassifier(data_sample_strategy='goss')", ["data_sample_strategy"]),
        ("Probabilities", []),
        ("Probabilities()", None),
    ],
)
def test_changed_settings_are_those_that_the_user_changed(study, expression, changed):
    assert study(expression)[1].get("changed_settings") == changed


WRAPPERS = ["{}", "make_pipeline({})", "make_pipeline(FunctionTransformer(), make_pipeline({}))"]


@pytest.mark.parametrize("shape", WRAPPERS)
def test_an_svms_contests_and_tolerance_are_seen_through_a_pipeline(study, shape):
    found = ties(study, shape.format("SVC(kernel='linear')"), LINE, [[1], [15], [15.05], [15.15], [16]])
    assert found == [0, TIE, TIE | BY_TOLERANCE, NEARLY, 0]


@pytest.mark.filterwarnings("ignore:lbfgs failed")
@pytest.mark.parametrize("shape", WRAPPERS)
def test_a_solver_that_stopped_early_is_seen_through_a_pipeline(study, shape):
    assert ties(study, shape.format("LogisticRegression(max_iter=1)"), LINE, [[20]])[0] & UNCONVERGED


@pytest.mark.parametrize(
    ("weights", "labels", "expected"),
    [
        ("uniform", [0, 1, 0, 1, 2], TIE | BY_TOLERANCE),
        ("uniform", [0, 0, 1, 2, 2], 0),  # Two of the three votes are certain.
        ("uniform", [0, 1, 1, 1, 2], 0),  # The rows at equal distances agree.
        ("uniform", [0, 1, 2, 2, 2], TIE),  # The vote itself is tied.
        ("distance", [0, 1, 0, 1, 2], 0),  # The nearest row outweighs the others.
    ],
)
def test_equal_distances_are_found_after_the_earlier_steps(study, weights, labels, expected):
    """The third and fourth rows are equally near only once the second column is dropped."""
    first_column = "FunctionTransformer(lambda X: np.asarray(X)[:, :1])"
    model = f"make_pipeline({first_column}, KNeighborsClassifier(3, weights='{weights}'))"
    train = [[0.1, 0], [2, 0], [3, 0], [-3, 50], [9, 0]]
    assert ties(study, model, (train, labels), [[0, 0]]) == [expected]


def test_equal_distances_are_found_however_many_there_are(study):
    model = "make_pipeline(StandardScaler(), KNeighborsClassifier(1))"
    data = ([[1]] * 40 + [[5]], [0] * 39 + [1, 2])
    assert ties(study, model, data, [[0], [5]]) == [TIE | BY_TOLERANCE, 0]


@pytest.mark.parametrize(
    ("model", "scores", "expected"),
    [
        ("Probabilities", [0.5, 0.5], TIE),
        ("Probabilities", [0.504, 0.496], NEARLY),
        ("Probabilities", [0.51, 0.49], 0),
        ("Probabilities", [0, 0], 0),
        ("Probabilities", [np.nan, np.nan], 0),
        ("type('Solver', (Probabilities,), {'tol': 1e-4, 'n_iter_': 1})", [0.504, 0.496], TIE | BY_TOLERANCE),
        ("Margins", [0.3, 0.305], NEARLY),
        ("Margins", [300, 302], NEARLY),
        ("Margins", [300, 310], 0),
        ("Margins", [np.inf, 0], 0),
        ("Contests", [0, 0, 0], TIE),
        ("Contests", [1, -1, 1], TIE | BY_TOLERANCE),  # Each class wins once.
        ("Contests", [0.005, 1, 1], TIE | BY_TOLERANCE),
        ("Contests", [0.015, 1, 1], NEARLY),
        ("Contests", [1, 1, 0], NEARLY),
        ("Contests", [1, 1, 1], 0),
    ],
)
def test_the_tie_word_tells_equal_scores_from_close_ones(study, model, scores, expected):
    assert ties(study, model, ([[1] * len(scores)] * 3, [0, 1, 2]), [scores]) == [expected]


def weka_request(words, *blocks):
    parts = ["".join(f"{word}\0" for word in words).encode(), *blocks]
    message = b"".join(struct.pack("Q", len(part)) + part for part in parts)
    return struct.pack("<Q", len(message)) + message


def test_weka_marks_ties_and_near_ties(tmp_path):
    jar = "/usr/share/java/weka.jar"
    need_peer(os.path.exists(jar), "Weka")
    requests = weka_request(["load", "weka.classifiers.rules.ZeroR"])
    for weight in (1000, 1005, 1100):
        train = [struct.pack("2d", 0, 0), struct.pack("2I", 0, 1), struct.pack("2d", 1000, weight)]
        test = [struct.pack("Q", 1), struct.pack("d", 0)]
        requests += weka_request(["fit", "text"], b"a\0b\0", *train, *test, b"x\0numeric\0")
    (tmp_path / "requests").write_bytes(requests)
    java = ["java", "-cp", jar, ROOT / "adapters/WekaLearner.java"]
    subprocess.run(["sh", "-c", '"$@" 3<requests 4>replies', "sh", *java], cwd=tmp_path, check=True)
    _, *fitted = map(protocol.decode, protocol.split_blocks((tmp_path / "replies").read_bytes()))
    assert [reply.blocks[0].cast("I")[1] for reply in fitted] == [TIE, NEARLY, 0]


@pytest.mark.parametrize(("entry", "is_appended"), [("newer.jar", False), ("own_classes", True)])
def test_debians_weka_is_added_only_to_a_class_path_without_one(instar, tmp_path, entry, is_appended):
    jar = "/usr/share/java/weka.jar"
    need_peer(os.path.exists(jar), "Weka")
    (tmp_path / "newer.jar").symlink_to(jar)
    only_the_probe = f'[ "$4" = weka.core.Version ] && exec {shutil.which("java")} "$@"'
    (tmp_path / "java").write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/seen"\n{only_the_probe}\n')
    (tmp_path / "java").chmod(0o755)
    instar("check", "iris", "--weka", "a.B", code=3, CLASSPATH=entry, PATH=tmp_path)
    assert f"-cp {entry}{f':{jar}' * is_appended} /" in (tmp_path / "seen").read_text()


TREE = "DecisionTreeClassifier()"


@pytest.mark.parametrize("preamble", ["", ROUTING], ids=["prefixes", "routing"])
@pytest.mark.parametrize(
    "model",
    [
        TREE,
        f"make_pipeline({TREE})",
        f"make_pipeline(StandardScaler(), 'passthrough', make_pipeline(StandardScaler(), {TREE}))",
        f"make_pipeline(BaggingClassifier({TREE}, n_estimators=25))",
    ],
)
def test_weights_reach_the_final_estimator(study, model, preamble):
    subject, description = study(model, preamble=preamble)
    assert description["takes_weights"]
    assert answers(subject, [[0], [0], [0]], [0, 0, 1], [[0]], [1, 1, 5])[0] == [1]


@pytest.mark.parametrize(
    ("model", "takes_weights"),
    [
        (f"make_pipeline({TREE}.set_fit_request(sample_weight='other_name'))", True),
        (f"make_pipeline(StandardScaler().set_fit_request(sample_weight=False), {TREE})", False),
        ("make_pipeline(StandardScaler(), KNeighborsClassifier(1))", False),
        ("make_pipeline(NoRouting())", False),
        ("make_pipeline(AdaBoostClassifier())", False),
        ("AdaBoostClassifier()", False),
    ],
)
def test_routing_gives_weights_to_every_step_or_to_none(study, model, takes_weights):
    preamble = ROUTING + "class NoRouting(Scores):\n    def fit(self, X, y, sample_weight=None): pass\n"
    subject, description = study(model, preamble=preamble)
    assert description["takes_weights"] is takes_weights
    if takes_weights:
        assert answers(subject, [[0], [0], [0]], [0, 0, 1], [[0]], [1, 1, 5])[0] == [1]


def test_metadata_routing_changes_no_verdict(instar_release):
    model = "make_pipeline(StandardScaler(), LogisticRegression(C=0.01))"
    relations, keys = ("zero_weight", "weights_as_repeats"), {"dataset": "iris", "profile": "logistic"}
    routed = verdicts(instar_release, model, *relations, preamble=ROUTING, **keys)
    assert routed == verdicts(instar_release, model, *relations, **keys)
    assert [each[1] for each in routed] == ["PASS", "PASS"]
