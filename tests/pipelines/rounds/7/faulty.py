"""Tabular models with one silent bug each."""

import numpy as np
import pandas as pd
import torch
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import f1_score, log_loss
from sklearn.model_selection import (
    KFold,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
    train_test_split,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from torch import nn
from xgboost import XGBClassifier, XGBRegressor

torch.set_num_threads(1)


class _Prep:
    """Median imputation, standard scaling and one-hot encoding, all learned from the training rows."""

    def fit(self, X):
        self.numeric = list(X.select_dtypes("number").columns)
        self.levels = {c: sorted(X[c].dropna().unique()) for c in X.columns if c not in self.numeric}
        self.median = X[self.numeric].astype(float).median().fillna(0.0)
        filled = X[self.numeric].astype(float).fillna(self.median).to_numpy()
        self.mean, spread = filled.mean(axis=0), filled.std(axis=0)
        self.scale = np.where(spread > 1e-12, spread, 1.0)
        return self

    def numbers(self, X):
        return (X[self.numeric].astype(float).fillna(self.median).to_numpy() - self.mean) / self.scale

    def dummies(self, X):
        blocks = [
            pd.Index(v).get_indexer(X[c].astype(object))[:, None] == np.arange(len(v))
            for c, v in self.levels.items()
        ]
        return np.hstack([np.empty((len(X), 0)), *blocks])

    def transform(self, X):
        return np.hstack([self.numbers(X), self.dummies(X)])


class _Classifier:
    def _encode(self, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        return codes

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def _features(model, X):
    model.prep_ = _Prep().fit(X)
    return model.prep_.transform(X)


def _logistic(C=1.0):
    return LogisticRegression(C=C, max_iter=1000)


def _lgbm(kind, **overrides):
    settings = dict(
        n_estimators=90,
        learning_rate=0.08,
        num_leaves=8,
        min_child_samples=10,
        n_jobs=1,
        random_state=0,
        verbose=-1,
    )
    return kind(**{**settings, **overrides})


def _xgb(kind, **overrides):
    settings = dict(n_estimators=80, learning_rate=0.1, max_depth=3, n_jobs=1, random_state=0)
    return kind(**{**settings, **overrides})


def _tensor(values):
    return torch.tensor(np.asarray(values), dtype=torch.float32)


def _mlp(inputs, hidden, outputs):
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class MissingFlagLogistic(_Classifier):
    """Missing-value flags are computed after imputation, so they are always zero."""

    def _matrix(self, X):
        frame = X.fillna(self.prep_.median)
        flags = frame[self.prep_.numeric].isna().to_numpy(dtype=float)
        return np.hstack([self.prep_.transform(frame), flags])

    def fit(self, X, y):
        self.prep_ = _Prep().fit(X)
        self.model_ = _logistic(0.5).fit(self._matrix(X), self._encode(y))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._matrix(X))


class TidyTextLogistic(_Classifier):
    """Category text is lower-cased for training only, so capitalised levels are unknown when serving."""

    def _tidy(self, X):
        return X.assign(
            **{c: X[c].map(lambda v: v.strip().lower() if isinstance(v, str) else v) for c in self.text_}
        )

    def fit(self, X, y):
        self.text_ = list(X.select_dtypes(exclude="number").columns)
        self.model_ = _logistic(0.5).fit(_features(self, self._tidy(X)), self._encode(y))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_.transform(X))


class UsageRateRidge:
    """A derived column is built with a fresh index and so lands on the wrong rows of a sliced frame."""

    def _derive(self, X):
        hours, age = X["engine_hours"].to_numpy(dtype=float), X["age_years"].to_numpy(dtype=float)
        rate = pd.Series(hours / (np.abs(age) + 1))
        return X.assign(hours_per_year=rate).drop(columns="engine_hours")

    def fit(self, X, y):
        self.model_ = Ridge(1.0).fit(_features(self, self._derive(X)), y)
        return self

    def predict(self, X):
        return self.model_.predict(self.prep_.transform(self._derive(X)))


class LogTrafficLogistic(_Classifier):
    """The log transform writes into the caller's frame, so a frame used twice is logged twice."""

    def _log(self, X):
        frame = X
        frame["daily_traffic"] = np.log1p(frame["daily_traffic"].clip(lower=0))
        return frame

    def fit(self, X, y):
        self.model_ = _logistic().fit(_features(self, self._log(X)), self._encode(y))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_.transform(self._log(X)))


class CompactMatrixBooster(_Classifier):
    """The feature buffer takes the first column's integer dtype, which truncates the fractional columns."""

    def _matrix(self, X):
        columns = [X[c].fillna(self.prep_.median[c]).to_numpy() for c in self.prep_.numeric]
        buffer = np.zeros((len(X), len(columns)), dtype=columns[0].dtype)
        for j, values in enumerate(columns):
            buffer[:, j] = values
        return np.hstack([buffer, self.prep_.dummies(X)])

    def fit(self, X, y):
        self.prep_ = _Prep().fit(X)
        self.model_ = _xgb(XGBClassifier, n_estimators=50).fit(self._matrix(X), self._encode(y))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._matrix(X))


class DoctorRateBooster(_Classifier):
    """The target encoding of a many-levelled column includes each training row's own label."""

    def _rates(self, keys, codes):
        stats = pd.Series(codes).groupby(keys.to_numpy()).agg(["sum", "count"])
        return (stats["sum"] + codes.mean()) / (stats["count"] + 1)

    def _lookup(self, keys, rates):
        return keys.map(rates).astype(float).fillna(self.prior_).to_numpy()

    def fit(self, X, y):
        codes, keys = self._encode(y), X["doctor"]
        self.prior_, self.rates_ = codes.mean(), self._rates(keys, codes)
        encoded = self._lookup(keys, self.rates_)
        Z = np.column_stack([_features(self, X.drop(columns="doctor")), encoded])
        self.model_ = _lgbm(LGBMClassifier).fit(Z, codes)
        return self

    def predict_proba(self, X):
        Z = np.column_stack([self.prep_.transform(X), self._lookup(X["doctor"], self.rates_)])
        p = self.model_.booster_.predict(Z)
        return np.column_stack([1 - p, p])


class DummyRidge:
    """Serving calls get_dummies(drop_first=True) on the batch, dropping whichever level is first in it."""

    def fit(self, X, y):
        self.prep_ = _Prep().fit(X)
        dummies = pd.get_dummies(X[list(self.prep_.levels)], drop_first=True)
        self.columns_ = dummies.columns
        self.model_ = Ridge(1.0).fit(np.hstack([self.prep_.numbers(X), dummies.to_numpy(dtype=float)]), y)
        return self

    def predict(self, X):
        dummies = pd.get_dummies(X[list(self.prep_.levels)].astype(object), drop_first=True)
        dummies = dummies.reindex(columns=self.columns_, fill_value=False)
        return self.model_.predict(np.hstack([self.prep_.numbers(X), dummies.to_numpy(dtype=float)]))


class BinnedScorecard(_Classifier):
    """Bins are closed on the right in training and on the left in serving, so values on an edge move up."""

    def _matrix(self, X, bins):
        blocks = [np.eye(len(self.edges_[c]) + 1)[b] for c, b in bins.items()]
        return np.hstack([*blocks, self.prep_.dummies(X)])

    def fit(self, X, y):
        self.prep_ = _Prep().fit(X)
        frame = X[self.prep_.numeric].fillna(self.prep_.median)
        self.edges_ = {c: np.unique(frame[c].quantile([0.2, 0.4, 0.6, 0.8])) for c in frame}
        bins = {c: pd.cut(frame[c], [-np.inf, *e, np.inf], labels=False) for c, e in self.edges_.items()}
        self.model_ = _logistic().fit(self._matrix(X, bins), self._encode(y))
        return self

    def predict_proba(self, X):
        frame = X[self.prep_.numeric].astype(float).fillna(self.prep_.median)
        bins = {c: np.digitize(frame[c], e) for c, e in self.edges_.items()}
        return self.model_.predict_proba(self._matrix(X, bins))


class ScaledSVR:
    """The scaler is refitted on every batch that is served."""

    def fit(self, X, y):
        y = np.asarray(y, dtype=float)
        self.scaler_ = StandardScaler()
        self.centre_, self.spread_ = y.mean(), y.std() or 1.0
        Z = self.scaler_.fit_transform(_features(self, X))
        self.model_ = SVR(C=3.0, gamma=0.02).fit(Z, (y - self.centre_) / self.spread_)
        return self

    def predict(self, X):
        Z = self.scaler_.fit_transform(self.prep_.transform(X))
        return self.model_.predict(Z) * self.spread_ + self.centre_


class WeightedSGDLogistic(_Classifier):
    """Rows and labels are shuffled each epoch but the weights are not, so they fall on the wrong rows."""

    def fit(self, X, y, sample_weight=None):
        Z, codes = _features(self, X), self._encode(y)
        weight = (len(codes) / (2 * np.bincount(codes)))[codes]
        if sample_weight is not None:
            weight = weight * np.asarray(sample_weight, dtype=float)
        weight = weight / weight.mean()
        rng = np.random.default_rng(0)
        self.coef_, self.intercept_ = np.zeros(Z.shape[1]), 0.0
        for _ in range(60):
            order = rng.permutation(len(Z))
            rows, labels, weights = Z[order], codes[order], weight
            for start in range(0, len(Z), 32):
                part = slice(start, start + 32)
                error = weights[part] * (expit(rows[part] @ self.coef_ + self.intercept_) - labels[part])
                self.coef_ -= 0.1 * (rows[part].T @ error / 32 + 0.003 * self.coef_)
                self.intercept_ -= 0.1 * error.sum() / 32
        return self

    def predict_proba(self, X):
        p = expit(self.prep_.transform(X) @ self.coef_ + self.intercept_)
        return np.column_stack([1 - p, p])


class SoftmaxHeadNet(_Classifier):
    """The network ends in a softmax and cross_entropy applies a second one during training."""

    def fit(self, X, y):
        Z, target = _tensor(_features(self, X)), torch.tensor(self._encode(y))
        self.net_ = nn.Sequential(_mlp(Z.shape[1], 16, len(self.classes_)), nn.Softmax(dim=1))
        optimiser = torch.optim.AdamW(self.net_.parameters(), lr=0.015)
        for _ in range(80):
            optimiser.zero_grad()
            nn.functional.cross_entropy(self.net_(Z), target).backward()
            optimiser.step()
        self.net_.eval()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net_(_tensor(self.prep_.transform(X))).double().numpy()


class EarlyStoppedNet(_Classifier):
    """The best checkpoint is a live state_dict, not a copy, so the last epoch's weights are restored."""

    def fit(self, X, y):
        codes = self._encode(y)
        train, valid = train_test_split(np.arange(len(X)), test_size=0.2, random_state=0)
        self.prep_ = _Prep().fit(X.iloc[train])
        Z, target = _tensor(self.prep_.transform(X)), torch.tensor(codes)
        self.net_ = _mlp(Z.shape[1], 32, len(self.classes_))
        optimiser = torch.optim.Adam(self.net_.parameters(), lr=0.02)
        best_loss, best_state = np.inf, None
        for _ in range(90):
            optimiser.zero_grad()
            nn.functional.cross_entropy(self.net_(Z[train]), target[train]).backward()
            optimiser.step()
            with torch.no_grad():
                loss = nn.functional.cross_entropy(self.net_(Z[valid]), target[valid]).item()
            if loss < best_loss:
                best_loss, best_state = loss, self.net_.state_dict()
        self.net_.load_state_dict(best_state)
        self.net_.eval()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net_(_tensor(self.prep_.transform(X))).double().softmax(dim=1).numpy()


class StepDecayNet:
    """A per-epoch learning-rate schedule is stepped every batch, so learning stops after a few epochs."""

    def fit(self, X, y):
        y = np.asarray(y, dtype=float)
        self.centre_, self.spread_ = y.mean(), y.std() or 1.0
        Z, target = _tensor(_features(self, X)), _tensor((y - self.centre_) / self.spread_)
        self.net_ = _mlp(Z.shape[1], 32, 1)
        optimiser = torch.optim.Adam(self.net_.parameters(), lr=0.01)
        schedule = torch.optim.lr_scheduler.StepLR(optimiser, step_size=8, gamma=0.4)
        generator = torch.Generator().manual_seed(0)
        for _ in range(20):
            for batch in torch.randperm(len(Z), generator=generator).split(56):
                optimiser.zero_grad()
                nn.functional.mse_loss(self.net_(Z[batch])[:, 0], target[batch]).backward()
                optimiser.step()
                schedule.step()
        self.net_.eval()
        return self

    def predict(self, X):
        with torch.no_grad():
            scaled = self.net_(_tensor(self.prep_.transform(X)))[:, 0].double().numpy()
        return scaled * self.spread_ + self.centre_


class MonotoneBooster:
    """Monotone constraints follow the raw column order, but the encoded matrix orders columns differently."""

    directions = {"age_years": -1, "engine_hours": -1, "horsepower": 1, "previous_owners": -1}

    def fit(self, X, y):
        Z = _features(self, X)
        signs = [self.directions.get(c, 0) for c in X.columns]
        signs += [0] * (Z.shape[1] - len(signs))
        self.model_ = _xgb(XGBRegressor, monotone_constraints=tuple(signs)).fit(Z, y)
        return self

    def predict(self, X):
        return self.model_.predict(self.prep_.transform(X))


class SubsampledBooster:
    """The running prediction is updated only for each round's sampled rows, so the residuals go stale."""

    def fit(self, X, y):
        Z, y = _features(self, X), np.asarray(y, dtype=float)
        rng = np.random.default_rng(0)
        self.base_, self.trees_ = y.mean(), []
        running = np.full(len(y), self.base_)
        for _ in range(80):
            rows = rng.choice(len(y), int(0.8 * len(y)), replace=False)
            tree = DecisionTreeRegressor(max_depth=3, min_samples_leaf=5, random_state=0)
            self.trees_.append(tree.fit(Z[rows], y[rows] - running[rows]))
            running[rows] += 0.1 * tree.predict(Z[rows])
        return self

    def predict(self, X):
        Z = self.prep_.transform(X)
        return self.base_ + 0.1 * sum(tree.predict(Z) for tree in self.trees_)


class GaussianBayes(_Classifier):
    """The Gaussian likelihood divides by the standard deviation where it needs the variance."""

    def fit(self, X, y):
        self.prep_ = _Prep().fit(X)
        codes, numbers, dummies = self._encode(y), self.prep_.numbers(X), self.prep_.dummies(X)
        groups = [codes == k for k in range(len(self.classes_))]
        self.log_prior_ = np.log([g.mean() for g in groups])
        self.mean_ = np.array([numbers[g].mean(axis=0) for g in groups])
        self.var_ = np.array([numbers[g].std(axis=0) for g in groups]) + 1e-3
        self.log_level_ = np.hstack([np.empty((len(groups), 0)), *self._level_tables(dummies, groups)])
        return self

    def _level_tables(self, dummies, groups):
        counts = np.array([dummies[g].sum(axis=0) for g in groups]) + 1.0
        cuts = np.cumsum([len(v) for v in self.prep_.levels.values()])[:-1]
        return [np.log(part / part.sum(axis=1, keepdims=True)) for part in np.split(counts, cuts, axis=1)]

    def predict_proba(self, X):
        gap = self.prep_.numbers(X)[:, None, :] - self.mean_
        gaussian = -0.5 * (gap**2 / self.var_ + np.log(2 * np.pi * self.var_)).sum(axis=2)
        return softmax(self.log_prior_ + gaussian + self.prep_.dummies(X) @ self.log_level_.T, axis=1)


class TunedRidge:
    """The search takes the minimum of a negated error, and so picks the worst penalty."""

    def fit(self, X, y):
        alphas, y = [0.1, 1.0, 10.0, 100.0], np.asarray(y, dtype=float)
        scores = np.zeros(len(alphas))
        for train, valid in KFold(4, shuffle=True, random_state=0).split(X):
            prep = _Prep().fit(X.iloc[train])
            Z = prep.transform(X)
            for i, alpha in enumerate(alphas):
                scores[i] += cross_val_score(
                    Ridge(alpha), Z, y, cv=[(train, valid)], scoring="neg_mean_squared_error"
                )[0]
        self.alpha_ = alphas[int(np.argmin(scores))]
        self.model_ = Ridge(self.alpha_).fit(_features(self, X), y)
        return self

    def predict(self, X):
        return self.model_.predict(self.prep_.transform(X))


class OversampledNeighbours(_Classifier):
    """Rows are oversampled before cross-validation, so copies leak across folds and too small a k wins."""

    def _balance(self, Z, codes):
        rng, counts = np.random.default_rng(0), np.bincount(codes)
        extra = [rng.choice(np.flatnonzero(codes == k), counts.max() - n) for k, n in enumerate(counts) if n]
        rows = np.concatenate([np.arange(len(codes)), *extra])
        return Z[rows], codes[rows]

    def _score(self, k, Z, codes):
        Z, codes = self._balance(Z, codes)
        scores = []
        for train, valid in StratifiedKFold(4, shuffle=True, random_state=0).split(Z, codes):
            model = KNeighborsClassifier(k).fit(Z[train], codes[train])
            scores.append(f1_score(codes[valid], model.predict(Z[valid]), average="macro"))
        return np.mean(scores)

    def fit(self, X, y):
        Z, codes = _features(self, X), self._encode(y)
        self.k_ = max([1, 7, 15, 25], key=lambda k: self._score(k, Z, codes))
        self.model_ = KNeighborsClassifier(self.k_).fit(*self._balance(Z, codes))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_.transform(X))


class GridSearchedBooster(_Classifier):
    """The final model is built from the loop's last settings instead of the best ones."""

    def fit(self, X, y):
        codes = self._encode(y)
        train, valid = train_test_split(np.arange(len(X)), test_size=0.25, random_state=0)
        Z = _Prep().fit(X.iloc[train]).transform(X)
        best_loss = np.inf
        for leaves, rate in [(4, 0.1), (4, 0.3), (16, 0.1), (16, 0.3)]:
            params = dict(num_leaves=leaves, learning_rate=rate, n_estimators=60)
            model = _lgbm(LGBMClassifier, **params).fit(Z[train], codes[train])
            loss = log_loss(codes[valid], model.booster_.predict(Z[valid]), labels=[0, 1])
            if loss < best_loss:
                best_loss, self.best_params_ = loss, params
        self.model_ = _lgbm(LGBMClassifier, **params).fit(_features(self, X), codes)
        return self

    def predict_proba(self, X):
        p = self.model_.booster_.predict(self.prep_.transform(X))
        return np.column_stack([1 - p, p])


class StackedRegressor:
    """The meta-model is trained on in-sample base predictions, so it trusts the overfitted trees alone."""

    def fit(self, X, y):
        Z = _features(self, X)
        bases = [Ridge(1.0), ExtraTreesRegressor(15, n_jobs=1, random_state=0)]
        self.bases_ = [clone(base).fit(Z, y) for base in bases]
        level_one = np.column_stack([base.predict(Z) for base in self.bases_])
        self.meta_ = LinearRegression(positive=True).fit(level_one, y)
        return self

    def predict(self, X):
        Z = self.prep_.transform(X)
        return self.meta_.predict(np.column_stack([base.predict(Z) for base in self.bases_]))


class FoldAveragedBooster:
    """One estimator object is refitted for every fold, so the ensemble is the last fold's model repeated."""

    def fit(self, X, y):
        Z, y = _features(self, X), np.asarray(y, dtype=float)
        model = _lgbm(LGBMRegressor)
        self.members_ = []
        for train, _ in KFold(4, shuffle=True, random_state=0).split(Z):
            self.members_.append(model.fit(Z[train], y[train]))
        return self

    def predict(self, X):
        Z = self.prep_.transform(X)
        return np.mean([member.booster_.predict(Z) for member in self.members_], axis=0)


class BlendedClassifier(_Classifier):
    """One member numbers the classes by first appearance, so the blend adds mismatched columns."""

    def fit(self, X, y):
        Z, codes = _features(self, X), self._encode(y)
        self.linear_ = _logistic().fit(Z, codes)
        tree_codes, _ = pd.factorize(np.asarray(y))
        self.trees_ = _xgb(XGBClassifier, n_estimators=30).fit(Z, tree_codes)
        return self

    def predict_proba(self, X):
        Z = self.prep_.transform(X)
        return 0.7 * self.linear_.predict_proba(Z) + 0.3 * self.trees_.predict_proba(Z).astype(float)


class ThresholdedLogistic(_Classifier):
    """The cut-off is tuned on probabilities but compared with log-odds when predicting."""

    def fit(self, X, y):
        Z, codes = _features(self, X), self._encode(y)
        folds = StratifiedKFold(4, shuffle=True, random_state=0)
        p = cross_val_predict(_logistic(0.5), Z, codes, cv=folds, method="predict_proba")[:, 1]
        self.threshold_ = max(np.linspace(0.2, 0.7, 11), key=lambda t: f1_score(codes, p >= t))
        self.model_ = _logistic(0.5).fit(Z, codes)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_.transform(X))

    def predict(self, X):
        score = self.model_.decision_function(self.prep_.transform(X))
        return self.classes_[(score >= self.threshold_).astype(int)]


class SparseTrainedBooster:
    """XGBoost is trained on a sparse matrix, where zeros are missing, and served dense, where they aren't."""

    def _matrix(self, X):
        numbers = X[self.prep_.numeric].astype(float).fillna(self.prep_.median).to_numpy()
        return np.hstack([numbers, self.prep_.dummies(X)])

    def fit(self, X, y):
        self.prep_ = _Prep().fit(X)
        self.model_ = _xgb(XGBRegressor).fit(sparse.csr_matrix(self._matrix(X)), y)
        return self

    def predict(self, X):
        return self.model_.predict(self._matrix(X))


class RecordServedForest(_Classifier):
    """Serving fills absent fields with `value or default`, which also replaces genuine zeros."""

    def fit(self, X, y):
        forest = RandomForestClassifier(50, min_samples_leaf=3, max_features=0.4, n_jobs=1, random_state=0)
        self.model_ = forest.fit(_features(self, X), self._encode(y))
        return self

    def predict_proba(self, X):
        records = X.astype(object).where(X.notna(), None).to_dict("records")
        for record in records:
            for name, default in self.prep_.median.items():
                record[name] = record.get(name) or default
        return self.model_.predict_proba(self.prep_.transform(pd.DataFrame(records, columns=X.columns)))
