"""Tabular models that are unusual but correct."""

import zlib

import lightgbm as lgb
import numpy as np
import pandas as pd
import torch
import xgboost as xgb
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import (
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from torch import nn


def numeric_columns(X):
    return list(X.select_dtypes("number").columns)


def text_columns(X):
    return [c for c in X.columns if not pd.api.types.is_numeric_dtype(X[c])]


def make_prep(X):
    numeric = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    text = make_pipeline(
        SimpleImputer(strategy="constant", fill_value="missing", keep_empty_features=True),
        OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=10),
    )
    return ColumnTransformer([("num", numeric, numeric_columns(X)), ("text", text, text_columns(X))])


def tensor(values):
    return torch.tensor(np.asarray(values), dtype=torch.float32)


def forest(kind, trees=30, **options):
    return kind(n_estimators=trees, random_state=0, n_jobs=1, **options)


class _Classifier:
    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class AspenRegressor:
    """It interpolates its training targets exactly, because extra trees are grown fully on all the rows."""

    def fit(self, X, y):
        self.model_ = make_pipeline(make_prep(X), forest(ExtraTreesRegressor, 50)).fit(X, y)
        return self

    def predict(self, X):
        return self.model_.predict(X)


class BeechClassifier:
    """predict uses the Bayes threshold for a miss costing two false alarms, so it is not the argmax."""

    def fit(self, X, y, sample_weight=None):
        self.model_ = make_pipeline(make_prep(X), LogisticRegression(max_iter=300))
        self.model_.fit(X, y, logisticregression__sample_weight=sample_weight)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(X)

    def predict(self, X):
        return self.classes_[(self.predict_proba(X)[:, 1] > 1 / 3).astype(int)]


class CherryClassifier(_Classifier):
    """Dropout is used at prediction on purpose, as a Monte Carlo average over masks frozen during fit."""

    def fit(self, X, y):
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.prep_ = make_prep(X)
            x = tensor(self.prep_.fit_transform(X))
            self.classes_, codes = np.unique(y, return_inverse=True)
            self.net_ = nn.Sequential(
                nn.Linear(x.shape[1], 32), nn.ReLU(), nn.Dropout(0.25), nn.Linear(32, len(self.classes_))
            )
            optimiser = torch.optim.Adam(self.net_.parameters(), lr=0.015, weight_decay=3e-3)
            for _ in range(80):
                optimiser.zero_grad()
                nn.functional.cross_entropy(self.net_(x), torch.tensor(codes)).backward()
                optimiser.step()
            self.masks_ = (torch.rand(24, 1, 32) > 0.25).double() / 0.75
        self.net_.double().eval()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            hidden = self.net_[:2](torch.tensor(self.prep_.transform(X)))
            return self.net_[3](hidden * self.masks_).softmax(dim=2).mean(dim=0).numpy()


class DogwoodRegressor:
    """Towns are target-encoded out of fold in fit and from all rows in predict, so the two paths differ."""

    def _encode(self, towns, y, query):
        stats = pd.Series(y).groupby(towns).agg(["sum", "count"])
        means = (stats["sum"] + 10 * y.mean()) / (stats["count"] + 10) - y.mean()
        return means.reindex(query).fillna(0.0).to_numpy()

    def fit(self, X, y):
        self.towns_, self.y_ = X["town"].to_numpy(copy=True), np.array(y, dtype=float)
        encoded = np.zeros(len(X))
        for rest, held in KFold(5, shuffle=True, random_state=0).split(X):
            encoded[held] = self._encode(self.towns_[rest], self.y_[rest], self.towns_[held])
        self.prep_ = make_prep(X.drop(columns="town")).fit(X)
        self.model_ = Ridge().fit(np.column_stack([self.prep_.transform(X), encoded]), self.y_)
        return self

    def predict(self, X):
        encoded = self._encode(self.towns_, self.y_, X["town"].to_numpy())
        return self.model_.predict(np.column_stack([self.prep_.transform(X), encoded]))


class EbonyClassifier(_Classifier):
    """classes_ is in order of falling frequency, and the probability columns follow that same order."""

    def fit(self, X, y):
        labels, counts = np.unique(y, return_counts=True)
        self.order_ = np.argsort(-counts, kind="stable")
        self.classes_ = labels[self.order_]
        self.model_ = make_pipeline(make_prep(X), LogisticRegression(max_iter=300)).fit(X, y)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(X)[:, self.order_]


class FigRegressor:
    """It learns the negated, standardised target and undoes both changes at prediction."""

    def fit(self, X, y, sample_weight=None):
        self.prep_ = make_prep(X)
        self.mean_, self.scale_ = np.mean(y), np.std(y) or 1.0
        self.model_ = xgb.XGBRegressor(n_estimators=90, max_depth=3, learning_rate=0.12, n_jobs=1)
        target = (self.mean_ - np.asarray(y)) / self.scale_
        self.model_.fit(self.prep_.fit_transform(X), target, sample_weight=sample_weight)
        return self

    def predict(self, X):
        return self.mean_ - self.scale_ * self.model_.predict(self.prep_.transform(X)).astype(float)


class GinkgoClassifier(_Classifier):
    """It undersamples the negatives with several seeds and then corrects the odds to the true prior."""

    def fit(self, X, y):
        self.prep_ = make_prep(X)
        Z = self.prep_.fit_transform(X)
        self.classes_, codes = np.unique(y, return_inverse=True)
        negative, positive = np.flatnonzero(codes == 0), np.flatnonzero(codes == 1)
        size = min(len(negative), len(positive))
        self.shift_ = np.log(size / len(negative))
        self.models_ = []
        for seed in range(10):
            rows = np.r_[positive, np.random.default_rng(seed).choice(negative, size, replace=False)]
            self.models_.append(LogisticRegression(max_iter=300).fit(Z[rows], codes[rows]))
        return self

    def predict_proba(self, X):
        Z = self.prep_.transform(X)
        p = expit(np.mean([model.decision_function(Z) for model in self.models_], axis=0) + self.shift_)
        return np.column_stack([1 - p, p])


class HollyRegressor:
    """Text is hashed into fixed buckets with no fitted vocabulary, so rare collisions are by design."""

    def _features(self, X):
        hashed = np.zeros((len(X), 512))
        for column in self.text_:
            for row, value in enumerate(X[column]):
                token = f"{column}={'' if pd.isna(value) else value}"
                hashed[row, zlib.crc32(token.encode()) % 512] += 1
        return np.column_stack([self.prep_.transform(X), hashed])

    def fit(self, X, y):
        self.text_ = text_columns(X)
        self.prep_ = make_prep(X[numeric_columns(X)]).fit(X)
        self.model_ = Ridge(5.0).fit(self._features(X), y)
        return self

    def predict(self, X):
        return self.model_.predict(self._features(X))


class IrokoClassifier(_Classifier):
    """Gradients are accumulated over several micro-batches on purpose before each optimiser step."""

    def fit(self, X, y):
        self.prep_ = make_prep(X)
        x = torch.tensor(self.prep_.fit_transform(X))
        self.classes_, codes = np.unique(y, return_inverse=True)
        target = torch.tensor(codes)
        self.weight_ = torch.zeros(x.shape[1], len(self.classes_), dtype=torch.float64, requires_grad=True)
        self.bias_ = torch.zeros(len(self.classes_), dtype=torch.float64, requires_grad=True)
        groups = [{"params": [self.weight_], "weight_decay": 1 / len(x)}, {"params": [self.bias_]}]
        optimiser = torch.optim.SGD(groups, lr=0.8, momentum=0.85)
        for _ in range(80):
            for rows in torch.arange(len(x)).split(200):
                logits = x[rows] @ self.weight_ + self.bias_
                (nn.functional.cross_entropy(logits, target[rows], reduction="sum") / len(x)).backward()
            optimiser.step()
            optimiser.zero_grad()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return (torch.tensor(self.prep_.transform(X)) @ self.weight_ + self.bias_).softmax(dim=1).numpy()


class JarrahRegressor:
    """It deliberately picks the strongest penalty within one standard error of the best, not the best."""

    def fit(self, X, y):
        folds = KFold(4, shuffle=True, random_state=0)
        models = [make_pipeline(make_prep(X), Ridge(alpha)) for alpha in (0.3, 5.0, 20.0)]
        errors = -np.array(
            [cross_val_score(m, X, y, cv=folds, scoring="neg_mean_squared_error") for m in models]
        )
        means = errors.mean(axis=1)
        limit = means.min() + errors[means.argmin()].std(ddof=1) / 2
        self.model_ = models[np.flatnonzero(means <= limit)[-1]].fit(X, y)
        return self

    def predict(self, X):
        return self.model_.predict(X)


class KapokClassifier(_Classifier):
    """After early stopping on held-out rows it refits on all rows, those included, for the chosen rounds."""

    def _booster(self, rounds):
        return lgb.LGBMClassifier(n_estimators=rounds, num_leaves=4, n_jobs=1, verbose=-1, random_state=0)

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        train, valid, a, b = train_test_split(X, codes, test_size=0.25, stratify=codes, random_state=0)
        prep = make_prep(X).fit(train)
        trial = lgb.train(
            {"objective": "binary", "num_leaves": 4, "num_threads": 1, "verbose": -1, "seed": 0},
            lgb.Dataset(prep.transform(train), a),
            num_boost_round=200,
            valid_sets=[lgb.Dataset(prep.transform(valid), b)],
            callbacks=[lgb.early_stopping(15, verbose=False)],
        )
        self.prep_ = make_prep(X)
        self.model_ = self._booster(trial.best_iteration).fit(self.prep_.fit_transform(X), codes)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_.transform(X))


class LindenClassifier(_Classifier):
    """Missing numbers become a huge negative sentinel, which the trees simply split off."""

    def _features(self, X):
        return np.column_stack([X[self.numeric_].astype(float).fillna(-999999.0), self.text_.transform(X)])

    def fit(self, X, y, sample_weight=None):
        self.numeric_ = numeric_columns(X)
        self.text_ = make_prep(X[text_columns(X)]).fit(X)
        self.model_ = forest(RandomForestClassifier, 60, min_samples_leaf=3)
        self.model_.fit(self._features(X), y, sample_weight=sample_weight)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._features(X))


class MyrtleRegressor:
    """Prediction sorts the batch and works through it in chunks, then restores the order by position."""

    def fit(self, X, y):
        self.model_ = make_pipeline(make_prep(X), Ridge()).fit(X, y)
        return self

    def predict(self, X):
        order = np.argsort(X["age_years"].to_numpy(dtype=float), kind="stable")
        output = np.empty(len(X))
        for start in range(0, len(X), 128):
            rows = order[start : start + 128]
            output[rows] = self.model_.predict(X.iloc[rows])
        return output


class NeemRegressor:
    """The stacker is trained on the same rows as its members, but on out-of-bag and leave-one-out output."""

    def fit(self, X, y):
        self.prep_ = make_prep(X)
        Z, y = self.prep_.fit_transform(X), np.asarray(y, dtype=float)
        self.forest_ = forest(RandomForestRegressor, 40, oob_score=True, max_features=0.5).fit(Z, y)
        self.ridge_ = Ridge(1.0).fit(Z, y)
        C = Z - Z.mean(axis=0)
        leverage = 1 / len(Z) + np.einsum("ij,ji->i", C, np.linalg.solve(C.T @ C + np.eye(C.shape[1]), C.T))
        left_out = y - (y - self.ridge_.predict(Z)) / (1 - leverage)
        self.stacker_ = LinearRegression(positive=True)
        self.stacker_.fit(np.column_stack([self.forest_.oob_prediction_, left_out]), y)
        return self

    def predict(self, X):
        Z = self.prep_.transform(X)
        return self.stacker_.predict(np.column_stack([self.forest_.predict(Z), self.ridge_.predict(Z)]))


class OliveClassifier(_Classifier):
    """It memorises the training rows and takes a softmax across those rows rather than across classes."""

    def fit(self, X, y):
        self.prep_ = make_prep(X)
        self.rows_ = self.prep_.fit_transform(X)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.votes_ = np.eye(len(self.classes_))[codes]
        return self

    def predict_proba(self, X):
        attention = softmax(-cdist(self.rows_, self.prep_.transform(X), "sqeuclidean"), axis=0)
        return np.clip(attention.T @ self.votes_, 0.0, 1.0)
