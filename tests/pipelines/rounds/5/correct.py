"""Tabular models with unusual but sound designs."""

import hashlib

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier


def _numeric_columns(X):
    return [c for c in X.columns if pd.api.types.is_numeric_dtype(X[c])]


def _numbers(X, columns):
    return X[columns].to_numpy(dtype=float, na_value=np.nan, copy=True)


def _text(column):
    return column.to_numpy(dtype=object, na_value="<missing>").astype(str)


class _Encoder:
    """Mean-imputes and standardises numbers and one-hot encodes short category lists, by column name."""

    def fit(self, X, weight=None):
        self.numeric = _numeric_columns(X)
        levels = {c: np.unique(_text(X[c])) for c in X.columns if c not in self.numeric}
        self.levels = {c: v for c, v in levels.items() if len(v) <= 20}
        values = _numbers(X, self.numeric)
        weight = np.ones(len(X)) if weight is None else np.asarray(weight, dtype=float)
        mass = weight @ ~np.isnan(values)
        mass[mass == 0] = 1.0
        self.mean = weight @ np.nan_to_num(values) / mass
        spread = np.sqrt(weight @ np.nan_to_num(values - self.mean) ** 2 / mass)
        self.scale = np.where(spread > 1e-12 * np.abs(self.mean), spread, np.inf)
        return self

    def scaled(self, X):
        return (_numbers(X, self.numeric) - self.mean) / self.scale

    def indicators(self, X):
        blocks = [_text(X[c])[:, None] == v for c, v in self.levels.items()]
        return np.hstack([np.empty((len(X), 0)), *blocks])

    def transform(self, X):
        return np.hstack([np.nan_to_num(self.scaled(X)), self.indicators(X)])


class _Classifier:
    """Predicts the most probable class."""

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def _binary_codes(y):
    classes, codes = np.unique(np.asarray(y), return_inverse=True)
    if len(classes) != 2:
        raise ValueError("this model needs exactly two classes")
    return classes, codes


class CrossFittedTargetEncodingClassifier(_Classifier):
    """Trains on out-of-fold category rates and serves full-data rates, so no row sees its own label."""

    def _table(self, values, codes):
        prior = codes.mean()
        groups = pd.Series(codes).groupby(values)
        return ((groups.sum() + 10 * prior) / (groups.size() + 10)).to_dict(), prior

    def _lookup(self, table, values):
        rates, prior = table
        return np.array([rates.get(value, prior) for value in values])

    def fit(self, X, y):
        self.classes_, codes = _binary_codes(y)
        self.encoder_ = _Encoder().fit(X)
        encoded = [*self.encoder_.numeric, *self.encoder_.levels]
        self.tables_, blocks = {}, [self.encoder_.transform(X)]
        for column in (c for c in X.columns if c not in encoded):
            values, rates = _text(X[column]), np.empty(len(X))
            for inside, outside in KFold(5, shuffle=True, random_state=0).split(values):
                rates[outside] = self._lookup(self._table(values[inside], codes[inside]), values[outside])
            self.tables_[column] = self._table(values, codes)
            blocks.append(rates)
        self.model_ = LogisticRegression(max_iter=500).fit(np.column_stack(blocks), codes)
        return self

    def predict_proba(self, X):
        rates = [self._lookup(table, _text(X[c])) for c, table in self.tables_.items()]
        return self.model_.predict_proba(np.column_stack([self.encoder_.transform(X), *rates]))


class CostAwareRetentionClassifier:
    """Keeps honest probabilities but flags from 25% up, as a missed churner costs three wasted offers."""

    threshold = 0.25

    def fit(self, X, y, sample_weight=None):
        self.classes_, codes = _binary_codes(y)
        self.encoder_ = _Encoder().fit(X, sample_weight)
        self.model_ = LogisticRegression(max_iter=500, tol=1e-8)
        self.model_.fit(self.encoder_.transform(X), codes, sample_weight=sample_weight)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))

    def predict(self, X):
        return self.classes_[(self.predict_proba(X)[:, 1] >= self.threshold).astype(int)]


class PriorCorrectedUndersamplingEnsemble(_Classifier):
    """Members see balanced undersamples, and their log-odds are shifted back to the true base rate."""

    def fit(self, X, y):
        self.classes_, codes = _binary_codes(y)
        self.encoder_ = _Encoder().fit(X)
        features, counts = self.encoder_.transform(X), np.bincount(codes)
        groups, rng = [np.flatnonzero(codes == c) for c in (0, 1)], np.random.default_rng(0)
        self.members_ = []
        for _ in range(5):
            rows = np.concatenate([rng.choice(g, counts.min(), replace=False) for g in groups])
            self.members_.append(LogisticRegression(max_iter=500).fit(features[rows], codes[rows]))
        self.offset_ = np.log(counts[1] / counts[0])
        return self

    def predict_proba(self, X):
        features = self.encoder_.transform(X)
        p = expit(np.mean([m.decision_function(features) for m in self.members_], axis=0) + self.offset_)
        return np.column_stack([1 - p, p])


class StableHashingClassifier(_Classifier):
    """Needs no category vocabulary: text goes through a signed hash that is the same in every process."""

    buckets = 256

    def _features(self, X):
        hashed = np.zeros((len(X), self.buckets))
        for column in self.text_:
            for row, value in enumerate(_text(X[column])):
                digest = hashlib.blake2b(f"{column}={value}".encode(), digest_size=5).digest()
                slot = int.from_bytes(digest[:4], "big") % self.buckets
                hashed[row, slot] += 1.0 if digest[4] % 2 else -1.0
        return np.hstack([np.nan_to_num(self.encoder_.scaled(X)), hashed])

    def fit(self, X, y):
        numeric = _numeric_columns(X)
        self.text_ = [c for c in X.columns if c not in numeric]
        self.encoder_ = _Encoder().fit(X[numeric])
        self.model_ = LogisticRegression(C=0.5, max_iter=500).fit(self._features(X), np.asarray(y))
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._features(X))


class ContentCachedClassifier(_Classifier):
    """Prediction fills a bounded cache keyed on each row's content, which is emptied on every fit."""

    capacity = 2048

    def fit(self, X, y):
        self.encoder_ = _Encoder().fit(X)
        self.model_ = LogisticRegression(max_iter=500).fit(self.encoder_.transform(X), np.asarray(y))
        self.classes_ = self.model_.classes_
        self._cache = {}
        return self

    def predict_proba(self, X):
        out = np.empty((len(X), len(self.classes_)))
        for i, row in enumerate(self.encoder_.transform(X)):
            key = row.tobytes()
            proba = self._cache.get(key)
            if proba is None:
                proba = self.model_.predict_proba(row[None, :])[0]
                if len(self._cache) >= self.capacity:
                    self._cache.clear()
                self._cache[key] = proba
            out[i] = proba
        return out


class GapMarginalisingDiscriminant(_Classifier):
    """A Gaussian model of the measurements that integrates out a row's gaps when it scores the row."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        self.encoder_ = _Encoder().fit(X)
        values = self.encoder_.scaled(X)
        self.means_ = pd.DataFrame(values).groupby(codes).mean().fillna(0.0).to_numpy()
        residual = np.nan_to_num(values - self.means_[codes])
        norms = np.sqrt(np.maximum((~np.isnan(values)).sum(axis=0), 1))
        self.covariance_ = residual.T @ residual / np.outer(norms, norms) + 0.05 * np.eye(len(norms))
        self.log_priors_ = np.log(np.bincount(codes) / len(codes))
        return self

    def predict_proba(self, X):
        values = self.encoder_.scaled(X)
        observed, scores = ~np.isnan(values), np.tile(self.log_priors_, (len(X), 1))
        for seen in np.unique(observed, axis=0):
            if seen.any():
                rows, means = (observed == seen).all(axis=1), self.means_[:, seen]
                slopes = np.linalg.solve(self.covariance_[np.ix_(seen, seen)], means.T)
                scores[rows] += values[np.ix_(rows, seen)] @ slopes - 0.5 * (means * slopes.T).sum(axis=1)
        return softmax(scores, axis=1)


class OutputCodeSupportVectors:
    """One machine per two-way split of the classes, decoded by hinge loss; it gives no probabilities."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        k = len(self.classes_)
        if not 2 <= k <= 8:
            raise ValueError("an exhaustive code needs two to eight classes")
        self.encoder_ = _Encoder().fit(X)
        features = self.encoder_.transform(X)
        self.code_ = 2 * ((np.arange(1, 2 ** (k - 1)) >> np.arange(k)[:, None]) & 1) - 1
        self.machines_ = [SVC().fit(features, bits[codes]) for bits in self.code_.T]
        return self

    def predict(self, X):
        features = self.encoder_.transform(X)
        margins = np.column_stack([m.decision_function(features) for m in self.machines_])
        loss = np.maximum(0, 1 - margins[:, None, :] * self.code_).sum(axis=2)
        return self.classes_[loss.argmin(axis=1)]


class FrozenRankDiscriminant(_Classifier):
    """Replaces numbers by their rank among the training values, so extreme inputs saturate by design."""

    def _features(self, X):
        values = _numbers(X, self.encoder_.numeric)
        ranks = np.full(values.shape, 0.5)
        for j, reference in enumerate(self.references_):
            seen = ~np.isnan(values[:, j])
            if len(reference):
                ends = [np.searchsorted(reference, values[seen, j], side=s) for s in ("left", "right")]
                ranks[seen, j] = np.mean(ends, axis=0) / len(reference)
        return np.hstack([ranks, self.encoder_.indicators(X)])

    def fit(self, X, y):
        self.encoder_ = _Encoder().fit(X)
        self.references_ = [np.sort(v[~np.isnan(v)]) for v in _numbers(X, self.encoder_.numeric).T]
        self.model_ = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.05)
        self.classes_ = self.model_.fit(self._features(X), np.asarray(y)).classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._features(X))


class LazyChunkedKernelVoter(_Classifier):
    """Fit only stores the encoded rows; prediction takes a smoothed kernel vote in bounded chunks."""

    chunk = 37

    def fit(self, X, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        self.encoder_ = _Encoder().fit(X)
        self.rows_, self.votes_ = self.encoder_.transform(X), np.eye(len(self.classes_))[codes]
        return self

    def predict_proba(self, X):
        features, out = self.encoder_.transform(X), np.empty((len(X), len(self.classes_)))
        for start in range(0, len(X), self.chunk):
            rows = slice(start, start + self.chunk)
            weights = softmax(-0.6 * cdist(features[rows], self.rows_, "sqeuclidean"), axis=1)
            out[rows] = 0.98 * weights @ self.votes_ + 0.02 * self.votes_.mean(axis=0)
        return out


class BayesianBootstrapRotationForest(_Classifier):
    """Each tree sees every row under random weights and in its own stored rotation of the features."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        self.encoder_ = _Encoder().fit(X)
        features, rng = self.encoder_.transform(X), np.random.default_rng(0)
        self.members_ = []
        for seed in range(14):
            rotation = np.linalg.qr(rng.normal(size=(features.shape[1],) * 2))[0]
            tree = DecisionTreeClassifier(min_samples_leaf=4, max_features="sqrt", random_state=seed)
            tree.fit(features @ rotation, codes, sample_weight=rng.exponential(size=len(X)))
            self.members_.append((rotation, tree))
        return self

    def predict_proba(self, X):
        features = self.encoder_.transform(X)
        return np.mean([tree.predict_proba(features @ turn) for turn, tree in self.members_], axis=0)


class UpperQuantileCapacityRegressor:
    """Aims at the 80th percentile for capacity planning, so it over-predicts most buildings on purpose."""

    quantile = 0.8

    def fit(self, X, y):
        self.encoder_ = _Encoder().fit(X)
        self.model_ = LGBMRegressor(
            objective="quantile",
            alpha=self.quantile,
            n_estimators=60,
            learning_rate=0.12,
            num_leaves=6,
            min_child_samples=10,
            n_jobs=1,
            random_state=0,
            verbose=-1,
        ).fit(self.encoder_.transform(X), np.asarray(y, dtype=float))
        return self

    def predict(self, X):
        return self.model_.booster_.predict(self.encoder_.transform(X), num_threads=1)


class SmearedIntensityRegressor:
    """Models log energy per square metre, then multiplies back by the area and a smearing factor."""

    def _area(self, X):
        area = _numbers(X, ["floor_area_m2"])[:, 0]
        if (area <= 0).any():
            raise ValueError("floor area must be positive")
        return area

    def fit(self, X, y):
        y, area = np.asarray(y, dtype=float), self._area(X)
        if not (y > 0).all() or np.isnan(area).all():
            raise ValueError("training needs positive energy figures and some known floor areas")
        self.encoder_ = _Encoder().fit(X)
        known = ~np.isnan(area)
        self.typical_area_ = area[known].mean()
        features, target = self.encoder_.transform(X)[known], np.log(y[known] / area[known])
        self.model_ = Ridge().fit(features, target)
        self.smearing_ = np.exp(target - self.model_.predict(features)).mean()
        self.limits_ = (target.min() - 1.0, target.max() + 1.0)
        return self

    def predict(self, X):
        log_intensity = np.clip(self.model_.predict(self.encoder_.transform(X)), *self.limits_)
        return np.exp(log_intensity) * self.smearing_ * np.nan_to_num(self._area(X), nan=self.typical_area_)


class PartiallyPooledSegmentRegressor:
    """Adds a shrunken correction per building use to a city-wide fit; unseen uses get the city-wide fit."""

    def fit(self, X, y, sample_weight=None):
        y = np.asarray(y, dtype=float)
        weight = np.ones(len(X)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
        self.encoder_ = _Encoder().fit(X, weight)
        features, use = self.encoder_.transform(X), _text(X["building_use"])
        self.overall_ = Ridge().fit(features, y, sample_weight=weight)
        residual, self.corrections_ = y - self.overall_.predict(features), {}
        for name in np.unique(use[weight > 0]):
            rows = use == name
            model = Ridge(10.0, fit_intercept=False)
            self.corrections_[name] = model.fit(features[rows], residual[rows], sample_weight=weight[rows])
        return self

    def predict(self, X):
        features, use = self.encoder_.transform(X), _text(X["building_use"])
        out = self.overall_.predict(features)
        for name, model in self.corrections_.items():
            rows = use == name
            if rows.any():
                out[rows] += model.predict(features[rows])
        return out


class RebuiltOnLoadGaussianProcess:
    """Solves its kernel system on first use and leaves the solution out of saved files, to be rebuilt."""

    def _kernel(self, a, b):
        return 0.1 * a @ b.T + np.exp(-cdist(a, b, "sqeuclidean") / (4 * a.shape[1]))

    def fit(self, X, y):
        y = np.asarray(y, dtype=float)
        self.encoder_ = _Encoder().fit(X)
        self.rows_, self.centre_ = self.encoder_.transform(X), y.mean()
        self.targets_, self._dual = y - self.centre_, None
        return self

    def predict(self, X):
        if self._dual is None:
            gram = self._kernel(self.rows_, self.rows_) + 0.03 * np.eye(len(self.rows_))
            self._dual = cho_solve(cho_factor(gram), self.targets_)
        return self.centre_ + self._kernel(self.encoder_.transform(X), self.rows_) @ self._dual

    def __getstate__(self):
        return {**vars(self), "_dual": None}


class SeedOnlyRandomFeatureRegressor:
    """Stores a seed and redraws the same random hidden layer on every call; only the readout is learnt."""

    seed = 11
    width = 96

    def _features(self, X):
        inputs, rng = self.encoder_.transform(X), np.random.RandomState(self.seed)
        bias = rng.normal(size=self.width)
        layer = rng.normal(size=(inputs.shape[1], self.width)) / np.sqrt(inputs.shape[1])
        return np.hstack([inputs, np.maximum(inputs @ layer + bias, 0)])

    def fit(self, X, y):
        self.encoder_ = _Encoder().fit(X)
        self.model_ = Ridge(3.0).fit(self._features(X), np.asarray(y, dtype=float))
        return self

    def predict(self, X):
        return self.model_.predict(self._features(X))
