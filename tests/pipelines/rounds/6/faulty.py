"""Tabular models with one silent bug each."""

import copy

import lightgbm as lgb
import numpy as np
import pandas as pd
import torch
import xgboost as xgb
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import f1_score
from sklearn.model_selection import (
    KFold,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
    train_test_split,
)
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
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


class DummyCodedRidge(_Regressor):
    """get_dummies(drop_first=True) at serving drops the batch's first level, not the training baseline."""

    def fit(self, X, y):
        self.prep_ = _Prep().fit(X)
        cats = pd.get_dummies(X[list(self.prep_.levels)], drop_first=True)
        self.dummy_names_ = cats.columns
        self.model_ = Ridge(1.0).fit(self._join(X, cats), y)
        return self

    def _join(self, X, cats):
        return np.hstack([self.prep_(X)[:, : len(self.prep_.num)], cats.to_numpy(float)])

    def predict(self, X):
        cats = pd.get_dummies(X[list(self.prep_.levels)].astype(object), drop_first=True)
        return self.model_.predict(self._join(X, cats.reindex(columns=self.dummy_names_, fill_value=0)))


class MeanEncodedBooster(_Classifier):
    """Target encodings of the training rows include each row's own label."""

    def _encode(self, X, source, y):
        cols = []
        for c in self.prep_.levels:
            g = pd.Series(y).groupby(text(source[c]).to_numpy()).agg(["sum", "count"])
            rate = (g["sum"] + y.mean()) / (g["count"] + 1)
            cols.append(text(X[c]).map(rate).fillna(y.mean()).to_numpy(float))
        return np.column_stack([self.prep_.filled(X)] + cols)

    def fit(self, X, y):
        self.y_, self.X_, self.prep_ = self._labels(y), X.copy(), _Prep().fit(X)
        Z = self._encode(X, X, self.y_)
        self.model_ = lgbm(lgb.LGBMClassifier).fit(Z, self.y_)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._encode(X, self.X_, self.y_))


class CheckpointedNet(_Classifier):
    """The best checkpoint is a live state_dict, not a copy, so the last epoch's weights are served."""

    def fit(self, X, y):
        y = self._labels(y)
        Xa, Xb, ya, yb = train_test_split(X, y, test_size=0.2, random_state=0, stratify=y)
        self.prep_ = _Prep().fit(Xa)
        A, B, ya, yb = tensor(self.prep_(Xa)), tensor(self.prep_(Xb)), torch.tensor(ya), torch.tensor(yb)
        torch.manual_seed(0)
        self.net_ = nn.Sequential(nn.Linear(A.shape[1], 48), nn.ReLU(), nn.Linear(48, len(self.classes_)))
        opt, best, state = torch.optim.Adam(self.net_.parameters(), 0.02), np.inf, None
        for _ in range(100):
            opt.zero_grad()
            nn.functional.cross_entropy(self.net_(A), ya).backward()
            opt.step()
            with torch.no_grad():
                loss = nn.functional.cross_entropy(self.net_(B), yb).item()
            if loss < best:
                best, state = loss, copy.copy(self.net_.state_dict())
        self.net_.load_state_dict(state)
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return softmax(self.net_(tensor(self.prep_(X))).double().numpy())


class SparseTrainedXGB(_Classifier):
    """Trained on CSR, where XGBoost reads zeros as missing, but served dense, where zeros are values."""

    def fit(self, X, y):
        self.prep_ = _Prep(scale=False).fit(X)
        self.model_ = xgboost(xgb.XGBClassifier).fit(sparse.csr_matrix(self.prep_(X)), self._labels(y))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_(X))


class FoldAveragedBooster(_Regressor):
    """Every fold refits the same estimator object, so the ensemble is the last fold's model five times."""

    def fit(self, X, y):
        self.prep_ = _Prep().fit(X)
        Z, y = self.prep_(X), np.asarray(y, float)
        base = lgbm(lgb.LGBMRegressor)
        self.models_ = [base.fit(Z[a], y[a]) for a, _ in KFold(5, shuffle=True, random_state=0).split(Z)]
        return self

    def predict(self, X):
        Z = self.prep_(X)
        return np.mean([m.predict(Z) for m in self.models_], axis=0)


class TunedNeighbours(_Regressor):
    """Takes the argmin of neg_mean_squared_error, which selects the worst neighbour count."""

    def fit(self, X, y):
        self.prep_ = _Prep().fit(X)
        Z, cv = self.prep_(X), KFold(4, shuffle=True, random_state=0)
        grid = [KNeighborsRegressor(k, weights="distance") for k in (2, 4, 8, 16, 32)]
        mse = [cross_val_score(m, Z, y, cv=cv, scoring="neg_mean_squared_error").mean() for m in grid]
        self.model_ = grid[int(np.argmin(mse))].fit(Z, y)
        return self

    def predict(self, X):
        return self.model_.predict(self.prep_(X))


class TwoLevelStack(_Regressor):
    """The meta-model learns from in-sample base predictions, so it trusts only the memorising member."""

    def fit(self, X, y):
        self.prep_ = _Prep().fit(X)
        Z = self.prep_(X)
        bases = [Ridge(1.0), ExtraTreesRegressor(15, random_state=0), KNeighborsRegressor(8)]
        self.bases_ = [clone(m).fit(Z, y) for m in bases]
        level_one = np.column_stack([m.predict(Z) for m in self.bases_])
        self.meta_ = LinearRegression(positive=True).fit(level_one, y)
        return self

    def predict(self, X):
        Z = self.prep_(X)
        return self.meta_.predict(np.column_stack([m.predict(Z) for m in self.bases_]))


class RequestScoredBooster(_Classifier):
    """Training leaves missing numbers as NaN, but the serving path fills them with zero."""

    def fit(self, X, y):
        self.prep_ = _Prep().fit(X)
        Z = np.hstack([X[self.prep_.num].to_numpy(float), self.prep_.dummies(X)])
        self.model_ = lgbm(lgb.LGBMClassifier, n_estimators=40).fit(Z, self._labels(y))
        return self

    def predict_proba(self, X):
        payload = X[self.prep_.num].astype(float).fillna(0).to_numpy()
        return self.model_.predict_proba(np.hstack([payload, self.prep_.dummies(X)]))


class ShuffledSoftmax(_Classifier):
    """Each epoch shuffles rows and labels but not the weights, which therefore land on the wrong rows."""

    def fit(self, X, y, sample_weight=None):
        y, self.prep_ = self._labels(y), _Prep().fit(X)
        Z, T = np.c_[self.prep_(X), np.ones(len(y))], np.eye(len(self.classes_))[y]
        w = (len(y) / np.bincount(y))[y] * (1 if sample_weight is None else np.asarray(sample_weight))
        w, rng = w / w.mean(), np.random.default_rng(0)
        self.coef_ = np.zeros((Z.shape[1], T.shape[1]))
        for epoch in range(60):
            order = rng.permutation(len(y))
            Zs, Ts = Z[order], T[order]
            for i in range(0, len(y), 32):
                s = slice(i, i + 32)
                error = (softmax(Zs[s] @ self.coef_) - Ts[s]) * w[s, None]
                self.coef_ -= 0.3 / (1 + 0.1 * epoch) * Zs[s].T @ error / 32
        return self

    def predict_proba(self, X):
        return softmax(np.c_[self.prep_(X), np.ones(len(X))] @ self.coef_)


class SoftmaxHeadNet(_Classifier):
    """The network ends in Softmax and is trained with cross_entropy, which applies softmax again."""

    def fit(self, X, y):
        y, self.prep_ = torch.tensor(self._labels(y)), _Prep().fit(X)
        Z, k = tensor(self.prep_(X)), len(self.classes_)
        torch.manual_seed(0)
        self.net_ = nn.Sequential(nn.Linear(Z.shape[1], 16), nn.Tanh(), nn.Linear(16, k), nn.Softmax(dim=1))
        opt = torch.optim.AdamW(self.net_.parameters(), 0.01)
        for _ in range(90):
            opt.zero_grad()
            nn.functional.cross_entropy(self.net_(Z), y).backward()
            opt.step()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net_(tensor(self.prep_(X))).numpy()


class BatchNormNet(_Regressor):
    """Validation calls eval() and never train() again, so BatchNorm and dropout stop after epoch 1."""

    def fit(self, X, y):
        y = np.asarray(y, float)
        Xa, Xb, ya, yb = train_test_split(X, y, test_size=0.15, random_state=0)
        self.prep_, self.loc_, self.scale_ = _Prep().fit(Xa), ya.mean(), ya.std() or 1.0
        Z, t = tensor(self.prep_(Xa)), tensor((ya - self.loc_) / self.scale_)
        B, tb = tensor(self.prep_(Xb)), tensor((yb - self.loc_) / self.scale_)
        torch.manual_seed(0)
        self.net_ = nn.Sequential(
            nn.Linear(Z.shape[1], 48), nn.BatchNorm1d(48), nn.ReLU(), nn.Dropout(0.2), nn.Linear(48, 1)
        )
        opt, self.history_ = torch.optim.Adam(self.net_.parameters(), 0.02), []
        self.net_.train()
        for _ in range(80):
            opt.zero_grad()
            nn.functional.mse_loss(self.net_(Z)[:, 0], t).backward()
            opt.step()
            self.net_.eval()
            with torch.no_grad():
                self.history_.append(nn.functional.mse_loss(self.net_(B)[:, 0], tb).item())
        return self

    def predict(self, X):
        with torch.no_grad():
            return self.net_(tensor(self.prep_(X)))[:, 0].double().numpy() * self.scale_ + self.loc_


class ChunkedForest(_Regressor):
    """The chunk count is rounded down, so rows after the last full chunk keep the fallback mean."""

    def fit(self, X, y):
        self.prep_, self.fallback_ = _Prep().fit(X), float(np.mean(y))
        self.model_ = RandomForestRegressor(30, min_samples_leaf=2, random_state=0).fit(self.prep_(X), y)
        return self

    def predict(self, X):
        Z, out = self.prep_(X), np.full(len(X), self.fallback_)
        for i in range(max(1, len(Z) // 32)):
            rows = slice(32 * i, 32 * (i + 1))
            out[rows] = self.model_.predict(Z[rows])
        return out


class NormalisedTextRidge(_Regressor):
    """Categories are lower-cased for training only, so at serving they are all silently unknown."""

    def fit(self, X, y):
        numeric = numeric_columns(X)
        clean = X.assign(**{c: text(X[c]).str.strip().str.lower() for c in X.columns if c not in numeric})
        self.prep_ = _Prep().fit(clean)
        self.model_ = Ridge(1.0).fit(self.prep_(clean), y)
        return self

    def predict(self, X):
        clean = X.assign(**{c: text(X[c]).str.strip() for c in self.prep_.levels})
        return self.model_.predict(self.prep_(clean))


class MissingAwareLogit(_Classifier):
    """Missing-value flags are computed after imputation, so they are always zero."""

    def _features(self, X):
        values = self.prep_.filled(X)
        flags = np.isnan(values)
        return np.hstack([self.prep_(X), flags])

    def fit(self, X, y, sample_weight=None):
        self.prep_ = _Prep().fit(X)
        self.model_ = LogisticRegression(max_iter=500).fit(self._features(X), self._labels(y), sample_weight)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._features(X))


class OversampledSearch(_Classifier):
    """Oversamples before cross-validation, so duplicates leak across folds and the search favours k=1."""

    def _balance(self, y):
        rng, top = np.random.default_rng(0), np.bincount(y).max()
        groups = [np.flatnonzero(y == k) for k in np.unique(y)]
        return np.concatenate([np.r_[g, rng.choice(g, top - len(g))] for g in groups])

    def fit(self, X, y):
        y, self.prep_ = self._labels(y), _Prep().fit(X)
        Z, rows = self.prep_(X), self._balance(y)
        Zb, yb = Z[rows], y[rows]
        folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(Zb, yb))
        grid = [KNeighborsClassifier(k) for k in (1, 5, 15, 31)]
        scores = [cross_val_score(m, Zb, yb, cv=folds, scoring="f1_macro").mean() for m in grid]
        self.model_ = grid[int(np.argmax(scores))].fit(Zb, yb)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_(X))


class ThresholdedForest(_Classifier):
    """The F1 threshold is tuned on Platt-calibrated scores but applied to the raw forest scores."""

    def fit(self, X, y):
        y, self.prep_ = self._labels(y), _Prep().fit(X)
        Z = self.prep_(X)
        self.model_ = RandomForestClassifier(
            50, min_samples_leaf=4, class_weight="balanced", oob_score=True, random_state=0
        ).fit(Z, y)
        oob = self.model_.oob_decision_function_[:, 1:]
        self.platt_ = LogisticRegression(C=1000).fit(oob, y)
        p, cuts = self.platt_.predict_proba(oob)[:, 1], np.linspace(0.35, 0.7, 15)
        self.threshold_ = cuts[np.argmax([f1_score(y, p >= c) for c in cuts])]
        return self

    def predict_proba(self, X):
        return self.platt_.predict_proba(self.model_.predict_proba(self.prep_(X))[:, 1:])

    def predict(self, X):
        p = self.model_.predict_proba(self.prep_(X))[:, 1]
        return self.classes_[(p >= self.threshold_).astype(int)]


class ResidualTreeBooster(_Regressor):
    """The tree list is made in __init__ and never cleared, so a refit builds on the old fit's trees."""

    def __init__(self):
        self.trees = []

    def _raw(self, Z):
        return sum((0.12 * t.predict(Z) for t in self.trees), np.full(len(Z), self.base_))

    def fit(self, X, y):
        self.prep_, self.base_ = _Prep().fit(X), float(np.mean(y))
        Z = self.prep_(X)
        residual = np.asarray(y, float) - self._raw(Z)
        for i in range(60):
            self.trees.append(DecisionTreeRegressor(max_depth=3, random_state=i).fit(Z, residual))
            residual = residual - 0.12 * self.trees[-1].predict(Z)
        return self

    def predict(self, X):
        return self._raw(self.prep_(X))


class BinnedScorecard(_Classifier):
    """Training bins are closed on the right and serving bins on the left, so values on an edge change bin."""

    def _design(self, X, side):
        a = self.prep_.filled(X)
        bins = [np.eye(len(e) + 1)[np.searchsorted(e, a[:, j], side=side)] for j, e in enumerate(self.edges_)]
        return np.hstack(bins + [self.prep_.dummies(X)])

    def fit(self, X, y):
        self.prep_ = _Prep().fit(X)
        self.edges_ = [np.unique(np.quantile(c, [0.2, 0.4, 0.6, 0.8])) for c in self.prep_.filled(X).T]
        self.model_ = LogisticRegression(C=0.7, max_iter=500).fit(self._design(X, "left"), self._labels(y))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._design(X, "right"))


class DownsampledLogit(_Classifier):
    """The prior correction after negative downsampling has the wrong sign, doubling the log-odds bias."""

    def fit(self, X, y):
        y, self.prep_, self.rate_ = self._labels(y), _Prep().fit(X), 0.55
        keep = (y == 1) | (np.random.default_rng(0).random(len(y)) < self.rate_)
        self.model_ = LogisticRegression(C=0.5, max_iter=500).fit(self.prep_(X)[keep], y[keep])
        return self

    def predict_proba(self, X):
        z = self.model_.decision_function(self.prep_(X)) - np.log(self.rate_)
        return softmax(np.c_[np.zeros(len(z)), z])


class ProjectedNeighbours(_Classifier):
    """The PCA is fitted on unscaled columns but applied to scaled ones, so it keeps the wrong directions."""

    def fit(self, X, y):
        self.prep_ = _Prep().fit(X)
        features = np.hstack([self.prep_.filled(X), self.prep_.dummies(X)])
        self.axes_ = PCA(min(5, features.shape[1]), svd_solver="full").fit(features).components_.T
        self.model_ = KNeighborsClassifier(13).fit(self.prep_(X) @ self.axes_, self._labels(y))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_(X) @ self.axes_)


class PrunedBlend(_Regressor):
    """Blend weights are normalised before weak members are pruned, so they sum to less than one."""

    def fit(self, X, y):
        self.prep_ = _Prep().fit(X)
        Z, y, cv = self.prep_(X), np.asarray(y, float), KFold(3, shuffle=True, random_state=0)
        pool = [
            Ridge(1.0),
            lgbm(lgb.LGBMRegressor),
            KNeighborsRegressor(8),
            DecisionTreeRegressor(max_depth=2, random_state=0),
        ]
        w = np.array([1 / (np.mean((cross_val_predict(m, Z, y, cv=cv) - y) ** 2) + 1e-12) for m in pool])
        w = w / w.sum()
        keep = np.argsort(-w)[:3]
        self.weights_, self.models_ = w[keep], [pool[i].fit(Z, y) for i in keep]
        return self

    def predict(self, X):
        Z = self.prep_(X)
        return self.weights_ @ np.array([m.predict(Z) for m in self.models_])


class GroupImputedRidge(_Regressor):
    """Group-median fills are built on a fresh index, so fillna aligns them to the wrong rows or to none."""

    def _impute(self, X):
        fills = self.medians_.reindex(text(X[self.key_]).to_numpy()).reset_index(drop=True)
        return X.assign(**{c: X[c].astype(float).fillna(fills[c]) for c in self.medians_.columns})

    def fit(self, X, y):
        numeric = numeric_columns(X)
        self.key_ = next(c for c in X.columns if c not in numeric)
        self.medians_ = X[numeric].groupby(text(X[self.key_]).to_numpy()).median()
        filled = self._impute(X)
        self.prep_ = _Prep().fit(filled)
        self.model_ = Ridge(1.0).fit(self.prep_(filled), y)
        return self

    def predict(self, X):
        return self.model_.predict(self.prep_(self._impute(X)))


class FrequencyOrderedBayes(_Classifier):
    """Class priors come from value_counts in frequency order, while likelihoods are in sorted label order."""

    def fit(self, X, y):
        y, self.prep_ = self._labels(y), _Prep().fit(X)
        Z, d = self.prep_(X), len(self.prep_.num)
        groups = [Z[y == k] for k in range(len(self.classes_))]
        self.mean_ = np.array([g[:, :d].mean(axis=0) for g in groups])
        self.var_ = np.array([g[:, :d].var(axis=0) + 1e-3 for g in groups])
        self.log_rate_ = np.log([(g[:, d:].sum(axis=0) + 1) / (len(g) + 2) for g in groups])
        self.prior_ = pd.Series(y).value_counts(normalize=True).to_numpy()
        return self

    def predict_proba(self, X):
        Z, d = self.prep_(X), len(self.prep_.num)
        gauss = -0.5 * ((Z[:, None, :d] - self.mean_) ** 2 / self.var_ + np.log(self.var_)).sum(axis=2)
        return softmax(gauss + Z[:, d:] @ self.log_rate_.T + np.log(self.prior_))


class EarlyStoppedXGB(_Classifier):
    """XGBoost stops on the last eval_set entry, which here is the training data, so it never stops."""

    def fit(self, X, y):
        y = self._labels(y)
        Xa, Xb, ya, yb = train_test_split(X, y, test_size=0.2, random_state=0, stratify=y)
        self.prep_ = _Prep().fit(Xa)
        train, valid = (self.prep_(Xa), ya), (self.prep_(Xb), yb)
        self.model_ = xgboost(
            xgb.XGBClassifier, n_estimators=120, max_depth=4, learning_rate=0.3, early_stopping_rounds=8
        )
        self.model_.fit(*train, eval_set=[valid, train], verbose=False)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_(X))


class WinsorisedBooster(_Regressor):
    """Clipping limits are recomputed from each serving batch instead of being kept from training."""

    def _features(self, X):
        a = self.prep_.filled(X)
        low, high = np.percentile(a, [2, 98], axis=0)
        return np.hstack([a.clip(low, high), self.prep_.dummies(X)])

    def fit(self, X, y, sample_weight=None):
        self.prep_ = _Prep().fit(X)
        self.model_ = xgboost(xgb.XGBRegressor, n_estimators=100)
        self.model_.fit(self._features(X), y, sample_weight=sample_weight)
        return self

    def predict(self, X):
        return self.model_.predict(self._features(X))
