"""Tabular models that are unusual in design and free of bugs."""

import lightgbm as lgb
import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, QuantileRegressor, Ridge
from sklearn.model_selection import KFold


class Encoder:
    """Median-fills and standardises numbers and one-hot encodes text, as learnt from the training rows."""

    def fit(self, X):
        self.numeric = [c for c in X.columns if pd.api.types.is_numeric_dtype(X[c])]
        self.levels = {c: sorted(X[c].dropna().unique()) for c in X.columns if c not in self.numeric}
        self.fill = X[self.numeric].astype(float).median().fillna(0.0).to_numpy()
        values = self.numbers(X)
        self.mean = values.mean(axis=0)
        self.scale = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1.0)
        return self

    def numbers(self, X):
        values = X[self.numeric].to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isnan(values), self.fill, values)

    def dummies(self, X):
        blocks = [np.empty((len(X), 0))]
        for column, levels in self.levels.items():
            blocks.append(pd.Index(levels).get_indexer(X[column])[:, None] == np.arange(len(levels)))
        return np.hstack(blocks)

    def transform(self, X):
        return np.hstack([(self.numbers(X) - self.mean) / self.scale, self.dummies(X)])

    def fit_transform(self, X):
        return self.fit(X).transform(X)


class Classifier(ClassifierMixin, BaseEstimator):
    """Base for classifiers that answer with their most probable class."""

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class Regressor(RegressorMixin, BaseEstimator):
    """Base for regressors."""


class CostWeightedRetention(Classifier):
    """A missed lapse costs four wasted calls, so predict flags from probability 0.2, not from 0.5."""

    MISS_COST, CALL_COST = 4.0, 1.0

    def fit(self, X, y, sample_weight=None):
        self.encoder_ = Encoder().fit(X)
        self.model_ = LogisticRegression(max_iter=500)
        self.model_.fit(self.encoder_.transform(X), y, sample_weight=sample_weight)
        self.classes_ = self.model_.classes_
        if len(self.classes_) != 2:
            raise ValueError("exactly two classes are needed")
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))

    def predict(self, X):
        threshold = self.CALL_COST / (self.CALL_COST + self.MISS_COST)
        return self.classes_[(self.predict_proba(X)[:, 1] >= threshold).astype(int)]


class CrossFittedBranchRate(Classifier):
    """Target-encodes the branch out of fold in training and from all the training rows when serving."""

    @staticmethod
    def _excess(branch, codes):
        groups = pd.Series(codes - codes.mean()).groupby(branch)
        return groups.sum() / (groups.size() + 10.0)

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError("exactly two classes are needed")
        branch, excess = X["branch"].to_numpy(), np.zeros(len(X))
        for train, held in KFold(5, shuffle=True, random_state=0).split(branch):
            excess[held] = self._excess(branch[train], codes[train]).reindex(branch[held]).fillna(0.0)
        self.excess_ = self._excess(branch, codes)
        self.encoder_ = Encoder().fit(X.drop(columns="branch"))
        self.model_ = LogisticRegression(max_iter=500)
        self.model_.fit(np.column_stack([self.encoder_.transform(X), excess]), codes)
        return self

    def predict_proba(self, X):
        excess = self.excess_.reindex(X["branch"].to_numpy()).fillna(0.0)
        return self.model_.predict_proba(np.column_stack([self.encoder_.transform(X), excess]))


class PriorCorrectedUndersampler(Classifier):
    """Averages models fitted on balanced undersamples, each shifted back to the true class frequencies."""

    def fit(self, X, y):
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        self.encoder_ = Encoder().fit(X)
        Z, rng = self.encoder_.transform(X), np.random.default_rng(0)
        members = [np.flatnonzero(codes == k) for k in range(len(counts))]
        self.log_prior_, self.models_ = np.log(counts / counts.sum()), []
        for _ in range(5):
            rows = np.concatenate([rng.choice(m, counts.min(), replace=False) for m in members])
            self.models_.append(LogisticRegression(max_iter=500).fit(Z[rows], codes[rows]))
        return self

    def predict_proba(self, X):
        Z = self.encoder_.transform(X)
        return np.mean(
            [softmax(m.predict_log_proba(Z) + self.log_prior_, axis=1) for m in self.models_], axis=0
        )


class AgeBlindBandedScorecard(Classifier):
    """By policy ignores age and branch, and scores the other numbers in bands with one band for missing."""

    EXCLUDED = ("driver_age", "branch")

    def _matrix(self, X):
        blocks = [self.encoder_.dummies(X)]
        for column, edges in self.edges_.items():
            values = X[column].to_numpy(dtype=float, na_value=np.nan)
            band = np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))
            blocks.append(np.eye(len(edges) + 2)[band])
        return np.hstack(blocks)

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X.drop(columns=list(self.EXCLUDED)))
        self.edges_ = {
            c: np.unique(X[c].astype(float).quantile([0.2, 0.4, 0.6, 0.8], interpolation="lower").dropna())
            for c in self.encoder_.numeric
        }
        self.model_ = LogisticRegression(max_iter=500).fit(self._matrix(X), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._matrix(X))


class DriftCountingLogistic(Classifier):
    """Scoring updates counters of out-of-range rows for monitoring; they never feed back into answers."""

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X)
        Z = self.encoder_.transform(X)
        self.model_ = LogisticRegression(max_iter=500).fit(Z, y)
        self.classes_ = self.model_.classes_
        self.low_, self.high_ = Z.min(axis=0), Z.max(axis=0)
        self.rows_scored_ = self.rows_out_of_range_ = 0
        return self

    def predict_proba(self, X):
        Z = self.encoder_.transform(X)
        self.rows_scored_ += len(Z)
        self.rows_out_of_range_ += int(((self.low_ > Z) | (self.high_ < Z)).any(axis=1).sum())
        return self.model_.predict_proba(Z)


class QualityOrderedGrader(Classifier):
    """An ordinal logit whose classes_ and probability columns run from worst grade to best, not A to Z."""

    GRADES = ("rejected", "feed", "milling", "premium")

    @staticmethod
    def _unpack(theta, width):
        return theta[:width], theta[width] + np.r_[0.0, np.cumsum(theta[width + 1 :])]

    def fit(self, X, y):
        seen = set(np.asarray(y))
        if len(seen) < 2 or not seen <= set(self.GRADES):
            raise ValueError(f"labels must be two or more of {self.GRADES}")
        self.classes_ = np.array([g for g in self.GRADES if g in seen], dtype=object)
        codes = pd.Index(self.classes_).get_indexer(np.asarray(y))
        self.encoder_ = Encoder().fit(X)
        Z, count = self.encoder_.transform(X), len(seen)
        width = Z.shape[1]

        def loss(theta):
            coef, cuts = self._unpack(theta, width)
            edges, score = np.r_[-np.inf, cuts, np.inf], Z @ coef
            upper, lower = expit(edges[codes + 1] - score), expit(edges[codes] - score)
            p = np.maximum(upper - lower, 1e-300)
            up, down = upper * (1 - upper) / p, lower * (1 - lower) / p
            by_cut = np.bincount(codes, down, count)[1:] - np.bincount(codes, up, count)[:-1]
            gradient = np.r_[Z.T @ (up - down) + coef, np.cumsum(by_cut[::-1])[::-1]]
            return -np.log(p).sum() + 0.5 * coef @ coef, gradient

        start = np.r_[np.zeros(width), -1.0, np.ones(count - 2)]
        bounds = [(None, None)] * (width + 1) + [(1e-3, None)] * (count - 2)
        result = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds)
        if not result.success:
            raise RuntimeError(f"the fit did not converge: {result.message}")
        self.coef_, self.cuts_ = self._unpack(result.x, width)
        return self

    def predict_proba(self, X):
        below = expit(self.cuts_ - (self.encoder_.transform(X) @ self.coef_)[:, None])
        return np.diff(below, axis=1, prepend=0.0, append=1.0)


class FreshSeedExtraTrees(Classifier):
    """Fully grown extra trees; with no random_state each fit draws a new seed and records it as seed_."""

    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, X, y):
        self.seed_ = self.random_state
        if self.seed_ is None:
            self.seed_ = int(np.random.default_rng().integers(2**31))
        self.encoder_ = Encoder().fit(X)
        self.model_ = ExtraTreesClassifier(22, max_features=0.5, random_state=self.seed_)
        self.classes_ = self.model_.fit(self.encoder_.transform(X), y).classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))


class PosteriorSamplingLogistic(Classifier):
    """Averages over weights drawn once, at fit time, from a Laplace posterior, so scoring is repeatable."""

    def _design(self, X):
        return np.column_stack([self.encoder_.transform(X), np.ones(len(X))])

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError("exactly two classes are needed")
        self.encoder_ = Encoder().fit(X)
        Z = self._design(X)
        mode = LogisticRegression(fit_intercept=False, max_iter=500).fit(Z, codes).coef_[0]
        p = expit(Z @ mode)
        precision = (Z.T * (p * (1 - p))) @ Z + np.eye(len(mode))
        noise = np.random.default_rng(0).standard_normal((len(mode), 200))
        offsets = np.linalg.solve(np.linalg.cholesky(precision).T, noise)
        self.draws_ = mode[:, None] + np.hstack([offsets, -offsets])
        return self

    def predict_proba(self, X):
        p = expit(self._design(X) @ self.draws_).mean(axis=1)
        return np.column_stack([1 - p, p])


class ContentCachedGrader(Classifier):
    """Keeps a bounded cache of answers keyed on each row's encoded values, and empties it at every fit."""

    CAPACITY = 2048

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X)
        self.model_ = LogisticRegression(max_iter=500).fit(self.encoder_.transform(X), y)
        self.classes_ = self.model_.classes_
        self.cache_ = {}
        return self

    def predict_proba(self, X):
        Z = self.encoder_.transform(X)
        keys = [row.tobytes() for row in Z]
        answers = [self.cache_.get(key) for key in keys]
        misses = [i for i, answer in enumerate(answers) if answer is None]
        if misses:
            for i, row in zip(misses, self.model_.predict_proba(Z[misses]), strict=True):
                if len(self.cache_) >= self.CAPACITY:
                    self.cache_.clear()
                answers[i] = self.cache_[keys[i]] = tuple(row)
        return np.array(answers).reshape(len(Z), len(self.classes_))


class PatternSubmodelGrader(Classifier):
    """Scores a row with gaps by a model that leaves those columns out, fitted on first need and kept."""

    def _gaps(self, X):
        return X[self.encoder_.numeric].isna().to_numpy()

    def _submodel(self, pattern):
        key = pattern.tobytes()
        if key not in self.models_:
            keep = np.ones(self.inputs_.shape[1], dtype=bool)
            keep[: len(pattern)] = ~pattern
            if keep.any():
                model = LogisticRegression(max_iter=500).fit(self.inputs_[:, keep], self.codes_)
            else:
                model = None
            self.models_[key] = keep, model
        return self.models_[key]

    def fit(self, X, y):
        self.classes_, self.codes_ = np.unique(y, return_inverse=True)
        self.encoder_ = Encoder().fit(X)
        self.inputs_, self.models_ = self.encoder_.transform(X), {}
        self._submodel(np.zeros(len(self.encoder_.numeric), dtype=bool))
        return self

    def predict_proba(self, X):
        Z, gaps = self.encoder_.transform(X), self._gaps(X)
        answers = np.tile(np.bincount(self.codes_) / len(self.codes_), (len(Z), 1))
        for pattern in np.unique(gaps, axis=0):
            rows = (gaps == pattern).all(axis=1)
            keep, model = self._submodel(pattern)
            if model is not None:
                answers[rows] = model.predict_proba(Z[rows][:, keep])
        return answers


class NinetyPercentPromise(Regressor):
    """Predicts the 90th percentile of trip time for delivery promises, so most answers are high by design."""

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X)
        self.model_ = QuantileRegressor(quantile=0.9, alpha=0.001).fit(self.encoder_.transform(X), y)
        return self

    def predict(self, X):
        return self.model_.predict(self.encoder_.transform(X))


class FiveMinuteSlotPlanner(Regressor):
    """Fits log minutes, undoes the log with a smearing factor and rounds to the roster's 5-minute slots."""

    SLOT = 5.0

    def fit(self, X, y):
        y = np.asarray(y, dtype=float)
        if not (y > 0).all():
            raise ValueError("trip times must be positive")
        self.encoder_ = Encoder().fit(X)
        Z = self._features(X)
        self.model_ = Ridge().fit(Z, np.log(y))
        self.smear_ = np.exp(np.log(y) - self.model_.predict(Z)).mean()
        return self

    def _features(self, X):
        distance = self.encoder_.numbers(X)[:, self.encoder_.numeric.index("distance_km")]
        Z = self.encoder_.transform(X)
        Z[:, self.encoder_.numeric.index("distance_km")] = np.sqrt(np.maximum(distance, 0.0))
        return Z

    def predict(self, X):
        minutes = np.exp(self.model_.predict(self._features(X))) * self.smear_
        return self.SLOT * np.maximum(1.0, np.round(minutes / self.SLOT))


class DepotRoutedRidge(Regressor):
    """Adds shrunken per-depot corrections group by group, in row order; a new depot gets the pooled model."""

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X)
        Z, y = self.encoder_.transform(X), np.asarray(y, dtype=float)
        self.pooled_ = Ridge().fit(Z, y)
        residual = y - self.pooled_.predict(Z)
        self.local_ = {
            depot: Ridge(100.0).fit(Z[rows], residual[rows])
            for depot, rows in X.groupby("depot").indices.items()
            if len(rows) >= 25
        }
        return self

    def predict(self, X):
        Z = self.encoder_.transform(X)
        answers = self.pooled_.predict(Z)
        for depot, rows in X.groupby("depot").indices.items():
            if depot in self.local_:
                answers[rows] += self.local_[depot].predict(Z[rows])
        return answers


class TextSavedMonotoneBooster(Regressor):
    """A booster that never falls with distance or stops, kept as model text and rebuilt after unpickling."""

    RISING = ("distance_km", "stops")

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X)
        Z = self.encoder_.transform(X)
        signs = [int(c in self.RISING) for c in self.encoder_.numeric]
        params = {
            "objective": "regression",
            "learning_rate": 0.15,
            "num_leaves": 6,
            "min_data_in_leaf": 6,
            "monotone_constraints": signs + [0] * (Z.shape[1] - len(signs)),
            "num_threads": 1,
            "verbose": -1,
        }
        self._booster = lgb.train(params, lgb.Dataset(Z, np.asarray(y, dtype=float)), 80)
        self.text_ = self._booster.model_to_string()
        return self

    def __getstate__(self):
        return {**super().__getstate__(), "_booster": None}

    def predict(self, X):
        if self._booster is None:
            self._booster = lgb.Booster(model_str=self.text_)
        return self._booster.predict(self.encoder_.transform(X), num_threads=1)


class LazyLocalLinear(Regressor):
    """fit only stores the rows; each query gets its own ridge, weighted towards the trips most like it."""

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X)
        self.inputs_, self.target_ = self.encoder_.transform(X), np.array(y, dtype=float)
        return self

    def predict(self, X):
        Z = self.encoder_.transform(X)
        penalty = np.diag(np.r_[0.0, np.full(Z.shape[1], 0.3)])
        answers = np.empty(len(Z))
        for i, row in enumerate(Z):
            distance = cdist(row[None], self.inputs_, "sqeuclidean")[0]
            weight = np.exp(-(distance - distance.min()) / max(0.5 * np.median(distance), 1e-12))
            design = np.column_stack([np.ones(len(distance)), self.inputs_ - row])
            weighted = design.T * weight
            answers[i] = np.linalg.solve(weighted @ design + penalty, weighted @ self.target_)[0]
        return answers
