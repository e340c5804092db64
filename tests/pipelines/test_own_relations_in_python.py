"""instar.relation, as `instar.check` takes it."""

import datetime

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import instar as api

DAY = datetime.timedelta(days=1)


class Scorer:
    """A regressor of one row at a time, by a function of the test's."""

    def __init__(self, score):
        self.score = score

    def fit(self, X, y):
        self.level = float(np.mean(y))

    def predict(self, X):
        return self.level + np.asarray(self.score(X), float)


def check(model, X, y, *extra, only="own*", **options):
    return api.check(
        model, X, y, extra=extra, only=only, skip="learns", splits=2, jobs=1, task="regression", **options
    )


def mixed_frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "size": rng.normal(size=60).astype(np.float32),
            "count": pd.array([None, *range(59)], "Int64"),
            "seen": pd.date_range("2024-01-01", periods=60, tz="UTC"),
            "born": [datetime.date(2000, 1, 1) + 2 * day * DAY for day in range(60)],
            "floor": pd.Categorical(rng.choice([1, 2], 60)),
            "note": rng.choice([" a", "b "], 60),
        }
    )


def test_the_function_gets_the_callers_dtypes_and_the_model_its_very_values():
    X = mixed_frame()

    def change(rows, rng):
        assert rows.dtypes.equals(X.dtypes)
        return rows.assign(
            count=rows["count"] + 1,
            seen=rows["seen"] + DAY / 2,
            born=rows["born"] + DAY,
            floor=rows["floor"].astype(int) + 10,
            note=rows["note"].map({" a": "a", "b ": ""}),
        )

    def is_changed(rows):
        is_odd = np.array([(day - datetime.date(2000, 1, 1)).days % 2 == 1 for day in rows["born"]])
        return (
            (rows["seen"].dt.hour == 12)
            & is_odd
            & rows["floor"].isin([11, 12])
            & rows["note"].isin(["a", ""])
        )

    rises, falls = (
        api.relation(change, "non_decreasing", "own_rise"),
        api.relation(change, "non_increasing", "own_fall"),
    )
    rise, fall = check(Scorer(is_changed), X, X["size"], rises, {"relation": falls, "cases": 2}).outcomes
    assert (rise.status, fall.status) == ("PASS", "FAIL"), (rise.detail, fall.detail)
    assert "on 30 of 30 rows" in fall.detail
    assert fall.counterexample.followup.test["floor"].tolist() in ([11], [12])


@pytest.mark.parametrize("container", [np.asarray, scipy.sparse.csr_matrix])
def test_lambdas_on_an_array_get_names_and_compose(container):
    X = np.random.default_rng(0).normal(size=(40, 3))
    model = Scorer(lambda rows: rows @ np.array([1.0, 0, 0]))
    harmless = api.relation(lambda rows, rng: rows @ np.diag([1.0, 2, 2]))
    harmful = api.relation(lambda rows, rng: rows @ np.diag([2.0, 1, 1]))
    result = check(
        model, container(X), X[:, 0], harmless, harmful, {"compose": [harmless, "shuffle_rows"], "cases": 2}
    )
    assert [(each.relation, each.status) for each in result.outcomes] == [
        ("own_relation", "PASS"),
        ("own_relation_2", "FAIL"),
        ("own_relation+shuffle_rows", "PASS"),
    ]


def test_a_rounded_cell_is_no_change():
    from sklearn.linear_model import LinearRegression

    X = np.random.default_rng(0).normal(size=(41, 2)).astype(np.float32)
    X[::2, 0] = np.nan  # The median that fills them is no float32.
    result = check(LinearRegression(), X, X[:, 1], api.relation(lambda rows, rng: rows))
    assert (result.exit_code, result.outcomes[0].status) == (3, "SKIP")


def test_a_classifier_gets_the_callers_labels_back():
    from sklearn.naive_bayes import GaussianNB

    X = pd.DataFrame({"size": np.random.default_rng(0).normal(size=80)})
    y = (X["size"] > 0).rename("big")

    def own_flip(rows, labels, rng):
        assert (labels.name, labels.dtype) == ("big", bool)
        return rows, ~labels

    extra = [
        api.relation(own_flip, on="train"),
        api.relation(lambda X, y, rng: (X[::-1], y[::-1]), on="train"),
    ]
    result = api.check(GaussianNB(), X, y, extra=extra, only="own*", splits=2, jobs=1)
    assert [each.status for each in result.outcomes] == ["FAIL", "PASS"]


def test_a_trained_model_keeps_a_direction_and_is_not_trained_again():
    from sklearn.naive_bayes import GaussianNB

    X = pd.DataFrame({"size": np.linspace(-1, 1, 40)})
    model = GaussianNB().fit(X, np.where(X["size"] > 0, "big", "small"))
    extra = [
        api.relation(lambda X, rng: X + 0.1, "non_decreasing", label=label) for label in ("big", "small")
    ]
    extra.append(api.relation(lambda X, y, rng: (X[1:], y[1:]), on="train"))
    result = api.check(model, X, trained=True, extra=extra, only="own*", jobs=1)
    assert [each.status for each in result.outcomes] == ["PASS", "FAIL", "SKIP"]


@pytest.mark.parametrize(("weight", "status"), [(0, "PASS"), (1, "FAIL")])
def test_a_category_that_training_lacks_is_no_violation(weight, status):
    class Strict(Scorer):
        def predict(self, X):
            if not set(X["town"]) <= self.towns:
                raise ValueError("unknown town")
            return super().predict(X)

        def fit(self, X, y):
            self.towns = set(X["town"])
            super().fit(X, y)

    X = pd.DataFrame({"size": np.arange(80.0), "town": ["a", "b", "a"] * 20 + [f"t{i}" for i in range(20)]})
    model = Strict(lambda rows: rows["size"] + weight * (rows["town"] == "a"))
    moved = api.relation(lambda rows, rng: rows.assign(town=rng.permutation(rows["town"])))
    outcomes = check(model, X, X["size"], moved, api.invariant("town"), only=["own*", "invariant"]).outcomes
    assert outcomes[0].status == status
    assert (outcomes[1].status == "FAIL") == (status == "FAIL")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"change": "age"}, "needs a function"),
        ({"expect": "rises"}, "expect must be one of"),
        ({"on": "training"}, "on must be"),
        ({"on": "train"}, r"takes \(X, y, rng\)"),
        ({"label": "yes"}, "a label needs"),
        ({"name": "two\nlines"}, "one line of text"),
    ],
)
def test_wrong_arguments_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        api.relation(**{"change": lambda X, rng: X, **arguments})
