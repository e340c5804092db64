"""Tabular models that are correct but unusual."""

import itertools
import zlib

import lightgbm as lgb
import numpy as np
import pandas as pd
import torch
import xgboost as xgb
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from torch import nn

torch.set_num_threads(1)
LGB = {"n_jobs": 1, "verbose": -1, "random_state": 0, "num_leaves": 8, "min_child_samples": 10}


def numeric(X):
    return [c for c in X.columns if pd.api.types.is_numeric_dtype(X[c])]


def text(X):
    return [c for c in X.columns if not pd.api.types.is_numeric_dtype(X[c])]


def words(column):
    return column.astype(object).where(column.notna(), "(missing)").astype(str)


class Design:
    """Median imputation, optional standardisation and one-hot coding of the commoner levels."""

    def __init__(self, scale=True):
        self.scale = scale

    def fit(self, X):
        self.num = numeric(X)
        self.fill = X[self.num].median().fillna(0.0)
        values = X[self.num].fillna(self.fill).to_numpy(float)
        self.mean = values.mean(axis=0)
        self.std = np.where(values.std(axis=0) > 1e-12, values.std(axis=0), 1.0)
        self.levels = {}
        for c in text(X):
            share = words(X[c]).value_counts(normalize=True)
            self.levels[c] = np.array(sorted(share.index[share >= 0.025]), dtype=object)
        return self

    def transform(self, X):
        values = X[self.num].astype(float).fillna(self.fill).to_numpy(float)
        parts = [(values - self.mean) / self.std if self.scale else values]
        for c, levels in self.levels.items():
            parts.append(words(X[c]).to_numpy(object)[:, None] == levels[None, :])
        return np.hstack(parts).astype(float)


class Classifier:
    def encode(self, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        return codes

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def tensor(values):
    return torch.tensor(np.asarray(values), dtype=torch.float32)


def learn_design(model, X, scale=True):
    model.design = Design(scale).fit(X)
    return model.design.transform(X)


class Aspen(Classifier):
    """Each member discards most majority rows, and its log-odds are then corrected back to the true prior."""

    def fit(self, X, y):
        Z, codes = learn_design(self, X), self.encode(y)
        rng, counts = np.random.default_rng(0), np.bincount(codes)
        self.shift, self.members = np.log(counts[1] / counts[0]), []
        for _ in range(12):
            picks = [rng.choice(np.flatnonzero(codes == k), counts.min(), replace=False) for k in (0, 1)]
            rows = np.concatenate(picks)
            self.members.append(LogisticRegression(max_iter=300).fit(Z[rows], codes[rows]))
        return self

    def predict_proba(self, X):
        Z = self.design.transform(X)
        p = expit(np.mean([m.decision_function(Z) for m in self.members], axis=0) + self.shift)
        return np.column_stack([1 - p, p])


class Bramble(Classifier):
    """Dropout stays on at prediction, as an average over masks that were drawn once and stored in fit."""

    def fit(self, X, y):
        Z, target = tensor(learn_design(self, X)), torch.tensor(self.encode(y))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.body, self.head = nn.Linear(Z.shape[1], 32), nn.Linear(32, len(self.classes_))
            parameters = [*self.body.parameters(), *self.head.parameters()]
            optimiser = torch.optim.Adam(parameters, lr=0.02, weight_decay=5e-3)
            for _ in range(100):
                optimiser.zero_grad()
                hidden = nn.functional.dropout(self.body(Z).relu(), 0.3)
                nn.functional.cross_entropy(self.head(hidden), target).backward()
                optimiser.step()
            self.masks = (torch.rand(40, 1, 32) >= 0.3) / 0.7
        self.body.double()
        self.head.double()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            hidden = self.body(torch.tensor(self.design.transform(X))).relu()
            return self.head(hidden * self.masks).softmax(2).mean(0).numpy()


class Cedar:
    """It reproduces its training targets exactly: a linear trend plus fully grown trees on the residuals."""

    def fit(self, X, y):
        Z, y = learn_design(self, X), np.asarray(y, float)
        self.trend = Ridge(1.0).fit(Z, y)
        self.trees = ExtraTreesRegressor(40, random_state=0).fit(Z, y - self.trend.predict(Z))
        return self

    def predict(self, X):
        Z = self.design.transform(X)
        return self.trend.predict(Z) + self.trees.predict(Z)


class Damson(Classifier):
    """Its classes_ run from commonest to rarest rather than sorted, and the probability columns match."""

    def fit(self, X, y):
        codes = self.encode(y)
        self.order = np.argsort(-np.bincount(codes), kind="stable")
        self.classes_ = self.classes_[self.order]
        self.model = LogisticRegression(max_iter=300).fit(learn_design(self, X), codes)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.design.transform(X))[:, self.order]


class Egret(Classifier):
    """Predict uses the Bayes rule for balanced accuracy, so it can differ from the most probable class."""

    def fit(self, X, y):
        codes = self.encode(y)
        self.prior = np.bincount(codes) / len(codes)
        self.model = LogisticRegression(max_iter=300).fit(learn_design(self, X), codes)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.design.transform(X))

    def predict(self, X):
        return self.classes_[(self.predict_proba(X) / self.prior).argmax(axis=1)]


class Flint(Classifier):
    """Training rows get out-of-fold target means while new rows get means from the whole training set."""

    def tables(self, X, codes):
        prior, tables = codes.mean(), {}
        for c in text(X):
            stats = pd.Series(codes).groupby(words(X[c]).to_numpy()).agg(["sum", "count"])
            tables[c] = (stats["sum"] + 20 * prior) / (stats["count"] + 20) - prior
        return tables

    def features(self, X, tables):
        coded = [5 * words(X[c]).map(t).astype(float).fillna(0.0) for c, t in tables.items()]
        return np.column_stack([self.design.transform(X), *coded])

    def fit(self, X, y):
        codes = self.encode(y)
        self.design = Design().fit(X[numeric(X)])
        self.full = self.tables(X, codes)
        Z = np.empty((len(X), X.shape[1]))
        for train, held in KFold(5, shuffle=True, random_state=0).split(X):
            Z[held] = self.features(X.iloc[held], self.tables(X.iloc[train], codes[train]))
        self.model = LogisticRegression(max_iter=300).fit(Z, codes)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.features(X, self.full))


class Gorse:
    """Fit only stores the data, and predict fits a separate locally weighted line for every row."""

    def fit(self, X, y):
        self.rows, self.target = learn_design(self, X), np.array(y, float)
        return self

    def predict(self, X):
        penalty = np.diag([0.0] + [0.5] * self.rows.shape[1])
        result = []
        for row in self.design.transform(X):
            offset = self.rows - row
            squared = (offset**2).sum(axis=1)
            weight = np.exp(-(squared - squared.min()) / (0.5 * np.median(squared) + 1e-12))
            A = np.column_stack([np.ones(len(offset)), offset])
            result.append(np.linalg.solve((A.T * weight) @ A + penalty, (A.T * weight) @ self.target)[0])
        return np.array(result)


class Heron(Classifier):
    """Text has no vocabulary: levels are hashed, with signs, into buckets that may collide."""

    def features(self, X):
        hashed = np.zeros((len(X), 256))
        for c in self.text:
            for i, word in enumerate(words(X[c])):
                code = zlib.crc32(f"{c}={word}".encode())
                hashed[i, code % 256] += 1 if code >> 31 else -1
        return np.hstack([self.design.transform(X), hashed])

    def fit(self, X, y):
        self.text, self.design = text(X), Design().fit(X[numeric(X)])
        self.model = LogisticRegression(max_iter=300).fit(self.features(X), self.encode(y))
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.features(X))


class Ibis:
    """It predicts the conditional median, so residuals need not average zero and outliers barely move it."""

    def fit(self, X, y, sample_weight=None):
        self.model = lgb.LGBMRegressor(objective="l1", n_estimators=150, **LGB)
        self.model.fit(learn_design(self, X, scale=False), y, sample_weight=sample_weight)
        return self

    def predict(self, X):
        return self.model.predict(self.design.transform(X))


class Jasper:
    """Gradients are deliberately accumulated over several chunks before each step and zero_grad."""

    def fit(self, X, y):
        Z, y = torch.tensor(learn_design(self, X)), np.asarray(y, float)
        self.centre, self.spread = y.mean(), y.std() or 1.0
        target = torch.tensor((y - self.centre) / self.spread)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.net = nn.Sequential(nn.Linear(Z.shape[1], 16), nn.SiLU(), nn.Linear(16, 1)).double()
        optimiser = torch.optim.Adam(self.net.parameters(), lr=0.03, weight_decay=5e-3)
        for _ in range(80):
            for rows in torch.arange(len(Z)).chunk(3):
                (((self.net(Z[rows])[:, 0] - target[rows]) ** 2).sum() / len(Z)).backward()
            optimiser.step()
            optimiser.zero_grad()
        self.net.eval()
        return self

    def predict(self, X):
        with torch.no_grad():
            return self.net(torch.tensor(self.design.transform(X)))[:, 0].numpy() * self.spread + self.centre


class Kelp(Classifier):
    """It has no probabilities, and decodes the class from binary machines for every split of the classes."""

    def fit(self, X, y):
        Z, codes = learn_design(self, X), self.encode(y)
        signs = itertools.product((-1, 1), repeat=len(self.classes_) - 1)
        self.book = np.array([(1, *s) for s in signs if -1 in s]).T
        self.machines = [SVC(C=3.0, gamma=0.04).fit(Z, bits[codes]) for bits in self.book.T]
        return self

    def predict(self, X):
        Z = self.design.transform(X)
        margins = np.column_stack([m.decision_function(Z) for m in self.machines])
        return self.classes_[cdist(margins, self.book).argmin(axis=1)]


class Linnet(Classifier):
    """A deliberately tiny, readable tree ignores most columns and gives at most six distinct outputs."""

    def fit(self, X, y):
        self.model = DecisionTreeClassifier(max_leaf_nodes=6, min_samples_leaf=15, random_state=0)
        Z, codes = learn_design(self, X, scale=False), self.encode(y)
        self.model.fit(Z, codes)
        self.counts = np.ones((self.model.tree_.node_count, len(self.classes_)))
        np.add.at(self.counts, (self.model.apply(Z), codes), 1)
        return self

    def predict_proba(self, X):
        counts = self.counts[self.model.apply(self.design.transform(X))]
        return counts / counts.sum(axis=1, keepdims=True)


class Mallow:
    """The booster starts from a linear model's output, given as base_margin both in fit and in predict."""

    def fit(self, X, y, sample_weight=None):
        Z, y = learn_design(self, X), np.asarray(y, float)
        self.linear = Ridge(1.0).fit(Z, y, sample_weight=sample_weight)
        self.model = xgb.XGBRegressor(n_estimators=80, max_depth=3, learning_rate=0.1, n_jobs=1)
        self.model.fit(Z, y, sample_weight=sample_weight, base_margin=self.linear.predict(Z))
        return self

    def predict(self, X):
        Z = self.design.transform(X)
        return self.model.predict(Z, base_margin=self.linear.predict(Z))


class Nacre(Classifier):
    """Predict deduplicates and sorts the batch, scores the distinct rows and scatters the results back."""

    def fit(self, X, y):
        Z, codes = learn_design(self, X), self.encode(y)
        means = np.array([Z[codes == k].mean(axis=0) for k in range(len(self.classes_))])
        covariance = np.cov((Z - means[codes]).T) + 0.02 * np.eye(Z.shape[1])
        self.coef = np.linalg.solve(covariance, means.T)
        self.offset = np.log(np.bincount(codes) / len(codes)) - 0.5 * (means * self.coef.T).sum(axis=1)
        return self

    def predict_proba(self, X):
        distinct, back = np.unique(self.design.transform(X), axis=0, return_inverse=True)
        return softmax(distinct @ self.coef + self.offset, axis=1)[back.ravel()]


class Osier:
    """Regression is done by ordinal classification: it sums the chances of passing each target cut-off."""

    def fit(self, X, y):
        Z, y = learn_design(self, X), np.asarray(y, float)
        cuts = np.unique(np.quantile(y, np.linspace(0, 1, 21)[1:-1], method="lower"))
        cuts = cuts[cuts < y.max()]
        bins = np.searchsorted(cuts, y, side="left")
        self.levels = np.array([y[bins == k].mean() for k in range(len(cuts) + 1)])
        self.models = [LogisticRegression(C=5.0, max_iter=300).fit(Z, y > cut) for cut in cuts]
        return self

    def predict(self, X):
        Z = self.design.transform(X)
        result = np.full(len(Z), self.levels[0])
        for k, model in enumerate(self.models):
            result += (self.levels[k + 1] - self.levels[k]) * model.predict_proba(Z)[:, 1]
        return result
