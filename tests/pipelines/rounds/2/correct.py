"""Tabular models with unusual but legitimate designs."""

import hashlib

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC


def numeric_columns(X):
    return [c for c in X.columns if pd.api.types.is_numeric_dtype(X[c])]


def text_columns(X):
    return [c for c in X.columns if not pd.api.types.is_numeric_dtype(X[c])]


class TableEncoder(TransformerMixin, BaseEstimator):
    """Shared helper: median fill, optional scaling, one-hot for the common text levels."""

    def __init__(self, scale=True, min_count=10):
        self.scale = scale
        self.min_count = min_count

    def fit(self, X, y=None):
        self.numeric_ = numeric_columns(X)
        self.median_ = X[self.numeric_].median().fillna(0.0).to_numpy(dtype=float)
        values = self._filled(X)
        self.mean_ = values.mean(axis=0)
        spread = values.std(axis=0)
        self.std_ = np.where(spread > 1e-12, spread, 1.0)
        self.levels_ = {}
        for col in text_columns(X):
            counts = X[col].value_counts()
            self.levels_[col] = sorted(counts.index[counts >= self.min_count])
        return self

    def _filled(self, X):
        values = X[self.numeric_].to_numpy(dtype=float)
        return np.where(np.isnan(values), self.median_, values)

    def transform(self, X):
        values = self._filled(X)
        blocks = [(values - self.mean_) / self.std_ if self.scale else values]
        for col, levels in self.levels_.items():
            codes = pd.Index(levels, dtype=object).get_indexer(X[col].astype(object))
            blocks.append(codes[:, None] == np.arange(len(levels)))
        return np.hstack(blocks).astype(float)


class ProbabilisticClassifier(ClassifierMixin, BaseEstimator):
    """Shared helper: predicts the class with the highest probability."""

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class CostSensitiveReadmissionClassifier(ClassifierMixin, BaseEstimator):
    """Design: predict minimises expected cost (a miss costs three false alarms), so it is not the argmax."""

    def __init__(self, miss_cost=3.0):
        self.miss_cost = miss_cost

    def fit(self, X, y):
        if len(np.unique(y)) != 2:
            raise ValueError("exactly two classes are required")
        self.pipeline_ = make_pipeline(TableEncoder(), LogisticRegression(max_iter=500)).fit(X, y)
        self.classes_ = self.pipeline_.classes_
        self.threshold_ = 1 / (1 + self.miss_cost)
        return self

    def predict_proba(self, X):
        return self.pipeline_.predict_proba(X)

    def predict(self, X):
        return self.classes_[(self.predict_proba(X)[:, 1] >= self.threshold_).astype(int)]


class BedsidePointsScorecard(ProbabilisticClassifier):
    """Design: whole points for a few yes/no findings; it ignores the other columns and gives many ties."""

    def _findings(self, X):
        findings = [
            X["age"] >= 70,
            X["prior_admissions"] >= 2,
            X["creatinine_mg_dl"] >= 1.2,
            X["haemoglobin_g_dl"] < 12,
            X["admission_type"].isin(["Emergency"]),
            X["ward"].isin(["Oncology", "Cardiology"]),
        ]
        # As on the paper form, a finding that was not measured scores no points.
        return np.column_stack([f.to_numpy(dtype=bool, na_value=False) for f in findings]).astype(float)

    def fit(self, X, y):
        if len(np.unique(y)) != 2:
            raise ValueError("exactly two classes are required")
        findings = self._findings(X)
        coef = LogisticRegression(max_iter=500).fit(findings, y).coef_[0]
        self.points_ = np.round(5 * coef / max(np.abs(coef).max(), 1e-12))
        self.link_ = LogisticRegression(max_iter=500).fit((findings @ self.points_)[:, None], y)
        self.classes_ = self.link_.classes_
        return self

    def predict_proba(self, X):
        return self.link_.predict_proba((self._findings(X) @ self.points_)[:, None])


class CrossFittedPhysicianEncodingLogistic(ProbabilisticClassifier):
    """Design: training rows get out-of-fold target encodings, while new rows use the full-data table."""

    @staticmethod
    def _effects(ids, codes):
        stats = pd.Series(codes - codes.mean()).groupby(ids).agg(["sum", "count"])
        return stats["sum"] / (stats["count"] + 10)

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError("exactly two classes are required")
        ids = X["attending_id"].to_numpy(dtype=object)
        encoded = np.zeros(len(codes))
        for seen, held in KFold(min(5, len(codes)), shuffle=True, random_state=0).split(ids):
            encoded[held] = self._effects(ids[seen], codes[seen]).reindex(ids[held]).fillna(0.0).to_numpy()
        self.effects_ = self._effects(ids, codes)
        self.encoder_ = TableEncoder().fit(X.drop(columns="attending_id"))
        features = np.column_stack([self.encoder_.transform(X), encoded])
        self.model_ = LogisticRegression(max_iter=500).fit(features, codes)
        return self

    def predict_proba(self, X):
        encoded = self.effects_.reindex(X["attending_id"].to_numpy(dtype=object)).fillna(0.0).to_numpy()
        return self.model_.predict_proba(np.column_stack([self.encoder_.transform(X), encoded]))


class PriorCorrectedUndersamplingEnsemble(ProbabilisticClassifier):
    """Design: members see balanced subsamples, and the true class prior is added back to their log odds."""

    def __init__(self, n_members=6, random_state=0):
        self.n_members = n_members
        self.random_state = random_state

    def fit(self, X, y):
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        if len(self.classes_) != 2:
            raise ValueError("exactly two classes are required")
        self.encoder_ = TableEncoder().fit(X)
        features = self.encoder_.transform(X)
        rng = np.random.default_rng(self.random_state)
        pools = [np.flatnonzero(codes == k) for k in (0, 1)]
        self.members_ = []
        for _ in range(self.n_members):
            rows = np.concatenate([rng.choice(pool, counts.min(), replace=False) for pool in pools])
            self.members_.append(LogisticRegression(max_iter=500).fit(features[rows], codes[rows]))
        self.offset_ = np.log(counts[1] / counts[0])
        return self

    def predict_proba(self, X):
        features = self.encoder_.transform(X)
        positive = expit(
            np.mean([m.decision_function(features) for m in self.members_], axis=0) + self.offset_
        )
        return np.column_stack([1 - positive, positive])


class PosteriorSamplingLogistic(ProbabilisticClassifier):
    """Design: Bayesian logistic regression that averages over posterior draws frozen at fit time."""

    def __init__(self, n_draws=200, random_state=0):
        self.n_draws = n_draws
        self.random_state = random_state

    def _design(self, X):
        return np.column_stack([self.encoder_.transform(X), np.ones(len(X))])

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError("exactly two classes are required")
        self.encoder_ = TableEncoder().fit(X)
        design = self._design(X)
        mode = LogisticRegression(C=1.0, max_iter=500).fit(design[:, :-1], codes)
        centre = np.append(mode.coef_[0], mode.intercept_)
        p = expit(design @ centre)
        prior = np.diag(np.append(np.ones(len(centre) - 1), 0.0))
        precision = (design.T * (p * (1 - p))) @ design + prior
        noise = np.random.default_rng(self.random_state).standard_normal((len(centre), self.n_draws))
        self.draws_ = centre[:, None] + np.linalg.solve(np.linalg.cholesky(precision).T, noise)
        return self

    def predict_proba(self, X):
        positive = expit(self._design(X) @ self.draws_).mean(axis=1)
        return np.column_stack([1 - positive, positive])


class FullyGrownExtraTrees(ProbabilisticClassifier):
    """Design: unpruned random trees that reproduce their training labels, unseeded unless a seed is given."""

    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, X, y):
        forest = ExtraTreesClassifier(20, max_features=0.6, random_state=self.random_state)
        self.pipeline_ = make_pipeline(TableEncoder(scale=False), forest).fit(X, y)
        self.classes_ = self.pipeline_.classes_
        return self

    def predict_proba(self, X):
        return self.pipeline_.predict_proba(X)


class ContentCachedClassifier(ProbabilisticClassifier):
    """Design: a bounded cache keyed on the encoded values, emptied by a refit and left out of pickles."""

    def fit(self, X, y):
        self.encoder_ = TableEncoder().fit(X)
        self.model_ = LogisticRegression(max_iter=500).fit(self.encoder_.transform(X), y)
        self.classes_ = self.model_.classes_
        self._cache = {}
        return self

    def __getstate__(self):
        return {**super().__getstate__(), "_cache": {}}

    def predict_proba(self, X):
        features = self.encoder_.transform(X)
        key = hashlib.sha256(features.tobytes()).digest()
        proba = self._cache.get(key)
        if proba is None:
            proba = self.model_.predict_proba(features)
            if len(self._cache) >= 32:
                self._cache.clear()
            self._cache[key] = proba
        return proba.copy()


class PerLineBlendedExperts(ProbabilisticClassifier):
    """Design: rows are routed to a per-line expert, blended with a pooled model and scattered back."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = TableEncoder().fit(X)
        features = self.encoder_.transform(X)
        self.pooled_ = LogisticRegression(max_iter=500).fit(features, codes)
        self.experts_ = {}
        for line, rows in X.groupby("line").indices.items():
            if len(rows) >= 30 and len(np.unique(codes[rows])) > 1:
                expert = LogisticRegression(max_iter=500).fit(features[rows], codes[rows])
                self.experts_[line] = (expert, len(rows) / (len(rows) + 200))
        return self

    def predict_proba(self, X):
        features = self.encoder_.transform(X)
        proba = self.pooled_.predict_proba(features)
        for line, (expert, share) in self.experts_.items():
            rows = np.flatnonzero(X["line"].isin([line]))
            if len(rows):
                proba[rows] *= 1 - share
                proba[np.ix_(rows, expert.classes_)] += share * expert.predict_proba(features[rows])
        return proba


class GateThenDiagnoseSvm(ClassifierMixin, BaseEstimator):
    """Design: one SVM separates the commonest class from the rest, a second names the rest; labels only."""

    def fit(self, X, y):
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        self.common_ = int(counts.argmax())
        self.encoder_ = TableEncoder().fit(X)
        features = self.encoder_.transform(X)
        rest = codes != self.common_
        self.gate_ = SVC(C=2.0).fit(features, rest)
        self.others_ = np.unique(codes[rest])
        self.diagnoser_ = SVC(C=2.0).fit(features[rest], codes[rest]) if len(self.others_) > 1 else None
        return self

    def predict(self, X):
        features = self.encoder_.transform(X)
        named = self.others_[0] if self.diagnoser_ is None else self.diagnoser_.predict(features)
        return self.classes_[np.where(self.gate_.predict(features), named, self.common_)]


class DriftCountingDiscriminant(ProbabilisticClassifier):
    """Design: prediction updates drift counters for monitoring, which never feed back into the answers."""

    def fit(self, X, y):
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        self.encoder_ = TableEncoder().fit(X)
        features = self.encoder_.transform(X)
        means = np.stack([features[codes == k].mean(axis=0) for k in range(len(counts))])
        centred = features - means[codes]
        covariance = centred.T @ centred / len(codes) + 0.05 * np.eye(features.shape[1])
        self.coef_ = np.linalg.solve(covariance, means.T).T
        self.intercept_ = np.log(counts / len(codes)) - 0.5 * (self.coef_ * means).sum(axis=1)
        self.low_, self.high_ = features.min(axis=0), features.max(axis=0)
        self.rows_served_ = 0
        self.rows_out_of_range_ = 0
        return self

    def predict_proba(self, X):
        features = self.encoder_.transform(X)
        self.rows_served_ += len(features)
        self.rows_out_of_range_ += int(((features < self.low_) | (features > self.high_)).any(axis=1).sum())
        return softmax(features @ self.coef_.T + self.intercept_, axis=1)


class UpperQuantileSpendRegressor(RegressorMixin, BaseEstimator):
    """Design: forecasts the 80th percentile of spend for budgeting, so it is biased upwards on purpose."""

    def __init__(self, quantile=0.8):
        self.quantile = quantile

    def fit(self, X, y):
        import lightgbm

        self.encoder_ = TableEncoder(scale=False).fit(X)
        params = {"objective": "quantile", "alpha": self.quantile, "num_leaves": 5, "min_data_in_leaf": 12}
        params |= {"learning_rate": 0.12, "num_threads": 1, "verbose": -1, "seed": 0}
        data = lightgbm.Dataset(self.encoder_.transform(X), np.asarray(y, dtype=float))
        self.booster_ = lightgbm.train(params, data, num_boost_round=80)
        return self

    def predict(self, X):
        return self.booster_.predict(self.encoder_.transform(X), num_threads=1)


class SmearedLogSpendRegressor(RegressorMixin, BaseEstimator):
    """Design: fits log spend, undoes the back-transform bias with Duan's smearing and rounds to cents."""

    @staticmethod
    def _engineer(X):
        return X.assign(**{c: np.log1p(X[c].clip(lower=0)) for c in ("orders_last_year", "avg_basket_eur")})

    def fit(self, X, y):
        y = np.asarray(y, dtype=float)
        if (y < 0).any():
            raise ValueError("spend cannot be negative")
        features = self._engineer(X)
        self.pipeline_ = make_pipeline(TableEncoder(), Ridge()).fit(features, np.log1p(y))
        self.smearing_ = float(np.exp(np.log1p(y) - self.pipeline_.predict(features)).mean())
        return self

    def predict(self, X):
        spend = self.smearing_ * np.exp(self.pipeline_.predict(self._engineer(X))) - 1
        return np.maximum(spend, 0.0).round(2)


class IsotonicSingleIndexRegressor(RegressorMixin, BaseEstimator):
    """Design: a linear score passed through a learned monotone link, flat outside the training range."""

    def fit(self, X, y):
        y = np.asarray(y, dtype=float)
        self.scorer_ = make_pipeline(TableEncoder(), Ridge()).fit(X, y)
        self.link_ = IsotonicRegression(out_of_bounds="clip").fit(self.scorer_.predict(X), y)
        return self

    def predict(self, X):
        return self.link_.predict(self.scorer_.predict(X))


class LazyLocalLinearRegressor(RegressorMixin, BaseEstimator):
    """Design: fit only stores a copy of the data; predict solves a small weighted ridge for every row."""

    def fit(self, X, y):
        self.encoder_ = TableEncoder().fit(X)
        self.features_ = self.encoder_.transform(X)
        self.target_ = np.array(y, dtype=float)
        self.bandwidth_ = max(float(self.features_.var(axis=0).sum()), 1e-12)
        return self

    def predict(self, X):
        queries = self.encoder_.transform(X)
        penalty = np.eye(queries.shape[1])
        answers = np.empty(len(queries))
        for i, query in enumerate(queries):
            distance = cdist(query[None, :], self.features_, "sqeuclidean")[0]
            weight = np.exp(-(distance - distance.min()) / self.bandwidth_)
            x_mean = np.average(self.features_, axis=0, weights=weight)
            y_mean = np.average(self.target_, weights=weight)
            centred = self.features_ - x_mean
            weighted = centred.T * weight
            slope = np.linalg.solve(weighted @ centred + penalty, weighted @ (self.target_ - y_mean))
            answers[i] = y_mean + (query - x_mean) @ slope
        return answers


class StreamingMomentsRidge(RegressorMixin, BaseEstimator):
    """Design: partial_fit accumulates weighted moments under the first batch's encoding; fit starts anew."""

    def fit(self, X, y, sample_weight=None):
        return self._update(X, y, sample_weight, reset=True)

    def partial_fit(self, X, y, sample_weight=None):
        return self._update(X, y, sample_weight, reset=not hasattr(self, "coef_"))

    def _design(self, X):
        return np.column_stack([self.encoder_.transform(X), np.ones(len(X))])

    def _update(self, X, y, sample_weight, reset):
        y = np.asarray(y, dtype=float)
        weight = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
        if not len(X) == len(y) == len(weight):
            raise ValueError("X, y and sample_weight must have the same length")
        if not (np.isfinite(y).all() and np.isfinite(weight).all()) or (weight < 0).any() or not weight.any():
            raise ValueError("y must be finite, and the weights finite, non-negative and not all zero")
        if reset:
            self.encoder_ = TableEncoder(min_count=1).fit(X.loc[weight > 0])
            self.gram_, self.moment_ = 0.0, 0.0
        design = self._design(X)
        self.gram_ = self.gram_ + (design.T * weight) @ design
        self.moment_ = self.moment_ + (design.T * weight) @ y
        penalty = np.diag(np.append(np.ones(design.shape[1] - 1), 0.0))
        self.coef_ = np.linalg.solve(self.gram_ + penalty, self.moment_)
        return self

    def predict(self, X):
        return self._design(X) @ self.coef_
