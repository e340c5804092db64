"""Tabular models that are correct but unusual in design."""

import zlib

import numpy as np
import pandas as pd
import torch
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from torch import nn
from xgboost import XGBClassifier, XGBRegressor

torch.set_num_threads(1)


class _Prep:
    """Median imputation, standard scaling and one-hot encoding, all learned from the training rows."""

    def fit(self, X):
        self.numeric = list(X.select_dtypes("number").columns)
        self.levels = {c: sorted(X[c].dropna().unique()) for c in X.columns if c not in self.numeric}
        self.median = X[self.numeric].astype(float).median().fillna(0.0)
        filled = X[self.numeric].astype(float).fillna(self.median).to_numpy()
        self.mean, spread = filled.mean(axis=0), filled.std(axis=0)
        self.scale = np.where(spread > 1e-12, spread, 1.0)
        return self

    def numbers(self, X):
        return (X[self.numeric].astype(float).fillna(self.median).to_numpy() - self.mean) / self.scale

    def dummies(self, X):
        blocks = [
            pd.Index(v).get_indexer(X[c].astype(object))[:, None] == np.arange(len(v))
            for c, v in self.levels.items()
        ]
        return np.hstack([np.empty((len(X), 0)), *blocks])

    def transform(self, X):
        return np.hstack([self.numbers(X), self.dummies(X)])


class _Classifier:
    def _encode(self, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        return codes

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def _features(model, X):
    model.prep_ = _Prep().fit(X)
    return model.prep_.transform(X)


def _logistic(C=1.0):
    return LogisticRegression(C=C, max_iter=1000)


def _lgbm(kind, **overrides):
    settings = dict(
        n_estimators=90,
        learning_rate=0.08,
        num_leaves=8,
        min_child_samples=10,
        n_jobs=1,
        random_state=0,
        verbose=-1,
    )
    return kind(**{**settings, **overrides})


def _xgb(kind, **overrides):
    settings = dict(n_estimators=80, learning_rate=0.1, max_depth=3, n_jobs=1, random_state=0)
    return kind(**{**settings, **overrides})


def _tensor(values):
    return torch.tensor(np.asarray(values), dtype=torch.float32)


class CostSensitiveLogistic(_Classifier):
    """A miss costs three false alarms, so predict cuts the probability at 0.25 and is not its argmax."""

    threshold = 0.25

    def fit(self, X, y, sample_weight=None):
        self.model_ = _logistic(0.5).fit(_features(self, X), self._encode(y), sample_weight=sample_weight)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_.transform(X))

    def predict(self, X):
        return self.classes_[(self.predict_proba(X)[:, 1] >= self.threshold).astype(int)]


class FixedMaskDropoutNet(_Classifier):
    """Dropout stays on when predicting, averaged over masks drawn once in fit and shared by all rows."""

    def _mask(self, rows, generator):
        return (torch.rand(rows, 32, generator=generator) < 0.7) / 0.7

    def fit(self, X, y):
        Z, target = _tensor(_features(self, X)), torch.tensor(self._encode(y))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.hidden_, self.head_ = nn.Linear(Z.shape[1], 32), nn.Linear(32, len(self.classes_))
        generator = torch.Generator().manual_seed(1)
        parameters = [*self.hidden_.parameters(), *self.head_.parameters()]
        optimiser = torch.optim.Adam(parameters, lr=0.02, weight_decay=0.005)
        for _ in range(80):
            optimiser.zero_grad()
            logits = self.head_(self.hidden_(Z).relu() * self._mask(len(Z), generator))
            nn.functional.cross_entropy(logits, target).backward()
            optimiser.step()
        self.hidden_.double()
        self.head_.double()
        self.masks_ = self._mask(40, generator).double()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            hidden = self.hidden_(torch.tensor(self.prep_.transform(X))).relu()
            return self.head_(hidden[:, None, :] * self.masks_).softmax(dim=2).mean(dim=1).numpy()


class CrossFittedEncodingBooster(_Classifier):
    """Target encodings are out-of-fold in training and from all training rows in serving, as they must be."""

    def _tables(self, X, codes):
        prior, tables = codes.mean(), {}
        for c in self.prep_.levels:
            stats = pd.Series(codes).groupby(X[c].to_numpy()).agg(["sum", "count"])
            tables[c] = (stats["sum"] + 20 * prior) / (stats["count"] + 20)
        return prior, tables

    def _matrix(self, X, prior, tables):
        encoded = [X[c].map(table).astype(float).fillna(prior) for c, table in tables.items()]
        return np.column_stack([X[self.prep_.numeric].to_numpy(dtype=float), *encoded])

    def fit(self, X, y):
        self.prep_, codes = _Prep().fit(X), self._encode(y)
        Z = np.empty(X.shape)
        for train, rest in KFold(5, shuffle=True, random_state=0).split(X):
            Z[rest] = self._matrix(X.iloc[rest], *self._tables(X.iloc[train], codes[train]))
        self.encoding_ = self._tables(X, codes)
        self.model_ = _lgbm(LGBMClassifier, num_leaves=4).fit(Z, codes)
        return self

    def predict_proba(self, X):
        p = self.model_.booster_.predict(self._matrix(X, *self.encoding_))
        return np.column_stack([1 - p, p])


class InterpolatingKernel:
    """Kernel interpolation with a linear trend: training targets are reproduced almost exactly, by design."""

    def _kernel(self, Z):
        return np.exp(-cdist(Z, self.rows_) / 10) + 0.05 * Z @ self.rows_.T

    def fit(self, X, y):
        self.rows_, y = _features(self, X), np.asarray(y, dtype=float)
        self.centre_ = y.mean()
        self.dual_ = np.linalg.solve(self._kernel(self.rows_) + 1e-6 * np.eye(len(y)), y - self.centre_)
        return self

    def predict(self, X):
        return self.centre_ + self._kernel(self.prep_.transform(X)) @ self.dual_


class SeverityOrderedLogistic(_Classifier):
    """A proportional-odds model whose classes_ and probability columns run by severity, not alphabet."""

    severity = ("good", "fair", "poor", "critical")

    def fit(self, X, y):
        Z, y = _features(self, X), np.asarray(y)
        seen = np.unique(y)
        rank = {name: i for i, name in enumerate(self.severity)}
        self.classes_ = seen[np.argsort([rank.get(c, len(rank)) for c in seen], kind="stable")]
        codes, cuts = pd.Index(self.classes_).get_indexer(y), len(seen) - 1
        design = np.hstack([np.tile(Z, (cuts, 1)), np.repeat(np.eye(cuts), len(Z), axis=0)])
        model = _logistic(3.0).fit(design, np.concatenate([codes > k for k in range(cuts)]))
        self.coef_ = model.coef_[0, :-cuts]
        self.offsets_ = np.sort(model.coef_[0, -cuts:] + model.intercept_[0])[::-1]
        return self

    def predict_proba(self, X):
        above = expit((self.prep_.transform(X) @ self.coef_)[:, None] + self.offsets_)
        bounds = np.column_stack([np.ones(len(X)), above, np.zeros(len(X))])
        return bounds[:, :-1] - bounds[:, 1:]


class UpperQuantileBooster:
    """Predicts the 80th percentile as an asking price, so it lies above most targets on purpose."""

    def fit(self, X, y, sample_weight=None):
        model = _lgbm(LGBMRegressor, objective="quantile", alpha=0.8, num_leaves=4, n_estimators=200)
        self.model_ = model.fit(_features(self, X), y, sample_weight=sample_weight)
        return self

    def predict(self, X):
        return self.model_.booster_.predict(self.prep_.transform(X))


class MemoisedRidge:
    """Predict fills a cache keyed on the whole encoded row, which every fit empties."""

    def fit(self, X, y, sample_weight=None):
        self.model_ = Ridge(1.0).fit(_features(self, X), y, sample_weight=sample_weight)
        self.cache_ = {}
        return self

    def predict(self, X):
        answers = []
        for row in self.prep_.transform(X):
            key = row.tobytes()
            if key not in self.cache_:
                self.cache_[key] = float((row * self.model_.coef_).sum() + self.model_.intercept_)
            answers.append(self.cache_[key])
        return np.array(answers)


class DeferredTrees(_Classifier):
    """Fit only keeps a private copy of the encoded data; the trees are grown at the first prediction."""

    def fit(self, X, y):
        self.rows_, self.codes_, self.model_ = _features(self, X), self._encode(y), None
        return self

    def predict_proba(self, X):
        if self.model_ is None:
            trees = ExtraTreesClassifier(60, min_samples_leaf=2, max_features=0.6, n_jobs=1, random_state=0)
            self.model_ = trees.fit(self.rows_, self.codes_)
        return self.model_.predict_proba(self.prep_.transform(X))


class UndersampledBag(_Classifier):
    """Each member discards rows to balance the classes, and the true prior is added back to its log-odds."""

    def fit(self, X, y):
        Z, codes = _features(self, X), self._encode(y)
        rng, counts = np.random.default_rng(0), np.bincount(codes)
        self.shift_, self.members_ = np.log(counts[1] / counts[0]), []
        for _ in range(10):
            rows = np.concatenate(
                [rng.choice(np.flatnonzero(codes == k), counts.min(), replace=False) for k in (0, 1)]
            )
            self.members_.append(_logistic(0.7).fit(Z[rows], codes[rows]))
        return self

    def predict_proba(self, X):
        Z = self.prep_.transform(X)
        p = np.mean([expit(member.decision_function(Z) + self.shift_) for member in self.members_], axis=0)
        return np.column_stack([1 - p, p])


class HashedLogistic(_Classifier):
    """Categories go through a stable signed hash with no vocabulary, so unseen levels may share a bucket."""

    def _matrix(self, X):
        hashed = np.zeros((len(X), 256))
        for c in self.prep_.levels:
            for i, value in enumerate(X[c]):
                code = zlib.crc32(f"{c}={'<missing>' if pd.isna(value) else value}".encode())
                hashed[i, code % 256] += 1.0 if code >> 31 else -1.0
        return np.hstack([self.prep_.numbers(X), hashed])

    def fit(self, X, y, sample_weight=None):
        self.prep_ = _Prep().fit(X)
        self.model_ = _logistic(0.5).fit(self._matrix(X), self._encode(y), sample_weight=sample_weight)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._matrix(X))


class PriceLadderBooster:
    """Regression done as classification: it predicts the expected value over eight target bands."""

    def fit(self, X, y):
        y = np.asarray(y, dtype=float)
        bands = np.digitize(y, np.quantile(y, np.arange(1, 8) / 8))
        _, codes = np.unique(bands, return_inverse=True)
        self.values_ = np.bincount(codes, weights=y) / np.bincount(codes)
        Z, self.model_ = _features(self, X), None
        if len(self.values_) > 1:
            self.model_ = _xgb(XGBClassifier, n_estimators=40, learning_rate=0.3, max_depth=2).fit(Z, codes)
        return self

    def predict(self, X):
        if self.model_ is None:
            return np.full(len(X), self.values_[0])
        p = self.model_.predict_proba(self.prep_.transform(X)).astype(float)
        return p @ self.values_ / p.sum(axis=1)


class MarginalisingDiscriminant(_Classifier):
    """Linear discriminant that integrates out a row's missing numbers at prediction instead of imputing."""

    def _matrix(self, X):
        absent = X[self.prep_.numeric].isna().to_numpy()
        return np.hstack([np.where(absent, np.nan, self.prep_.numbers(X)), self.prep_.dummies(X)])

    def fit(self, X, y):
        self.prep_, codes = _Prep().fit(X), self._encode(y)
        frame = pd.DataFrame(self._matrix(X))
        self.means_ = frame.groupby(codes).mean().fillna(frame.mean()).fillna(0.0).to_numpy()
        values, vectors = np.linalg.eigh((frame - self.means_[codes]).cov().fillna(0.0).to_numpy())
        self.covariance_ = (vectors * (values.clip(min=0) + 0.02)) @ vectors.T
        self.log_prior_ = np.log(np.bincount(codes) / len(codes))
        return self

    def predict_proba(self, X):
        Z = self._matrix(X)
        known, scores = ~np.isnan(Z), np.empty((len(Z), len(self.classes_)))
        for pattern in np.unique(known, axis=0):
            rows, means = (known == pattern).all(axis=1), self.means_[:, pattern]
            slopes = np.linalg.solve(self.covariance_[np.ix_(pattern, pattern)], means.T)
            scores[rows] = Z[np.ix_(rows, pattern)] @ slopes - 0.5 * (means.T * slopes).sum(axis=0)
        return softmax(scores + self.log_prior_, axis=1)


class AccumulatingNet:
    """Gradients are deliberately summed over micro-batches, with one step and one zero_grad per epoch."""

    def fit(self, X, y):
        y = np.asarray(y, dtype=float)
        self.centre_, self.spread_ = y.mean(), y.std() or 1.0
        Z, target = _tensor(_features(self, X)), _tensor((y - self.centre_) / self.spread_)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.net_ = nn.Sequential(nn.Linear(Z.shape[1], 16), nn.SiLU(), nn.Linear(16, 1))
        optimiser = torch.optim.Adam(self.net_.parameters(), lr=0.03, weight_decay=0.003)
        for _ in range(70):
            for rows, wanted in zip(Z.split(128), target.split(128)):
                (((self.net_(rows)[:, 0] - wanted) ** 2).sum() / len(Z)).backward()
            optimiser.step()
            optimiser.zero_grad()
        self.net_.double().eval()
        return self

    def predict(self, X):
        with torch.no_grad():
            scaled = self.net_(torch.tensor(self.prep_.transform(X)))[:, 0].numpy()
        return scaled * self.spread_ + self.centre_


class GuardedQuoteBooster:
    """Quotes ignore the sale month by policy, are clipped to the training range and rounded to a grid."""

    def fit(self, X, y):
        y = np.asarray(y, dtype=float)
        self.low_, self.high_, self.step_ = y.min(), y.max(), np.ptp(y) / 200 or 1.0
        Z = _features(self, X.drop(columns="sale_month", errors="ignore"))
        self.model_ = _xgb(XGBRegressor, n_estimators=120).fit(Z, y)
        return self

    def predict(self, X):
        raw = self.model_.predict(self.prep_.transform(X)).astype(float)
        quote = self.low_ + np.round((raw - self.low_) / self.step_) * self.step_
        return quote.clip(self.low_, self.high_)


class CanonicalOrderBooster(_Classifier):
    """Training rows are sorted by content and serving batches de-duplicated, then mapped back to order."""

    def fit(self, X, y):
        codes = self._encode(y)
        self.prep_ = _Prep().fit(X)
        Z = self._matrix(X)
        order = np.lexsort(np.column_stack([Z, codes]).T)
        model = _xgb(XGBClassifier, n_estimators=50, learning_rate=0.15, subsample=0.7)
        self.model_ = model.fit(Z[order], codes[order])
        return self

    def _matrix(self, X):
        numbers = X[self.prep_.numeric].astype(float).fillna(self.prep_.median).to_numpy()
        return np.hstack([numbers, self.prep_.dummies(X)])

    def predict_proba(self, X):
        distinct, back = np.unique(self._matrix(X), axis=0, return_inverse=True)
        p = self.model_.predict_proba(distinct).astype(float)[back.ravel()]
        return p / p.sum(axis=1, keepdims=True)
