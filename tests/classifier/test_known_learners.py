"""Real defects of scikit-learn and Weka are found, and their ties are not taken for defects."""

import os
import sys
from pathlib import Path

from support.classifiers import by_relation, config, saved_rows, with_status
from support.programs import ROOT, need_peer

BLOBS = Path(__file__).parent / "blobs"


def check(instar, estimator, data, *relations, code, **params):
    subject = {"sklearn": f"sklearn.{estimator}", "params": params}
    return instar.config("metamorphic", config(subject, *relations, dataset=data), "--jobs=1", code=code)


def test_lda_is_thrown_by_a_constant_column(instar_release):
    estimator = "discriminant_analysis.LinearDiscriminantAnalysis"
    result = check(instar_release, estimator, BLOBS / "lda_constant_column.csv", "MR-1", "MR-2", code=1)
    assert result.statuses == ["FAIL", "PASS"]
    instar_release("replay", result.outcomes[0]["evidence"]["counterexample"], code=1)


def test_svc_is_thrown_by_a_class_without_weight(instar_release):
    data = BLOBS / "svc_zero_weight_class.csv"
    result = check(instar_release, "svm.SVC", data, "zero_weight", "MR-1", "MR-4", code=1, kernel="linear")
    assert result.statuses == ["FAIL", "PASS", "PASS"]
    assert "with weight 0" in result.out


def test_a_linear_svc_is_spared_the_numbers_that_stall_it(instar_release):
    plan = [
        "check",
        "iris",
        "--sklearn=sklearn.svm.SVC",
        "--param=kernel=linear",
        "--only=*a*e",
        "--timeout=20",
    ]
    relations = set(by_relation(instar_release(*plan, code=0)))
    assert "add_constant_attribute" in relations and not relations & {"scale", "affine"}


def test_svc_promises_less_when_gamma_follows_the_data(instar_release):
    (outcome,) = check(instar_release, "svm.SVC", "iris", "MR-1", code=0).outcomes
    assert "gamma is not fixed" in outcome["detail"]


def test_a_solver_that_stops_short_is_held_only_to_its_own_model(instar_release):
    relations = [{"relation": name, "cases": 3} for name in ("test_subset", "MR-1")]
    result = check(instar_release, "linear_model.LogisticRegression", "iris", *relations, code=0, max_iter=5)
    assert result.statuses == ["PASS", "INCONCLUSIVE"]
    assert "raise max_iter" in result.out


def test_logistic_regression_is_not_compared_with_its_binary_form(instar_release):
    result = check(instar_release, "linear_model.LogisticRegression", "lenses", "zero_weight", code=0)
    assert result.statuses == ["PASS"]


def test_tied_votes_of_neighbors_are_counted_apart(instar_release):
    data = BLOBS / "knn_label_order.csv"
    result = check(instar_release, "neighbors.KNeighborsClassifier", data, "MR-4", code=0, n_neighbors=4)
    assert result.statuses == ["PASS"]
    assert result.outcomes[0]["evidence"]["ties"] > 0


def test_neighbors_need_not_keep_scale_beside_nominal_columns(instar_release):
    rows = [f"{i**1.5 % 7:.3f},{'ab'[i % 2]},{'xy'[(i % 2) ^ (i % 7 == 0)]}" for i in range(60)]
    (instar_release.folder / "mixed.csv").write_text("\n".join(["size,kind,label", *rows]))
    result = check(
        instar_release, "neighbors.KNeighborsClassifier", "mixed.csv", "scale", code=0, n_neighbors=1
    )
    assert result.statuses == ["WARN"] and "the nominal ones cannot" in result.out


def test_tied_splits_of_a_tree_are_advisory(instar_release):
    result = check(instar_release, "tree.DecisionTreeClassifier", BLOBS / "tree_column_order.csv", code=0)
    assert result.report["profile"] == "cart"
    assert "a tie between splits" in by_relation(result)["permute_attributes"]["detail"]


def test_a_variance_floor_is_a_warn(instar_release):
    result = check(
        instar_release, "naive_bayes.GaussianNB", BLOBS / "svc_zero_weight_class.csv", "affine", code=0
    )
    assert "only extreme numbers" in result.outcomes[0]["detail"]


def test_missing_numbers_are_filled_once_and_cause_no_violation(instar_release, tmp_path):
    lines = (ROOT / "data/iris.csv").read_text().splitlines()
    holed = [line[line.index(",") :] if number % 5 == 4 else line for number, line in enumerate(lines)]
    (tmp_path / "holes.csv").write_text("\n".join(holed))
    result = check(instar_release, "naive_bayes.GaussianNB", "holes.csv", "MR-5", "duplicate_class", code=0)
    assert with_status(result, "PASS") == {"remove_class", "duplicate_class"}
    assert "median" in result.out


def test_wekas_ibk_depends_on_earlier_test_rows(instar_release):
    need_peer(os.path.exists("/usr/share/java/weka.jar"), "Weka")
    data = BLOBS / "knn_label_order.csv"
    listed = config({"weka": "weka.classifiers.lazy.IBk"}, "test_subset", "shuffle_rows", dataset=data)
    result = instar_release.config("metamorphic", listed, "--jobs=1", code=1)
    assert result.statuses == ["FAIL", "PASS"]
    assert len(saved_rows(result, result.outcomes[0], "source_test")) == 2


def test_every_step_of_a_pipeline_gets_the_weights(instar_release, tmp_path):
    (tmp_path / "model.py").write_text(
        "from sklearn import linear_model, pipeline, preprocessing\n"
        "classifier = linear_model.LogisticRegression(C=0.01)\n"
        "model = pipeline.make_pipeline(preprocessing.StandardScaler(), classifier)\n"
    )
    case = config({"python": "model.py:model"}, "zero_weight", dataset="iris", profile="logistic")
    assert instar_release.config("metamorphic", case, "--jobs=1", code=0).statuses == ["PASS"]


WIDE_VOTE = """
import csv, sys

class Model:
    def __init__(self, k=14):
        self.k = k

    def fit(self, X, y):
        self.rows = list(zip(map(list, X), y))

    def predict(self, X):
        nearest = (sorted(self.rows, key=lambda row: abs(row[0][0] - x[0]))[: self.k] for x in X)
        votes = ([y for _, y in rows] for rows in nearest)
        return [max(sorted(set(vote)), key=vote.count) for vote in votes]

if __name__ == "__main__":
    train, test = (list(csv.reader(open(path)))[1:] for path in sys.argv[1:3])
    model = Model()
    model.fit([[float(x)] for x, _ in train], [y for _, y in train])
    print(*model.predict([[float(x)] for (x,) in test]), sep="\\n", file=open(sys.argv[3], "w"))
"""


def test_k_comes_from_a_classs_default_or_is_declared_for_a_command(instar, tmp_path):
    (tmp_path / "model.py").write_text(WIDE_VOTE)
    # Up to the ninth neighbour one class leads, and at the fourteenth the other has drawn level.
    (tmp_path / "train.csv").write_text("x,y\n" + "".join(f"{x},{'ab'[x > 7]}\n" for x in range(1, 21)))
    (tmp_path / "test.csv").write_text("x,y\n0.1,a\n30,b\n")
    command = {"command": [sys.executable, "-S", "model.py", "{train}", "{test}", "{out}"]}

    def check_votes(subject):
        relation = {"relation": "permute_labels", "cases": 1, "required": False}  # A FAIL would be shrunk.
        case = config(subject, relation, dataset="train.csv", test="test.csv", profile="knn")
        return instar.config("metamorphic", case, code=0)

    assert check_votes({"python": "model.py:Model"}).outcomes[0]["evidence"]["ties"] == 1
    assert check_votes({**command, "params": {"k": 14}}).outcomes[0]["evidence"]["ties"] == 1
    undeclared = check_votes(command)
    assert undeclared.statuses == ["WARN"] and "Give it as the subject's param k" in undeclared.out
