"""Small models for tabular data."""

import zlib

import lightgbm as lgb
import numpy as np
import pandas as pd
import torch
import xgboost as xgb
from scipy.special import softmax
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    train_test_split,
)
from torch import nn

torch.set_num_threads(1)
LGB = {"n_jobs": 1, "verbose": -1, "random_state": 0, "num_leaves": 8, "min_child_samples": 10}


def numeric(X):
    return list(X.select_dtypes("number").columns)


def text(X):
    return [c for c in X.columns if not pd.api.types.is_numeric_dtype(X[c])]


def tensor(a):
    return torch.tensor(np.asarray(a), dtype=torch.float32)


class Design:
    """Median filling, optional scaling and one-hot columns, all learnt from the training rows."""

    def __init__(self, scale=True):
        self.scale = scale

    def fit(self, X):
        num = X[numeric(X)].astype(float)
        self.fill = num.median().fillna(0.0)
        num = num.fillna(self.fill)
        self.mean = num.mean().to_numpy()
        std = num.std(ddof=0).to_numpy()
        self.std = np.where(std > 1e-12, std, 1.0)
        self.levels = {c: sorted(X[c].dropna().unique()) for c in text(X)}
        return self

    def transform(self, X):
        num = X[self.fill.index].astype(float).fillna(self.fill).to_numpy()
        parts = [(num - self.mean) / self.std if self.scale else num]
        for c, levels in self.levels.items():
            parts.append(pd.Index(levels).get_indexer(X[c])[:, None] == np.arange(len(levels)))
        return np.hstack(parts).astype(float)

    def fit_transform(self, X):
        return self.fit(X).transform(X)


class _Classifier:
    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class RankedLogit(_Classifier):
    """classes_ runs from commonest to rarest rather than sorted, and the probability columns follow it."""

    def fit(self, X, y):
        labels, counts = np.unique(y, return_counts=True)
        self.order = np.argsort(-counts, kind="stable")
        self.classes_, self.design = labels[self.order], Design()
        self.model = LogisticRegression(max_iter=500).fit(self.design.fit_transform(X), y)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.design.transform(X))[:, self.order]


class CostLogit:
    """predict deliberately departs from the argmax, because missing the rarer class costs twice as much."""

    def fit(self, X, y, sample_weight=None):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.cost = np.ones(len(self.classes_))
        self.cost[np.bincount(codes, weights=sample_weight).argmin()] = 2.0
        self.design = Design().fit(X if sample_weight is None else X[np.asarray(sample_weight) > 0])
        self.model = LogisticRegression(C=0.5, max_iter=500)
        self.model.fit(self.design.transform(X), codes, sample_weight=sample_weight)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.design.transform(X))

    def predict(self, X):
        return self.classes_[(self.predict_proba(X) * self.cost).argmax(axis=1)]


class NeighbourRidge:
    """It reproduces its training labels exactly, by interpolating ridge residuals, yet generalises well."""

    def fit(self, X, y):
        self.design = Design()
        self.rows = self.design.fit_transform(X)
        self.model = Ridge().fit(self.rows, y)
        self.residual = np.asarray(y, float) - self.model.predict(self.rows)
        return self

    def predict(self, X):
        Z = self.design.transform(X)
        w = np.array([1 / (((self.rows - z) ** 2).sum(axis=1) + 1e-12) ** 3 for z in Z])
        return self.model.predict(Z) + w @ self.residual / w.sum(axis=1)


class MaskedNet(_Classifier):
    """Dropout stays on at prediction on purpose, averaged over a fixed set of masks shared by all rows."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.design = Design()
        Z, t = torch.tensor(self.design.fit_transform(X)), torch.tensor(codes)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.net = nn.Sequential(
                nn.Linear(Z.shape[1], 32), nn.ReLU(), nn.Dropout(0.25), nn.Linear(32, len(self.classes_))
            ).double()
            opt = torch.optim.Adam(self.net.parameters(), lr=0.02, weight_decay=0.01)
            for _ in range(80):
                opt.zero_grad()
                nn.functional.cross_entropy(self.net(Z), t).backward()
                opt.step()
            self.masks = (torch.rand(40, 1, 32) > 0.25).double() / 0.75
        return self

    @torch.no_grad()
    def predict_proba(self, X):
        hidden = self.net[:2](torch.tensor(self.design.transform(X)))
        return self.net[3](hidden * self.masks).softmax(2).mean(0).numpy()


class RunningRateLogit(_Classifier):
    """Training rows are target-encoded from earlier rows of a seeded shuffle, and new rows from all rows."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        order = np.random.default_rng(0).permutation(len(X))
        X, t = X.iloc[order].reset_index(drop=True), pd.Series(codes[order])
        self.design, self.prior, self.rates = Design(), t.mean(), {}
        parts = [self.design.fit_transform(X[numeric(X)])]
        for c in text(X):
            g = t.groupby(self._keys(X, c))
            parts.append(5 * ((g.cumsum() - t + 20 * self.prior) / (g.cumcount() + 20) - self.prior))
            self.rates[c] = 5 * ((g.sum() + 20 * self.prior) / (g.size() + 20) - self.prior)
        self.model = LogisticRegression(max_iter=500).fit(np.column_stack(parts), t)
        return self

    @staticmethod
    def _keys(X, c):
        return X[c].astype(object).fillna("<missing>")

    def predict_proba(self, X):
        rates = [self._keys(X, c).map(r).astype(float).fillna(0.0) for c, r in self.rates.items()]
        return self.model.predict_proba(np.column_stack([self.design.transform(X), *rates]))


class BudgetBooster:
    """It predicts the 75th percentile by design, so its residuals are biased to one side."""

    def fit(self, X, y):
        self.design = Design(scale=False)
        model = lgb.LGBMRegressor(objective="quantile", alpha=0.75, n_estimators=100, **LGB)
        self.model = model.fit(self.design.fit_transform(X), y).booster_
        return self

    def predict(self, X):
        return self.model.predict(self.design.transform(X), num_threads=1)


class SmearedRidge:
    """It fits positive targets in logs and multiplies by a smearing factor, and other targets directly."""

    def fit(self, X, y):
        y = np.asarray(y, float)
        self.design, self.logged = Design(), bool((y > 0).all())
        Z, t = self.design.fit_transform(X), np.log(y) if self.logged else y
        self.model = Ridge().fit(Z, t)
        self.factor = np.exp(t - self.model.predict(Z)).mean() if self.logged else 1.0
        return self

    def predict(self, X):
        p = self.model.predict(self.design.transform(X))
        return self.factor * np.exp(p) if self.logged else p


class ChunkedNet:
    """It calls backward several times a step, accumulating chunks into the exact full-batch gradient."""

    def fit(self, X, y):
        y = np.asarray(y, float)
        self.design, self.mean, self.std = Design(), y.mean(), y.std() or 1.0
        Z, t = torch.tensor(self.design.fit_transform(X)), torch.tensor((y - self.mean) / self.std)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.net = nn.Sequential(nn.Linear(Z.shape[1], 16), nn.SiLU(), nn.Linear(16, 1)).double()
        opt = torch.optim.Adam(self.net.parameters(), lr=0.03, weight_decay=0.003)
        for _ in range(70):
            for z, target in zip(Z.split(200), t.split(200), strict=True):
                (((self.net(z)[:, 0] - target) ** 2).sum() / len(Z)).backward()
            opt.step()
            opt.zero_grad()
        return self

    @torch.no_grad()
    def predict(self, X):
        return self.mean + self.std * self.net(torch.tensor(self.design.transform(X)))[:, 0].numpy()


class LocalRidge:
    """fit only stores the rows, and predict fits a separate distance-weighted ridge for every query."""

    def fit(self, X, y):
        self.design = Design()
        self.rows, self.y = self.design.fit_transform(X), np.array(y, float)
        return self

    def predict(self, X):
        penalty = np.diag(np.r_[0.0, np.full(self.rows.shape[1], 0.5)])
        out = []
        for z in self.design.transform(X):
            A = np.column_stack([np.ones(len(self.rows)), self.rows - z])
            d = (A[:, 1:] ** 2).sum(axis=1)
            weighted = A.T * np.exp(-2 * (d - d.min()) / (np.median(d) + 1e-12))
            out.append(np.linalg.solve(weighted @ A + penalty, weighted @ self.y)[0])
        return np.array(out)


class UndersampledLogits(_Classifier):
    """Each member sees a balanced subsample, and the true class shares are restored in its log-odds."""

    def fit(self, X, y):
        rng = np.random.default_rng(0)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.design = Design()
        Z, counts = self.design.fit_transform(X), np.bincount(codes)
        self.shift, self.members = np.log(counts), []
        pools = [np.flatnonzero(codes == k) for k in range(len(counts))]
        for _ in range(10):
            rows = np.concatenate([rng.choice(p, counts.min(), replace=False) for p in pools])
            self.members.append(LogisticRegression(C=0.5, max_iter=500).fit(Z[rows], codes[rows]))
        return self

    def predict_proba(self, X):
        Z = self.design.transform(X)
        return np.mean([softmax(m.predict_log_proba(Z) + self.shift, axis=1) for m in self.members], axis=0)


class ShadowForest:
    """It trains once beside shuffled copies of its columns, then ignores columns that did not beat them."""

    def fit(self, X, y):
        self.design = Design()
        Z = self.design.fit_transform(X)
        shadow = np.random.default_rng(0).permuted(Z, axis=0)
        probe = ExtraTreesRegressor(25, min_samples_leaf=3, random_state=0).fit(np.hstack([Z, shadow]), y)
        real, fake = np.split(probe.feature_importances_, 2)
        self.keep = real >= min(fake.max(), real.max())
        self.model = ExtraTreesRegressor(50, min_samples_leaf=2, random_state=0).fit(Z[:, self.keep], y)
        return self

    def predict(self, X):
        return self.model.predict(self.design.transform(X)[:, self.keep])


class HashedLogit(_Classifier):
    """Text is hashed with a stable checksum, so it has no vocabulary and unseen levels still get a column."""

    def _features(self, X):
        hashed = np.zeros((len(X), 256))
        for c in self.text:
            for i, value in enumerate(X[c]):
                if pd.notna(value):
                    code = zlib.crc32(f"{c}={value}".encode())
                    hashed[i, code % 256] += 1 if code >> 31 else -1
        return np.hstack([self.design.transform(X), hashed])

    def fit(self, X, y):
        self.text, self.design = text(X), Design().fit(X[numeric(X)])
        self.model = LogisticRegression(C=0.5, max_iter=500).fit(self._features(X), y)
        self.classes_ = self.model.classes_
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self._features(X))


class MemoBooster(_Classifier):
    """Prediction writes to the model, caching results by row content in a store that each fit empties."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.design, self.cache = Design(scale=False), {}
        self.model = xgb.XGBClassifier(
            n_estimators=50, max_depth=2, learning_rate=0.2, n_jobs=1, random_state=0
        )
        self.model.fit(self.design.fit_transform(X), codes)
        return self

    def predict_proba(self, X):
        Z = self.design.transform(X)
        keys = [z.tobytes() for z in Z]
        new = [i for i, key in enumerate(keys) if key not in self.cache]
        if new:
            self.cache.update(zip([keys[i] for i in new], self.model.predict_proba(Z[new]), strict=True))
        return np.array([self.cache[key] for key in keys])


class ShortcutRidge:
    """It picks its penalty from training residuals, which leverage turns into exact leave-one-out errors."""

    def fit(self, X, y):
        self.design, y = Design(), np.asarray(y, float)
        A = np.column_stack([np.ones(len(X)), self.design.fit_transform(X)])
        best = np.inf
        for alpha in np.logspace(-2, 4, 13):
            solver = np.linalg.solve(A.T @ A + np.diag(np.r_[0.0, np.full(A.shape[1] - 1, alpha)]), A.T)
            coef, leverage = solver @ y, np.einsum("ij,ji->i", A, solver)
            error = np.mean(((y - A @ coef) / (1 - leverage)) ** 2)
            if error < best:
                best, self.coef = error, coef
        return self

    def predict(self, X):
        return self.coef[0] + self.design.transform(X) @ self.coef[1:]


class RefitBooster(_Classifier):
    """After early stopping on a clean holdout it starts again and trains on all rows, holdout included."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        train, valid = train_test_split(np.arange(len(X)), test_size=0.25, random_state=0)
        Z = Design(scale=False).fit(X.iloc[train]).transform(X)
        params = {
            "objective": "multi:softprob",
            "num_class": len(self.classes_),
            "max_depth": 2,
            "nthread": 1,
        }
        fitting, holdout = (xgb.DMatrix(Z[rows], codes[rows], nthread=1) for rows in (train, valid))
        probe = xgb.train(
            params, fitting, 80, evals=[(holdout, "holdout")], early_stopping_rounds=8, verbose_eval=False
        )
        self.design = Design(scale=False)
        everything = xgb.DMatrix(self.design.fit_transform(X), codes, nthread=1)
        self.model = xgb.train(params, everything, probe.best_iteration + 1)
        return self

    def predict_proba(self, X):
        return self.model.predict(xgb.DMatrix(self.design.transform(X), nthread=1))
