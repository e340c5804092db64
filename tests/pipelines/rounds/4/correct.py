"""Tabular models of unusual but legitimate design."""

import zlib

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from xgboost import XGBClassifier

BANDS = ["support", "pass", "merit", "distinction"]


def _numeric_columns(X):
    return [c for c in X.columns if pd.api.types.is_numeric_dtype(X[c])]


def _sigmoid(z):
    return 1.0 / (1.0 + np.exp(-np.clip(z, -35, 35)))


class _Encoder:
    """Median-fills and standardises numbers and one-hot encodes text, by column name."""

    def fit(self, X):
        self.numeric = _numeric_columns(X)
        self.levels = {c: sorted(X[c].dropna().unique()) for c in X.columns if c not in self.numeric}
        self.median = X[self.numeric].median().fillna(0.0).to_numpy(dtype=float)
        filled = self._filled(X)
        spread = filled.std(axis=0)
        self.mean, self.scale = filled.mean(axis=0), np.where(spread > 1e-12, spread, 1.0)
        return self

    def _filled(self, X):
        values = X[self.numeric].to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isnan(values), self.median, values)

    def transform(self, X):
        blocks = [(self._filled(X) - self.mean) / self.scale]
        for column, levels in self.levels.items():
            codes = pd.Index(levels, dtype=object).get_indexer(X[column].astype(object))
            blocks.append(codes[:, None] == np.arange(len(levels)))
        return np.hstack(blocks)

    def fit_transform(self, X):
        return self.fit(X).transform(X)


class _Classifier(ClassifierMixin, BaseEstimator):
    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class _Regressor(RegressorMixin, BaseEstimator):
    pass


class CostThresholdArrears(_Classifier):
    """Design: a miss costs three false alarms, so predict flags from a probability of 0.25, not 0.5."""

    def __init__(self, miss_cost=3.0):
        self.miss_cost = miss_cost

    def fit(self, X, y, sample_weight=None):
        self.encoder_ = _Encoder()
        Z = self.encoder_.fit_transform(X.drop(columns="meter_route"))
        self.model_ = LogisticRegression(max_iter=300).fit(Z, y, sample_weight=sample_weight)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))

    def predict(self, X):
        return self.classes_[(self.predict_proba(X)[:, 1] >= 1 / (1 + self.miss_cost)).astype(int)]


class CrossFittedRouteArrears(_Classifier):
    """Design: routes are target-encoded out of fold for training and from all training rows afterwards."""

    def _table(self, routes, codes):
        prior = codes.mean()
        stats = pd.Series(codes).groupby(routes).agg(["sum", "count"])
        return ((stats["sum"] + 10 * prior) / (stats["count"] + 10)).to_dict(), prior

    def _lookup(self, routes, table):
        rates, prior = table
        return np.array([rates.get(route, prior) for route in routes])

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        routes, rate = X["meter_route"].to_numpy(dtype=object), np.empty(len(X))
        for train, held in KFold(5, shuffle=True, random_state=0).split(routes):
            rate[held] = self._lookup(routes[held], self._table(routes[train], codes[train]))
        self.table_ = self._table(routes, codes)
        self.encoder_ = _Encoder()
        Z = self.encoder_.fit_transform(X.assign(meter_route=rate))
        self.model_ = LogisticRegression(max_iter=300).fit(Z, codes)
        return self

    def predict_proba(self, X):
        rate = self._lookup(X["meter_route"], self.table_)
        return self.model_.predict_proba(self.encoder_.transform(X.assign(meter_route=rate)))


class UndersampledCommitteeArrears(_Classifier):
    """Design: each member sees a balanced undersample, and its log-odds are shifted back to the prior."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError("Exactly two classes are required.")
        self.encoder_ = _Encoder()
        Z = self.encoder_.fit_transform(X.drop(columns="meter_route"))
        counts, rng = np.bincount(codes), np.random.default_rng(0)
        self.offset_, self.members_ = np.log(counts[1] / counts[0]), []
        for _ in range(5):
            picks = [rng.choice(np.flatnonzero(codes == k), counts.min(), replace=False) for k in (0, 1)]
            rows = np.concatenate(picks)
            self.members_.append(LogisticRegression(max_iter=300).fit(Z[rows], codes[rows]))
        return self

    def predict_proba(self, X):
        Z = self.encoder_.transform(X)
        p = _sigmoid(np.mean([m.decision_function(Z) for m in self.members_], axis=0) + self.offset_)
        return np.column_stack([1 - p, p])


class AuditedMonotoneArrears(_Classifier):
    """Design: monotone boosting on an approved list of inputs; the other columns are ignored on purpose."""

    directions = (("late_payments", 1), ("credit_score", -1), ("tenure_months", -1), ("monthly_bill", 1))

    def _matrix(self, X):
        return X[[name for name, _ in self.directions]].to_numpy(dtype=float, na_value=np.nan)

    def fit(self, X, y, sample_weight=None):
        self.classes_, codes = np.unique(y, return_inverse=True)
        signs = tuple(sign for _, sign in self.directions)
        self.model_ = XGBClassifier(
            n_estimators=35, max_depth=2, learning_rate=0.2, monotone_constraints=signs, n_jobs=1
        )
        self.model_.fit(self._matrix(X), codes, sample_weight=sample_weight)
        return self

    def predict_proba(self, X):
        p = self.model_.predict_proba(self._matrix(X))[:, 1].astype(float)
        return np.column_stack([1 - p, p])


class PointsScorecardArrears(_Classifier):
    """Design: a scorecard of quartile bins and whole points, so scores tie and ignore small changes."""

    points_per_logit = 20 / np.log(2)

    def _binned(self, X):
        columns = {name: X[name].to_numpy(dtype=object) for name in self.text_}
        for name, edges in self.edges_.items():
            values = X[name].to_numpy(dtype=float, na_value=np.nan)
            columns[name] = np.where(np.isnan(values), -1, np.searchsorted(edges, values))
        return columns

    def _flags(self, X):
        binned = self._binned(X)
        blocks = [levels.get_indexer(binned[name]) for name, levels in self.levels_.items()]
        sizes = [len(levels) for levels in self.levels_.values()]
        return np.hstack([b[:, None] == np.arange(n) for b, n in zip(blocks, sizes, strict=True)]).astype(int)

    def fit(self, X, y):
        numeric = _numeric_columns(X)
        self.text_ = [name for name in X.columns if name not in numeric and name != "meter_route"]
        self.edges_ = {name: X[name].quantile([0.25, 0.5, 0.75]).dropna().unique() for name in numeric}
        self.levels_ = {name: pd.Index(v).dropna().unique() for name, v in self._binned(X).items()}
        model = LogisticRegression(max_iter=300).fit(self._flags(X), y)
        self.classes_ = model.classes_
        self.points_ = np.rint(model.coef_[0] * self.points_per_logit).astype(int)
        self.base_points_ = round(model.intercept_[0] * self.points_per_logit)
        return self

    def predict_proba(self, X):
        p = _sigmoid((self._flags(X) @ self.points_ + self.base_points_) / self.points_per_logit)
        return np.column_stack([1 - p, p])


class MedianBandClassifier(_Classifier):
    """Design: bands are ordered, so predict gives the median band (least band error), not the mode."""

    def fit(self, X, y, sample_weight=None):
        if unknown := set(y) - set(BANDS):
            raise ValueError(f"Unknown bands: {unknown}")
        self.encoder_ = _Encoder()
        self.model_ = LogisticRegression(max_iter=300)
        self.model_.fit(self.encoder_.fit_transform(X), y, sample_weight=sample_weight)
        self.classes_ = self.model_.classes_
        self.rank_order_ = np.argsort([BANDS.index(label) for label in self.classes_])
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))

    def predict(self, X):
        cumulative = self.predict_proba(X)[:, self.rank_order_].cumsum(axis=1)
        return self.classes_[self.rank_order_[(cumulative >= 0.5).argmax(axis=1)]]


class DriftCountingBands(_Classifier):
    """Design: prediction updates monitoring counters, which never feed back into any answer."""

    def fit(self, X, y):
        self.encoder_ = _Encoder()
        Z = self.encoder_.fit_transform(X)
        self.model_ = LogisticRegression(max_iter=300).fit(Z, y)
        self.classes_ = self.model_.classes_
        self.low_, self.high_ = Z.min(axis=0), Z.max(axis=0)
        self.rows_scored_, self.rows_out_of_range_ = 0, 0
        return self

    def predict_proba(self, X):
        Z = self.encoder_.transform(X)
        proba = self.model_.predict_proba(Z)
        self.rows_scored_ += len(Z)
        self.rows_out_of_range_ += int(((self.low_ > Z) | (self.high_ < Z)).any(axis=1).sum())
        return proba


class FreshSeedTreesBands(_Classifier):
    """Design: fully grown extra trees that draw a fresh seed unless given one, and record it for replay."""

    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, X, y):
        fresh = int(np.random.default_rng().integers(2**31))
        self.seed_ = fresh if self.random_state is None else self.random_state
        self.encoder_ = _Encoder()
        self.model_ = ExtraTreesClassifier(20, max_features=0.6, random_state=self.seed_)
        self.model_.fit(self.encoder_.fit_transform(X), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))


class HashedCategoryBands(_Classifier):
    """Design: text is hashed with a stable checksum into fixed buckets, so no vocabulary is stored."""

    buckets = 128

    def _features(self, X):
        hashed = np.zeros((len(X), self.buckets))
        for column in self.text_:
            for row, value in enumerate(X[column]):
                if not pd.isna(value):
                    hashed[row, zlib.crc32(f"{column}={value}".encode()) % self.buckets] += 1.0
        return np.hstack([self.encoder_.transform(X), hashed])

    def fit(self, X, y):
        numeric = _numeric_columns(X)
        self.text_ = [column for column in X.columns if column not in numeric]
        self.encoder_ = _Encoder().fit(X[numeric])
        self.model_ = LogisticRegression(max_iter=300).fit(self._features(X), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._features(X))


class DeduplicatingScorerBands(_Classifier):
    """Design: each batch is sorted and deduplicated for scoring, then scattered back to the input order."""

    def fit(self, X, y):
        self.encoder_ = _Encoder()
        self.model_ = LogisticRegression(max_iter=300).fit(self.encoder_.fit_transform(X), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        distinct, inverse = np.unique(self.encoder_.transform(X), axis=0, return_inverse=True)
        proba = np.empty((len(distinct), len(self.classes_)))
        for start in range(0, len(distinct), 64):
            proba[start : start + 64] = self.model_.predict_proba(distinct[start : start + 64])
        return proba[inverse.ravel()]


class UpperQuantileFolio(_Regressor):
    """Design: sizes a card pre-authorisation at the 80th percentile, so it runs high on purpose."""

    def fit(self, X, y, sample_weight=None):
        self.encoder_ = _Encoder()
        self.model_ = LGBMRegressor(
            objective="quantile", alpha=0.8, n_estimators=50, num_leaves=6, n_jobs=1, verbose=-1
        )
        self.model_.fit(self.encoder_.fit_transform(X), y, sample_weight=sample_weight)
        return self

    def predict(self, X):
        return self.model_.booster_.predict(self.encoder_.transform(X), num_threads=1)


class SmearedLogFolio(_Regressor):
    """Design: fits log spend, undoes the log with Duan's smearing factor and rounds to whole cents."""

    def _features(self, X):
        return X.assign(**{c: np.log1p(X[c].astype(float).clip(lower=0)) for c in ("nights", "nightly_rate")})

    def fit(self, X, y):
        y = np.asarray(y, dtype=float)
        if not (y > 0).all():
            raise ValueError("Folio totals must be positive.")
        self.encoder_ = _Encoder()
        Z = self.encoder_.fit_transform(self._features(X))
        self.model_ = Ridge().fit(Z, np.log(y))
        self.smear_ = np.exp(np.log(y) - self.model_.predict(Z)).mean()
        return self

    def predict(self, X):
        logs = self.model_.predict(self.encoder_.transform(self._features(X)))
        return np.round(self.smear_ * np.exp(logs), 2)


class LazyLocalLinearFolio(_Regressor):
    """Design: fit only keeps a copy of the data; each row scored gets its own weighted ridge solve."""

    def fit(self, X, y):
        self.encoder_ = _Encoder()
        self.rows_, self.targets_ = self.encoder_.fit_transform(X), np.array(y, dtype=float)
        return self

    def predict(self, X):
        penalty = np.diag([0.0] + [0.5] * self.rows_.shape[1])
        out = np.empty(len(X))
        for i, query in enumerate(self.encoder_.transform(X)):
            offsets = self.rows_ - query
            distance = (offsets**2).sum(axis=1)
            weight = np.exp(-(distance - distance.min()) / 10.0)
            design = np.column_stack([np.ones(len(offsets)), offsets])
            weighted = design.T * weight
            out[i] = np.linalg.solve(weighted @ design + penalty, weighted @ self.targets_)[0]
        return out


class SlimPickleKernelFolio(_Regressor):
    """Design: the kernel solution is derived on first use, left out of pickles and rebuilt on demand."""

    def _kernel(self, A, B):
        return (1.0 + A @ B.T / A.shape[1]) ** 2

    def fit(self, X, y):
        self.encoder_ = _Encoder()
        self.rows_, self.targets_ = self.encoder_.fit_transform(X), np.array(y, dtype=float)
        self.centre_, self._dual = self.targets_.mean(), None
        return self

    def __getstate__(self):
        return {**super().__getstate__(), "_dual": None}

    def predict(self, X):
        if self._dual is None:
            gram = self._kernel(self.rows_, self.rows_) + 0.3 * np.eye(len(self.rows_))
            self._dual = np.linalg.solve(gram, self.targets_ - self.centre_)
        return self.centre_ + self._kernel(self.encoder_.transform(X), self.rows_) @ self._dual


class PerNightRateFolio(_Regressor):
    """Design: learns spend per night, weighting stays by length, and multiplies back by the nights."""

    def _nights(self, X):
        nights = X["nights"].to_numpy(dtype=float, na_value=np.nan)
        return np.maximum(np.where(np.isnan(nights), self.usual_nights_, nights), 1.0)  # day use bills as one

    def fit(self, X, y, sample_weight=None):
        self.usual_nights_ = float(X["nights"].median())
        nights = self._nights(X)
        weight = nights if sample_weight is None else nights * np.asarray(sample_weight, dtype=float)
        self.encoder_ = _Encoder()
        Z = self.encoder_.fit_transform(X.drop(columns="nights"))
        self.model_ = Ridge().fit(Z, np.asarray(y, dtype=float) / nights, sample_weight=weight)
        return self

    def predict(self, X):
        return self._nights(X) * self.model_.predict(self.encoder_.transform(X))
