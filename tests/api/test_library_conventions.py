"""What transformers, detectors and wrappers rightly do, each beside the fault that looks like it."""

import numpy as np
import pandas as pd
import pytest

import instar

y = np.arange(90) % 3
X = np.random.default_rng(0).normal(size=(90, 3)) + 3 * np.eye(3)[y]
FRAME = pd.DataFrame(X, columns=["a", "b", "c"])


def statuses(model, X, y=None, **options):
    return {each.relation: each.status for each in instar.check(model, X, y, jobs=1, **options).outcomes}


class Centres:
    """Its fit takes no target, and its get_params raises, as scikit-learn's does on a renamed argument."""

    def fit(self, X):
        self.mean = X["a"].mean()
        return self

    def transform(self, X):
        return X.assign(a=X["a"] - self.mean)

    def get_params(self):
        return {"centre": self.centre}

    def set_params(self):
        return self


class MisnamesColumns(Centres):
    def transform(self, X):
        return super().transform(X).set_axis(["c", "b", "a"], axis=1)


class DropsRows(Centres):
    def transform(self, X):
        return super().transform(X[X["b"] < 3])


class Trims(DropsRows):
    def transform_x_y(self, X, y):
        kept = self.transform(X)
        return kept, y[kept.index]


class TrimsEachBatch(Trims):
    def transform(self, X):
        return X[X["b"] < X["b"].max()]


def test_a_transformer_may_keep_the_order_of_its_columns_and_drop_rows_if_it_says_so():
    assert set(statuses(Trims, FRAME, y, only=["column_order", "batch", "inputs_unchanged"]).values()) == {
        "PASS"
    }


@pytest.mark.parametrize(
    ("model", "relation", "status"),
    [
        (MisnamesColumns, "column_order", "FAIL"),
        (TrimsEachBatch, "batch", "FAIL"),
        (DropsRows, "batch", "ERROR"),
    ],
)
def test_a_transformer_that_mixes_up_columns_or_loses_rows_does_not_pass(model, relation, status):
    assert statuses(model, FRAME, y, only=relation) == {relation: status}


class FarFromTheMean:
    _estimator_type = "outlier_detector"

    def fit(self, X, y=None):
        self.mean = X.mean(axis=0)
        return self

    def decision_function(self, X):
        return ((X - self.mean) ** 2).sum(axis=1)

    def predict(self, X):
        return np.where(((X - self.mean) ** 2).sum(axis=1) > 12, -1, 1)


class ScoresWithinTheBatch(FarFromTheMean):
    def decision_function(self, X):
        return super().decision_function(X) / len(X)


class FlagsWithinTheBatch(FarFromTheMean):
    def predict(self, X):
        return np.where(X[:, 0] > X[:, 0].mean(), -1, 1)


@pytest.mark.parametrize("labels", [y, None])
def test_an_outlier_detector_need_not_predict_the_labels(labels):
    assert instar.check(FarFromTheMean(), X, labels, jobs=1, skip="new_process").exit_code == 0


@pytest.mark.parametrize("model", [ScoresWithinTheBatch, FlagsWithinTheBatch])
def test_both_the_flags_and_the_scores_of_a_detector_are_compared(model):
    assert statuses(model(), X, only="batch") == {"batch": "FAIL"}


def test_a_column_that_is_added_among_category_columns_is_one_too():
    from lightgbm import LGBMClassifier

    frame = FRAME.assign(kind=pd.Categorical(np.array(["x", "y", "z"])[y]))[["kind", "a"]]
    model = LGBMClassifier(n_estimators=2, min_child_samples=5, verbose=-1)
    assert statuses(model, frame, y, only="duplicate_attribute", splits=2) == {"duplicate_attribute": "PASS"}


def test_boosted_splits_on_sets_of_categories_may_follow_the_order_of_the_labels():
    from sklearn.ensemble import HistGradientBoostingClassifier

    kinds = np.random.default_rng(0).choice(list("uvwxyz"), len(y))
    model = HistGradientBoostingClassifier(max_iter=2)
    for frame, is_required in ((FRAME.assign(kind=pd.Categorical(kinds)), False), (FRAME, True)):
        result = instar.check(model, frame, y > 0, only="permute_labels", skip="learns", splits=1, jobs=1)
        assert result.report["outcomes"][0]["evidence"]["required"] == is_required


def test_a_solver_may_stop_by_its_whole_batch_but_excuses_no_other_step():
    from sklearn.compose import make_column_transformer
    from sklearn.decomposition import NMF
    from sklearn.preprocessing import FunctionTransformer

    solver = NMF(2, tol=1e-3), [0, 1, 2]
    slightly_centred = FunctionTransformer(lambda X: X - X.mean() / 100), [0]
    for steps, status in (([solver], "PASS"), ([solver, slightly_centred], "FAIL")):
        assert statuses(make_column_transformer(*steps), X + 5, only="test_subset") == {"test_subset": status}
