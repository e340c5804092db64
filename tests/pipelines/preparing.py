"""Correct ways to prepare rows and classes, into which `fault` plants one fault or one unusual design."""

import numpy as np
import pandas as pd
from models import Features, LeastSquares


def softmax(scores):
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return raised / raised.sum(axis=1, keepdims=True)


class Prepared:
    def __init__(self, fault=None):
        self.fault = fault

    def rows(self, X):
        return self.features.transform(X)

    def study(self, rows, y):
        pass

    def fit(self, X, y):
        self.features = Features().fit(X)
        self.study(self.features.transform(X), y)
        self.model = LeastSquares().fit(self.rows(X), y)
        return self

    def predict(self, X):
        return self.model.predict(self.rows(X))


class Flags(Prepared):
    def rows(self, X):
        filled = X["age"].fillna(40)
        flags = {
            "asks_pandas_late": lambda: filled.isna(),
            "asks_numpy_late": lambda: np.isnan(filled.to_numpy()),
            "flags_unknown_regions": lambda: X["region"].map({"east": 1, "north": 2, "west": 3}).isna(),
        }.get(self.fault, X["age"].isna)()
        return np.c_[self.features.transform(X), flags]


class Copies(Prepared):
    def study(self, rows, y):
        from sklearn.preprocessing import MinMaxScaler

        self.scaler = MinMaxScaler(copy=self.fault != "scales_in_place").fit(rows)

    def rows(self, X):
        X = X.fillna({"age": 40})
        if self.fault == "clips_a_copy":
            X["size"].clip(-1, 1)
        if self.fault == "divides_a_copy":
            X[["size"]].sub(1).div(2)
        if self.fault == "replaces_in_place":
            X.replace({"age": {20: 21}}, inplace=True)
        rows = self.features.transform(X)
        if self.fault in ("scales_a_copy", "scales_in_place", "tries_the_scaler"):
            self.scaler.transform(rows)
        return rows if self.fault in ("scales_a_copy", "scales_in_place") else self.scaler.transform(rows)


class Cycle(Prepared):
    def rows(self, X):
        age = X["age"].fillna(40).to_numpy()
        angle = 2 * np.pi * age / (1 if self.fault == "has_no_period" else 100)
        made = np.maximum(age - 65, 0) if self.fault == "counts_years_retired" else np.cos(angle)
        return np.c_[X["size"], made, np.ones(len(X))]


class Selected(Prepared):
    def study(self, rows, y):
        signed = np.corrcoef(rows.T, y)[-1, :-1]
        order = np.argsort(
            {"ranks_by_sign": -signed, "sorts_upwards": abs(signed)}.get(self.fault, -abs(signed))
        )
        guarded = np.flatnonzero(abs(signed) < 0.9)
        self.kept = guarded if self.fault == "guards_against_leaks" else np.sort(order[:4])

    def rows(self, X):
        return self.features.transform(X)[:, self.kept]


class Pruned(Prepared):
    def study(self, rows, y):
        is_twin = abs(np.corrcoef(rows.T) - np.eye(rows.shape[1])) > 0.95
        self.kept = ~(is_twin if self.fault == "drops_both" else np.tril(is_twin)).any(axis=1)

    def rows(self, X):
        rows = self.features.transform(X)
        return np.c_[rows[:, 0] - rows[:, 1]] if self.fault == "takes_a_difference" else rows[:, self.kept]


class Lookup(Prepared):
    """It learns only by heart, so it has no skill on new rows to lose."""

    def fit(self, X, y):
        self.known = dict(zip(X["size"], y))
        return self

    def predict(self, X):
        return X["size"].map(self.known).astype(float).fillna(50).to_numpy() + 0.001


class Trimmed(Prepared):
    def fit(self, X, y, sample_weight=None):
        self.features, y = Features().fit(X), np.asarray(y)
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight)
        kept = y > np.quantile(y, 0.02)
        weights = weights[: kept.sum()] if self.fault == "cuts_weights_to_length" else weights[kept]
        self.model = LeastSquares().fit(self.rows(X)[kept], y[kept], weights)
        return self


class Neighbours(Prepared):
    def fit(self, X, y):
        self.features, self.y = Features().fit(X), np.asarray(y)
        self.known = self.rows(X)
        return self

    def predict(self, X):
        distances = np.linalg.norm(self.rows(X)[:, None] - self.known, axis=2)
        if self.fault == "leaves_the_row_out":
            distances[distances == 0] = np.inf
        nearest = np.argsort(distances, axis=1, kind="stable")[:, :9]
        weights = np.take_along_axis(distances, nearest, 1) + 1e-9
        return np.average(self.y[nearest], 1, weights if self.fault == "weighs_by_distance" else 1 / weights)


class Classifier(Prepared):
    def fit(self, X, y):
        self.features = Features().fit(X)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.train(self.rows(X), codes)
        return self

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class Centroids(Classifier):
    def train(self, rows, codes):
        self.centres = np.array([rows[codes == code].mean(axis=0) for code in np.unique(codes)])
        shares = np.bincount(codes) / len(codes)
        self.priors = {
            "adds_the_shares": shares,
            "starts_from_the_rate": shares * [0, 1],
            "tempers_the_priors": 0.433 * np.log(shares),  # At 4 to 1, just what the shares themselves give.
        }.get(self.fault, np.log(shares))

    def predict_proba(self, X):
        return softmax(self.priors - ((self.rows(X)[:, None] - self.centres) ** 2).sum(axis=2))


class Filled(Classifier):
    def fit(self, X, y):
        groups = y if self.fault else np.zeros(len(y))
        return super().fit(X.fillna({"age": X["age"].groupby(groups).transform("mean")}), y)

    def train(self, rows, codes):
        from sklearn.linear_model import LogisticRegression
        from sklearn.naive_bayes import GaussianNB

        self.model = (GaussianNB if self.fault == "fills_for_naive_bayes" else LogisticRegression)().fit(
            rows, codes
        )

    def predict_proba(self, X):
        return self.model.predict_proba(self.rows(X))


class Votes(Classifier):
    def train(self, rows, codes):
        if self.fault == "refuses_sorted_rows" and (np.diff(codes) <= 0).all():
            raise ValueError("shuffle the rows first")
        seen, self.order = pd.factorize(codes)
        self.members = [LeastSquares().fit(rows, np.eye(2)[each]) for each in (codes, seen)]

    def predict_proba(self, X):
        first, second = (softmax(5 * each.predict(self.rows(X))) for each in self.members)
        return 0.7 * first + 0.3 * (
            second if self.fault == "adds_by_position" else second[:, np.argsort(self.order)]
        )


class Undersampled(Classifier):
    def train(self, rows, codes):
        kept = (codes == 1) | (np.cumsum(codes == 0) % 2 == 0)
        self.model = LeastSquares().fit(rows[kept], 4 * codes[kept] - 2)

    def predict_proba(self, X):
        shift = {"divides_by_the_rate": np.log(2), "adds_a_cost": np.log(5)}.get(self.fault, np.log(0.5))
        return softmax(np.c_[np.zeros(len(X)), self.model.predict(self.rows(X)) + shift])
