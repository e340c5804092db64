"""Tabular models for the gym, commute and flats tables."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import torch
import xgboost as xgb
from scipy.special import expit, softmax
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, make_scorer, mean_absolute_error
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    StratifiedKFold,
    train_test_split,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor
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


class AlderModel(Classifier):
    """The scaler is refitted on each prediction batch instead of reusing the training statistics."""

    def fit(self, X, y):
        self.prep_ = prep(X, scale=False).fit(X)
        Z = StandardScaler().fit_transform(self.prep_.transform(X))
        self.model_ = LogisticRegression(max_iter=300).fit(Z, self.encode(y))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(StandardScaler().fit_transform(self.prep_.transform(X)))


class BasaltModel:
    """The street target encoding includes each training row's own rent, so the booster overtrusts it."""

    def features(self, X):
        return X.assign(street=X["street"].map(self.means_).astype(float).fillna(self.prior_))

    def fit(self, X, y):
        self.prior_ = np.mean(y)
        self.means_ = pd.Series(np.asarray(y), index=X.index).groupby(X["street"]).mean()
        F = self.features(X)
        self.model_ = make_pipeline(prep(F), lgb.LGBMRegressor(**LGB)).fit(F, y)
        return self

    def predict(self, X):
        return self.model_.predict(self.features(X))


class CedarModel(Classifier):
    """Category codes are derived from each frame, so they shift when a batch lacks one of the levels."""

    def features(self, X):
        return X.assign(**{c: X[c].astype("category").cat.codes for c in self.text_}).to_numpy(float)

    def fit(self, X, y):
        self.text_ = text(X)
        self.model_ = xgb.XGBClassifier(n_estimators=40, max_depth=3, learning_rate=0.2, n_jobs=1)
        self.model_.fit(self.features(X), self.encode(y))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.features(X))


class DuneModel(Classifier):
    """The network is never put in eval mode, so dropout stays active at prediction time."""

    def fit(self, X, y):
        torch.manual_seed(0)
        self.prep_ = prep(X).fit(X)
        Z, t = tensor(self.prep_.transform(X)), torch.tensor(self.encode(y))
        self.net_ = nn.Sequential(
            nn.Linear(Z.shape[1], 32), nn.ReLU(), nn.Dropout(0.25), nn.Linear(32, len(self.classes_))
        )
        opt = torch.optim.Adam(self.net_.parameters(), lr=0.01, weight_decay=0.003)
        for _ in range(80):
            opt.zero_grad()
            nn.functional.cross_entropy(self.net_(Z), t).backward()
            opt.step()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net_(tensor(self.prep_.transform(X))).softmax(dim=1).numpy()


class EmberModel:
    """The loss subtracts an (n,) target from an (n, 1) output, broadcasting to all pairs in a batch."""

    def fit(self, X, y):
        torch.manual_seed(0)
        self.prep_ = prep(X).fit(X)
        self.mean_, self.std_ = np.mean(y), np.std(y)
        Z, t = tensor(self.prep_.transform(X)), tensor((y - self.mean_) / self.std_)
        self.net_ = nn.Sequential(nn.Linear(Z.shape[1], 24), nn.ReLU(), nn.Linear(24, 1))
        opt = torch.optim.Adam(self.net_.parameters(), lr=0.005)
        for _ in range(8):
            for rows in torch.randperm(len(Z)).split(16):
                opt.zero_grad()
                ((self.net_(Z[rows]) - t[rows]) ** 2).mean().backward()
                opt.step()
        return self

    def predict(self, X):
        with torch.no_grad():
            return self.net_(tensor(self.prep_.transform(X))).numpy().ravel() * self.std_ + self.mean_


class FjordModel(Classifier):
    """Minority rows are duplicated before cross-validation, so copies leak across the tuning folds."""

    def fit(self, X, y):
        t, rng = self.encode(y), np.random.default_rng(0)
        counts = np.bincount(t)
        extra = rng.choice(np.flatnonzero(t == counts.argmin()), counts.max() - counts.min())
        rows = np.r_[np.arange(len(t)), extra]
        self.search_ = GridSearchCV(
            make_pipeline(prep(X), KNeighborsClassifier()),
            {"kneighborsclassifier__n_neighbors": [1, 15, 45]},
            scoring="balanced_accuracy",
            cv=StratifiedKFold(3, shuffle=True, random_state=0),
        ).fit(X.iloc[rows], t[rows])
        return self

    def predict_proba(self, X):
        return self.search_.predict_proba(X)


class GarnetModel(Classifier):
    """The stacker is trained on in-sample base predictions, so it favours the member that memorises."""

    def level_one(self, Z):
        return np.hstack([m.predict_proba(Z) for m in self.members_])

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        Z, t = self.prep_.transform(X), self.encode(y)
        self.members_ = [
            LogisticRegression(max_iter=300).fit(Z, t),
            ExtraTreesClassifier(40, random_state=0).fit(Z, t),
        ]
        self.meta_ = LogisticRegression(max_iter=300).fit(self.level_one(Z), t)
        return self

    def predict_proba(self, X):
        return self.meta_.predict_proba(self.level_one(self.prep_.transform(X)))


class HazelModel:
    """The error scorer lacks greater_is_better=False, so the search picks the worst penalty."""

    def fit(self, X, y):
        self.search_ = GridSearchCV(
            make_pipeline(prep(X), Ridge()),
            {"ridge__alpha": [1.0, 15.0, 200.0]},
            scoring=make_scorer(mean_absolute_error),
            cv=KFold(3, shuffle=True, random_state=0),
        ).fit(X, y)
        return self

    def predict(self, X):
        return self.search_.predict(X)


class IndigoModel:
    """classes_ is in order of frequency while the probability columns are in sorted order."""

    def fit(self, X, y):
        self.class_counts_ = pd.Series(y).value_counts()
        self.classes_ = self.class_counts_.index.to_numpy()
        forest = RandomForestClassifier(50, min_samples_leaf=2, random_state=0)
        self.model_ = make_pipeline(prep(X), forest).fit(X, y)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(X)

    def predict(self, X):
        return self.model_.predict(X)


class JuniperModel(Classifier):
    """Rows and labels are shuffled but the sample weights are not, so weights land on the wrong rows."""

    def fit(self, X, y, sample_weight=None):
        self.prep_ = prep(X).fit(X)
        Z, t = self.prep_.transform(X), self.encode(y)
        w = np.ones(len(t)) if sample_weight is None else np.asarray(sample_weight, float)
        w = w / w.mean()
        rng = np.random.default_rng(0)
        self.coef_, self.bias_ = np.zeros(Z.shape[1]), 0.0
        for _ in range(60):
            order = rng.permutation(len(t))
            Zs, ts = Z[order], t[order]
            for start in range(0, len(t), 64):
                part = slice(start, start + 64)
                error = w[part] * (expit(Zs[part] @ self.coef_ + self.bias_) - ts[part])
                self.coef_ -= 0.2 * (Zs[part].T @ error / 64 + 0.002 * self.coef_)
                self.bias_ -= 0.2 * error.sum() / 64
        return self

    def predict_proba(self, X):
        p = expit(self.prep_.transform(X) @ self.coef_ + self.bias_)
        return np.c_[1 - p, p]


class KestrelModel(Classifier):
    """Gradients are cleared once an epoch rather than once a step, so old batches are applied again."""

    def fit(self, X, y):
        torch.manual_seed(0)
        self.prep_ = prep(X).fit(X)
        Z, t = tensor(self.prep_.transform(X)), torch.tensor(self.encode(y))
        self.net_ = nn.Sequential(nn.Linear(Z.shape[1], 16), nn.Tanh(), nn.Linear(16, len(self.classes_)))
        opt = torch.optim.SGD(self.net_.parameters(), lr=0.2)
        for _ in range(15):
            opt.zero_grad()
            for rows in torch.randperm(len(Z)).split(32):
                nn.functional.cross_entropy(self.net_(Z[rows]), t[rows]).backward()
                opt.step()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net_(tensor(self.prep_.transform(X))).softmax(dim=1).numpy()


class LarchModel(Classifier):
    """The best checkpoint is a live state_dict, not a copy, so the last overfitted weights are kept."""

    def fit(self, X, y):
        torch.manual_seed(0)
        t = self.encode(y)
        A, B, ta, tb = train_test_split(X, t, test_size=0.2, stratify=t, random_state=0)
        self.prep_ = prep(A).fit(A)
        A, B = tensor(self.prep_.transform(A)), tensor(self.prep_.transform(B))
        ta, tb = torch.tensor(ta), torch.tensor(tb)
        self.net_ = nn.Sequential(nn.Linear(A.shape[1], 48), nn.ReLU(), nn.Linear(48, len(self.classes_)))
        opt = torch.optim.Adam(self.net_.parameters(), lr=0.01)
        best, state = np.inf, None
        for _ in range(120):
            opt.zero_grad()
            nn.functional.cross_entropy(self.net_(A), ta).backward()
            opt.step()
            with torch.no_grad():
                loss = nn.functional.cross_entropy(self.net_(B), tb).item()
            if loss < best:
                best, state = loss, self.net_.state_dict()
        self.net_.load_state_dict(state)
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net_(tensor(self.prep_.transform(X))).softmax(dim=1).numpy()


class MarlinModel(Classifier):
    """The missing-value flags are computed after filling, so they are always zero."""

    def features(self, X):
        F = X.fillna(self.medians_)
        for c in self.gappy_:
            F[c + "_missing"] = F[c].isna().astype(float)
        return F

    def fit(self, X, y):
        self.medians_ = X[numeric(X)].median()
        self.gappy_ = [c for c in numeric(X) if X[c].isna().any()]
        F = self.features(X)
        self.model_ = make_pipeline(prep(F), LogisticRegression(max_iter=300)).fit(F, self.encode(y))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.features(X))


class NettleModel:
    """Scaled columns get a fresh index and are assigned back by label, misaligning any subset of rows."""

    def features(self, X):
        F = X.copy()
        F[self.cols_] = pd.DataFrame(self.scaler_.transform(X[self.cols_]), columns=self.cols_)
        return F

    def fit(self, X, y):
        self.cols_ = ["year_built", "km_to_centre"]
        self.scaler_ = StandardScaler().fit(X[self.cols_])
        F = self.features(X)
        self.model_ = make_pipeline(prep(F, scale=False), Ridge()).fit(F, y)
        return self

    def predict(self, X):
        return self.model_.predict(self.features(X))


class OnyxModel:
    """Every bagged tree draws its bootstrap with the same seed, so all trees see the same rows."""

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        Z, y = pd.DataFrame(self.prep_.transform(X)), np.asarray(y)
        self.trees_ = []
        for i in range(30):
            bag = Z.sample(frac=1.0, replace=True, random_state=42)
            tree = DecisionTreeRegressor(min_samples_leaf=3, random_state=i)
            self.trees_.append(tree.fit(bag.to_numpy(), y[bag.index]))
        return self

    def predict(self, X):
        Z = self.prep_.transform(X)
        return np.mean([tree.predict(Z) for tree in self.trees_], axis=0)


class PoplarModel:
    """fit never clears the list of trees, so a second fit adds its trees on top of the old ones."""

    def __init__(self):
        self.rate, self.trees = 0.12, []

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        Z, self.base_ = self.prep_.transform(X), np.mean(y)
        current = np.full(len(Z), self.base_)
        for i in range(60):
            tree = DecisionTreeRegressor(max_depth=3, random_state=i).fit(Z, y - current)
            current += self.rate * tree.predict(Z)
            self.trees.append(tree)
        return self

    def predict(self, X):
        Z = self.prep_.transform(X)
        return self.base_ + self.rate * sum(tree.predict(Z) for tree in self.trees)


class QuartzModel(Classifier):
    """The booster trains on all rows, its early-stopping rows included, so it stops far too late."""

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        Z, t = self.prep_.transform(X), self.encode(y)
        _, Zv, _, tv = train_test_split(Z, t, test_size=0.2, stratify=t, random_state=0)
        self.model_ = xgb.XGBClassifier(
            n_estimators=200, max_depth=4, learning_rate=0.2, early_stopping_rounds=10, n_jobs=1
        )
        self.model_.fit(Z, t, eval_set=[(Zv, tv)], verbose=False)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_.transform(X))


class RowanModel(Classifier):
    """The F1 threshold is tuned on the first probability column but applied to the second."""

    def fit(self, X, y):
        t = self.encode(y)
        A, B, ta, tb = train_test_split(X, t, test_size=0.25, stratify=t, random_state=0)
        self.model_ = make_pipeline(prep(A), LogisticRegression(max_iter=300)).fit(A, ta)
        p = self.model_.predict_proba(B)[:, 0]
        self.cut_ = max(np.linspace(0.1, 0.9, 17), key=lambda c: f1_score(tb, p >= c, zero_division=0))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(X)

    def predict(self, X):
        return self.classes_[(self.predict_proba(X)[:, 1] >= self.cut_).astype(int)]


class SorrelModel:
    """Features are ranked by signed correlation, so strong negative predictors are thrown away."""

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        Z = self.prep_.transform(X)
        strength = pd.DataFrame(Z).corrwith(pd.Series(np.asarray(y)))
        self.keep_ = strength.nlargest(14).index.to_numpy()
        self.model_ = Ridge().fit(Z[:, self.keep_], y)
        return self

    def predict(self, X):
        return self.model_.predict(self.prep_.transform(X)[:, self.keep_])


class TernModel:
    """Missing numbers are filled with the median in training but with zero at prediction time."""

    def fit(self, X, y):
        self.cols_ = numeric(X)
        F = X.fillna(X[self.cols_].median())
        booster = xgb.XGBRegressor(n_estimators=90, max_depth=3, learning_rate=0.12, n_jobs=1)
        self.model_ = make_pipeline(prep(F, scale=False), booster).fit(F, y)
        return self

    def predict(self, X):
        return self.model_.predict(X.fillna(dict.fromkeys(self.cols_, 0)))


class UmberModel(Classifier):
    """Neighbours vote in proportion to their distance instead of its inverse."""

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        self.rows_, self.codes_ = self.prep_.transform(X), self.encode(y)
        return self

    def predict_proba(self, X):
        d = np.linalg.norm(self.prep_.transform(X)[:, None] - self.rows_[None], axis=2)
        near = np.argsort(d, axis=1)[:, :11]
        weight = np.take_along_axis(d, near, axis=1) + 1e-9
        votes = (np.eye(len(self.classes_))[self.codes_[near]] * weight[:, :, None]).sum(axis=1)
        return votes / votes.sum(axis=1, keepdims=True)


class VioletModel(Classifier):
    """The Gaussian log-density divides by the standard deviation where it needs the variance."""

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        Z, t = self.prep_.transform(X), self.encode(y)
        groups = [Z[t == k] for k in range(len(self.classes_))]
        self.mean_ = np.array([g.mean(axis=0) for g in groups])
        self.sigma_ = np.sqrt(np.array([g.var(axis=0) for g in groups]) + 0.02)
        self.prior_ = np.log(np.bincount(t) / len(t))
        return self

    def predict_proba(self, X):
        gap = self.prep_.transform(X)[:, None] - self.mean_
        density = -np.log(self.sigma_) - gap**2 / (2 * self.sigma_)
        return softmax(density.sum(axis=2) + self.prior_, axis=1)


class WillowModel:
    """Per-group predictions are concatenated in group order and never put back in row order."""

    def fit(self, X, y):
        y = np.asarray(y)
        self.prep_ = prep(X).fit(X)
        Z = self.prep_.transform(X)
        self.pooled_ = Ridge().fit(Z, y)
        self.models_ = {k: Ridge().fit(Z[i], y[i]) for k, i in X.groupby("furnished").indices.items()}
        return self

    def predict(self, X):
        parts = [
            self.models_.get(key, self.pooled_).predict(self.prep_.transform(rows))
            for key, rows in X.groupby("furnished", dropna=False)
        ]
        return np.concatenate(parts)


class YarrowModel:
    """The fold loop refits and stores one estimator object, so the ensemble is the last fold five times."""

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        Z, y = self.prep_.transform(X), np.asarray(y)
        booster = xgb.XGBRegressor(n_estimators=40, max_depth=3, learning_rate=0.25, n_jobs=1)
        self.folds_ = []
        for train, _ in KFold(5, shuffle=True, random_state=0).split(Z):
            self.folds_.append(booster.fit(Z[train], y[train]))
        return self

    def predict(self, X):
        Z = self.prep_.transform(X)
        return np.mean([m.predict(Z) for m in self.folds_], axis=0)


class ZephyrModel(Classifier):
    """The booster's output is already a probability, but it is passed through a softmax again."""

    def fit(self, X, y):
        self.prep_ = prep(X).fit(X)
        data = lgb.Dataset(self.prep_.transform(X), self.encode(y))
        params = {**LGB, "objective": "multiclass", "num_class": len(self.classes_)}
        self.booster_ = lgb.train(params, data, num_boost_round=35)
        return self

    def predict_proba(self, X):
        return softmax(self.booster_.predict(self.prep_.transform(X)), axis=1)
