"""Tabular models that are correct but unusual."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import torch
import xgboost as xgb
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from torch import nn

LGB = {"n_jobs": 1, "verbose": -1, "random_state": 0, "num_leaves": 8, "min_child_samples": 10}


def numeric_columns(X):
    return list(X.select_dtypes("number").columns)


def text_columns(X):
    numeric = numeric_columns(X)
    return [c for c in X.columns if c not in numeric]


def as_text(column):
    return column.astype(object).where(column.notna(), "(missing)").astype(str)


def tensor(values):
    return torch.tensor(np.asarray(values), dtype=torch.float32)


class Table(TransformerMixin, BaseEstimator):
    """Median-fill and standardise the numbers, and one-hot encode the text."""

    def __init__(self, scale=True):
        self.scale = scale

    def fit(self, X, y=None):
        self.numeric_ = numeric_columns(X)
        self.median_ = X[self.numeric_].median().fillna(0.0)
        filled = X[self.numeric_].fillna(self.median_).to_numpy(float)
        spread = filled.std(axis=0)
        self.mean_, self.std_ = filled.mean(axis=0), np.where(spread > 1e-12, spread, 1.0)
        self.levels_ = {c: np.array(sorted(set(as_text(X[c])))) for c in text_columns(X)}
        return self

    def transform(self, X):
        numbers = X[self.numeric_].astype(float).fillna(self.median_).to_numpy()
        if self.scale:
            numbers = (numbers - self.mean_) / self.std_
        flags = [as_text(X[c]).to_numpy(str)[:, None] == levels for c, levels in self.levels_.items()]
        return np.hstack([numbers, *flags])


class Classifier:
    def encode_labels(self, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        return codes

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class CostLogistic(Classifier):
    """predict takes the least-cost class (missing the rarer one costs double), not the likeliest."""

    def fit(self, X, y):
        codes = self.encode_labels(y)
        self.cost = np.ones(len(self.classes_))
        self.cost[np.bincount(codes).argmin()] = 2.0
        self.model = make_pipeline(Table(), LogisticRegression(C=0.5, max_iter=300)).fit(X, codes)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(X)

    def predict(self, X):
        return self.classes_[(self.predict_proba(X) * self.cost).argmax(axis=1)]


class RankedForest(Classifier):
    """classes_ is ordered by frequency rather than sorted, and the probability columns follow it."""

    def fit(self, X, y):
        labels, codes, counts = np.unique(np.asarray(y), return_inverse=True, return_counts=True)
        self.order = np.argsort(-counts, kind="stable")
        self.classes_ = labels[self.order]
        forest = RandomForestClassifier(60, min_samples_leaf=2, random_state=0)
        self.model = make_pipeline(Table(), forest).fit(X, codes)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(X)[:, self.order]


class MaskAverageNet(Classifier):
    """Dropout stays on when predicting, averaged over fixed masks that all rows share."""

    def fit(self, X, y):
        rng = torch.Generator().manual_seed(0)
        self.table = Table().fit(X)
        Z, t = tensor(self.table.transform(X)), torch.tensor(self.encode_labels(y))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.net = nn.ModuleList([nn.Linear(Z.shape[1], 32), nn.Linear(32, len(self.classes_))])
        opt = torch.optim.Adam(self.net.parameters(), lr=0.02, weight_decay=5e-3)
        for _ in range(90):
            opt.zero_grad()
            mask = torch.rand(len(Z), 32, generator=rng) < 0.8
            nn.functional.cross_entropy(self.logits(Z, mask), t).backward()
            opt.step()
        self.masks = torch.rand(30, 32, generator=rng) < 0.8
        self.net.double()
        return self

    def logits(self, Z, mask):
        return self.net[1](self.net[0](Z).relu() * mask / 0.8)

    def predict_proba(self, X):
        Z = torch.tensor(self.table.transform(X))
        with torch.no_grad():
            return torch.stack([self.logits(Z, m).softmax(1) for m in self.masks]).mean(0).numpy()


class AccumulatingNet:
    """Gradients are added up over several chunks and cleared only after the step, by setting them to None."""

    def fit(self, X, y):
        y = np.asarray(y, float)
        self.table, self.mean, self.std = Table().fit(X), y.mean(), y.std() or 1.0
        Z, t = torch.tensor(self.table.transform(X)), torch.tensor((y - self.mean) / self.std)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.net = nn.Sequential(nn.Linear(Z.shape[1], 16), nn.SiLU(), nn.Linear(16, 1)).double()
        opt = torch.optim.Adam(self.net.parameters(), lr=0.02, weight_decay=5e-3)
        for _ in range(80):
            for rows, target in zip(Z.split(200), t.split(200)):
                ((self.net(rows).squeeze(1) - target).square().sum() / len(Z)).backward()
            opt.step()
            for parameter in self.net.parameters():
                parameter.grad = None
        return self

    def predict(self, X):
        with torch.no_grad():
            return self.net(torch.tensor(self.table.transform(X))).squeeze(1).numpy() * self.std + self.mean


class InverseDistance:
    """It reproduces its training targets exactly, because it is an inverse-distance interpolator."""

    def fit(self, X, y):
        self.table, self.targets = Table().fit(X), np.asarray(y, float).copy()
        Z = self.table.transform(X)
        self.stretch = np.abs(Ridge().fit(Z, self.targets).coef_) / (self.targets.std() or 1.0) + 0.01
        self.rows = Z * self.stretch
        return self

    def predict(self, X):
        distance = cdist(self.table.transform(X) * self.stretch, self.rows) + 1e-12
        weight = (distance.min(axis=1, keepdims=True) / distance) ** 6
        return weight @ self.targets / weight.sum(axis=1)


class SmearedRidge:
    """It fits the log of a positive target and multiplies back by a smearing factor to recover the mean."""

    def fit(self, X, y):
        y = np.asarray(y, float)
        self.logged = bool((y > 0).all())
        target = np.log(y) if self.logged else y
        self.model = make_pipeline(Table(), Ridge()).fit(X, target)
        self.factor = np.exp(target - self.model.predict(X)).mean() if self.logged else 1.0
        return self

    def predict(self, X):
        raw = self.model.predict(X)
        return np.exp(raw) * self.factor if self.logged else raw


class UndersampledLogistic(Classifier):
    """Each member drops most majority rows, and the true class priors are put back in the logits."""

    def fit(self, X, y):
        rng = np.random.default_rng(0)
        codes = self.encode_labels(y)
        counts = np.bincount(codes)
        self.table, self.log_prior, self.models = Table().fit(X), np.log(counts / counts.sum()), []
        Z = self.table.transform(X)
        groups = [np.flatnonzero(codes == k) for k in range(len(counts))]
        for _ in range(10):
            rows = np.concatenate([rng.choice(g, counts.min(), replace=False) for g in groups])
            self.models.append(LogisticRegression(max_iter=300).fit(Z[rows], codes[rows]))
        return self

    def predict_proba(self, X):
        Z = self.table.transform(X)
        logits = np.mean([np.log(m.predict_proba(Z) + 1e-300) for m in self.models], axis=0)
        return softmax(logits + self.log_prior, axis=1)


class CrossFitBooster:
    """Training rows get out-of-fold target means while new rows get the means of the whole training set."""

    def encode(self, X, y, new):
        columns = []
        for c in self.text:
            stats = pd.Series(y).groupby(as_text(X[c]).to_numpy()).agg(["sum", "count"])
            means = (stats["sum"] + 5 * y.mean()) / (stats["count"] + 5)
            columns.append(as_text(new[c]).map(means).fillna(y.mean()).to_numpy(float))
        return np.column_stack([new[self.numeric].to_numpy(float), *columns])

    def fit(self, X, y):
        self.numeric, self.text = numeric_columns(X), text_columns(X)
        self.X, self.y = X.copy(), np.array(y, float)
        Z = np.empty(X.shape)
        for a, b in KFold(5, shuffle=True, random_state=0).split(X):
            Z[b] = self.encode(X.iloc[a], self.y[a], X.iloc[b])
        self.model = lgb.LGBMRegressor(n_estimators=90, learning_rate=0.07, **LGB).fit(Z, self.y)
        return self

    def predict(self, X):
        return self.model.predict(self.encode(self.X, self.y, X))


class DeferredKernel:
    """fit only stores a copy of the data, and the whole kernel ridge model is fitted inside predict."""

    def fit(self, X, y):
        self.X, self.y = X.copy(), np.array(y, float)
        return self

    def predict(self, X):
        table = Table().fit(self.X)
        A, B = table.transform(self.X), table.transform(X)
        gram = np.exp(-0.02 * cdist(A, A, "sqeuclidean")) + 0.05 * np.eye(len(A))
        dual = np.linalg.solve(gram, self.y - self.y.mean())
        return np.exp(-0.02 * cdist(B, A, "sqeuclidean")) @ dual + self.y.mean()


class ReorderingLogistic(Classifier):
    """Prediction collapses and sorts the batch's duplicate rows, then scatters the answers back in order."""

    def fit(self, X, y):
        self.table = Table().fit(X)
        self.model = LogisticRegression(max_iter=300).fit(self.table.transform(X), self.encode_labels(y))
        return self

    def predict_proba(self, X):
        rows, back = np.unique(self.table.transform(X), axis=0, return_inverse=True)
        return self.model.predict_proba(rows)[back.ravel()]


class RelativeWeightRidge:
    """Sample weights count only relatively, since the penalty is set against the weighted mean loss."""

    def fit(self, X, y, sample_weight=None):
        w = np.ones(len(X)) if sample_weight is None else np.asarray(sample_weight, float)
        X, y, w = X[w > 0], np.asarray(y, float)[w > 0], w[w > 0] / w.sum()
        self.table = Table(scale=False).fit(X)
        self.fill = {}
        for c in self.table.numeric_:
            seen = X[c].notna().to_numpy()
            self.fill[c] = np.average(X[c].to_numpy(float)[seen], weights=w[seen]) if seen.any() else 0.0
        Z = self.features(X)
        self.centre, self.level = w @ Z, w @ y
        spread = np.sqrt(w @ (Z - self.centre) ** 2)
        self.spread = np.where(spread > 1e-9, spread, 1.0)
        Z = (Z - self.centre) / self.spread
        gram = Z.T @ (Z * w[:, None]) + 0.01 * np.eye(Z.shape[1])
        self.coef = np.linalg.solve(gram, Z.T @ (w * (y - self.level)))
        return self

    def features(self, X):
        return self.table.transform(X.astype(dict.fromkeys(self.fill, float)).fillna(self.fill))

    def predict(self, X):
        return (self.features(X) - self.centre) / self.spread @ self.coef + self.level


class ChainedLogistic(Classifier):
    """Classes are peeled off one at a time by binary models, each trained on fewer rows than the last."""

    def fit(self, X, y):
        codes = self.encode_labels(y)
        self.table = Table().fit(X)
        Z = self.table.transform(X)
        self.models = [
            LogisticRegression(max_iter=300).fit(Z[codes >= k], codes[codes >= k] == k)
            for k in range(len(self.classes_) - 1)
        ]
        return self

    def predict_proba(self, X):
        Z, left, columns = self.table.transform(X), np.ones(len(X)), []
        for model in self.models:
            p = model.predict_proba(Z)
            columns.append(left * p[:, 1])
            left = left * p[:, 0]
        return np.column_stack([*columns, left])


class MirroredBooster(Classifier):
    """The booster is trained on flipped labels, and its output is flipped back."""

    def fit(self, X, y):
        codes = self.encode_labels(y)
        self.table = Table(scale=False).fit(X)
        self.model = xgb.XGBClassifier(n_estimators=60, max_depth=2, learning_rate=0.12, n_jobs=1)
        self.model.fit(self.features(X), len(self.classes_) - 1 - codes)
        return self

    def features(self, X):
        numeric = self.table.numeric_
        return np.hstack([X[numeric].to_numpy(float), self.table.transform(X)[:, len(numeric) :]])

    def predict_proba(self, X):
        return self.model.predict_proba(self.features(X))[:, ::-1].copy()


class MedianForest:
    """It predicts a leaf-weighted median, so every prediction is a target value seen in training."""

    def fit(self, X, y):
        y = np.asarray(y, float)
        self.table = Table().fit(X)
        Z, order = self.table.transform(X), np.argsort(y, kind="stable")
        self.forest = ExtraTreesRegressor(40, min_samples_leaf=3, random_state=0).fit(Z, y)
        self.leaves, self.targets = self.forest.apply(Z)[order], y[order]
        return self

    def predict(self, X):
        weight = np.zeros((len(X), len(self.targets)))
        for new, old in zip(self.forest.apply(self.table.transform(X)).T, self.leaves.T):
            same = new[:, None] == old
            weight += same / same.sum(axis=1, keepdims=True)
        total = weight.cumsum(axis=1)
        return self.targets[(total >= total[:, -1:] / 2).argmax(axis=1)]


class ProbeSelectedLogistic(Classifier):
    """It adds shuffled copies of its features as probes, and ignores features that do not beat them."""

    def fit(self, X, y):
        codes = self.encode_labels(y)
        self.table = Table().fit(X)
        Z = self.table.transform(X)
        both = np.hstack([Z, np.random.default_rng(0).permuted(Z, axis=0)])
        strength = np.abs(LogisticRegression(max_iter=300).fit(both, codes).coef_).max(0) * both.std(0)
        real, probes = np.split(strength, 2)
        self.keep = real >= min(np.quantile(probes, 0.9), real.max())
        self.model = LogisticRegression(max_iter=300).fit(Z[:, self.keep], codes)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.table.transform(X)[:, self.keep])
