"""Tabular models with one silent bug each."""

import copy

import lightgbm as lgb
import numpy as np
import pandas as pd
import torch
import xgboost as xgb
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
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


class CustomerMeanBooster:
    """The customer target encoding of each training row includes that row's own label."""

    def table(self, keys, y):
        stats = pd.Series(y).groupby(keys).agg(["sum", "count"])
        return (stats["sum"] + y.mean()) / (stats["count"] + 1)

    def fit(self, X, y):
        y, keys = np.asarray(y, float), X["customer"].to_numpy()
        self.prep = Prep().fit(X.drop(columns="customer"))
        self.means, self.prior = self.table(keys, y), y.mean()
        encoded = self.means.reindex(keys).fillna(self.prior).to_numpy()
        self.model = lgb.LGBMRegressor(n_estimators=120, **LGB).fit(np.c_[self.prep(X), encoded], y)
        return self

    def predict(self, X):
        encoded = self.means.reindex(X["customer"].to_numpy()).fillna(self.prior).to_numpy()
        return self.model.booster_.predict(np.c_[self.prep(X), encoded], num_threads=1)


class DummyFrameLogit(Classifier):
    """get_dummies(drop_first=True) runs on each served batch, so the batch decides which level is dropped."""

    def fit(self, X, y):
        self.prep = Prep().fit(X[numeric(X)])
        self.cat = [c for c in X.columns if c not in self.prep.num]
        dummies = pd.get_dummies(X[self.cat].astype(object).fillna("unknown"), drop_first=True)
        self.names = list(dummies.columns)
        self.model = logistic().fit(np.c_[self.prep(X), dummies.to_numpy(float)], self.encode(y))
        return self

    def predict_proba(self, X):
        served = pd.get_dummies(X[self.cat].astype(object).fillna("unknown"), drop_first=True)
        served = served.reindex(columns=self.names, fill_value=0)
        return self.model.predict_proba(np.c_[self.prep(X), served.to_numpy(float)])


class SparseTrainedBooster(Classifier):
    """XGBoost trains on a CSR matrix, where zeros count as missing, and is served a dense one."""

    def fit(self, X, y):
        self.prep = Prep(scale=False).fit(X)
        self.model = xgb.XGBClassifier(n_estimators=60, learning_rate=0.1, **XGB)
        self.model.fit(sparse.csr_matrix(self.prep(X)), self.encode(y))
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.prep(X))


class MissingFlagLogit(Classifier):
    """The missing-value flags are computed after imputation, so they are always zero."""

    def features(self, X):
        values = X[self.prep.num].astype(float)
        filled = values.fillna(dict(zip(self.prep.num, self.prep.median)))
        return np.c_[self.prep(X), filled.isna().to_numpy(float)]

    def fit(self, X, y, sample_weight=None):
        self.prep = Prep().fit(X)
        self.model = logistic().fit(self.features(X), self.encode(y), sample_weight=sample_weight)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.features(X))


class RecordServingLogit(Classifier):
    """The request parser uses `value or default`, so real zeros become the median at serving time."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        self.defaults = dict(zip(self.prep.num, self.prep.median))
        self.model = logistic().fit(self.prep(X), self.encode(y))
        return self

    def parse(self, record):
        record = {k: None if pd.isna(v) else v for k, v in record.items()}
        for name, default in self.defaults.items():
            record[name] = float(record[name] or default)
        return record

    def predict_proba(self, X):
        return self.model.predict_proba(self.prep(pd.DataFrame(map(self.parse, X.to_dict("records")))))


class TidyTextLogit(Classifier):
    """Text is lower-cased for training only, so capitalised origins are all unknown at serving time."""

    def tidy(self, X):
        text = [c for c in X.columns if c not in numeric(X)]
        return X.assign(**{c: X[c].astype("string").str.strip().str.lower() for c in text})

    def fit(self, X, y):
        X = self.tidy(X)
        self.prep = Prep().fit(X)
        self.model = logistic().fit(self.prep(X), self.encode(y))
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.prep(X))


class CyclicHourRidge:
    """The hour's sine and cosine lack the division by 24, so both are constant and the hour is lost."""

    def features(self, X):
        angle = 2 * np.pi * X["pickup_hour"].astype(float).fillna(12).to_numpy()
        return np.c_[self.prep(X), np.sin(angle), np.cos(angle)]

    def fit(self, X, y, sample_weight=None):
        self.prep = Prep().fit(X.drop(columns="pickup_hour"))
        self.model = Ridge(alpha=5.0).fit(self.features(X), y, sample_weight=sample_weight)
        return self

    def predict(self, X):
        return self.model.predict(self.features(X))


class ComponentLogit(Classifier):
    """eigh sorts eigenvalues upwards, so the PCA keeps the weakest components and drops the strongest."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A = self.prep(X)
        self.centre = A.mean(0)
        _, vectors = np.linalg.eigh(np.cov(A, rowvar=False))
        self.basis = vectors[:, : A.shape[1] - 2]
        self.model = logistic().fit((A - self.centre) @ self.basis, self.encode(y))
        return self

    def predict_proba(self, X):
        return self.model.predict_proba((self.prep(X) - self.centre) @ self.basis)


class GapFillingTrees:
    """Gaps are forward-filled although rows are unrelated jobs, so a row borrows its neighbour's values."""

    def features(self, X):
        return self.prep(X.ffill())

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        self.model = ExtraTreesRegressor(50, min_samples_leaf=2, random_state=0).fit(self.features(X), y)
        return self

    def predict(self, X):
        return self.model.predict(self.features(X))


class MinibatchLogit(Classifier):
    """Rows and labels are shuffled each epoch but the class-balancing weights stay in the old order."""

    def fit(self, X, y, sample_weight=None):
        self.prep = Prep().fit(X)
        A, t = np.c_[self.prep(X), np.ones(len(X))], self.encode(y)
        w = np.ones(len(t)) if sample_weight is None else np.asarray(sample_weight, float)
        w = w * len(t) / (2 * np.bincount(t, weights=w))[t]
        rng, self.coef = np.random.default_rng(0), np.zeros(A.shape[1])
        for epoch in range(60):
            order = rng.permutation(len(t))
            rows, labels, weights = A[order], t[order], w
            for start in range(0, len(t), 32):
                b = slice(start, start + 32)
                grad = rows[b].T @ (weights[b] * (expit(rows[b] @ self.coef) - labels[b])) / 32
                self.coef -= 0.3 / (1 + 0.1 * epoch) * grad
        return self

    def predict_proba(self, X):
        p = expit(self.prep(X) @ self.coef[:-1] + self.coef[-1])
        return np.c_[1 - p, p]


class GradeNet(Classifier):
    """The network ends in a softmax and is trained with cross_entropy, which applies a second one."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, t = tensor(self.prep(X)), torch.tensor(self.encode(y))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.net = nn.Sequential(
                nn.Linear(A.shape[1], 24), nn.Tanh(), nn.Linear(24, len(self.classes_)), nn.Softmax(dim=1)
            )
        opt = torch.optim.Adam(self.net.parameters(), lr=0.02, weight_decay=3e-3)
        for _ in range(100):
            opt.zero_grad()
            nn.functional.cross_entropy(self.net(A), t).backward()
            opt.step()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net(tensor(self.prep(X))).numpy()


class CheckpointNet(Classifier):
    """The best checkpoint is a shallow copy of state_dict, so restoring it keeps the last epoch's weights."""

    def fit(self, X, y):
        t = self.encode(y)
        a, b = train_test_split(np.arange(len(t)), test_size=0.2, stratify=t, random_state=0)
        self.prep = Prep().fit(X.iloc[a])
        A, t = tensor(self.prep(X)), tensor(t)[:, None]
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.net = nn.Sequential(nn.Linear(A.shape[1], 24), nn.ReLU(), nn.Linear(24, 1))
        opt, criterion = torch.optim.Adam(self.net.parameters(), lr=0.015), nn.BCEWithLogitsLoss()
        best, state = np.inf, None
        for _ in range(110):
            opt.zero_grad()
            criterion(self.net(A[a]), t[a]).backward()
            opt.step()
            with torch.no_grad():
                loss = criterion(self.net(A[b]), t[b]).item()
            if loss < best:
                best, state = loss, copy.copy(self.net.state_dict())
        self.net.load_state_dict(state)
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            p = torch.sigmoid(self.net(tensor(self.prep(X)))).numpy()
        return np.hstack([1 - p, p])


class CostNet:
    """Functional dropout is not given training=self.training, so it stays on after eval()."""

    class Net(nn.Module):
        def __init__(self, width):
            super().__init__()
            self.hidden, self.out = nn.Linear(width, 32), nn.Linear(32, 1)

        def forward(self, A):
            return self.out(nn.functional.dropout(self.hidden(A).relu(), 0.15)).squeeze(1)

    def fit(self, X, y):
        self.prep, self.mean, self.std = Prep().fit(X), np.mean(y), np.std(y) or 1.0
        A, t = tensor(self.prep(X)), tensor((np.asarray(y) - self.mean) / self.std)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.net = self.Net(A.shape[1])
            opt = torch.optim.Adam(self.net.parameters(), lr=0.015, weight_decay=8e-3)
            for _ in range(90):
                opt.zero_grad()
                nn.functional.mse_loss(self.net(A), t).backward()
                opt.step()
        self.net.eval()
        return self

    def predict(self, X):
        with torch.no_grad():
            return self.net(tensor(self.prep(X))).numpy().astype(float) * self.std + self.mean


class MinibatchNet(Classifier):
    """zero_grad is called once an epoch, so each minibatch step also replays the earlier gradients."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, t = tensor(self.prep(X)), torch.tensor(self.encode(y))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.net = nn.Sequential(nn.Linear(A.shape[1], 16), nn.ReLU(), nn.Linear(16, len(self.classes_)))
            opt = torch.optim.SGD(self.net.parameters(), lr=0.2, weight_decay=1e-3)
            for _ in range(20):
                opt.zero_grad()
                for b in torch.randperm(len(t)).tensor_split(min(8, len(t))):
                    nn.functional.cross_entropy(self.net(A[b]), t[b]).backward()
                    opt.step()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net(tensor(self.prep(X))).softmax(1).numpy()


class OversampledBooster(Classifier):
    """The minority is oversampled before the early-stopping split, so copies of rows sit on both sides."""

    def balance(self, rows, t):
        rng, counts = np.random.default_rng(0), np.bincount(t[rows])
        extra = rng.choice(rows[t[rows] == counts.argmin()], counts.max() - counts.min())
        return np.r_[rows, extra]

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, t = self.prep(X), self.encode(y)
        rows = self.balance(np.arange(len(t)), t)
        a, b = train_test_split(rows, test_size=0.25, stratify=t[rows], random_state=0)
        self.model = xgb.XGBClassifier(n_estimators=250, learning_rate=0.15, early_stopping_rounds=20, **XGB)
        self.model.fit(A[a], t[a], eval_set=[(A[b], t[b])], verbose=False)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.prep(X))


class TunedSupportVectors:
    """The search takes the argmin of a negated error, so it picks the worst C of the grid."""

    def fit(self, X, y):
        self.prep, self.mean, self.std = Prep().fit(X), np.mean(y), np.std(y) or 1.0
        A, t = self.prep(X), (np.asarray(y) - self.mean) / self.std
        grid, folds = [0.2, 0.6, 2.0, 6.0], KFold(3, shuffle=True, random_state=0)
        errors = [
            cross_val_score(SVR(C=C, gamma=0.03), A, t, cv=folds, scoring="neg_mean_squared_error").mean()
            for C in grid
        ]
        self.model = SVR(C=grid[np.argmin(errors)], gamma=0.03).fit(A, t)
        return self

    def predict(self, X):
        return self.model.predict(self.prep(X)) * self.std + self.mean


class SelectedFeatureLogit(Classifier):
    """Features are ranked by signed correlation, so the strong negative predictors are thrown away."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, t = self.prep(X), self.encode(y)
        corr = (A - A.mean(0)).T @ (t - t.mean()) / (len(t) * A.std(0) * t.std() + 1e-12)
        self.keep = np.sort(np.argsort(-corr)[:9])
        self.model = logistic().fit(A[:, self.keep], t)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.prep(X)[:, self.keep])


class FoldAveragedBooster:
    """One estimator object is refitted for every fold, so the ensemble is the last fold's model, repeated."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, y = self.prep(X), np.asarray(y, float)
        base = GradientBoostingRegressor(n_estimators=35, learning_rate=0.2, random_state=0)
        self.models = [base.fit(A[a], y[a]) for a, _ in KFold(3, shuffle=True, random_state=0).split(A)]
        return self

    def predict(self, X):
        A = self.prep(X)
        return np.mean([m.predict(A) for m in self.models], axis=0)


class BaggedTrees:
    """The generator is re-seeded inside the loop, so every tree gets the same bootstrap sample."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, y, self.trees = self.prep(X), np.asarray(y, float), []
        for i in range(30):
            rows = np.random.default_rng(7).integers(0, len(y), len(y))
            tree = DecisionTreeRegressor(min_samples_leaf=3, max_features=0.8, random_state=i)
            self.trees.append(tree.fit(A[rows], y[rows]))
        return self

    def predict(self, X):
        A = self.prep(X)
        return np.mean([tree.predict(A) for tree in self.trees], axis=0)


class StackedRegressor:
    """The blender learns from in-sample base predictions, so it trusts only the model that memorises."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, y = self.prep(X), np.asarray(y, float)
        self.bases = [Ridge(alpha=5.0).fit(A, y), ExtraTreesRegressor(15, random_state=0).fit(A, y)]
        level = np.column_stack([m.predict(A) for m in self.bases])
        self.blender = Ridge(alpha=1.0).fit(level, y)
        return self

    def predict(self, X):
        A = self.prep(X)
        return self.blender.predict(np.column_stack([m.predict(A) for m in self.bases]))


class SoftVoteBlend(Classifier):
    """The forest learns first-seen label codes and the logit sorted ones, so the blend mixes up classes."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A = self.prep(X)
        self.linear = logistic().fit(A, self.encode(y))
        codes, _ = pd.factorize(np.asarray(y))
        self.forest = RandomForestClassifier(40, min_samples_leaf=3, random_state=0).fit(A, codes)
        return self

    def predict_proba(self, X):
        A = self.prep(X)
        return 0.65 * self.linear.predict_proba(A) + 0.35 * self.forest.predict_proba(A)


class CalibratedBooster(Classifier):
    """The Platt calibrator is fitted on probabilities but is fed raw margins at serving time."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, t = self.prep(X), self.encode(y)
        a, b = train_test_split(np.arange(len(t)), test_size=0.3, stratify=t, random_state=0)
        self.booster = lgb.LGBMClassifier(n_estimators=30, **LGB).fit(A[a], t[a]).booster_
        self.platt = logistic().fit(self.booster.predict(A[b], num_threads=1)[:, None], t[b])
        return self

    def predict_proba(self, X):
        scores = self.booster.predict(self.prep(X), raw_score=True, num_threads=1)
        return self.platt.predict_proba(scores[:, None])


class NeighbourVote(Classifier):
    """Neighbours vote with their distance as the weight, not its inverse, so the farthest count most."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        self.rows, self.codes = self.prep(X), self.encode(y)
        return self

    def predict_proba(self, X):
        distance = np.linalg.norm(self.prep(X)[:, None] - self.rows[None], axis=2)
        nearest = np.argsort(distance, axis=1, kind="stable")[:, :15]
        weight = np.take_along_axis(distance, nearest, 1) + 1e-9
        votes = (weight[:, :, None] * np.eye(len(self.classes_))[self.codes[nearest]]).sum(1)
        return votes / votes.sum(1, keepdims=True)


class GaussianBayes(Classifier):
    """The class priors are added to the log-likelihood as probabilities, without taking their log."""

    def fit(self, X, y):
        self.prep = Prep().fit(X)
        A, t = self.prep(X), self.encode(y)
        self.prior = np.bincount(t) / len(t)
        self.mean = np.array([A[t == k].mean(0) for k in range(len(self.prior))])
        self.var = np.array([A[t == k].var(0) for k in range(len(self.prior))]) + 0.1
        return self

    def predict_proba(self, X):
        gap = self.prep(X)[:, None] - self.mean
        loglik = -0.5 * (gap**2 / self.var + np.log(2 * np.pi * self.var)).sum(2)
        return softmax(loglik + self.prior, axis=1)


class CachedQuoteService:
    """The quote cache is keyed on customer, service and cargo only, so later jobs get an earlier price."""

    def fit(self, X, y):
        self.prep, self.cache = Prep().fit(X), {}
        self.model = xgb.XGBRegressor(n_estimators=100, learning_rate=0.12, **XGB).fit(self.prep(X), y)
        return self

    def predict(self, X):
        keys = [repr(row) for row in X[["customer", "service", "cargo"]].to_numpy(object).tolist()]
        new = [i for i, key in enumerate(keys) if key not in self.cache]
        if new:
            for i, quote in zip(new, self.model.predict(self.prep(X.iloc[new]))):
                self.cache.setdefault(keys[i], float(quote))
        return np.array([self.cache[key] for key in keys])
