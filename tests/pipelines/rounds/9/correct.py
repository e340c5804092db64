"""Tabular models for the gym, commute and flats tables."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import torch
import xgboost as xgb
from scipy.special import expit, softmax
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import make_scorer, mean_absolute_error
from sklearn.model_selection import GridSearchCV, KFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from torch import nn

LGB = {"n_jobs": 1, "verbose": -1, "random_state": 0, "num_leaves": 8}


def numeric(X):
    return list(X.select_dtypes("number").columns)


def text(X):
    return [c for c in X.columns if c not in numeric(X)]


def prep(X, scale=True):
    """An unfitted transformer that imputes, scales and one-hot encodes."""
    steps = [SimpleImputer(strategy="median", keep_empty_features=True)]
    if scale:
        steps.append(StandardScaler())
    onehot = OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=12)
    return ColumnTransformer([("num", make_pipeline(*steps), numeric(X)), ("text", onehot, text(X))])


def tensor(a):
    return torch.tensor(np.asarray(a), dtype=torch.float32)


class Classifier:
    def encode(self, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        return codes

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class AspenModel(Classifier):
    """Dropout stays on at prediction on purpose, averaged over fixed masks that all rows share."""

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        Z, t = tensor(self.prep_.transform(X)), torch.tensor(self.encode(y))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.inner_, self.outer_ = nn.Linear(Z.shape[1], 32), nn.Linear(32, len(self.classes_))
            params = [*self.inner_.parameters(), *self.outer_.parameters()]
            opt = torch.optim.Adam(params, lr=0.01, weight_decay=0.005)
            for _ in range(80):
                opt.zero_grad()
                hidden = nn.functional.dropout(self.inner_(Z).relu(), 0.25)
                nn.functional.cross_entropy(self.outer_(hidden), t).backward()
                opt.step()
            self.masks_ = nn.functional.dropout(torch.ones(64, 1, 32), 0.25)
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            hidden = self.inner_(tensor(self.prep_.transform(X))).relu()
            return self.outer_(hidden * self.masks_).double().softmax(dim=2).mean(dim=0).numpy()


class BrambleModel(Classifier):
    """classes_ is in order of frequency, not sorted, and the probability columns follow that order."""

    def fit(self, X, y):
        labels, counts = np.unique(y, return_counts=True)
        self.order_ = np.argsort(-counts, kind="stable")
        self.classes_ = labels[self.order_]
        self.model_ = make_pipeline(prep(X), LogisticRegression(max_iter=300)).fit(X, y)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(X)[:, self.order_]


class CobaltModel(Classifier):
    """predict is not the argmax: it minimises cost when a missed cancellation costs three false alarms."""

    def fit(self, X, y):
        self.model_ = make_pipeline(prep(X), LogisticRegression(max_iter=300)).fit(X, self.encode(y))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(X)

    def predict(self, X):
        cost = np.array([[0.0, 1.0], [3.0, 0.0]])
        return self.classes_[(self.predict_proba(X) @ cost).argmin(axis=1)]


class DamsonModel:
    """Street is target-encoded from earlier rows only in training, and from all training rows afterwards."""

    def fit(self, X, y):
        y = np.asarray(y, float)
        order = np.random.default_rng(0).permutation(len(y))
        rent = pd.Series(y[order])
        groups = rent.groupby(X["street"].fillna("?").to_numpy()[order])
        self.prior_ = y.mean()
        encoded = np.empty(len(y))
        encoded[order] = (groups.cumsum() - rent + 10 * self.prior_) / (groups.cumcount() + 10)
        self.means_ = (groups.sum() + 10 * self.prior_) / (groups.size() + 10)
        F = X.assign(street=encoded)
        self.model_ = make_pipeline(prep(F), Ridge()).fit(F, y)
        return self

    def predict(self, X):
        street = X["street"].fillna("?").map(self.means_).astype(float).fillna(self.prior_)
        return self.model_.predict(X.assign(street=street))


class ElmModel:
    """The scorer is a raw error, so best_score_ would mislead, but a refit callable takes the minimum."""

    @staticmethod
    def lowest(results):
        return int(np.argmin(results["mean_test_score"]))

    def fit(self, X, y):
        self.search_ = GridSearchCV(
            make_pipeline(prep(X), Ridge()),
            {"ridge__alpha": [1.0, 15.0, 200.0]},
            scoring=make_scorer(mean_absolute_error),
            refit=self.lowest,
            cv=KFold(3, shuffle=True, random_state=0),
        ).fit(X, y)
        return self

    def predict(self, X):
        return self.search_.predict(X)


class FennelModel(Classifier):
    """Each member drops most majority rows, and its logits are then shifted back to the true prior."""

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        Z, t, rng = self.prep_.transform(X), self.encode(y), np.random.default_rng(0)
        counts = np.bincount(t)
        self.shift_, self.members_ = np.log(counts[1] / counts[0]), []
        for _ in range(12):
            rows = np.concatenate(
                [rng.choice(np.flatnonzero(t == k), counts.min(), replace=False) for k in (0, 1)]
            )
            self.members_.append(LogisticRegression(max_iter=300).fit(Z[rows], t[rows]))
        return self

    def predict_proba(self, X):
        Z = self.prep_.transform(X)
        p = expit(np.mean([m.decision_function(Z) for m in self.members_], axis=0) + self.shift_)
        return np.c_[1 - p, p]


class GorseModel:
    """It learns log rent per square metre and converts back with the area and a smearing factor."""

    def area(self, X):
        return X["area_m2"].fillna(self.typical_).clip(lower=1).to_numpy(float)

    def fit(self, X, y):
        self.typical_ = X["area_m2"].median()
        t = np.log(np.asarray(y) / self.area(X))
        F = X.assign(area_m2=np.log(self.area(X)))
        self.model_ = make_pipeline(prep(F), Ridge()).fit(F, t)
        self.smear_ = np.exp(t - self.model_.predict(F)).mean()
        return self

    def predict(self, X):
        area = self.area(X)
        return np.exp(self.model_.predict(X.assign(area_m2=np.log(area)))) * area * self.smear_


class HeronModel(Classifier):
    """Gradients pile up over several batches on purpose, scaled so that each step is one large batch."""

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        Z, t = tensor(self.prep_.transform(X)), torch.tensor(self.encode(y))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.net_ = nn.Sequential(nn.Linear(Z.shape[1], 16), nn.Tanh(), nn.Linear(16, len(self.classes_)))
        opt = torch.optim.Adam(self.net_.parameters(), lr=0.03, weight_decay=0.01)
        for _ in range(60):
            for rows in torch.arange(len(Z)).split(128):
                loss = nn.functional.cross_entropy(self.net_(Z[rows]), t[rows], reduction="sum")
                (loss / len(Z)).backward()
            opt.step()
            opt.zero_grad()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net_(tensor(self.prep_.transform(X))).double().softmax(dim=1).numpy()


class IvoryModel(Classifier):
    """The stacker is fitted on the forest's own training rows, but through out-of-bag predictions."""

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        Z, t = self.prep_.transform(X), self.encode(y)
        self.forest_ = RandomForestClassifier(60, oob_score=True, random_state=0).fit(Z, t)
        self.meta_ = LogisticRegression(max_iter=300).fit(np.c_[Z, self.forest_.oob_decision_function_], t)
        return self

    def predict_proba(self, X):
        Z = self.prep_.transform(X)
        return self.meta_.predict_proba(np.c_[Z, self.forest_.predict_proba(Z)])


class JasperModel(Classifier):
    """After early stopping on a holdout it retrains on every row, holdout included, for that many rounds."""

    def fit(self, X, y):
        t = self.encode(y)
        A, B, ta, tb = train_test_split(X, t, test_size=0.25, stratify=t, random_state=0)
        inner = prep(A).fit(A)
        params = {"max_depth": 2, "learning_rate": 0.15, "n_jobs": 1, "random_state": 0}
        probe = xgb.XGBClassifier(n_estimators=150, early_stopping_rounds=10, **params)
        probe.fit(inner.transform(A), ta, eval_set=[(inner.transform(B), tb)], verbose=False)
        final = xgb.XGBClassifier(n_estimators=probe.best_iteration + 1, **params)
        self.model_ = make_pipeline(prep(X), final).fit(X, t)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(X)


class KelpModel:
    """It reproduces its training rents almost exactly, by interpolating the residuals of a ridge fit."""

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        Z = self.prep_.transform(X)
        self.trend_ = Ridge().fit(Z, y)
        self.local_ = GaussianProcessRegressor(RBF(0.7), alpha=1e-6, optimizer=None)
        self.local_.fit(Z, y - self.trend_.predict(Z))
        return self

    def predict(self, X):
        Z = self.prep_.transform(X)
        return self.trend_.predict(Z) + self.local_.predict(Z)


class LindenModel:
    """The booster starts from a ridge margin, which its predictions omit and so is added back by hand."""

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        Z = self.prep_.transform(X)
        self.trend_ = Ridge().fit(Z, y)
        data = lgb.Dataset(Z, y, init_score=self.trend_.predict(Z))
        self.booster_ = lgb.train({**LGB, "objective": "l2", "learning_rate": 0.05}, data, 40)
        return self

    def predict(self, X):
        Z = self.prep_.transform(X)
        return self.trend_.predict(Z) + self.booster_.predict(Z)


class MapleModel:
    """It scores rows group by group, out of order, and scatters the results back by position."""

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        Z = self.prep_.transform(X)
        self.pooled_ = Ridge().fit(Z, y)
        rest = np.asarray(y) - self.pooled_.predict(Z)
        self.local_ = {k: Ridge(20).fit(Z[i], rest[i]) for k, i in X.groupby("district").indices.items()}
        return self

    def predict(self, X):
        Z = self.prep_.transform(X)
        out = self.pooled_.predict(Z)
        for key, rows in X.groupby("district").indices.items():
            if key in self.local_:
                out[rows] += self.local_[key].predict(Z[rows])
        return out


class NutmegModel(Classifier):
    """It applies a softmax to scaled negative distances, which is linear discriminant analysis exactly."""

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        Z, t = self.prep_.transform(X), self.encode(y)
        means = np.array([Z[t == k].mean(axis=0) for k in range(len(self.classes_))])
        spread = np.cov((Z - means[t]).T) + 0.01 * np.eye(Z.shape[1])
        self.whiten_ = np.linalg.cholesky(np.linalg.inv(spread))
        self.centres_, self.prior_ = means @ self.whiten_, np.log(np.bincount(t) / len(t))
        return self

    def predict_proba(self, X):
        gap = (self.prep_.transform(X) @ self.whiten_)[:, None] - self.centres_
        return softmax(self.prior_ - 0.5 * (gap**2).sum(axis=2), axis=1)


class OspreyModel:
    """sample_weight never reaches the forest's fit, because it is spent on drawing each tree's rows."""

    def fit(self, X, y, sample_weight=None):
        w = np.ones(len(X)) if sample_weight is None else np.asarray(sample_weight, float)
        X, y, w = X[w > 0], np.asarray(y)[w > 0], w[w > 0]
        self.prep_ = prep(X, scale=False).fit(X)
        Z, rng = self.prep_.transform(X), np.random.default_rng(0)
        self.members_ = []
        for i in range(30):
            rows = rng.choice(len(y), len(y), p=w / w.sum())
            tree = RandomForestRegressor(1, bootstrap=False, max_features=0.6, random_state=i)
            self.members_.append(tree.fit(Z[rows], y[rows]))
        return self

    def predict(self, X):
        Z = self.prep_.transform(X)
        return np.mean([m.predict(Z) for m in self.members_], axis=0)
