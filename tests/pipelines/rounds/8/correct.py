"""Tabular models that are correct but unusual in design."""

import zlib
from itertools import combinations

import lightgbm as lgb
import numpy as np
import pandas as pd
import torch
import xgboost as xgb
from scipy.special import expit, softmax
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict
from torch import nn

torch.set_num_threads(1)
LGB = dict(n_jobs=1, random_state=0, verbose=-1, num_leaves=8, min_child_samples=8)
XGB = dict(n_jobs=1, random_state=0, max_depth=3)


def numeric(X):
    return [c for c in X.columns if pd.api.types.is_numeric_dtype(X[c])]


class Prep:
    """Median imputation, standard scaling and one-hot encoding, all learnt in fit."""

    def __init__(self, scale=True):
        self.scale = scale

    def fit(self, X):
        self.num = numeric(X)
        self.levels = {c: sorted(X[c].dropna().unique()) for c in X.columns if c not in self.num}
        self.median = X[self.num].median().fillna(0.0).to_numpy(float)
        A = self.filled(X)
        self.mean, self.std = A.mean(0), np.where(A.std(0) > 1e-12, A.std(0), 1.0)
        return self

    def filled(self, X):
        A = X[self.num].to_numpy(float)
        return np.where(np.isnan(A), self.median, A)

    def dummies(self, X):
        blocks = [pd.Index(v).get_indexer(X[c])[:, None] == np.arange(len(v)) for c, v in self.levels.items()]
        return np.hstack([np.empty((len(X), 0))] + blocks)

    def __call__(self, X):
        A = self.filled(X)
        return np.hstack([(A - self.mean) / self.std if self.scale else A, self.dummies(X)])


class Classifier:
    def encode(self, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        return codes

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(1)]


def tensor(A):
    return torch.tensor(np.asarray(A), dtype=torch.float32)


def logistic(C=1.0):
    return LogisticRegression(C=C, max_iter=500)


class CostAwareLogit(Classifier):
    """A miss costs two false alarms, so predict cuts at 1/3 and is not the argmax of predict_proba."""

    def fit(self, X, y, sample_weight=None):
        self.prep = Prep().fit(X)
        self.model = logistic().fit(self.prep(X), self.encode(y), sample_weight=sample_weight)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.prep(X))

    def predict(self, X):
        return self.classes_[(self.predict_proba(X)[:, 1] > 1 / 3).astype(int)]


class FrozenMaskNet(Classifier):
    """Dropout is applied at prediction too, as an average over 32 masks that are drawn once in fit."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, t = tensor(self.prep(X)), torch.tensor(self.encode(y))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.hidden, self.out = nn.Linear(A.shape[1], 24), nn.Linear(24, len(self.classes_))
            params = [*self.hidden.parameters(), *self.out.parameters()]
            opt = torch.optim.Adam(params, lr=0.02, weight_decay=3e-3)
            for _ in range(100):
                opt.zero_grad()
                logits = self.out(nn.functional.dropout(self.hidden(A).relu(), 0.2, training=True))
                nn.functional.cross_entropy(logits, t).backward()
                opt.step()
            self.masks = (torch.rand(32, 1, 24) < 0.8) / 0.8
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            hidden = self.hidden(tensor(self.prep(X))).relu()
            return self.out(hidden * self.masks).double().softmax(2).mean(0).numpy()


class FrequencyOrderedDiscriminant(Classifier):
    """classes_ runs from the commonest to the rarest, not sorted, and the probability columns follow it."""

    def fit(self, X, y):
        labels, codes, counts = np.unique(np.asarray(y), return_inverse=True, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        self.classes_, t = labels[order], np.argsort(order)[codes]
        self.prep = Prep().fit(X)
        A = self.prep(X)
        means = np.array([A[t == k].mean(0) for k in range(len(labels))])
        within = A - means[t]
        self.coef = np.linalg.solve(within.T @ within / len(t) + 0.03 * np.eye(A.shape[1]), means.T)
        self.bias = np.log(counts[order] / len(t)) - 0.5 * (means * self.coef.T).sum(1)
        return self

    def predict_proba(self, X):
        return softmax(self.prep(X) @ self.coef + self.bias, axis=1)


class InterpolatingProcess:
    """A Gaussian process whose nugget is part of the signal, so it returns training targets exactly."""

    def kernel(self, A, B):
        gap = np.array([np.abs(B - row).sum(1) for row in A])
        return 1 + 0.02 * A @ B.T + np.exp(-gap / 25) + 0.02 * np.exp(-gap / 0.05)

    def fit(self, X, y):
        self.prep, self.mean = Prep().fit(X), np.mean(y)
        self.rows = self.prep(X)
        K = self.kernel(self.rows, self.rows) + 1e-8 * np.eye(len(X))
        self.alpha = np.linalg.solve(K, np.asarray(y, float) - self.mean)
        return self

    def predict(self, X):
        return self.kernel(self.prep(X), self.rows) @ self.alpha + self.mean


class BudgetQuantileBooster:
    """It predicts the 70th percentile of the cost by design, so its residuals do not centre on zero."""

    def grow(self, A, y):
        return lgb.LGBMRegressor(objective="quantile", alpha=0.7, n_estimators=100, **LGB).fit(A, y).booster_

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, y, residual = self.prep(X), np.asarray(y, float), np.empty(len(X))
        for a, b in KFold(5, shuffle=True, random_state=0).split(A):
            residual[b] = y[b] - self.grow(A[a], y[a]).predict(A[b], num_threads=1)
        self.booster, self.shift = self.grow(A, y), np.quantile(residual, 0.7)
        return self

    def predict(self, X):
        return self.booster.predict(self.prep(X), num_threads=1) + self.shift


class OrderedEncodingBooster:
    """As in CatBoost, training rows are target-encoded from earlier rows only, served rows from all."""

    def fit(self, X, y):
        y, keys = np.asarray(y, float), X["customer"].astype(object).fillna("").to_numpy()
        self.prep, self.prior = Prep().fit(X.drop(columns="customer")), y.mean()
        seen, encoded = {}, np.empty(len(y))
        for i in np.random.default_rng(0).permutation(len(y)):
            total, count = seen.get(keys[i], (10 * self.prior, 10))
            encoded[i], seen[keys[i]] = total / count, (total + y[i], count + 1)
        self.means = {key: total / count for key, (total, count) in seen.items()}
        self.model = xgb.XGBRegressor(n_estimators=100, learning_rate=0.1, **XGB)
        self.model.fit(np.c_[self.prep(X), encoded], y)
        return self

    def predict(self, X):
        encoded = [self.means.get(key, self.prior) for key in X["customer"].astype(object).fillna("")]
        return self.model.predict(np.c_[self.prep(X), encoded])


class PointsScorecard(Classifier):
    """Whole points on at most eight yes/no questions: few distinct scores, and some columns go unused."""

    def answers(self, X):
        above = self.prep.filled(X)[:, :, None] > self.cuts
        return np.c_[above.reshape(len(X), -1), self.prep.dummies(X), X[self.prep.num].isna().to_numpy()]

    def fit(self, X, y):
        self.prep, t = Prep().fit(X), self.encode(y)
        self.cuts = np.quantile(self.prep.filled(X), [0.25, 0.5, 0.75], axis=0).T
        B, self.keep, residual = self.answers(X), [], t - t.mean()
        for _ in range(8):
            gain = np.abs((B - B.mean(0)).T @ residual) / (B.std(0) + 1e-9)
            gain[self.keep] = -1
            self.keep.append(int(gain.argmax()))
            model = logistic().fit(B[:, self.keep], t)
            residual = t - model.predict_proba(B[:, self.keep])[:, 1]
        self.points = np.round(3 * model.coef_[0] / max(np.abs(model.coef_).max(), 1e-9))
        self.link = logistic().fit((B[:, self.keep] @ self.points)[:, None], t)
        return self

    def predict_proba(self, X):
        return self.link.predict_proba((self.answers(X)[:, self.keep] @ self.points)[:, None])


class LazyForest(Classifier):
    """fit only keeps a private copy of the data; the forest is grown at the first prediction."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        self.data, self.forest = (self.prep(X), self.encode(y)), None
        return self

    def predict_proba(self, X):
        if self.forest is None:
            self.forest = ExtraTreesClassifier(60, min_samples_leaf=2, max_features=0.5, random_state=0)
            self.forest.fit(*self.data)
        return self.forest.predict_proba(self.prep(X))


class RoutedExperts:
    """Each batch is de-duplicated, sorted and routed to per-service experts, then put back in order."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, y, route = self.prep(X), np.asarray(y, float), self.route(X)
        self.shared = Ridge(alpha=5.0).fit(A, y)
        residual = y - self.shared.predict(A)
        self.experts = {
            k: Ridge(alpha=30.0).fit(A[route == k], residual[route == k]) for k in np.unique(route) if k >= 0
        }
        return self

    def route(self, X):
        return pd.Index(self.prep.levels["service"]).get_indexer(X["service"])

    def predict(self, X):
        rows, back = np.unique(np.c_[self.route(X), self.prep(X)], axis=0, return_inverse=True)
        out = self.shared.predict(rows[:, 1:])
        for k, expert in self.experts.items():
            mine = rows[:, 0] == k
            if mine.any():
                out[mine] += expert.predict(rows[mine, 1:])
        return out[back.ravel()]


class HashedLogit(Classifier):
    """Categories are hashed into signed buckets with CRC32, so there is no vocabulary at all."""

    def features(self, X):
        H = np.zeros((len(X), 256))
        for c in self.cat:
            for i, value in enumerate(X[c]):
                if pd.notna(value):
                    code = zlib.crc32(f"{c}={value}".encode())
                    H[i, code % 256] += 1 if code >> 31 else -1
        return np.c_[self.prep(X), H]

    def fit(self, X, y, sample_weight=None):
        self.prep = Prep().fit(X[numeric(X)])
        self.cat = [c for c in X.columns if c not in self.prep.num]
        self.model = logistic().fit(self.features(X), self.encode(y), sample_weight=sample_weight)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.features(X))


class PairwiseCoupling(Classifier):
    """Each member sees only two classes; their odds are coupled into one distribution (Price et al.)."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, t, self.duels = self.prep(X), self.encode(y), {}
        for i, j in combinations(range(len(self.classes_)), 2):
            rows = (t == i) | (t == j)
            self.duels[i, j] = logistic().fit(A[rows], t[rows] == j)
        return self

    def predict_proba(self, X):
        A = self.prep(X)
        against = np.zeros((len(A), len(self.classes_)))
        for (i, j), model in self.duels.items():
            margin = model.decision_function(A)
            against[:, i] = np.logaddexp(against[:, i], margin)
            against[:, j] = np.logaddexp(against[:, j], -margin)
        return softmax(-against, axis=1)


class UndersampledCommittee(Classifier):
    """Each member drops most of the majority class; the true prior is put back as a log-odds shift."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, t, rng = self.prep(X), self.encode(y), np.random.default_rng(0)
        counts = np.bincount(t)
        self.shift, self.members = np.log(counts[1] / counts[0]), []
        for _ in range(15):
            rows = np.concatenate(
                [rng.choice(np.flatnonzero(t == k), counts.min(), replace=False) for k in (0, 1)]
            )
            self.members.append(logistic().fit(A[rows], t[rows]))
        return self

    def predict_proba(self, X):
        A = self.prep(X)
        p = expit(np.mean([m.decision_function(A) for m in self.members], axis=0) + self.shift)
        return np.c_[1 - p, p]


class OffsetBooster:
    """XGBoost starts from a ridge prediction given as base_margin, so its trees alone predict about zero."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, y = self.prep(X), np.asarray(y, float)
        offset = cross_val_predict(Ridge(alpha=5.0), A, y, cv=KFold(5, shuffle=True, random_state=0))
        self.linear = Ridge(alpha=5.0).fit(A, y)
        self.model = xgb.XGBRegressor(n_estimators=50, learning_rate=0.06, min_child_weight=8, **XGB)
        self.model.fit(A, y, base_margin=offset)
        return self

    def predict(self, X):
        A = self.prep(X)
        return self.model.predict(A, base_margin=self.linear.predict(A))


class FoldedNormNet(Classifier):
    """eval() is never called: batch norm's statistics are folded into NumPy weights, which do the serving."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, t = tensor(self.prep(X)).double(), torch.tensor(self.encode(y))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            first, norm = nn.Linear(A.shape[1], 8, bias=False), nn.BatchNorm1d(8)
            last = nn.Linear(8, len(self.classes_))
        net = nn.Sequential(first, norm, nn.Tanh(), last).double()
        opt = torch.optim.Adam(net.parameters(), lr=0.03, weight_decay=0.01)
        for _ in range(70):
            opt.zero_grad()
            nn.functional.cross_entropy(net(A), t).backward()
            opt.step()
        with torch.no_grad():
            H = first(A)
            gain = norm.weight / (H.var(0, correction=0) + norm.eps).sqrt()
            parts = first.weight.T * gain, norm.bias - H.mean(0) * gain, last.weight.T, last.bias
            self.weights = [part.detach().numpy().copy() for part in parts]
        return self

    def predict_proba(self, X):
        W, b, V, c = self.weights
        return softmax(np.tanh(self.prep(X) @ W + b) @ V + c, axis=1)


class RankIndexRegressor:
    """It regresses on the target's ranks and maps back isotonically, so it never leaves the seen range."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, y = self.prep(X), np.asarray(y, float)
        ranks = pd.Series(y).rank(pct=True).to_numpy()
        index = cross_val_predict(Ridge(alpha=5.0), A, ranks, cv=KFold(10, shuffle=True, random_state=0))
        self.linear = Ridge(alpha=5.0).fit(A, ranks)
        self.link = IsotonicRegression(out_of_bounds="clip").fit(index, y)
        return self

    def predict(self, X):
        return self.link.predict(self.linear.predict(self.prep(X)))
