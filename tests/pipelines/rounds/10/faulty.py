"""Tabular models, each with one silent bug."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import torch
import xgboost as xgb
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import (
    KFold,
    StratifiedKFold,
    cross_val_score,
    train_test_split,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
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


class AlderClassifier(_Classifier):
    """Missing numbers are filled with the medians of the batch being predicted, not the training medians."""

    def _clean(self, X):
        return X.fillna(X[self.numeric_].median().fillna(0.0))

    def fit(self, X, y):
        self.numeric_ = numeric_columns(X)
        self.model_ = make_pipeline(make_prep(X), LogisticRegression(max_iter=300)).fit(self._clean(X), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._clean(X))


class BirchRegressor:
    """The town target encoding of each training row includes that row's own price."""

    def _features(self, X):
        town = X["town"].map(self.means_).astype(float).fillna(self.prior_)
        return np.column_stack([self.prep_.transform(X), town])

    def fit(self, X, y):
        self.prior_ = np.mean(y)
        self.means_ = pd.Series(y, index=X.index).groupby(X["town"]).mean()
        self.prep_ = make_prep(X.drop(columns="town")).fit(X)
        self.model_ = lgb.LGBMRegressor(n_estimators=80, num_leaves=12, n_jobs=1, verbose=-1, random_state=0)
        self.model_.fit(self._features(X), y)
        return self

    def predict(self, X):
        return self.model_.predict(self._features(X))


class CedarClassifier(_Classifier):
    """Category codes are rebuilt for every frame, so they shift when a batch lacks a category."""

    def _features(self, X):
        X = X[self.columns_].copy()
        for column in self.text_:
            X[column] = X[column].astype("category").cat.codes
        return X.to_numpy(dtype=float)

    def fit(self, X, y):
        self.columns_, self.text_ = list(X.columns), text_columns(X)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.model_ = xgb.XGBClassifier(n_estimators=30, max_depth=3, learning_rate=0.2, n_jobs=1)
        self.model_.fit(self._features(X), codes)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._features(X))


class DamsonClassifier(_Classifier):
    """Functional dropout is not given the training flag, so it stays active after eval()."""

    class Net(nn.Module):
        def __init__(self, inputs, outputs):
            super().__init__()
            self.hidden, self.head = nn.Linear(inputs, 48), nn.Linear(48, outputs)

        def forward(self, x):
            return self.head(nn.functional.dropout(self.hidden(x).relu(), p=0.2))

    def fit(self, X, y):
        torch.manual_seed(0)
        self.prep_ = make_prep(X)
        x = tensor(self.prep_.fit_transform(X))
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.net_ = self.Net(x.shape[1], len(self.classes_))
        optimiser = torch.optim.Adam(self.net_.parameters(), lr=0.01, weight_decay=1e-3)
        for _ in range(70):
            optimiser.zero_grad()
            nn.functional.cross_entropy(self.net_(x), torch.tensor(codes)).backward()
            optimiser.step()
        return self

    def predict_proba(self, X):
        self.net_.eval()
        with torch.no_grad():
            return self.net_(tensor(self.prep_.transform(X))).double().softmax(dim=1).numpy()


class ElderRegressor:
    """The search takes the minimum of a negated error score and so keeps the worst setting."""

    def fit(self, X, y):
        depths = [3, 5, 8]
        folds = KFold(3, shuffle=True, random_state=0)
        models = [make_pipeline(make_prep(X), forest(RandomForestRegressor, 8, max_depth=d)) for d in depths]
        errors = [cross_val_score(m, X, y, cv=folds, scoring="neg_mean_absolute_error") for m in models]
        self.model_ = models[np.argmin(np.mean(errors, axis=1))].fit(X, y)
        return self

    def predict(self, X):
        return self.model_.predict(X)


class FirRegressor:
    """The stacker is trained on in-sample base predictions, so it trusts the most overfitted member."""

    def _level_one(self, Z):
        return np.column_stack([model.predict(Z) for model in self.members_])

    def fit(self, X, y):
        self.prep_ = make_prep(X)
        Z = self.prep_.fit_transform(X)
        self.members_ = [Ridge().fit(Z, y), DecisionTreeRegressor(max_depth=9, random_state=0).fit(Z, y)]
        self.stacker_ = LinearRegression(positive=True).fit(self._level_one(Z), y)
        return self

    def predict(self, X):
        return self.stacker_.predict(self._level_one(self.prep_.transform(X)))


class GorseClassifier(_Classifier):
    """Minority rows are duplicated before cross-validation, so copies leak across the tuning folds."""

    def fit(self, X, y):
        self.prep_ = make_prep(X)
        Z = self.prep_.fit_transform(X)
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        rng = np.random.default_rng(0)
        extra = [rng.choice(np.flatnonzero(codes == k), counts.max() - n) for k, n in enumerate(counts)]
        rows = np.concatenate([np.arange(len(Z)), *extra])
        Z, codes = Z[rows], codes[rows]
        folds = StratifiedKFold(4, shuffle=True, random_state=0)
        models = [KNeighborsClassifier(k) for k in (1, 7, 15, 31)]
        scores = [cross_val_score(m, Z, codes, cv=folds, scoring="balanced_accuracy").mean() for m in models]
        self.model_ = models[np.argmax(scores)].fit(Z, codes)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_.transform(X))


class HazelClassifier:
    """classes_ lists the labels in order of appearance while the probability columns are sorted."""

    def fit(self, X, y):
        self.classes_ = pd.Series(y).drop_duplicates().to_numpy()
        self.model_ = make_pipeline(make_prep(X), forest(RandomForestClassifier, min_samples_leaf=2))
        self.model_.fit(X, y)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(X)

    def predict(self, X):
        return self.model_.predict(X)


class IvyRegressor:
    """Outlying rows are dropped but the sample weights are only cut to length, so they land on other rows."""

    def fit(self, X, y, sample_weight=None):
        y = np.asarray(y, dtype=float)
        weight = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
        low, high = np.quantile(y, [0.005, 0.995])
        keep = (y >= low) & (y <= high)
        X, y = X[keep], y[keep]
        self.model_ = make_pipeline(make_prep(X), Ridge())
        self.model_.fit(X, y, ridge__sample_weight=weight[: len(y)])
        return self

    def predict(self, X):
        return self.model_.predict(X)


class JuniperClassifier(_Classifier):
    """The boosting trees are fitted in log-odds but prediction starts from the raw positive rate."""

    def fit(self, X, y):
        self.prep_ = make_prep(X)
        Z = self.prep_.fit_transform(X)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.base_ = codes.mean()
        score = np.full(len(Z), np.log(self.base_ / (1 - self.base_)))
        self.trees_ = []
        for _ in range(50):
            tree = DecisionTreeRegressor(max_depth=2, min_samples_leaf=8, random_state=0)
            score += 0.8 * tree.fit(Z, codes - expit(score)).predict(Z)
            self.trees_.append(tree)
        return self

    def predict_proba(self, X):
        Z = self.prep_.transform(X)
        p = expit(self.base_ + 0.8 * sum(tree.predict(Z) for tree in self.trees_))
        return np.column_stack([1 - p, p])


class KauriClassifier(_Classifier):
    """The best checkpoint is an uncopied state_dict, so restoring it keeps the last, overfitted weights."""

    def fit(self, X, y):
        torch.manual_seed(0)
        self.classes_, codes = np.unique(y, return_inverse=True)
        train, valid, a, b = train_test_split(X, codes, test_size=0.2, stratify=codes, random_state=0)
        self.prep_ = make_prep(X).fit(train)
        train, valid = tensor(self.prep_.transform(train)), tensor(self.prep_.transform(valid))
        self.net_ = nn.Sequential(nn.Linear(train.shape[1], 48), nn.ReLU(), nn.Linear(48, len(self.classes_)))
        optimiser = torch.optim.Adam(self.net_.parameters(), lr=0.02)
        best_loss, best_state = np.inf, None
        for _ in range(100):
            optimiser.zero_grad()
            nn.functional.cross_entropy(self.net_(train), torch.tensor(a)).backward()
            optimiser.step()
            with torch.no_grad():
                loss = nn.functional.cross_entropy(self.net_(valid), torch.tensor(b)).item()
            if loss < best_loss:
                best_loss, best_state = loss, self.net_.state_dict()
        self.net_.load_state_dict(best_state)
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net_(tensor(self.prep_.transform(X))).double().softmax(dim=1).numpy()


class LarchRegressor:
    """Gradients are cleared once an epoch instead of once a batch, so they pile up across the steps."""

    def fit(self, X, y):
        torch.manual_seed(0)
        self.prep_ = make_prep(X)
        x = tensor(self.prep_.fit_transform(X))
        self.mean_, self.scale_ = np.mean(y), np.std(y)
        target = tensor((y - self.mean_) / self.scale_)
        self.net_ = nn.Sequential(nn.Linear(x.shape[1], 24), nn.Tanh(), nn.Linear(24, 1))
        optimiser = torch.optim.SGD(self.net_.parameters(), lr=0.15)
        for _ in range(30):
            optimiser.zero_grad()
            for rows in torch.randperm(len(x)).tensor_split(max(1, len(x) // 32)):
                nn.functional.smooth_l1_loss(self.net_(x[rows]).squeeze(1), target[rows]).backward()
                optimiser.step()
        return self

    def predict(self, X):
        with torch.no_grad():
            output = self.net_(tensor(self.prep_.transform(X))).squeeze(1).double().numpy()
        return output * self.scale_ + self.mean_


class MapleClassifier(_Classifier):
    """The missing-value flags are computed after imputation and so are always zero."""

    def _features(self, X):
        X = X.fillna(self.medians_)
        flags = X[self.medians_.index].isna().to_numpy(dtype=float)
        return np.column_stack([self.prep_.transform(X), flags])

    def fit(self, X, y):
        self.medians_ = X[numeric_columns(X)].median()
        self.prep_ = make_prep(X).fit(X)
        self.model_ = LogisticRegression(max_iter=300).fit(self._features(X), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._features(X))


class NutmegRegressor:
    """The closed-form ridge also penalises the intercept of an uncentred log target."""

    def _design(self, X):
        return np.column_stack([np.ones(len(X)), self.prep_.transform(X)])

    def fit(self, X, y):
        self.prep_ = make_prep(X).fit(X)
        A = self._design(X)
        penalty = 10.0 * np.eye(A.shape[1])
        self.coef_ = np.linalg.solve(A.T @ A + penalty, A.T @ np.log1p(y))
        return self

    def predict(self, X):
        return np.expm1(self._design(X) @ self.coef_)


class OakClassifier(_Classifier):
    """The network ends in a softmax and is trained with a loss that applies softmax again."""

    def fit(self, X, y):
        torch.manual_seed(0)
        self.prep_ = make_prep(X)
        x = tensor(self.prep_.fit_transform(X))
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.net_ = nn.Sequential(
            nn.Linear(x.shape[1], 16), nn.ReLU(), nn.Linear(16, len(self.classes_)), nn.Softmax(dim=1)
        )
        optimiser = torch.optim.AdamW(self.net_.parameters(), lr=0.015)
        for _ in range(80):
            optimiser.zero_grad()
            nn.functional.cross_entropy(self.net_(x), torch.tensor(codes)).backward()
            optimiser.step()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net_(tensor(self.prep_.transform(X))).numpy()


class PoplarRegressor:
    """Per-style predictions are put back with sort_index, which is wrong unless the index was ascending."""

    def fit(self, X, y):
        self.prep_ = make_prep(X)
        Z, y = self.prep_.fit_transform(X), np.asarray(y)
        self.pooled_ = Ridge(3.0).fit(Z, y)
        self.models_ = {s: Ridge(3.0).fit(Z[i], y[i]) for s, i in X.groupby("style").indices.items()}
        return self

    def predict(self, X):
        parts = []
        for style, rows in X.groupby("style", dropna=False):
            model = self.models_.get(style, self.pooled_)
            parts.append(pd.Series(model.predict(self.prep_.transform(rows)), index=rows.index))
        return pd.concat(parts).sort_index().to_numpy()


class QuinceRegressor:
    """The odometer is log-transformed in place, so the caller's frame is logged again on each later use."""

    def _engineer(self, X):
        X["odometer_km"] = np.log1p(X["odometer_km"].clip(lower=0))
        return X

    def fit(self, X, y):
        self.model_ = make_pipeline(make_prep(X), Ridge()).fit(self._engineer(X), y)
        return self

    def predict(self, X):
        return self.model_.predict(self._engineer(X))


class RowanClassifier(_Classifier):
    """The generator is reseeded inside the bagging loop, so every tree gets the same bootstrap sample."""

    def _bootstrap(self, n, seed=0):
        return np.bincount(np.random.default_rng(seed).integers(0, n, n), minlength=n)

    def fit(self, X, y):
        self.prep_ = make_prep(X)
        Z = self.prep_.fit_transform(X)
        self.classes_ = np.unique(y)
        self.trees_ = []
        for i in range(30):
            tree = DecisionTreeClassifier(min_samples_leaf=3, max_features=0.8, random_state=i)
            self.trees_.append(tree.fit(Z, y, sample_weight=self._bootstrap(len(Z))))
        return self

    def predict_proba(self, X):
        Z = self.prep_.transform(X)
        return np.mean([tree.predict_proba(Z) for tree in self.trees_], axis=0)


class SpruceRegressor:
    """One booster object is refitted for every fold, so the fold ensemble is the last model repeated."""

    def fit(self, X, y):
        self.prep_ = make_prep(X)
        Z, y = self.prep_.fit_transform(X), np.asarray(y)
        booster = lgb.LGBMRegressor(n_estimators=60, min_child_samples=8, n_jobs=1, verbose=-1)
        folds = KFold(4, shuffle=True, random_state=0)
        self.models_ = [booster.fit(Z[rows], y[rows]) for rows, _ in folds.split(Z)]
        return self

    def predict(self, X):
        Z = self.prep_.transform(X)
        return np.mean([model.predict(Z) for model in self.models_], axis=0)


class TeakClassifier(_Classifier):
    """The early-stopping rows are also trained on, so the booster never stops and overfits."""

    def fit(self, X, y):
        self.prep_ = make_prep(X)
        Z = self.prep_.fit_transform(X)
        self.classes_, codes = np.unique(y, return_inverse=True)
        _, valid = train_test_split(np.arange(len(Z)), test_size=0.2, stratify=codes, random_state=0)
        self.model_ = xgb.XGBClassifier(n_estimators=150, max_depth=4, early_stopping_rounds=15, n_jobs=1)
        self.model_.fit(Z, codes, eval_set=[(Z[valid], codes[valid])], verbose=False)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_.transform(X))


class UpasClassifier(_Classifier):
    """Class priors come from value_counts in frequency order and are applied to the sorted classes."""

    def fit(self, X, y):
        self.prep_ = make_prep(X)
        Z = self.prep_.fit_transform(X)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.priors_ = pd.Series(y).value_counts(normalize=True).to_numpy()
        self.means_ = np.array([Z[codes == k].mean(axis=0) for k in range(len(self.classes_))])
        within = np.cov(Z - self.means_[codes], rowvar=False) + 0.01 * np.eye(Z.shape[1])
        self.precision_ = np.linalg.inv(within)
        return self

    def predict_proba(self, X):
        distance = cdist(self.prep_.transform(X), self.means_, "mahalanobis", VI=self.precision_)
        return softmax(np.log(self.priors_) - 0.5 * distance**2, axis=1)


class VineRegressor:
    """Training features are imputed with medians but the serving path fills missing numbers with zero."""

    def fit(self, X, y):
        self.numeric_ = numeric_columns(X)
        self.mean_, self.scale_ = np.mean(y), np.std(y)
        self.model_ = make_pipeline(make_prep(X), SVR(C=2.0, gamma=0.05))
        self.model_.fit(X, (y - self.mean_) / self.scale_)
        return self

    def predict(self, X):
        X = X.assign(**{c: pd.to_numeric(X[c], errors="coerce").fillna(0) for c in self.numeric_})
        return self.model_.predict(X) * self.scale_ + self.mean_


class WillowClassifier(_Classifier):
    """The prior correction after undersampling divides the odds by the keep rate instead of multiplying."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.keep_rate_ = 0.6
        keep = (codes == 1) | (np.random.default_rng(0).random(len(X)) < self.keep_rate_)
        self.model_ = make_pipeline(make_prep(X), LogisticRegression(max_iter=300)).fit(X[keep], codes[keep])
        return self

    def predict_proba(self, X):
        p = expit(self.model_.decision_function(X) - np.log(self.keep_rate_))
        return np.column_stack([1 - p, p])


class YewClassifier(_Classifier):
    """The feature selector sorts importances ascending and so discards the most useful features."""

    def fit(self, X, y):
        self.prep_ = make_prep(X)
        Z = self.prep_.fit_transform(X)
        importance = forest(RandomForestClassifier, min_samples_leaf=5).fit(Z, y).feature_importances_
        self.keep_ = np.argsort(importance)[: round(0.9 * Z.shape[1])]
        self.model_ = LogisticRegression(max_iter=300).fit(Z[:, self.keep_], y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_.transform(X)[:, self.keep_])


class ZelkovaClassifier(_Classifier):
    """Neighbours are searched in the raw features because the unscaled frame is stacked by mistake."""

    def _features(self, X):
        numbers = X[self.medians_.index].fillna(self.medians_)
        scaled = (numbers - self.mean_) / self.scale_
        flags = (scaled.abs() > 3).any(axis=1)
        return np.column_stack([numbers, flags, self.text_.transform(X)])

    def fit(self, X, y):
        numbers = X[numeric_columns(X)]
        self.medians_, self.mean_, self.scale_ = numbers.median(), numbers.mean(), numbers.std() + 1e-9
        self.text_ = make_prep(X[text_columns(X)]).fit(X)
        self.classes_, self.codes_ = np.unique(y, return_inverse=True)
        self.rows_ = self._features(X)
        return self

    def predict_proba(self, X):
        nearest = np.argsort(cdist(self._features(X), self.rows_), axis=1, kind="stable")[:, :15]
        return np.eye(len(self.classes_))[self.codes_[nearest]].mean(axis=1)
