"""Tabular models that are correct but unusual."""

import zlib

import numpy as np
import pandas as pd
import torch
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from torch import nn
from xgboost import XGBRegressor


def numeric(X):
    return list(X.select_dtypes("number").columns)


def text(X):
    return [c for c in X.columns if c not in numeric(X)]


def encoder(X):
    numbers = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    words = OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=12)
    return ColumnTransformer([("numbers", numbers, numeric(X)), ("words", words, text(X))])


def tensor(a):
    return torch.tensor(np.asarray(a), dtype=torch.float32)


def booster(kind, **options):
    return kind(
        **{"n_estimators": 80, "num_leaves": 8, "n_jobs": 1, "verbose": -1, "random_state": 0, **options}
    )


class _Encoded:
    def _learn(self, X):
        self.encoder_ = encoder(X)
        return self.encoder_.fit_transform(X)

    def _encode(self, X):
        return self.encoder_.transform(X)


class _Regressor(_Encoded):
    def predict(self, X):
        return self.model_.predict(self._encode(X))


class _Classifier(_Encoded):
    def _codes(self, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        return codes

    def predict_proba(self, X):
        return self.model_.predict_proba(self._encode(X))

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class DeepRandomTrees(_Classifier):
    """Fully grown trees without bootstrap reproduce the training labels exactly, yet generalise."""

    def fit(self, X, y):
        self.model_ = ExtraTreesClassifier(80, max_features=0.5, random_state=0)
        self.model_.fit(self._learn(X), self._codes(y))
        return self


class BudgetBooster(_Regressor):
    """It predicts the 80th percentile on purpose, so most of its predictions lie above the truth."""

    def fit(self, X, y, sample_weight=None):
        self.model_ = booster(LGBMRegressor, objective="quantile", alpha=0.8)
        self.model_.fit(self._learn(X), y, sample_weight=sample_weight)
        return self


class FrequencyLogit(_Classifier):
    """classes_ runs from the commonest label to the rarest, and the probability columns follow it."""

    def fit(self, X, y):
        labels, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        self.order_ = np.argsort(-counts, kind="stable")
        self.classes_ = labels[self.order_]
        self.model_ = LogisticRegression(max_iter=300).fit(self._learn(X), codes)
        return self

    def predict_proba(self, X):
        return super().predict_proba(X)[:, self.order_]


class RetentionLogit(_Classifier):
    """predict minimises a cost in which missing the rarest class counts triple, so it is not the argmax."""

    def fit(self, X, y):
        y = self._codes(y)
        self.cost_ = np.ones(len(self.classes_))
        self.cost_[np.bincount(y).argmin()] = 3.0
        self.model_ = LogisticRegression(max_iter=300).fit(self._learn(X), y)
        return self

    def predict(self, X):
        return self.classes_[(self.predict_proba(X) * self.cost_).argmax(axis=1)]


class MaskedNet(_Classifier):
    """Dropout stays on at prediction, averaged over masks drawn once in fit and shared by all rows."""

    def fit(self, X, y):
        A, y = tensor(self._learn(X)), torch.tensor(self._codes(y))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.hidden_, self.out_ = nn.Linear(A.shape[1], 32), nn.Linear(32, len(self.classes_))
            weights = [*self.hidden_.parameters(), *self.out_.parameters()]
            optimiser = torch.optim.Adam(weights, lr=0.02, weight_decay=0.01)
            for _ in range(90):
                logits = self.out_(nn.functional.dropout(self.hidden_(A).relu(), 0.2))
                nn.functional.cross_entropy(logits, y).backward()
                optimiser.step()
                optimiser.zero_grad()
            self.masks_ = nn.functional.dropout(torch.ones(24, 1, 32), 0.2)
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            hidden = self.hidden_(tensor(self._encode(X))).relu()
            return self.out_(hidden * self.masks_).double().softmax(dim=2).mean(dim=0).numpy()


class HashedRidge(_Regressor):
    """Text is hashed into signed buckets with no vocabulary, so renaming levels changes the fit a little."""

    def _encode(self, X):
        buckets = np.zeros((len(X), 256))
        for c in self.text_:
            for i, value in enumerate(X[c]):
                if pd.notna(value):
                    code = zlib.crc32(f"{c}={value}".encode())
                    buckets[i, code % 256] += 1 if code >> 31 else -1
        return np.hstack([self.numbers_.transform(X[self.numeric_]), buckets])

    def fit(self, X, y):
        self.numeric_, self.text_ = numeric(X), text(X)
        self.numbers_ = make_pipeline(SimpleImputer(), StandardScaler()).fit(X[self.numeric_])
        self.model_ = Ridge(5.0).fit(self._encode(X), y)
        return self


class LevelMeanBooster(_Regressor):
    """Training rows get out-of-fold target means while rows to predict get the whole training set's means."""

    def _means(self, X, y):
        prior, tables = y.mean(), {}
        for c in self.text_:
            groups = pd.Series(y).groupby(X[c].to_numpy())
            tables[c] = (groups.sum() + 10 * prior) / (groups.count() + 10)
        return prior, tables

    def _matrix(self, X, prior, tables):
        coded = [X[c].map(tables[c]).astype(float).fillna(prior) for c in self.text_]
        return np.column_stack([X[self.numeric_].to_numpy(dtype=float), *coded])

    def _encode(self, X):
        return self._matrix(X, *self.means_)

    def fit(self, X, y):
        y, A = np.asarray(y, dtype=float), np.empty(X.shape)
        self.numeric_, self.text_ = numeric(X), text(X)
        for rest, fold in KFold(5, shuffle=True, random_state=0).split(X):
            A[fold] = self._matrix(X.iloc[fold], *self._means(X.iloc[rest], y[rest]))
        self.means_ = self._means(X, y)
        self.model_ = XGBRegressor(n_estimators=90, max_depth=3, learning_rate=0.1, n_jobs=1).fit(A, y)
        return self


class SmearedRidge(_Regressor):
    """It fits the inverse hyperbolic sine of the target and averages over residuals to transform back."""

    def fit(self, X, y):
        A, z = self._learn(X), np.arcsinh(np.asarray(y, dtype=float))
        self.model_ = Ridge(2.0).fit(A, z)
        self.residuals_ = z - self.model_.predict(A)
        return self

    def predict(self, X):
        return np.sinh(super().predict(X)[:, None] + self.residuals_).mean(axis=1)


class LocalLines(_Regressor):
    """fit only stores the rows, and predict fits a new locally weighted ridge for each row it is given."""

    def fit(self, X, y):
        self.rows_, self.targets_ = self._learn(X), np.array(y, dtype=float)
        return self

    def predict(self, X):
        out = []
        for row in self._encode(X):
            offsets = self.rows_ - row
            distance = (offsets**2).sum(axis=1)
            w = np.exp(-(distance - distance.min()) / (np.median(distance) + 1e-12))
            D = np.column_stack([np.ones(len(w)), offsets])
            penalty = np.diag([0.0] + [2.0] * len(row))
            out.append(np.linalg.solve((D.T * w) @ D + penalty, (D.T * w) @ self.targets_)[0])
        return np.array(out)


class ListingTrees(_Regressor):
    """Predictions are snapped to the nearest of 41 training quantiles, so they move in coarse steps."""

    def fit(self, X, y):
        self.steps_ = np.quantile(y, np.linspace(0, 1, 41))
        self.model_ = ExtraTreesRegressor(40, min_samples_leaf=2, random_state=0).fit(self._learn(X), y)
        return self

    def predict(self, X):
        return self.steps_[np.abs(super().predict(X)[:, None] - self.steps_).argmin(axis=1)]


class SubsampledLogits(_Classifier):
    """Each member discards rows to balance the classes, and the true priors are put back afterwards."""

    def fit(self, X, y):
        A, y = self._learn(X), self._codes(y)
        rng, self.counts_, self.models_ = np.random.default_rng(0), np.bincount(y), []
        groups = [np.flatnonzero(y == k) for k in range(len(self.classes_))]
        for _ in range(10):
            rows = np.concatenate([rng.choice(g, self.counts_.min(), replace=False) for g in groups])
            self.models_.append(LogisticRegression(max_iter=300).fit(A[rows], y[rows]))
        return self

    def predict_proba(self, X):
        A = self._encode(X)
        logs = np.mean([m.predict_log_proba(A) for m in self.models_], axis=0)
        return softmax(logs + np.log(self.counts_), axis=1)


class PairedRowBooster(_Classifier):
    """Each row is repeated once per class with a candidate-class column, for one binary booster to score."""

    def _long(self, A):
        k = len(self.classes_)
        return np.hstack([np.repeat(A, k, axis=0), np.tile(np.eye(k), (len(A), 1))])

    def fit(self, X, y):
        A, y = self._learn(X), self._codes(y)
        chosen = np.eye(len(self.classes_), dtype=int)[y].ravel()
        self.model_ = booster(LGBMClassifier, n_estimators=100).fit(self._long(A), chosen)
        return self

    def predict_proba(self, X):
        scores = self.model_.predict_proba(self._long(self._encode(X)))[:, 1].reshape(len(X), -1)
        return scores / scores.sum(axis=1, keepdims=True)


class FrozenFeatureLogit(_Classifier):
    """Its hidden layer is random and never trained, and only the output layer learns."""

    def _lift(self, A):
        return np.hstack([A, expit(A @ self.hidden_)])

    def fit(self, X, y):
        A = self._learn(X)
        self.hidden_ = np.random.default_rng(0).normal(0, 0.4, (A.shape[1], 40))
        self.model_ = LogisticRegression(C=0.5, max_iter=400).fit(self._lift(A), self._codes(y))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._lift(self._encode(X)))


class KernelSmoother(_Regressor):
    """Its penalty is chosen on the training rows with no split, by the exact leave-one-out formula."""

    def _kernel(self, A):
        return 10.0 + np.exp(-cdist(A, self.rows_, "sqeuclidean") / (4 * A.shape[1]))

    def fit(self, X, y):
        self.rows_, self.mean_ = self._learn(X), np.mean(y)
        values, vectors = np.linalg.eigh(self._kernel(self.rows_))
        projected, best = vectors.T @ (np.asarray(y) - self.mean_), np.inf
        for penalty in np.logspace(-3, 2, 11):
            dual = vectors @ (projected / (values + penalty))
            error = np.mean((dual / (vectors**2 @ (1 / (values + penalty)))) ** 2)
            if error < best:
                best, self.dual_ = error, dual
        return self

    def predict(self, X):
        return self._kernel(self._encode(X)) @ self.dual_ + self.mean_


class ChunkedLinear(_Regressor):
    """Gradients pile up over chunks on purpose before each step, which equals one full-batch gradient."""

    def fit(self, X, y):
        A = torch.tensor(self._learn(X))
        self.centre_, self.mean_ = A.mean(dim=0), float(np.mean(y))
        A, target = A - self.centre_, torch.tensor(np.asarray(y, dtype=float) - self.mean_)
        coef = torch.zeros(A.shape[1], dtype=torch.float64, requires_grad=True)
        rate = 1 / (torch.linalg.matrix_norm(A, 2).item() ** 2 / len(A) + 0.01)
        optimiser = torch.optim.SGD([coef], lr=rate, momentum=0.8, weight_decay=0.01)
        for _ in range(120):
            optimiser.zero_grad()
            for a, t in zip(A.split(200), target.split(200), strict=True):
                (((a @ coef - t) ** 2).sum() / (2 * len(A))).backward()
            optimiser.step()
        self.coef_ = coef.detach()
        return self

    def predict(self, X):
        return ((torch.tensor(self._encode(X)) - self.centre_) @ self.coef_).numpy() + self.mean_
