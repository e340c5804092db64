"""Tabular models that are correct but unusual in design."""

import hashlib
import zlib

import lightgbm as lgb
import numpy as np
import pandas as pd
import torch
import xgboost as xgb
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeRegressor
from torch import nn

torch.set_num_threads(1)


def numeric_columns(X):
    return [c for c in X.columns if pd.api.types.is_numeric_dtype(X[c])]


def text(column):
    return column.astype(object).where(column.notna(), "missing").astype(str)


def softmax(z):
    e = np.exp(z - z.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def tensor(a):
    return torch.tensor(np.asarray(a), dtype=torch.float32)


def lgbm(kind, **params):
    base = dict(n_estimators=60, num_leaves=8, min_child_samples=10, n_jobs=1, random_state=0, verbose=-1)
    return kind(**{**base, **params})


def xgboost(kind, **params):
    base = dict(n_estimators=60, max_depth=3, learning_rate=0.1, n_jobs=1, random_state=0)
    return kind(**{**base, **params})


class _Prep:
    """Median-imputes and standardises numeric columns and one-hot encodes the others."""

    def __init__(self, scale=True):
        self.scale = scale

    def fit(self, X):
        self.num = numeric_columns(X)
        self.levels = {c: sorted(set(text(X[c]))) for c in X.columns if c not in self.num}
        self.fill = X[self.num].median().fillna(0).to_numpy(float)
        filled = self.filled(X)
        self.mean, self.std = filled.mean(axis=0), filled.std(axis=0)
        self.std[self.std < 1e-12] = 1.0
        return self

    def filled(self, X):
        a = X[self.num].to_numpy(float)
        return np.where(np.isnan(a), self.fill, a)

    def dummies(self, X):
        parts = [text(X[c]).to_numpy(object)[:, None] == np.array(v, object) for c, v in self.levels.items()]
        return np.hstack([np.empty((len(X), 0))] + parts)

    def __call__(self, X):
        a = self.filled(X)
        return np.hstack([(a - self.mean) / self.std if self.scale else a, self.dummies(X)])


class _Classifier(ClassifierMixin, BaseEstimator):
    def _labels(self, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        return codes

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class _Regressor(RegressorMixin, BaseEstimator):
    pass


class CostSensitiveLogit(_Classifier):
    """predict minimises expected cost (a miss costs three false alarms), so it is not the argmax class."""

    def fit(self, X, y, sample_weight=None):
        self.prep_ = _Prep().fit(X)
        self.model_ = LogisticRegression(C=0.5, max_iter=2000, tol=1e-8)
        self.model_.fit(self.prep_(X), self._labels(y), sample_weight)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_(X))

    def predict(self, X):
        return self.classes_[(self.predict_proba(X) @ np.array([[0, 1], [3, 0]])).argmin(axis=1)]


class InterpolatingKriging(_Regressor):
    """A Gaussian process with the nugget in its kernel: it fits training rows exactly yet generalises."""

    def _kernel(self, Z):
        d2 = ((Z[:, None, :] - self.Z_[None, :, :]) ** 2).sum(axis=2)
        return 10 * np.exp(-d2 / 150) + 0.06 * np.exp(-d2 / 1e-4)

    def fit(self, X, y):
        self.prep_, self.mean_ = _Prep().fit(X), float(np.mean(y))
        self.Z_ = self.prep_(X)
        K = self._kernel(self.Z_) + 1e-7 * np.eye(len(X))
        self.alpha_ = np.linalg.solve(K, np.asarray(y, float) - self.mean_)
        return self

    def predict(self, X):
        return self._kernel(self.prep_(X)) @ self.alpha_ + self.mean_


class FrozenMaskDropoutNet(_Classifier):
    """Keeps dropout at inference, averaging over a fixed set of masks drawn once during fit."""

    def fit(self, X, y):
        y, self.prep_ = torch.tensor(self._labels(y)), _Prep().fit(X)
        Z = tensor(self.prep_(X))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.body_, self.head_ = nn.Linear(Z.shape[1], 24), nn.Linear(24, len(self.classes_))
            params = [*self.body_.parameters(), *self.head_.parameters()]
            opt = torch.optim.Adam(params, 0.02, weight_decay=0.01)
            for _ in range(90):
                opt.zero_grad()
                hidden = nn.functional.dropout(self.body_(Z).relu(), 0.25)
                nn.functional.cross_entropy(self.head_(hidden), y).backward()
                opt.step()
            self.masks_ = (torch.rand(32, 1, 24) >= 0.25).double() / 0.75
        self.body_.double()
        self.head_.double()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            hidden = self.body_(torch.tensor(self.prep_(X))).relu()
            return self.head_(hidden * self.masks_).softmax(dim=2).mean(dim=0).numpy()


class UpperQuantileQuote(_Regressor):
    """Predicts the 80th percentile on purpose, so most residuals have the same sign."""

    def fit(self, X, y):
        self.prep_ = _Prep(scale=False).fit(X)
        self.model_ = lgbm(lgb.LGBMRegressor, objective="quantile", alpha=0.8, n_estimators=120, num_leaves=4)
        self.model_.fit(self.prep_(X), y)
        return self

    def predict(self, X):
        return self.model_.predict(self.prep_(X))


class CrossFittedEncoderLogit(_Classifier):
    """Target-encodes out of fold for training and from all rows for serving, so the two paths differ."""

    def _tables(self, X, y):
        tables = {}
        for c in self.prep_.levels:
            g = pd.Series(y - y.mean()).groupby(text(X[c]).to_numpy()).agg(["sum", "count"])
            tables[c] = g["sum"] / (g["count"] + 20)
        return tables

    def _encode(self, X, tables):
        cols = [5 * text(X[c]).map(t).fillna(0).to_numpy(float) for c, t in tables.items()]
        return np.column_stack([self.prep_(X)[:, : len(self.prep_.num)]] + cols)

    def fit(self, X, y):
        y, self.prep_ = self._labels(y), _Prep().fit(X)
        self.tables_, Z = self._tables(X, y), np.empty(X.shape)
        for a, b in KFold(5, shuffle=True, random_state=0).split(X):
            Z[b] = self._encode(X.iloc[b], self._tables(X.iloc[a], y[a]))
        self.model_ = LogisticRegression(max_iter=500).fit(Z, y)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._encode(X, self.tables_))


class HashedCategoryLogit(_Classifier):
    """Hashes categories with a stable signed CRC, so it has no vocabulary and new levels get a bucket."""

    def _features(self, X):
        hashed = np.zeros((len(X), 512))
        for c in self.text_:
            h = np.array([zlib.crc32(f"{c}={v}".encode()) for v in text(X[c])], dtype=np.int64)
            hashed[np.arange(len(X)), h % 512] += 1 - 2 * (h >> 31)
        return np.hstack([self.prep_(X), hashed])

    def fit(self, X, y):
        numeric = numeric_columns(X)
        self.prep_, self.text_ = _Prep().fit(X[numeric]), [c for c in X.columns if c not in numeric]
        self.model_ = LogisticRegression(C=0.4, max_iter=500).fit(self._features(X), self._labels(y))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._features(X))


class MemoisedTrees(_Classifier):
    """predict fills a cache keyed on the whole encoded row; fit clears it and callers get copies."""

    def fit(self, X, y):
        self.prep_, self.cache_ = _Prep().fit(X), {}
        self.model_ = ExtraTreesClassifier(60, min_samples_leaf=2, max_features=0.5, random_state=0)
        self.model_.fit(self.prep_(X), self._labels(y))
        return self

    def predict_proba(self, X):
        Z = self.prep_(X)
        keys = [row.tobytes() for row in Z]
        new = [i for i, key in enumerate(keys) if key not in self.cache_]
        if new:
            self.cache_.update(zip([keys[i] for i in new], self.model_.predict_proba(Z[new])))
        return np.array([self.cache_[key] for key in keys]).reshape(len(Z), len(self.classes_))


class FrequencyRankedClasses(_Classifier):
    """classes_ runs from the commonest label to the rarest, and the probability columns follow that order."""

    def fit(self, X, y):
        labels, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        self.classes_, self.prep_ = labels[order], _Prep().fit(X)
        self.model_ = xgboost(xgb.XGBClassifier, n_estimators=50, max_depth=2, learning_rate=0.15)
        self.model_.fit(self.prep_(X), np.argsort(order)[codes])
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_(X))


class SmearedLogRidge(_Regressor):
    """Fits log targets on training-set percentile ranks, then rescales by Duan's smearing factor."""

    def _features(self, X):
        a = self.prep_.filled(X)
        ranks = [np.searchsorted(s, a[:, j], side="right") / len(s) for j, s in enumerate(self.sorted_.T)]
        return np.column_stack([self.prep_.dummies(X)] + [3 * r for r in ranks])

    def fit(self, X, y):
        y = np.asarray(y, float)
        self.prep_, self.shift_ = _Prep().fit(X), 0.0 if y.min() > 0 else 1.0 + y.std() - y.min()
        self.sorted_ = np.sort(self.prep_.filled(X), axis=0)
        Z, t = self._features(X), np.log(y + self.shift_)
        self.model_ = Ridge(1.0).fit(Z, t)
        self.smear_ = np.exp(t - self.model_.predict(Z)).mean()
        return self

    def predict(self, X):
        return np.exp(self.model_.predict(self._features(X))) * self.smear_ - self.shift_


class LazyLocalLinear(_Regressor):
    """fit only stores a copy of the data; predict solves a fresh weighted ridge for every row."""

    def fit(self, X, y):
        self.prep_ = _Prep().fit(X)
        self.Z_, self.y_ = self.prep_(X), np.array(y, float)
        return self

    def predict(self, X):
        out, penalty = [], np.diag(np.r_[0.0, np.full(self.Z_.shape[1], 0.5)])
        for z in self.prep_(X):
            d2 = ((self.Z_ - z) ** 2).sum(axis=1)
            w, A = np.exp((d2.min() - d2) / 8), np.c_[np.ones(len(d2)), self.Z_ - z]
            out.append(np.linalg.solve((A.T * w) @ A + penalty, (A.T * w) @ self.y_)[0])
        return np.array(out)


class MarginalisingDiscriminant(_Classifier):
    """Imputes nothing: rows are grouped by missing pattern and the absent columns are integrated out."""

    def fit(self, X, y):
        y, self.prep_ = self._labels(y), _Prep().fit(X)
        a, D, ks = self._scaled(X), self.prep_.dummies(X), range(len(self.classes_))
        seen, T = ~np.isnan(a), np.eye(len(ks))[y]
        self.mean_ = T.T @ np.nan_to_num(a) / np.maximum(T.T @ seen, 1)
        r = np.nan_to_num(a - self.mean_[y])
        values, vectors = np.linalg.eigh(r.T @ r / np.maximum(seen.T.astype(float) @ seen, 1))
        self.cov_ = (vectors * values.clip(0.02)) @ vectors.T
        sizes = [len(v) for v in self.prep_.levels.values() for _ in v]
        self.log_rate_ = np.log((T.T @ D + 1) / (T.sum(axis=0)[:, None] + np.array(sizes)))
        self.log_prior_ = np.log(T.mean(axis=0))
        return self

    def _scaled(self, X):
        return (X[self.prep_.num].to_numpy(float) - self.prep_.mean) / self.prep_.std

    def predict_proba(self, X):
        a, z = self._scaled(X), self.prep_.dummies(X) @ self.log_rate_.T + self.log_prior_
        seen = ~np.isnan(a)
        for pattern in np.unique(seen, axis=0):
            rows = (seen == pattern).all(axis=1)
            r = a[rows][:, None, pattern] - self.mean_[:, pattern]
            z[rows] -= 0.5 * ((r @ np.linalg.inv(self.cov_[np.ix_(pattern, pattern)])) * r).sum(axis=2)
        return softmax(z)


class AccumulatingFoldedNet(_Regressor):
    """Sums gradients over micro-batches without zeroing, then folds target scaling into the last layer."""

    def fit(self, X, y):
        y, self.prep_ = np.asarray(y, float), _Prep().fit(X)
        loc, scale = y.mean(), y.std() or 1.0
        Z, t = torch.tensor(self.prep_(X)), torch.tensor((y - loc) / scale)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.net_ = nn.Sequential(nn.Linear(Z.shape[1], 16), nn.SiLU(), nn.Linear(16, 1)).double()
        opt = torch.optim.Adam(self.net_.parameters(), 0.03, weight_decay=0.004)
        for _ in range(70):
            for Zs, ts in zip(Z.chunk(3), t.chunk(3)):
                (((self.net_(Zs)[:, 0] - ts) ** 2).sum() / len(t)).backward()
            opt.step()
            opt.zero_grad()
        with torch.no_grad():
            self.net_[2].weight.mul_(scale)
            self.net_[2].bias.mul_(scale).add_(loc)
        return self

    def predict(self, X):
        with torch.no_grad():
            return self.net_(torch.tensor(self.prep_(X)))[:, 0].numpy()


class RateCardTree(_Regressor):
    """Distils a ridge teacher into a 24-leaf rate card, so it gives few distinct values and skips columns."""

    def fit(self, X, y):
        self.prep_ = _Prep().fit(X)
        Z = self.prep_(X)
        target = (Ridge(1.0).fit(Z, y).predict(Z) + np.asarray(y, float)) / 2
        self.model_ = DecisionTreeRegressor(max_leaf_nodes=24, min_samples_leaf=4, random_state=0)
        self.model_.fit(Z, target)
        return self

    def predict(self, X):
        return self.model_.predict(self.prep_(X))


class ContentSeededBagging(_Classifier):
    """Sorts the rows and seeds from their hash, so row order is moot but any edit redraws the bags."""

    def fit(self, X, y):
        y, self.prep_ = self._labels(y), _Prep(scale=False).fit(X)
        table = np.c_[self.prep_(X), y]
        table = table[np.lexsort(table.T)]
        rng = np.random.default_rng(int.from_bytes(hashlib.sha256(table.tobytes()).digest()[:8], "big"))
        self.models_ = [
            lgbm(lgb.LGBMClassifier, n_estimators=50, num_leaves=4).fit(
                table[:, :-1], table[:, -1].astype(int), sample_weight=rng.exponential(size=len(table))
            )
            for _ in range(6)
        ]
        return self

    def predict_proba(self, X):
        Z = self.prep_(X)
        return np.mean([m.predict_proba(Z) for m in self.models_], axis=0)


class OffsetBoostedRidge(_Regressor):
    """XGBoost starts from a ridge's base_margin, supplied again at serving, so the model extrapolates."""

    def fit(self, X, y, sample_weight=None):
        self.prep_ = _Prep().fit(X)
        Z = self.prep_(X)
        self.linear_ = Ridge(1.0).fit(Z, y, sample_weight)
        self.model_ = xgboost(xgb.XGBRegressor, n_estimators=40, max_depth=2, learning_rate=0.08)
        self.model_.fit(Z, y, sample_weight=sample_weight, base_margin=self.linear_.predict(Z))
        return self

    def predict(self, X):
        Z = self.prep_(X)
        return self.model_.predict(Z, base_margin=self.linear_.predict(Z))
