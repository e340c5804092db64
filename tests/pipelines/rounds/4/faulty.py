"""Tabular models that each contain exactly one silent bug."""

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import make_scorer, mean_absolute_error
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

BANDS = ["support", "pass", "merit", "distinction"]


def _numeric_columns(X):
    return [c for c in X.columns if pd.api.types.is_numeric_dtype(X[c])]


def _sigmoid(z):
    return 1.0 / (1.0 + np.exp(-np.clip(z, -35, 35)))


class _Encoder:
    """Median-fills and standardises numbers and one-hot encodes text, by column name."""

    def fit(self, X):
        self.numeric = _numeric_columns(X)
        self.levels = {c: sorted(X[c].dropna().unique()) for c in X.columns if c not in self.numeric}
        self.median = X[self.numeric].median().fillna(0.0).to_numpy(dtype=float)
        filled = self._filled(X)
        spread = filled.std(axis=0)
        self.mean, self.scale = filled.mean(axis=0), np.where(spread > 1e-12, spread, 1.0)
        return self

    def _filled(self, X):
        values = X[self.numeric].to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isnan(values), self.median, values)

    def transform(self, X):
        blocks = [(self._filled(X) - self.mean) / self.scale]
        for column, levels in self.levels.items():
            codes = pd.Index(levels, dtype=object).get_indexer(X[column].astype(object))
            blocks.append(codes[:, None] == np.arange(len(levels)))
        return np.hstack(blocks)

    def fit_transform(self, X):
        return self.fit(X).transform(X)


class _Classifier(ClassifierMixin, BaseEstimator):
    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class _Regressor(RegressorMixin, BaseEstimator):
    pass


class BatchCappedArrears(_Classifier):
    """Bug: outlier caps are recomputed from each batch scored instead of being kept from training."""

    def _cap(self, X):
        X = X.copy()
        for column in ["annual_kwh", "monthly_bill", "credit_score", "late_payments"]:
            low, high = X[column].quantile([0.02, 0.98])
            X[column] = X[column].astype(float).clip(low, high)
        return X.drop(columns="meter_route")

    def fit(self, X, y):
        self.encoder_ = _Encoder()
        self.model_ = LogisticRegression().fit(self.encoder_.fit_transform(self._cap(X)), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(self._cap(X)))


class RouteTargetLeakArrears(_Classifier):
    """Bug: the route's target encoding includes each training row's own label, so trees over-trust it."""

    def _features(self, X, rate):
        return X.drop(columns="meter_route").assign(route_rate=rate)

    def _lookup(self, X):
        return X["meter_route"].map(self.rates_).astype(float).fillna(self.prior_).to_numpy()

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.prior_ = codes.mean()
        self.rates_ = pd.Series(codes).groupby(X["meter_route"].to_numpy()).mean()
        rate = self._lookup(X)
        self.encoder_ = _Encoder()
        Z = self.encoder_.fit_transform(self._features(X, rate))
        self.model_ = RandomForestClassifier(15, min_samples_leaf=3, max_features=0.5, random_state=0)
        self.model_.fit(Z, codes)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(self._features(X, self._lookup(X))))


class StaleWarmStartArrears(_Classifier):
    """Bug: warm_start is left on, so a second fit keeps the old trees and learns nothing from new data."""

    def __init__(self):
        self.forest = RandomForestClassifier(15, min_samples_leaf=3, warm_start=True, random_state=0)

    def fit(self, X, y):
        self.encoder_ = _Encoder()
        self.forest.fit(self.encoder_.fit_transform(X.drop(columns="meter_route")), y)
        self.classes_ = self.forest.classes_
        return self

    def predict_proba(self, X):
        return self.forest.predict_proba(self.encoder_.transform(X))


class UnshuffledWeightsArrears(_Classifier):
    """Bug: rows and labels are shuffled every epoch but the sample weights stay in their first order."""

    def fit(self, X, y, sample_weight=None):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = _Encoder()
        Z = self.encoder_.fit_transform(X.drop(columns="meter_route"))
        weight = np.ones(len(Z)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
        weight = weight / weight.mean()
        rng = np.random.default_rng(0)
        self.coef_, self.intercept_ = np.zeros(Z.shape[1]), 0.0
        for _ in range(40):
            order = rng.permutation(len(Z))
            Z, codes = Z[order], codes[order]
            for start in range(0, len(Z), 32):
                rows = slice(start, start + 32)
                error = weight[rows] * (_sigmoid(Z[rows] @ self.coef_ + self.intercept_) - codes[rows])
                self.coef_ -= 0.15 * (Z[rows].T @ error / 32 + 0.002 * self.coef_)
                self.intercept_ -= 0.15 * error.sum() / 32
        return self

    def predict_proba(self, X):
        p = _sigmoid(self.encoder_.transform(X) @ self.coef_ + self.intercept_)
        return np.column_stack([1 - p, p])


class UnclearedGradientArrears(_Classifier):
    """Bug: the training loop never zeroes the gradients, so every step adds up all the earlier ones."""

    def fit(self, X, y):
        import torch

        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = _Encoder()
        Z = torch.tensor(self.encoder_.fit_transform(X.drop(columns="meter_route")))
        target = torch.tensor(codes, dtype=Z.dtype)
        coef = torch.zeros(Z.shape[1], dtype=Z.dtype, requires_grad=True)
        bias = torch.zeros(1, dtype=Z.dtype, requires_grad=True)
        for _ in range(60):
            loss = torch.nn.functional.binary_cross_entropy_with_logits(Z @ coef + bias, target)
            loss.backward()
            with torch.no_grad():
                for parameter in (coef, bias):
                    parameter -= 0.8 * parameter.grad
        self.coef_, self.intercept_ = coef.detach().numpy(), bias.item()
        return self

    def predict_proba(self, X):
        p = _sigmoid(self.encoder_.transform(X) @ self.coef_ + self.intercept_)
        return np.column_stack([1 - p, p])


class MarginThresholdArrears(_Classifier):
    """Bug: predict compares the log-odds, not the probability, with the 0.5 threshold."""

    def fit(self, X, y):
        self.encoder_ = _Encoder()
        self.model_ = LogisticRegression(C=0.3)
        self.model_.fit(self.encoder_.fit_transform(X.drop(columns="meter_route")), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))

    def predict(self, X):
        score = self.model_.decision_function(self.encoder_.transform(X))
        return self.classes_[(score > 0.5).astype(int)]


class OffsetLostOnSaveArrears(_Classifier):
    """Bug: the saved state leaves out the prior correction, so a reloaded model overstates the risk."""

    offset_ = 0.0

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = _Encoder()
        self.model_ = LogisticRegression(class_weight="balanced")
        self.model_.fit(self.encoder_.fit_transform(X.drop(columns="meter_route")), codes)
        self.offset_ = np.log(codes.mean() / (1 - codes.mean()))
        return self

    def __getstate__(self):
        keep = ("classes_", "encoder_", "model_")
        return {name: value for name, value in vars(self).items() if name in keep}

    def predict_proba(self, X):
        p = _sigmoid(self.model_.decision_function(self.encoder_.transform(X)) + self.offset_)
        return np.column_stack([1 - p, p])


class DropFirstDummiesArrears(_Classifier):
    """Bug: drop_first at prediction drops the batch's own first level, so small batches lose categories."""

    def _dummies(self, X):
        X = X.drop(columns="meter_route")
        return pd.get_dummies(X, columns=["tariff", "payment_method"], drop_first=True, dtype=float)

    def fit(self, X, y):
        frame = self._dummies(X)
        self.columns_ = list(frame.columns)
        self.encoder_ = _Encoder()
        self.model_ = LogisticRegression().fit(self.encoder_.fit_transform(frame), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        frame = self._dummies(X).reindex(columns=self.columns_, fill_value=0.0)
        return self.model_.predict_proba(self.encoder_.transform(frame))


class OversampleBeforeSearchArrears(_Classifier):
    """Bug: minority rows are copied before cross-validation, so the search rewards a memorising tree."""

    def _balanced(self, Z, codes):
        rare = np.flatnonzero(codes == np.bincount(codes).argmin())
        extra = np.random.default_rng(0).choice(rare, len(codes) - 2 * len(rare))
        rows = np.concatenate([np.arange(len(codes)), extra])
        return Z[rows], codes[rows]

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = _Encoder()
        Z = self.encoder_.fit_transform(X.drop(columns="meter_route"))
        Z, codes = self._balanced(Z, codes)
        scores = {1: 0.0, 12: 0.0, 30: 0.0}
        for train, valid in StratifiedKFold(3, shuffle=True, random_state=0).split(Z, codes):
            for leaf in scores:
                tree = DecisionTreeClassifier(min_samples_leaf=leaf, random_state=0)
                hit = tree.fit(Z[train], codes[train]).predict(Z[valid]) == codes[valid]
                scores[leaf] += hit[codes[valid] == 0].mean() + hit[codes[valid] == 1].mean()
        self.model_ = DecisionTreeClassifier(min_samples_leaf=max(scores, key=scores.get), random_state=0)
        self.model_.fit(Z, codes)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))


class RankOrderedProbaBands(_Classifier):
    """Bug: probability columns come in band order while classes_ is in alphabetical order."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.encoder_ = _Encoder()
        ranks = [BANDS.index(label) for label in y]
        self.model_ = LogisticRegression(max_iter=300).fit(self.encoder_.fit_transform(X), ranks)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))

    def predict(self, X):
        return np.array(BANDS, dtype=object)[self.model_.predict(self.encoder_.transform(X))]


class AliasedCheckpointBands(_Classifier):
    """Bug: the early-stopping checkpoint aliases the live weights, so the overfitted last epoch is kept."""

    def _forward(self, Z, weights):
        hidden = np.maximum(Z @ weights[0] + weights[1], 0.0)
        logits = hidden @ weights[2] + weights[3]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return hidden, odds / odds.sum(axis=1, keepdims=True)

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = _Encoder()
        Z, k = self.encoder_.fit_transform(X), len(self.classes_)
        rng = np.random.default_rng(0)
        valid, train = np.split(rng.permutation(len(Z)), [len(Z) // 5])
        inputs, target = Z[train], np.eye(k)[codes[train]]
        weights = [rng.normal(0, 0.1, (Z.shape[1], 24)), np.zeros(24), rng.normal(0, 0.1, (24, k))]
        weights.append(np.zeros(k))
        speeds = [np.zeros_like(w) for w in weights]
        best = np.inf
        for _ in range(120):
            hidden, p = self._forward(inputs, weights)
            error = (p - target) / len(train)
            back = (error @ weights[2].T) * (hidden > 0)
            grads = [inputs.T @ back, back.sum(axis=0), hidden.T @ error, error.sum(axis=0)]
            for weight, speed, grad in zip(weights, speeds, grads, strict=True):
                speed[:] = 0.9 * speed - 0.3 * grad
                weight += speed
            p = self._forward(Z[valid], weights)[1]
            loss = -np.log(p[np.arange(len(valid)), codes[valid]] + 1e-12).mean()
            if loss < best:
                best, self.weights_ = loss, weights.copy()
        return self

    def predict_proba(self, X):
        return self._forward(self.encoder_.transform(X), self.weights_)[1]


class UnclonedFoldBands(_Classifier):
    """Bug: every fold refits one estimator object, so the ensemble is the last fold's tree five times."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = _Encoder()
        Z = self.encoder_.fit_transform(X)
        tree = DecisionTreeClassifier(min_samples_leaf=4, max_features=0.7, random_state=0)
        folds = StratifiedKFold(5, shuffle=True, random_state=0).split(Z, codes)
        self.members_ = [tree.fit(Z[train], codes[train]) for train, _ in folds]
        return self

    def predict_proba(self, X):
        Z = self.encoder_.transform(X)
        proba = np.zeros((len(Z), len(self.classes_)))
        for member in self.members_:
            proba[:, member.classes_] += member.predict_proba(Z)
        return proba / len(self.members_)


class IndexKeyedCacheBands(_Classifier):
    """Bug: predictions are cached by row label, so another frame with the same labels gets old answers."""

    def fit(self, X, y):
        self.encoder_ = _Encoder()
        self.model_ = LogisticRegression(max_iter=300).fit(self.encoder_.fit_transform(X), y)
        self.classes_ = self.model_.classes_
        self.cache_ = {}
        return self

    def predict_proba(self, X):
        keys = list(X.index)
        new = [i for i, key in enumerate(keys) if key not in self.cache_]
        if new:
            fresh = self.model_.predict_proba(self.encoder_.transform(X.iloc[new]))
            self.cache_.update({keys[i]: row for i, row in zip(new, fresh, strict=True)})
        return np.array([self.cache_[key] for key in keys])


class SharedHeadsBands(_Classifier):
    """Bug: the one-vs-rest heads live in a class-level dict, so fitting one model overwrites another."""

    heads = dict.fromkeys(BANDS)

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.encoder_ = _Encoder()
        Z = self.encoder_.fit_transform(X)
        for label in self.classes_:
            self.heads[label] = LogisticRegression().fit(Z, np.asarray(y) == label)
        return self

    def predict_proba(self, X):
        Z = self.encoder_.transform(X)
        scores = np.column_stack([self.heads[label].predict_proba(Z)[:, 1] for label in self.classes_])
        return scores / scores.sum(axis=1, keepdims=True)


class DiscardedScalingBands(_Classifier):
    """Bug: the standardised frame is thrown away, so household income alone picks the neighbours."""

    def _features(self, X):
        numbers = X[self.median_.index].fillna(self.median_)
        numbers.sub(self.mean_).div(self.spread_)
        flags = [(X[column] == level).to_numpy(dtype=float) for column, level in self.levels_]
        return np.column_stack([numbers.to_numpy(dtype=float), *flags])

    def fit(self, X, y):
        numeric = _numeric_columns(X)
        self.median_, self.mean_ = X[numeric].median(), X[numeric].mean()
        self.spread_ = X[numeric].std().replace(0.0, 1.0)
        self.levels_ = [(c, v) for c in X.columns if c not in numeric for v in sorted(X[c].dropna().unique())]
        self.model_ = KNeighborsClassifier(15).fit(self._features(X), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._features(X))


class InPlacePercentBands(_Classifier):
    """Bug: attendance is turned into a percentage in the caller's frame, again on every call."""

    def _prepare(self, X):
        X["attendance_rate"] = X["attendance_rate"] * 100.0
        return X

    def fit(self, X, y):
        self.encoder_ = _Encoder()
        self.model_ = LogisticRegression(max_iter=300).fit(self.encoder_.fit_transform(self._prepare(X)), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(self._prepare(X)))


class PositionalColumnsBands(_Classifier):
    """Bug: text columns are read by name but numbers by position, so a reordered frame mixes them up."""

    def _split(self, X):
        numbers = X.drop(columns=self.text_).to_numpy(dtype=float)
        frame = pd.DataFrame(numbers, index=X.index).add_prefix("x")
        return frame.assign(**{column: X[column].to_numpy() for column in self.text_})

    def fit(self, X, y):
        numeric = _numeric_columns(X)
        self.text_ = [column for column in X.columns if column not in numeric]
        self.encoder_ = _Encoder()
        self.model_ = LogisticRegression(max_iter=300).fit(self.encoder_.fit_transform(self._split(X)), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(self._split(X)))


class GroupOrderFolio(_Regressor):
    """Bug: per-property predictions are joined in group order, not put back in the order of the rows."""

    def fit(self, X, y):
        self.encoder_ = _Encoder()
        Z, y = self.encoder_.fit_transform(X), np.asarray(y, dtype=float)
        self.overall_ = Ridge().fit(Z, y)
        groups = X.groupby("property_type").indices
        self.local_ = {key: Ridge().fit(Z[rows], y[rows]) for key, rows in groups.items() if len(rows) >= 30}
        return self

    def predict(self, X):
        Z = self.encoder_.transform(X)
        groups = X.groupby("property_type", dropna=False).indices
        parts = [self.local_.get(key, self.overall_).predict(Z[rows]) for key, rows in groups.items()]
        return np.concatenate(parts)


class WorstCandidateFolio(_Regressor):
    """Bug: the error scorer lacks greater_is_better=False, so the search picks the worst penalty."""

    def fit(self, X, y):
        self.encoder_ = _Encoder()
        scorer = make_scorer(mean_absolute_error)
        folds = KFold(3, shuffle=True, random_state=0)
        search = GridSearchCV(Ridge(), {"alpha": [1.0, 20.0, 400.0]}, scoring=scorer, cv=folds)
        self.model_ = search.fit(self.encoder_.fit_transform(X), y).best_estimator_
        return self

    def predict(self, X):
        return self.model_.predict(self.encoder_.transform(X))


class DroppedTailChunkFolio(_Regressor):
    """Bug: chunked scoring rounds the chunk count down, so the tail of a large batch stays at zero."""

    chunk_rows = 256

    def fit(self, X, y):
        self.encoder_ = _Encoder()
        self.model_ = LGBMRegressor(n_estimators=40, num_leaves=8, min_child_samples=8, n_jobs=1, verbose=-1)
        self.model_.fit(self.encoder_.fit_transform(X), y)
        return self

    def predict(self, X):
        Z = self.encoder_.transform(X)
        out = np.zeros(len(Z))
        for chunk in range(max(1, len(Z) // self.chunk_rows)):
            rows = slice(chunk * self.chunk_rows, (chunk + 1) * self.chunk_rows)
            out[rows] = self.model_.booster_.predict(Z[rows], num_threads=1)
        return out


class MissingBranchFlipFolio(_Regressor):
    """Bug: missing values go down the left branch in training but down the right one in prediction."""

    def _matrix(self, X):
        return X[self.columns_].to_numpy(dtype=float)

    def _grow(self, Z, y, depth):
        best, best_gain = None, 0.0
        if depth and len(y) >= 12:
            centred = y - y.mean()
            for column, cuts in enumerate(self.cuts_):
                left = ~(Z[:, [column]] > cuts)
                count = left.sum(axis=0)
                gain = (centred @ left) ** 2 / np.maximum(count * (len(y) - count), 1)
                gain[(count < 4) | (count > len(y) - 4)] = 0.0
                if gain.max() > best_gain:
                    best_gain = gain.max()
                    best = column, cuts[gain.argmax()], left[:, gain.argmax()]
        if best is None:
            return float(y.mean())
        column, cut, left = best
        return column, cut, self._grow(Z[left], y[left], depth - 1), self._grow(Z[~left], y[~left], depth - 1)

    def fit(self, X, y):
        self.columns_ = _numeric_columns(X)
        Z = self._matrix(X)
        self.cuts_ = np.nanquantile(Z, np.linspace(0.04, 0.96, 24), axis=0).T
        self.tree_ = self._grow(Z, np.asarray(y, dtype=float), 6)
        return self

    def predict(self, X):
        out = []
        for row in self._matrix(X):
            node = self.tree_
            while isinstance(node, tuple):
                column, cut, left, right = node
                node = left if row[column] <= cut else right
            out.append(node)
        return np.array(out)


class MisalignedFeatureFolio(_Regressor):
    """Bug: a derived feature is built with a fresh index and aligned by label, so it lands on other rows."""

    def _features(self, X):
        revenue = X["nights"].to_numpy(dtype=float) * X["nightly_rate"].to_numpy(dtype=float)
        return X.assign(room_revenue=pd.Series(revenue))

    def fit(self, X, y):
        self.encoder_ = _Encoder()
        self.model_ = Ridge().fit(self.encoder_.fit_transform(self._features(X)), y)
        return self

    def predict(self, X):
        return self.model_.predict(self.encoder_.transform(self._features(X)))


class InSampleStackFolio(_Regressor):
    """Bug: the blender learns from in-sample base predictions, so it trusts only the memorising tree."""

    def _fit_bases(self, Z, y):
        return [Ridge().fit(Z, y), DecisionTreeRegressor(random_state=0).fit(Z, y)]

    def _stack(self, bases, Z):
        return np.column_stack([base.predict(Z) for base in bases])

    def fit(self, X, y):
        self.encoder_ = _Encoder()
        Z, y = self.encoder_.fit_transform(X), np.asarray(y, dtype=float)
        self.bases_ = self._fit_bases(Z, y)
        level_one = self._stack(self.bases_, Z)
        self.blender_ = Ridge().fit(level_one, y)
        return self

    def predict(self, X):
        return self.blender_.predict(self._stack(self.bases_, self.encoder_.transform(X)))


class FrozenResidualFolio(_Regressor):
    """Bug: boosting never refreshes its residuals, so every round fits the same target again."""

    def fit(self, X, y):
        self.encoder_ = _Encoder()
        Z, y = self.encoder_.fit_transform(X), np.asarray(y, dtype=float)
        self.base_, self.rate_, self.trees_ = y.mean(), 0.08, []
        current = np.full(len(y), self.base_)
        residual = y - current
        for seed in range(18):
            tree = DecisionTreeRegressor(max_depth=4, min_samples_leaf=4, random_state=seed).fit(Z, residual)
            current += self.rate_ * tree.predict(Z)
            self.trees_.append(tree)
        return self

    def predict(self, X):
        Z = self.encoder_.transform(X)
        return self.base_ + self.rate_ * sum(tree.predict(Z) for tree in self.trees_)


class UnknownRoomAsSuiteFolio(_Regressor):
    """Bug: an unknown or missing room class gets code -1, which indexes the dearest class's average."""

    def _features(self, X):
        codes = self.room_means_.index.get_indexer(X["room_class"])
        level = self.room_means_.to_numpy()[codes]
        rate = X["nightly_rate"].to_numpy(dtype=float)
        stay = X["nights"].to_numpy(dtype=float)
        frame = X.drop(columns=["room_class", "nightly_rate"])
        return frame.assign(room_level=level * stay, revenue=np.where(np.isnan(rate), level, rate) * stay)

    def fit(self, X, y):
        self.room_means_ = X.groupby("room_class")["nightly_rate"].mean().dropna().sort_values()
        self.overall_mean_ = X["nightly_rate"].mean()
        self.encoder_ = _Encoder()
        self.model_ = Ridge(alpha=30.0).fit(self.encoder_.fit_transform(self._features(X)), y)
        return self

    def predict(self, X):
        return self.model_.predict(self.encoder_.transform(self._features(X)))
