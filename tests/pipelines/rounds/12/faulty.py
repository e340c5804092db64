"""Tabular models, each with one silent bug."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import torch
import xgboost as xgb
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    StratifiedKFold,
    cross_val_score,
    train_test_split,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from torch import nn

LGB = {"n_jobs": 1, "verbose": -1, "random_state": 0, "num_leaves": 8, "min_child_samples": 10}


def numeric_columns(X):
    return list(X.select_dtypes("number").columns)


def text_columns(X):
    numeric = numeric_columns(X)
    return [c for c in X.columns if c not in numeric]


def as_text(column):
    return column.astype(object).where(column.notna(), "(missing)").astype(str)


def tensor(values):
    return torch.tensor(np.asarray(values), dtype=torch.float32)


class Table(TransformerMixin, BaseEstimator):
    """Median-fill and standardise the numbers, and one-hot encode the text."""

    def __init__(self, scale=True):
        self.scale = scale

    def fit(self, X, y=None):
        self.numeric_ = numeric_columns(X)
        self.median_ = X[self.numeric_].median().fillna(0.0)
        filled = X[self.numeric_].fillna(self.median_).to_numpy(float)
        spread = filled.std(axis=0)
        self.mean_, self.std_ = filled.mean(axis=0), np.where(spread > 1e-12, spread, 1.0)
        self.levels_ = {c: np.array(sorted(set(as_text(X[c])))) for c in text_columns(X)}
        return self

    def transform(self, X):
        numbers = X[self.numeric_].astype(float).fillna(self.median_).to_numpy()
        if self.scale:
            numbers = (numbers - self.mean_) / self.std_
        flags = [as_text(X[c]).to_numpy(str)[:, None] == levels for c, levels in self.levels_.items()]
        return np.hstack([numbers, *flags])


class Classifier:
    def encode_labels(self, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        return codes

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class MeanEncodedBooster(Classifier):
    """Target means of the crossed text columns include each row's own label, so the booster trusts a leak."""

    def key(self, X):
        return pd.Series(["|".join(row) for row in zip(*(as_text(X[c]) for c in self.text))])

    def features(self, X):
        return np.c_[self.table.transform(X), self.key(X).map(self.means).fillna(self.prior)]

    def fit(self, X, y):
        codes = self.encode_labels(y)
        self.table, self.text, self.prior = Table().fit(X), text_columns(X), codes.mean()
        stats = pd.Series(codes).groupby(self.key(X)).agg(["sum", "count"])
        self.means = (stats["sum"] + self.prior) / (stats["count"] + 1)
        self.model = lgb.LGBMClassifier(n_estimators=60, **LGB).fit(self.features(X), codes)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.features(X))


class CodedXgb:
    """Category codes are rebuilt from each frame, so they shift when a batch lacks one of the levels."""

    def features(self, X):
        X = X[self.columns].copy()
        for c in self.text:
            X[c] = X[c].astype("category").cat.codes
        return X.to_numpy(float)

    def fit(self, X, y):
        self.columns, self.text = list(X.columns), text_columns(X)
        self.model = xgb.XGBRegressor(n_estimators=120, max_depth=3, learning_rate=0.1, n_jobs=1)
        self.model.fit(self.features(X), y)
        return self

    def predict(self, X):
        return self.model.predict(self.features(X))


class FlaggedLogistic(Classifier):
    """The missing-value flags are taken after imputation, so they are always zero."""

    def features(self, X):
        X = X.fillna(self.medians)
        flags = X[self.gappy].isna().to_numpy(float)
        return np.hstack([self.table.transform(X), flags])

    def fit(self, X, y):
        numeric = numeric_columns(X)
        self.medians = X[numeric].median().to_dict()
        self.gappy = [c for c in numeric if X[c].isna().any()]
        self.table = Table().fit(X)
        self.model = LogisticRegression(max_iter=300).fit(self.features(X), self.encode_labels(y))
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.features(X))


class SkewAwareRidge:
    """Which columns to log is decided again on the prediction batch instead of being kept from training."""

    def unskew(self, X):
        X = X.copy()
        for c in self.numeric:
            if X[c].skew() > 1.0:
                X[c] = np.log1p(X[c].clip(lower=0))
        return X

    def fit(self, X, y):
        self.numeric = numeric_columns(X)
        self.model = make_pipeline(Table(), Ridge()).fit(self.unskew(X), y)
        return self

    def predict(self, X):
        return self.model.predict(self.unskew(X))


class SegmentRidge:
    """Per-segment predictions are sorted by index, which misorders a frame with a shuffled index."""

    def fit(self, X, y):
        y = np.asarray(y, float)
        self.by = min(text_columns(X), key=lambda c: X[c].nunique())
        self.overall = make_pipeline(Table(), Ridge()).fit(X, y)
        segment = as_text(X[self.by]).to_numpy()
        self.models = {}
        for name in np.unique(segment):
            rows = segment == name
            if rows.sum() >= 40:
                self.models[name] = make_pipeline(Table(), Ridge()).fit(X[rows], y[rows])
        return self

    def predict(self, X):
        parts = [
            pd.Series(self.models.get(name, self.overall).predict(rows), index=rows.index)
            for name, rows in X.groupby(as_text(X[self.by]).to_numpy())
        ]
        return pd.concat(parts).sort_index().to_numpy()


class ProjectedNeighbours(Classifier):
    """PCA runs on unscaled columns, so the large-valued ones decide all the distances."""

    def fit(self, X, y):
        self.model = make_pipeline(Table(scale=False), PCA(6, svd_solver="full"), KNeighborsClassifier(15))
        self.model.fit(X, self.encode_labels(y))
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(X)


class ScreenedRidge:
    """Features are ranked by signed correlation, so the strongly negative predictors are thrown away."""

    def fit(self, X, y):
        y = np.asarray(y, float)
        self.table = Table().fit(X)
        Z = self.table.transform(X)
        strength = ((Z - Z.mean(0)) * (y - y.mean())[:, None]).mean(0) / (Z.std(0) * y.std() + 1e-12)
        self.keep = np.argsort(-strength)[:16]
        self.model = Ridge().fit(Z[:, self.keep], y)
        return self

    def predict(self, X):
        return self.model.predict(self.table.transform(X)[:, self.keep])


class DropoutNet(Classifier):
    """The network is never put in eval mode, so dropout stays on when predicting."""

    def fit(self, X, y):
        torch.manual_seed(0)
        self.table = Table().fit(X)
        Z, t = tensor(self.table.transform(X)), torch.tensor(self.encode_labels(y))
        self.net = nn.Sequential(
            nn.Linear(Z.shape[1], 48), nn.ReLU(), nn.Dropout(0.25), nn.Linear(48, len(self.classes_))
        )
        opt = torch.optim.Adam(self.net.parameters(), lr=0.01, weight_decay=1e-3)
        for _ in range(80):
            opt.zero_grad()
            nn.functional.cross_entropy(self.net(Z), t).backward()
            opt.step()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net(tensor(self.table.transform(X))).double().softmax(1).numpy()


class CompactNet(Classifier):
    """The network ends in a softmax and is trained with a loss that applies softmax again."""

    def fit(self, X, y):
        torch.manual_seed(0)
        self.table = Table().fit(X)
        Z, t = tensor(self.table.transform(X)), torch.tensor(self.encode_labels(y))
        self.net = nn.Sequential(
            nn.Linear(Z.shape[1], 24), nn.Tanh(), nn.Linear(24, len(self.classes_)), nn.Softmax(dim=1)
        )
        opt = torch.optim.Adam(self.net.parameters(), lr=0.02)
        for _ in range(100):
            opt.zero_grad()
            nn.functional.cross_entropy(self.net(Z), t).backward()
            opt.step()
        self.net.eval()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net(tensor(self.table.transform(X))).numpy()


class CheckpointNet(Classifier):
    """The best state_dict is kept without copying, so restoring it gives the last, overfitted weights."""

    def fit(self, X, y):
        torch.manual_seed(0)
        codes = self.encode_labels(y)
        a, b = train_test_split(np.arange(len(X)), test_size=0.2, random_state=0, stratify=codes)
        self.table = Table().fit(X.iloc[a])
        Z, t = tensor(self.table.transform(X)), torch.tensor(codes)
        self.net = nn.Sequential(nn.Linear(Z.shape[1], 32), nn.ReLU(), nn.Linear(32, len(self.classes_)))
        opt = torch.optim.Adam(self.net.parameters(), lr=0.01)
        best, state = np.inf, None
        for _ in range(100):
            opt.zero_grad()
            nn.functional.cross_entropy(self.net(Z[a]), t[a]).backward()
            opt.step()
            with torch.no_grad():
                loss = nn.functional.cross_entropy(self.net(Z[b]), t[b]).item()
            if loss < best:
                best, state = loss, self.net.state_dict()
        self.net.load_state_dict(state)
        self.net.eval()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net(tensor(self.table.transform(X))).double().softmax(1).numpy()


class ScheduledNet:
    """A per-epoch learning-rate schedule is stepped on every batch, so learning dies after a few epochs."""

    def fit(self, X, y):
        torch.manual_seed(0)
        y = np.asarray(y, float)
        self.table, self.mean, self.std = Table().fit(X), y.mean(), y.std()
        Z, t = tensor(self.table.transform(X)), tensor((y - self.mean) / self.std)
        self.net = nn.Sequential(nn.Linear(Z.shape[1], 32), nn.ReLU(), nn.Linear(32, 1))
        opt = torch.optim.Adam(self.net.parameters(), lr=0.006)
        schedule = torch.optim.lr_scheduler.StepLR(opt, step_size=8, gamma=0.5)
        for _ in range(24):
            for rows in torch.randperm(len(Z)).split(64):
                opt.zero_grad()
                nn.functional.mse_loss(self.net(Z[rows]).squeeze(1), t[rows]).backward()
                opt.step()
                schedule.step()
        self.net.eval()
        return self

    def predict(self, X):
        with torch.no_grad():
            return self.net(tensor(self.table.transform(X))).squeeze(1).numpy() * self.std + self.mean


class TwoTowerNet:
    """The embeddings sit in a plain list, so the optimiser never sees them and they stay random."""

    class Net(nn.Module):
        def __init__(self, width, sizes):
            super().__init__()
            self.embeddings = [nn.Embedding(size + 1, 2, padding_idx=0) for size in sizes]
            self.head = nn.Sequential(nn.Linear(width + 2 * len(sizes), 12), nn.ReLU(), nn.Linear(12, 1))

        def forward(self, numbers, codes):
            parts = [layer(codes[:, i]) for i, layer in enumerate(self.embeddings)]
            return self.head(torch.cat([numbers, *parts], dim=1)).squeeze(1)

    def inputs(self, X):
        codes = [pd.Index(v).get_indexer(as_text(X[c])) + 1 for c, v in self.table.levels_.items()]
        numbers = self.table.transform(X)[:, : len(self.table.numeric_)]
        return tensor(numbers), torch.tensor(np.column_stack(codes))

    def fit(self, X, y):
        torch.manual_seed(0)
        y = np.asarray(y, float)
        self.table, self.mean, self.std = Table().fit(X), y.mean(), y.std()
        inputs, t = self.inputs(X), tensor((y - self.mean) / self.std)
        self.net = self.Net(len(self.table.numeric_), [len(v) for v in self.table.levels_.values()])
        opt = torch.optim.Adam(self.net.parameters(), lr=0.02)
        for _ in range(100):
            opt.zero_grad()
            nn.functional.mse_loss(self.net(*inputs), t).backward()
            opt.step()
        self.net.eval()
        return self

    def predict(self, X):
        with torch.no_grad():
            return self.net(*self.inputs(X)).numpy() * self.std + self.mean


class MinibatchSoftmax(Classifier):
    """Rows and labels are reshuffled each epoch but sample weights are not, so they hit the wrong rows."""

    def fit(self, X, y, sample_weight=None):
        rng = np.random.default_rng(0)
        codes = self.encode_labels(y)
        self.table = Table().fit(X)
        Z, T = np.c_[self.table.transform(X), np.ones(len(X))], np.eye(len(self.classes_))[codes]
        w = np.ones(len(X)) if sample_weight is None else np.asarray(sample_weight, float)
        w = w / w.mean()
        self.coef = np.zeros((Z.shape[1], T.shape[1]))
        for _ in range(50):
            order = rng.permutation(len(Z))
            Z, T = Z[order], T[order]
            for start in range(0, len(Z), 64):
                rows = slice(start, start + 64)
                error = (softmax(Z[rows] @ self.coef, axis=1) - T[rows]) * w[rows, None]
                self.coef -= 0.2 * Z[rows].T @ error / 64
        return self

    def predict_proba(self, X):
        return softmax(np.c_[self.table.transform(X), np.ones(len(X))] @ self.coef, axis=1)


class StagewiseTrees:
    """Residuals are updated with the whole tree while prediction shrinks each tree by the learning rate."""

    rate = 0.5

    def fit(self, X, y):
        y = np.asarray(y, float)
        self.table, self.base, self.trees = Table().fit(X), y.mean(), []
        Z, residual = self.table.transform(X), y - self.base
        for i in range(40):
            tree = DecisionTreeRegressor(max_depth=2, min_samples_leaf=8, random_state=i).fit(Z, residual)
            residual = residual - tree.predict(Z)
            self.trees.append(tree)
        return self

    def predict(self, X):
        Z = self.table.transform(X)
        return self.base + self.rate * sum(tree.predict(Z) for tree in self.trees)


class SharedCovariance(Classifier):
    """The class prior is added to the log-likelihood without taking its logarithm."""

    def fit(self, X, y):
        codes = self.encode_labels(y)
        self.table = Table().fit(X)
        Z = self.table.transform(X)
        means = np.array([Z[codes == k].mean(0) for k in range(len(self.classes_))])
        covariance = np.cov((Z - means[codes]).T) + 0.05 * np.eye(Z.shape[1])
        self.coef = np.linalg.solve(covariance, means.T)
        prior = np.bincount(codes) / len(codes)
        self.bias = -0.5 * (means * self.coef.T).sum(1) + prior
        return self

    def predict_proba(self, X):
        return softmax(self.table.transform(X) @ self.coef + self.bias, axis=1)


class LocalAverage:
    """The nearest row is skipped as 'self' even for new rows, which loses their best neighbour."""

    def fit(self, X, y):
        self.table = Table().fit(X)
        self.rows, self.targets = self.table.transform(X), np.asarray(y, float)
        return self

    def predict(self, X):
        distance = cdist(self.table.transform(X), self.rows)
        nearest = np.argsort(distance, axis=1, kind="stable")[:, 1:8]
        weight = 1 / (np.take_along_axis(distance, nearest, axis=1) + 1e-6)
        return (weight * self.targets[nearest]).sum(1) / weight.sum(1)


class TunedRidge:
    """The search takes the lowest negated error, which is the worst penalty on the grid."""

    def fit(self, X, y):
        alphas, folds = [0.1, 3, 30, 200], KFold(3, shuffle=True, random_state=0)
        models = [make_pipeline(Table(), Ridge(alpha=a)) for a in alphas]
        errors = [cross_val_score(m, X, y, cv=folds, scoring="neg_mean_squared_error").mean() for m in models]
        self.model = models[int(np.argmin(errors))].fit(X, y)
        return self

    def predict(self, X):
        return self.model.predict(X)


class BalancedSearchTree(Classifier):
    """The minority is oversampled before cross-validation, so copies span folds and deep trees win."""

    def fit(self, X, y):
        rng = np.random.default_rng(0)
        codes = self.encode_labels(y)
        counts = np.bincount(codes)
        extra = [rng.choice(np.flatnonzero(codes == k), counts.max() - n) for k, n in enumerate(counts)]
        rows = np.concatenate([np.arange(len(X)), *extra])
        self.table = Table().fit(X)
        self.model = GridSearchCV(
            DecisionTreeClassifier(random_state=0),
            {"max_depth": [2, 4, 6, 14]},
            cv=StratifiedKFold(4, shuffle=True, random_state=0),
        ).fit(self.table.transform(X)[rows], codes[rows])
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.table.transform(X))


class EarlyStoppedBooster(Classifier):
    """The booster trains on all rows, including the validation rows, so early stopping never fires."""

    def fit(self, X, y):
        codes = self.encode_labels(y)
        self.table = Table().fit(X)
        Z = self.table.transform(X)
        _, Z_val, _, y_val = train_test_split(Z, codes, test_size=0.2, random_state=0, stratify=codes)
        self.model = lgb.train(
            {"objective": "binary", "learning_rate": 0.1, **LGB},
            lgb.Dataset(Z, codes),
            num_boost_round=300,
            valid_sets=[lgb.Dataset(Z_val, y_val)],
            callbacks=[lgb.early_stopping(15, verbose=False)],
        )
        return self

    def predict_proba(self, X):
        p = self.model.predict(self.table.transform(X), num_threads=1)
        return np.c_[1 - p, p]


class OffsetBooster:
    """The booster is trained on top of a linear base_margin that is not supplied when predicting."""

    def fit(self, X, y):
        y = np.asarray(y, float)
        self.table = Table().fit(X)
        Z = self.table.transform(X)
        margin = Ridge(alpha=300).fit(Z, y).predict(Z)
        self.model = xgb.XGBRegressor(
            n_estimators=100, max_depth=3, learning_rate=0.1, base_score=y.mean(), n_jobs=1
        )
        self.model.fit(Z, y, base_margin=margin)
        return self

    def predict(self, X):
        return self.model.predict(self.table.transform(X))


class TwoLevelBlend:
    """The blender is fitted on in-sample predictions, so all weight goes to the base model that memorises."""

    def level_one(self, X):
        Z = self.table.transform(X)
        return np.column_stack([m.predict(Z) for m in self.models])

    def fit(self, X, y):
        self.table = Table().fit(X)
        Z = self.table.transform(X)
        self.models = [Ridge().fit(Z, y), ExtraTreesRegressor(25, random_state=0).fit(Z, y)]
        self.blender = Ridge().fit(self.level_one(X), y)
        return self

    def predict(self, X):
        return self.blender.predict(self.level_one(X))


class FoldAverage(Classifier):
    """One estimator object is refitted and appended for each fold, so the ensemble is only the last fold."""

    def fit(self, X, y):
        codes = self.encode_labels(y)
        self.table, self.models = Table().fit(X), []
        Z = self.table.transform(X)
        model = lgb.LGBMClassifier(n_estimators=30, **LGB)
        for rows, _ in StratifiedKFold(3, shuffle=True, random_state=0).split(Z, codes):
            self.models.append(model.fit(Z[rows], codes[rows]))
        return self

    def predict_proba(self, X):
        Z = self.table.transform(X)
        return np.mean([m.predict_proba(Z) for m in self.models], axis=0)


class CutoffForest(Classifier):
    """The F1 cut-off is tuned on the forest's own training scores, where the classes separate perfectly."""

    def fit(self, X, y):
        codes = self.encode_labels(y)
        self.model = make_pipeline(Table(), RandomForestClassifier(60, random_state=0)).fit(X, codes)
        p, grid = self.predict_proba(X)[:, 1], np.linspace(0.1, 0.9, 17)
        self.cutoff = max((f1_score(codes, p >= cut), cut) for cut in grid)[1]
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(X)

    def predict(self, X):
        return self.classes_[(self.predict_proba(X)[:, 1] >= self.cutoff).astype(int)]


class LabelledForest:
    """classes_ is in order of first appearance while the probability columns are in sorted order."""

    def fit(self, X, y):
        self.classes_ = np.asarray(pd.Series(y).unique())
        forest = RandomForestClassifier(50, min_samples_leaf=2, random_state=0)
        self.model = make_pipeline(Table(), forest).fit(X, y)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(X)

    def predict(self, X):
        return self.model.predict(X)


class TrimmedBooster:
    """The outlier filter treats NaN as out of bounds, so every row with a numeric gap is dropped too."""

    def fit(self, X, y):
        numbers = X[numeric_columns(X)]
        z = (numbers - numbers.mean()) / (numbers.std() + 1e-12)
        keep = (z.abs() < 4).all(axis=1).to_numpy()
        self.table = Table(scale=False).fit(X)
        self.model = lgb.LGBMRegressor(n_estimators=100, **LGB)
        self.model.fit(self.features(X)[keep], np.asarray(y, float)[keep])
        return self

    def features(self, X):
        numeric = self.table.numeric_
        return np.hstack([X[numeric].to_numpy(float), self.table.transform(X)[:, len(numeric) :]])

    def predict(self, X):
        return self.model.predict(self.features(X))
