"""Tabular models, each with one silent bug."""

import numpy as np
import pandas as pd
import torch
from lightgbm import LGBMClassifier, LGBMRegressor, early_stopping
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    StratifiedKFold,
    cross_val_score,
    train_test_split,
)
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from torch import nn
from xgboost import XGBClassifier, XGBRegressor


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


class ClippedRidge(_Regressor):
    """The winsorising limits are recomputed from the batch being predicted instead of kept from training."""

    def _clip(self, X):
        X = X.copy()
        for c in numeric(X):
            values = X[c].astype(float)
            X[c] = values.clip(values.quantile(0.02), values.quantile(0.98))
        return X

    def fit(self, X, y):
        self.model_ = Ridge(alpha=3.0).fit(self._learn(self._clip(X)), y)
        return self

    def predict(self, X):
        return self.model_.predict(self._encode(self._clip(X)))


class MeanCodedBooster(_Classifier):
    """Target means include each row's own label, so the booster over-trusts the many-level column."""

    def _encode(self, X):
        out = X[self.numeric_].astype(float)
        for c, means in self.means_.items():
            out[c] = X[c].map(means).astype(float).fillna(self.prior_)
        return out.to_numpy()

    def fit(self, X, y):
        y = self._codes(y)
        target = pd.Series(y, index=X.index)
        self.numeric_, self.prior_ = numeric(X), y.mean()
        self.means_ = {c: target.groupby(X[c]).mean() for c in text(X)}
        self.model_ = XGBClassifier(n_estimators=60, max_depth=3, learning_rate=0.1, n_jobs=1)
        self.model_.fit(self._encode(X), y)
        return self


class BalancedTreeSearch(_Classifier):
    """Rows are oversampled before cross-validation, so copies straddle folds and the search favours depth."""

    def fit(self, X, y):
        A, y = self._learn(X), self._codes(y)
        rng = np.random.default_rng(0)
        counts = np.bincount(y)
        extra = [rng.choice(np.flatnonzero(y == k), counts.max() - n) for k, n in enumerate(counts)]
        rows = np.concatenate([np.arange(len(y)), *extra])
        folds = StratifiedKFold(4, shuffle=True, random_state=0)
        search = GridSearchCV(DecisionTreeClassifier(random_state=0), {"max_depth": [3, 5, 8, 14]}, cv=folds)
        self.model_ = search.fit(A[rows], y[rows]).best_estimator_
        return self


class TwoLevelBlend(_Classifier):
    """The second level is trained on the base models' in-sample predictions rather than out-of-fold ones."""

    def _level(self, A):
        return np.hstack([m.predict_proba(A) for m in self.bases_])

    def fit(self, X, y):
        A, y = self._learn(X), self._codes(y)
        bases = [LogisticRegression(max_iter=300), ExtraTreesClassifier(40, random_state=0)]
        self.bases_ = [m.fit(A, y) for m in bases]
        self.model_ = LogisticRegression(max_iter=300).fit(self._level(A), y)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._level(self._encode(X)))


class CompactNet(_Classifier):
    """Functional dropout is called without the training flag, so it stays on after eval()."""

    class Net(nn.Module):
        def __init__(self, width, classes):
            super().__init__()
            self.hidden, self.out = nn.Linear(width, 48), nn.Linear(48, classes)

        def forward(self, x):
            return self.out(nn.functional.dropout(torch.relu(self.hidden(x)), p=0.2))

    def fit(self, X, y):
        torch.manual_seed(0)
        A, y = tensor(self._learn(X)), torch.tensor(self._codes(y))
        self.net_ = self.Net(A.shape[1], len(self.classes_))
        optimiser = torch.optim.Adam(self.net_.parameters(), lr=0.01, weight_decay=0.005)
        for _ in range(80):
            optimiser.zero_grad()
            nn.functional.cross_entropy(self.net_(A), y).backward()
            optimiser.step()
        self.net_.eval()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net_(tensor(self._encode(X))).double().softmax(dim=1).numpy()


class MiniBatchNet(_Regressor):
    """Outputs of shape (n, 1) are broadcast against targets of shape (n,), shrinking output to the mean."""

    def fit(self, X, y):
        torch.manual_seed(0)
        A = tensor(self._learn(X))
        self.mean_, self.scale_ = np.mean(y), np.std(y)
        target = tensor((y - self.mean_) / self.scale_)
        self.net_ = nn.Sequential(nn.Linear(A.shape[1], 24), nn.ReLU(), nn.Linear(24, 1))
        optimiser = torch.optim.SGD(self.net_.parameters(), lr=0.03)
        for _ in range(6):
            for rows in torch.randperm(len(A)).split(8):
                optimiser.zero_grad()
                ((self.net_(A[rows]) - target[rows]) ** 2).mean().backward()
                optimiser.step()
        return self

    def predict(self, X):
        with torch.no_grad():
            return self.net_(tensor(self._encode(X))).numpy().ravel() * self.scale_ + self.mean_


class AdamPerceptron(_Classifier):
    """Gradients are never zeroed, so every step uses the sum of all the earlier ones."""

    def fit(self, X, y):
        torch.manual_seed(0)
        A, y = tensor(self._learn(X)), torch.tensor(self._codes(y))
        self.net_ = nn.Sequential(nn.Linear(A.shape[1], 16), nn.Tanh(), nn.Linear(16, len(self.classes_)))
        optimiser = torch.optim.AdamW(self.net_.parameters(), lr=0.005)
        for _ in range(20):
            for rows in torch.randperm(len(A)).split(64):
                nn.functional.cross_entropy(self.net_(A[rows]), y[rows]).backward()
                optimiser.step()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net_(tensor(self._encode(X))).double().softmax(dim=1).numpy()


class PatientNet(_Classifier):
    """The best checkpoint is a live reference to the weights, so restoring it keeps the last epoch."""

    def fit(self, X, y):
        torch.manual_seed(0)
        X, held, y, held_y = train_test_split(X, self._codes(y), test_size=0.2, random_state=0)
        A, y = tensor(self._learn(X)), torch.tensor(y)
        B, held_y = tensor(self._encode(held)), torch.tensor(held_y)
        self.net_ = nn.Sequential(nn.Linear(A.shape[1], 48), nn.ReLU(), nn.Linear(48, len(self.classes_)))
        optimiser = torch.optim.Adam(self.net_.parameters(), lr=0.01)
        best, state = np.inf, None
        for _ in range(120):
            optimiser.zero_grad()
            nn.functional.cross_entropy(self.net_(A), y).backward()
            optimiser.step()
            with torch.no_grad():
                loss = nn.functional.cross_entropy(self.net_(B), held_y).item()
            if loss < best:
                best, state = loss, self.net_.state_dict()
        self.net_.load_state_dict(state)
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net_(tensor(self._encode(X))).double().softmax(dim=1).numpy()


class SmoothNet(_Classifier):
    """The network ends in a softmax and is trained with a loss that applies softmax again."""

    def fit(self, X, y):
        torch.manual_seed(0)
        A, y = tensor(self._learn(X)), torch.tensor(self._codes(y))
        layers = [nn.Linear(A.shape[1], 24), nn.GELU(), nn.Linear(24, len(self.classes_)), nn.Softmax(dim=1)]
        self.net_ = nn.Sequential(*layers)
        optimiser = torch.optim.AdamW(self.net_.parameters(), lr=0.01)
        for _ in range(70):
            optimiser.zero_grad()
            nn.CrossEntropyLoss()(self.net_(A), y).backward()
            optimiser.step()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net_(tensor(self._encode(X))).numpy()


class TunedRidge(_Regressor):
    """The search takes the minimum of a negated error, and so picks the worst penalty."""

    def fit(self, X, y):
        A, alphas = self._learn(X), [0.1, 1.0, 10.0, 100.0, 300.0]
        folds = KFold(4, shuffle=True, random_state=0)
        errors = [
            cross_val_score(Ridge(a), A, y, cv=folds, scoring="neg_mean_squared_error").mean() for a in alphas
        ]
        self.model_ = Ridge(alphas[np.argmin(errors)]).fit(A, y)
        return self


class CodedBooster(_Regressor):
    """Category codes are derived afresh from each frame, so they shift when a batch lacks a level."""

    def _encode(self, X):
        out = X[self.columns_].copy()
        for c in self.text_:
            out[c] = out[c].astype("category").cat.codes
        return out.to_numpy(dtype=float)

    def fit(self, X, y):
        self.columns_, self.text_ = list(X.columns), text(X)
        self.model_ = XGBRegressor(n_estimators=90, max_depth=3, learning_rate=0.1, n_jobs=1)
        self.model_.fit(self._encode(X), y)
        return self


class FactorisedBooster(_Classifier):
    """Probability columns follow the labels' order of first appearance while classes_ is sorted."""

    def fit(self, X, y):
        codes, self.labels_ = pd.factorize(np.asarray(y))
        self.classes_ = np.unique(y)
        self.model_ = XGBClassifier(n_estimators=30, max_depth=3, n_jobs=1).fit(self._learn(X), codes)
        return self

    def predict(self, X):
        return self.labels_[self.model_.predict(self._encode(X))]


class RefitBooster(_Regressor):
    """Sample weights are used to choose the number of rounds but are left out of the final refit."""

    def fit(self, X, y, sample_weight=None):
        A = self._learn(X)
        w = np.ones(len(A)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
        a, b, ya, yb, wa, wb = train_test_split(A, y, w, test_size=0.2, random_state=0)
        options = {"max_depth": 3, "learning_rate": 0.15, "n_jobs": 1}
        probe = XGBRegressor(n_estimators=120, early_stopping_rounds=10, **options)
        probe.fit(a, ya, sample_weight=wa, eval_set=[(b, yb)], sample_weight_eval_set=[wb], verbose=False)
        self.model_ = XGBRegressor(n_estimators=probe.best_iteration + 1, **options).fit(A, y)
        return self


class StoppedBooster(_Classifier):
    """The booster trains on all rows, its early-stopping rows included, so it never stops in time."""

    def fit(self, X, y):
        A, y = self._learn(X), self._codes(y)
        _, held, _, held_y = train_test_split(A, y, test_size=0.2, random_state=0)
        self.model_ = booster(LGBMClassifier, n_estimators=300)
        self.model_.fit(A, y, eval_X=held, eval_y=held_y, callbacks=[early_stopping(15, verbose=False)])
        return self


class FlaggedLogit(_Classifier):
    """Missing-value flags are computed after the gaps have been filled, so they are always zero."""

    def _features(self, X):
        X = X.fillna(self.medians_)
        return X.assign(**{f"{c}_missing": X[c].isna().astype(float) for c in self.medians_})

    def fit(self, X, y):
        self.medians_ = X[numeric(X)].median().to_dict()
        self.model_ = LogisticRegression(max_iter=300).fit(self._learn(self._features(X)), self._codes(y))
        return self

    def predict_proba(self, X):
        return super().predict_proba(self._features(X))


class ScaledFrameBooster(_Regressor):
    """Scaled columns get a fresh index and are joined by label, so any other index misaligns the rows."""

    def _encode(self, X):
        scaled = pd.DataFrame(self.scaler_.transform(X[self.numeric_]), columns=self.numeric_)
        words = pd.DataFrame(self.words_.transform(X[self.text_]), index=X.index)
        return words.join(scaled).to_numpy(dtype=float)

    def fit(self, X, y):
        X = X.reset_index(drop=True)
        self.numeric_, self.text_ = numeric(X), text(X)
        self.scaler_ = StandardScaler().fit(X[self.numeric_])
        self.words_ = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(X[self.text_])
        self.model_ = booster(LGBMRegressor).fit(self._encode(X), y)
        return self


class BootstrapTrees(_Regressor):
    """The generator is reseeded inside the loop, so every tree sees the same bootstrap sample."""

    def fit(self, X, y):
        A, y = self._learn(X), np.asarray(y)
        self.trees_ = []
        for i in range(30):
            rng = np.random.default_rng(42)
            rows = rng.integers(len(y), size=len(y))
            self.trees_.append(
                DecisionTreeRegressor(min_samples_leaf=3, random_state=i).fit(A[rows], y[rows])
            )
        return self

    def predict(self, X):
        A = self._encode(X)
        return np.mean([tree.predict(A) for tree in self.trees_], axis=0)


class FoldAverage(_Classifier):
    """One estimator object is refitted and appended for every fold, so the average is the last fold alone."""

    def fit(self, X, y):
        A, y = self._learn(X), self._codes(y)
        model = booster(LGBMClassifier, n_estimators=35)
        folds = StratifiedKFold(4, shuffle=True, random_state=0)
        self.models_ = [model.fit(A[rows], y[rows]) for rows, _ in folds.split(A, y)]
        return self

    def predict_proba(self, X):
        A = self._encode(X)
        return np.mean([m.predict_proba(A) for m in self.models_], axis=0)


class NeighbourVote(_Classifier):
    """Neighbours are weighted by their distance rather than its inverse, so the farthest count most."""

    def fit(self, X, y):
        self.rows_, self.codes_ = self._learn(X), self._codes(y)
        return self

    def predict_proba(self, X):
        distance = cdist(self._encode(X), self.rows_)
        nearest = np.argsort(distance, axis=1, kind="stable")[:, :15]
        weight = np.take_along_axis(distance, nearest, axis=1) + 1e-9
        votes = (np.eye(len(self.classes_))[self.codes_[nearest]] * weight[:, :, None]).sum(axis=1)
        return votes / votes.sum(axis=1, keepdims=True)


class ComponentNeighbours(_Regressor):
    """Eigenvectors are sorted by row, not by column, so the projection is not the leading components."""

    def fit(self, X, y):
        A = self._learn(X)
        values, vectors = np.linalg.eigh(np.cov(A, rowvar=False))
        self.basis_ = vectors[np.argsort(values)[::-1]][:, :14]
        self.model_ = KNeighborsRegressor(8).fit(A @ self.basis_, y)
        return self

    def predict(self, X):
        return self.model_.predict(self._encode(X) @ self.basis_)


class StagewiseTrees(_Regressor):
    """Residuals are updated with the whole tree in training although prediction shrinks each tree."""

    rate = 0.6

    def fit(self, X, y):
        A, self.base_, self.trees_ = self._learn(X), np.mean(y), []
        residual = np.asarray(y) - self.base_
        for _ in range(25):
            tree = DecisionTreeRegressor(max_depth=3, min_samples_leaf=8, random_state=0).fit(A, residual)
            residual = residual - tree.predict(A)
            self.trees_.append(tree)
        return self

    def predict(self, X):
        A = self._encode(X)
        return self.base_ + self.rate * sum(tree.predict(A) for tree in self.trees_)


class DescentSoftmax(_Classifier):
    """Each epoch shuffles features and targets but not the weights, which land on the wrong rows."""

    def fit(self, X, y, sample_weight=None):
        A, y = self._learn(X), self._codes(y)
        target = np.eye(len(self.classes_))[y]
        w = (len(y) / (len(self.classes_) * np.bincount(y)))[y]
        if sample_weight is not None:
            w = w * np.asarray(sample_weight)
        w = w / w.mean()
        self.coef_, self.bias_ = np.zeros((A.shape[1], target.shape[1])), np.zeros(target.shape[1])
        rng = np.random.default_rng(0)
        for _ in range(40):
            order = rng.permutation(len(y))
            A, target = A[order], target[order]
            for start in range(0, len(y), 64):
                s = slice(start, start + 64)
                error = (softmax(A[s] @ self.coef_ + self.bias_, axis=1) - target[s]) * w[s, None] / 64
                self.coef_ -= 0.2 * (A[s].T @ error + 0.002 * self.coef_)
                self.bias_ -= 0.2 * error.sum(axis=0)
        return self

    def predict_proba(self, X):
        return softmax(self._encode(X) @ self.coef_ + self.bias_, axis=1)


class MedianFillForest(_Classifier):
    """Gaps are filled with the row's own class median in training, leaking the label into the features."""

    def fit(self, X, y):
        X, y, columns = X.copy(), self._codes(y), numeric(X)
        X[columns] = X[columns].fillna(X[columns].groupby(y).transform("median"))
        self.model_ = RandomForestClassifier(60, min_samples_leaf=2, random_state=0).fit(self._learn(X), y)
        return self


class MixedNeighbours(_Classifier):
    """The scaler's output is discarded, so the column with the largest units decides every distance."""

    def _encode(self, X):
        numbers = self.imputer_.transform(X[self.numeric_])
        self.scaler_.transform(numbers)
        return np.hstack([numbers, self.words_.transform(X[self.text_])])

    def fit(self, X, y):
        self.numeric_, self.text_ = numeric(X), text(X)
        self.imputer_ = SimpleImputer(strategy="median")
        self.scaler_ = StandardScaler().fit(self.imputer_.fit_transform(X[self.numeric_]))
        self.words_ = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(X[self.text_])
        self.model_ = KNeighborsClassifier(15).fit(self._encode(X), self._codes(y))
        return self


class ServedBooster(_Regressor):
    """Training leaves gaps for the booster to handle, but the prediction path fills them with zero."""

    def _matrix(self, numbers, X):
        return np.hstack([numbers.to_numpy(dtype=float), self.words_.transform(X[self.text_])])

    def fit(self, X, y):
        self.numeric_, self.text_ = numeric(X), text(X)
        self.words_ = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(X[self.text_])
        self.model_ = booster(LGBMRegressor).fit(self._matrix(X[self.numeric_], X), np.log1p(y))
        return self

    def predict(self, X):
        return np.expm1(self.model_.predict(self._matrix(X[self.numeric_].fillna(0), X)))
