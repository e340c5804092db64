"""Tabular models that each contain exactly one silent bug."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor


def numeric_columns(X):
    return [c for c in X.columns if pd.api.types.is_numeric_dtype(X[c])]


def text_columns(X):
    return [c for c in X.columns if not pd.api.types.is_numeric_dtype(X[c])]


class TableEncoder(TransformerMixin, BaseEstimator):
    """Shared helper, free of bugs: median fill, optional scaling, one-hot for the common text levels."""

    def __init__(self, scale=True, min_count=10):
        self.scale = scale
        self.min_count = min_count

    def fit(self, X, y=None):
        self.numeric_ = numeric_columns(X)
        self.median_ = X[self.numeric_].median().fillna(0.0).to_numpy(dtype=float)
        values = self._filled(X)
        self.mean_ = values.mean(axis=0)
        spread = values.std(axis=0)
        self.std_ = np.where(spread > 1e-12, spread, 1.0)
        self.levels_ = {}
        for col in text_columns(X):
            counts = X[col].value_counts()
            self.levels_[col] = sorted(counts.index[counts >= self.min_count])
        return self

    def _filled(self, X):
        values = X[self.numeric_].to_numpy(dtype=float)
        return np.where(np.isnan(values), self.median_, values)

    def transform(self, X):
        values = self._filled(X)
        blocks = [(values - self.mean_) / self.std_ if self.scale else values]
        for col, levels in self.levels_.items():
            codes = pd.Index(levels, dtype=object).get_indexer(X[col].astype(object))
            blocks.append(codes[:, None] == np.arange(len(levels)))
        return np.hstack(blocks).astype(float)


class ProbabilisticClassifier(ClassifierMixin, BaseEstimator):
    """Shared helper, free of bugs: predicts the class with the highest probability."""

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class RescaledPerBatchLogistic(ProbabilisticClassifier):
    """Bug: prediction calls fit_transform on the scaler, so each batch is scaled by its own statistics."""

    def fit(self, X, y):
        self.encoder_ = TableEncoder(scale=False).fit(X)
        self.scaler_ = StandardScaler()
        features = self.scaler_.fit_transform(self.encoder_.transform(X))
        self.model_ = LogisticRegression(C=0.3, max_iter=300).fit(features, y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.scaler_.fit_transform(self.encoder_.transform(X)))


class LowercasedOnlyInTrainingLogistic(ProbabilisticClassifier):
    """Bug: text is lower-cased in training only, so at prediction every level is treated as unknown."""

    @staticmethod
    def _tidy(X):
        return X.assign(**{c: X[c].astype("string").str.strip().str.lower() for c in text_columns(X)})

    def fit(self, X, y):
        self.pipeline_ = make_pipeline(TableEncoder(), LogisticRegression(max_iter=300))
        self.pipeline_.fit(self._tidy(X), y)
        self.classes_ = self.pipeline_.classes_
        return self

    def predict_proba(self, X):
        return self.pipeline_.predict_proba(X)


class ZeroFillAtServingLogistic(ProbabilisticClassifier):
    """Bug: missing lab values are filled with the median in training but with zero at prediction."""

    def fit(self, X, y):
        self.fill_ = X[numeric_columns(X)].median().to_dict()
        self.pipeline_ = make_pipeline(TableEncoder(), LogisticRegression(max_iter=300))
        self.pipeline_.fit(X.fillna(self.fill_), y)
        self.classes_ = self.pipeline_.classes_
        return self

    def predict_proba(self, X):
        return self.pipeline_.predict_proba(X.fillna(dict.fromkeys(self.fill_, 0.0)))


class InSampleTargetEncodingForest(ProbabilisticClassifier):
    """Bug: each training row's own label leaks into the target encoding of its attending physician."""

    def _rates(self, ids, positive):
        stats = pd.Series(positive).groupby(ids).agg(["sum", "count"])
        return (stats["sum"] + self.prior_) / (stats["count"] + 1)

    def _lookup(self, rates, ids):
        return rates.reindex(ids).fillna(self.prior_).to_numpy()

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.prior_ = codes.mean()
        ids = X["attending_id"].to_numpy()
        self.rates_ = self._rates(ids, codes)
        encoded = self._lookup(self.rates_, ids)
        self.encoder_ = TableEncoder().fit(X.drop(columns="attending_id"))
        self.model_ = RandomForestClassifier(15, min_samples_leaf=4, max_features=0.4, random_state=0)
        self.model_.fit(np.column_stack([self.encoder_.transform(X), encoded]), codes)
        return self

    def predict_proba(self, X):
        encoded = self._lookup(self.rates_, X["attending_id"].to_numpy())
        return self.model_.predict_proba(np.column_stack([self.encoder_.transform(X), encoded]))


class OversampleBeforeSplitNeighbours(ProbabilisticClassifier):
    """Bug: minority rows are duplicated before the validation split, so tuning rewards memorising."""

    @staticmethod
    def _balance(features, y):
        labels, counts = np.unique(y, return_counts=True)
        rows = np.concatenate([np.resize(np.flatnonzero(y == label), counts.max()) for label in labels])
        return features[rows], y[rows]

    def fit(self, X, y):
        y = np.asarray(y)
        self.encoder_ = TableEncoder().fit(X)
        features = self.encoder_.transform(X)
        balanced, labels = self._balance(features, y)
        x_fit, x_val, y_fit, y_val = train_test_split(balanced, labels, test_size=0.3, random_state=0)
        scores = {}
        for k in (1, 15, 31):
            guess = KNeighborsClassifier(min(k, len(y_fit))).fit(x_fit, y_fit).predict(x_val)
            scores[k] = np.mean([np.mean(guess[y_val == label] == label) for label in np.unique(y_val)])
        self.k_ = max(scores, key=scores.get)
        self.model_ = KNeighborsClassifier(min(self.k_, len(labels))).fit(balanced, labels)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))


class ThresholdLostOnSaveClassifier(ClassifierMixin, BaseEstimator):
    """Bug: the tuned threshold is left out of the pickled state, so a reloaded model falls back to 0.5."""

    _threshold = 0.5

    def fit(self, X, y):
        self.pipeline_ = make_pipeline(TableEncoder(), LogisticRegression(max_iter=300)).fit(X, y)
        self.classes_ = self.pipeline_.classes_
        self._training_scores = self.predict_proba(X)[:, 1]
        positives = self._training_scores[np.asarray(y) == self.classes_[1]]
        self._threshold = float(np.quantile(positives, 0.1))
        return self

    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def predict_proba(self, X):
        return self.pipeline_.predict_proba(X)

    def predict(self, X):
        return self.classes_[(self.predict_proba(X)[:, 1] >= self._threshold).astype(int)]


class WeightsNotShuffledSgdLogistic(ProbabilisticClassifier):
    """Bug: rows and labels are shuffled each epoch but sample weights are not, so they hit the wrong rows."""

    def fit(self, X, y, sample_weight=None):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = TableEncoder().fit(X)
        features = self.encoder_.transform(X)
        weight = np.ones(len(codes)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
        weight = weight / weight.mean()
        rng = np.random.default_rng(0)
        self.coef_, self.intercept_ = np.zeros(features.shape[1]), 0.0
        for epoch in range(40):
            order = rng.permutation(len(codes))
            xs, ys, ws = features[order], codes[order], weight
            step = 0.5 / (1 + 0.1 * epoch)
            for start in range(0, len(codes), 32):
                batch = slice(start, start + 32)
                error = (expit(xs[batch] @ self.coef_ + self.intercept_) - ys[batch]) * ws[batch]
                self.coef_ -= step * (xs[batch].T @ error / 32 + 0.003 * self.coef_)
                self.intercept_ -= step * error.sum() / 32
        return self

    def predict_proba(self, X):
        positive = expit(self.encoder_.transform(X) @ self.coef_ + self.intercept_)
        return np.column_stack([1 - positive, positive])


class CalibratedOnTrainingRowsForest(ProbabilisticClassifier):
    """Bug: the calibrator is fitted on the forest's in-sample scores, so the risks come out overconfident."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = TableEncoder().fit(X)
        features = self.encoder_.transform(X)
        self.forest_ = ExtraTreesClassifier(16, bootstrap=True, random_state=0).fit(features, codes)
        scores = self.forest_.predict_proba(features)[:, 1:]
        self.calibrator_ = LogisticRegression(C=100.0).fit(scores, codes)
        return self

    def predict_proba(self, X):
        return self.calibrator_.predict_proba(self.forest_.predict_proba(self.encoder_.transform(X))[:, 1:])


class IndexKeyedCacheClassifier(ProbabilisticClassifier):
    """Bug: scores are cached by DataFrame index, so a later frame that reuses an index gets stale answers."""

    def fit(self, X, y):
        self.pipeline_ = make_pipeline(TableEncoder(), LogisticRegression(max_iter=300)).fit(X, y)
        self.classes_ = self.pipeline_.classes_
        self.cache_ = {}
        return self

    def predict_proba(self, X):
        key = tuple(X.index)
        if key not in self.cache_:
            if len(self.cache_) >= 32:
                self.cache_.clear()
            self.cache_[key] = self.pipeline_.predict_proba(X)
        return self.cache_[key].copy()


class FrequencyOrderedProbaXgboost(ClassifierMixin, BaseEstimator):
    """Bug: predict_proba columns follow the internal frequency order while classes_ is sorted."""

    def fit(self, X, y):
        from xgboost import XGBClassifier

        labels = pd.Series(np.asarray(y))
        self.classes_ = np.unique(y)
        self.vocabulary_ = labels.value_counts().index
        self.encoder_ = TableEncoder(scale=False).fit(X)
        self.model_ = XGBClassifier(n_estimators=12, max_depth=3, learning_rate=0.4, max_bin=32, n_jobs=1)
        self.model_.fit(self.encoder_.transform(X), self.vocabulary_.get_indexer(labels))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))

    def predict(self, X):
        return self.vocabulary_.to_numpy()[self.model_.predict(self.encoder_.transform(X))]


class DropoutLeftOnNetwork(ProbabilisticClassifier):
    """Bug: the network is never switched to eval mode, so dropout stays active at prediction."""

    def fit(self, X, y):
        import torch

        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = TableEncoder().fit(X)
        features = torch.tensor(self.encoder_.transform(X), dtype=torch.float32)
        target = torch.tensor(codes, dtype=torch.long)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            self.net_ = torch.nn.Sequential(
                torch.nn.Linear(features.shape[1], 24),
                torch.nn.ReLU(),
                torch.nn.Dropout(0.3),
                torch.nn.Linear(24, len(self.classes_)),
            )
            optimiser = torch.optim.Adam(self.net_.parameters(), lr=0.04, weight_decay=0.003)
            for _ in range(25):
                optimiser.zero_grad()
                torch.nn.functional.cross_entropy(self.net_(features), target).backward()
                optimiser.step()
        return self

    def predict_proba(self, X):
        import torch

        with torch.no_grad():
            logits = self.net_(torch.tensor(self.encoder_.transform(X), dtype=torch.float32))
        return softmax(logits.numpy().astype(float), axis=1)


class GrowingOnRefitBagging(ProbabilisticClassifier):
    """Bug: the member list is only emptied in __init__, so a refit keeps voting with the old trees."""

    def __init__(self, n_members=10):
        self.n_members = n_members
        self._members = []

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        encoder = TableEncoder(scale=False).fit(X)
        features = encoder.transform(X)
        rng = np.random.default_rng(0)
        for seed in range(self.n_members):
            draws = np.bincount(rng.integers(len(features), size=len(features)), minlength=len(features))
            tree = DecisionTreeClassifier(min_samples_leaf=3, max_features=0.6, random_state=seed)
            self._members.append((encoder, tree.fit(features, y, sample_weight=draws)))
        return self

    def predict_proba(self, X):
        votes = np.zeros((len(X), len(self.classes_)))
        for encoder, tree in self._members:
            member = pd.DataFrame(tree.predict_proba(encoder.transform(X)), columns=tree.classes_)
            votes += member.reindex(columns=self.classes_, fill_value=0.0).to_numpy()
        return votes / votes.sum(axis=1, keepdims=True)


class PositionalColumnsLogistic(ProbabilisticClassifier):
    """Bug: sensor columns are taken by position, so a frame with another column order is misread."""

    def fit(self, X, y):
        sensors = X.select_dtypes("number")
        self.median_ = sensors.median()
        self.pipeline_ = make_pipeline(StandardScaler(), LogisticRegression(max_iter=300))
        self.pipeline_.fit(sensors.fillna(self.median_).to_numpy(dtype=float), y)
        self.classes_ = self.pipeline_.classes_
        return self

    def predict_proba(self, X):
        sensors = X.loc[:, X.columns.isin(self.median_.index)]
        return self.pipeline_.predict_proba(sensors.fillna(self.median_).to_numpy(dtype=float))


class GroupOrderedOutputClassifier(ProbabilisticClassifier):
    """Bug: per-line predictions are concatenated in group order and never put back in the input order."""

    def fit(self, X, y):
        y = np.asarray(y)
        self.encoder_ = TableEncoder().fit(X)
        features = self.encoder_.transform(X)
        self.pooled_ = LogisticRegression(max_iter=300).fit(features, y)
        self.classes_ = self.pooled_.classes_
        self.experts_ = {}
        for line, rows in X.groupby("line").indices.items():
            if len(np.unique(y[rows])) == len(self.classes_):
                self.experts_[line] = LogisticRegression(max_iter=300).fit(features[rows], y[rows])
        return self

    def predict_proba(self, X):
        features = self.encoder_.transform(X)
        groups = X.groupby(X["line"].astype(object).fillna("unknown")).indices
        parts = [self.experts_.get(k, self.pooled_).predict_proba(features[r]) for k, r in groups.items()]
        return np.vstack(parts)


class PicksHighestLossLogistic(ProbabilisticClassifier):
    """Bug: the search keeps the candidate with the highest validation log loss, as if it were a score."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        x_fit, x_val, y_fit, y_val = train_test_split(X, codes, stratify=codes, random_state=0)
        encoder = TableEncoder().fit(x_fit)
        x_fit, x_val = encoder.transform(x_fit), encoder.transform(x_val)
        results = {}
        for strength in (0.01, 0.1, 1.0):
            proba = LogisticRegression(C=strength, max_iter=300).fit(x_fit, y_fit).predict_proba(x_val)
            results[strength] = -np.log(proba[np.arange(len(y_val)), y_val]).mean()
        self.best_c_ = max(results, key=results.get)
        self.pipeline_ = make_pipeline(TableEncoder(), LogisticRegression(C=self.best_c_, max_iter=300))
        self.pipeline_.fit(X, codes)
        return self

    def predict_proba(self, X):
        return self.pipeline_.predict_proba(X)


class ReseededBootstrapBagging(ProbabilisticClassifier):
    """Bug: the generator is re-seeded inside the loop, so every member of the ensemble is the same tree."""

    def __init__(self, n_members=15, random_state=0):
        self.n_members = n_members
        self.random_state = random_state

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = TableEncoder(scale=False).fit(X)
        features = self.encoder_.transform(X)
        self.trees_ = []
        for _ in range(self.n_members):
            rng = np.random.default_rng(self.random_state)
            draws = np.bincount(rng.integers(len(codes), size=len(codes)), minlength=len(codes))
            seed = int(rng.integers(2**31))
            tree = DecisionTreeClassifier(min_samples_leaf=3, max_features=0.5, random_state=seed)
            self.trees_.append(tree.fit(features, codes, sample_weight=draws))
        return self

    def predict_proba(self, X):
        features = self.encoder_.transform(X)
        return np.mean([tree.predict_proba(features) for tree in self.trees_], axis=0)


class SharedDefaultPipelineClassifier(ProbabilisticClassifier):
    """Bug: all instances fit one class-level pipeline, so training a second model overwrites the first."""

    template = make_pipeline(TableEncoder(), LogisticRegression(max_iter=300))

    def fit(self, X, y):
        self.pipeline_ = self.template.fit(X, y)
        self.classes_ = self.pipeline_.classes_
        return self

    def predict_proba(self, X):
        return self.pipeline_.predict_proba(X)


class MismatchedLogInverseRegressor(RegressorMixin, BaseEstimator):
    """Bug: the target is transformed with log2 but restored with exp, so the forecasts are far too large."""

    def fit(self, X, y):
        self.pipeline_ = make_pipeline(TableEncoder(), Ridge())
        self.pipeline_.fit(X, np.log2(1 + np.asarray(y, dtype=float)))
        return self

    def predict(self, X):
        return np.exp(self.pipeline_.predict(X)) - 1


class BatchCategoryCodesLightgbm(RegressorMixin, BaseEstimator):
    """Bug: category codes come from the levels present in each frame, so they shift in small batches."""

    def _matrix(self, X):
        codes = {c: X[c].astype("category").cat.codes for c in self.text_}
        return X.assign(**codes)[self.columns_].to_numpy(dtype=float)

    def fit(self, X, y):
        import lightgbm

        self.columns_ = list(X.columns)
        self.text_ = text_columns(X)
        params = {"num_leaves": 6, "min_data_in_leaf": 8, "learning_rate": 0.15}
        params |= {"objective": "regression", "num_threads": 1, "verbose": -1, "seed": 0}
        data = lightgbm.Dataset(self._matrix(X), np.asarray(y, dtype=float))
        self.booster_ = lightgbm.train(params, data, num_boost_round=60)
        return self

    def predict(self, X):
        return self.booster_.predict(self._matrix(X), num_threads=1)


class InPlaceLogFeatureRegressor(RegressorMixin, BaseEstimator):
    """Bug: the log features overwrite the caller's frame, so reusing that frame logs them twice."""

    @staticmethod
    def _engineer(X):
        for col in ("orders_last_year", "avg_basket_eur"):
            X[col] = np.log1p(X[col])
        return X

    def fit(self, X, y):
        self.pipeline_ = make_pipeline(TableEncoder(), Ridge()).fit(self._engineer(X), y)
        return self

    def predict(self, X):
        return self.pipeline_.predict(self._engineer(X))


class IndexMisalignedTargetRegressor(RegressorMixin, BaseEstimator):
    """Bug: the target is re-indexed from zero and joined on X's own index, so shuffled rows get wrong y."""

    def fit(self, X, y):
        frame = X.assign(_target=pd.Series(np.asarray(y, dtype=float)))
        frame = frame.dropna(subset="_target")
        self.pipeline_ = make_pipeline(TableEncoder(), Ridge())
        self.pipeline_.fit(frame.drop(columns="_target"), frame["_target"])
        return self

    def predict(self, X):
        return self.pipeline_.predict(X)


class ResidualsIgnoreShrinkageBoosting(RegressorMixin, BaseEstimator):
    """Bug: training updates the residuals with full steps while prediction applies the learning rate."""

    def __init__(self, n_rounds=25, learning_rate=0.25):
        self.n_rounds = n_rounds
        self.learning_rate = learning_rate

    def fit(self, X, y):
        self.encoder_ = TableEncoder(scale=False).fit(X)
        features = self.encoder_.transform(X)
        self.base_ = float(np.mean(y))
        residual = np.asarray(y, dtype=float) - self.base_
        self.trees_ = []
        for seed in range(self.n_rounds):
            tree = DecisionTreeRegressor(max_depth=2, min_samples_leaf=5, random_state=seed)
            self.trees_.append(tree.fit(features, residual))
            residual = residual - tree.predict(features)
        return self

    def predict(self, X):
        features = self.encoder_.transform(X)
        return self.base_ + self.learning_rate * sum(tree.predict(features) for tree in self.trees_)


class IntegerBufferRegressor(RegressorMixin, BaseEstimator):
    """Bug: features are written into an integer buffer, which truncates both rates to zero."""

    def _matrix(self, X):
        matrix = np.full((len(X), len(self.median_) + len(self.flags_)), 0)
        matrix[:, : len(self.median_)] = X[self.median_.index].fillna(self.median_).to_numpy(dtype=float)
        for j, (col, level) in enumerate(self.flags_, start=len(self.median_)):
            matrix[:, j] = X[col].isin([level])
        return matrix

    def fit(self, X, y):
        self.median_ = X[numeric_columns(X)].median()
        self.flags_ = [(c, level) for c in text_columns(X) for level in sorted(X[c].dropna().unique())]
        self.pipeline_ = make_pipeline(StandardScaler(), Ridge()).fit(self._matrix(X), y)
        return self

    def predict(self, X):
        return self.pipeline_.predict(self._matrix(X))


class UnknownLevelTakesLastEffectRegressor(RegressorMixin, BaseEstimator):
    """Bug: an unseen or missing level gets code -1, which selects the last level (such as the vip tier)."""

    def _matrix(self, X):
        blocks = [self.encoder_.transform(X)]
        for col, levels in self.levels_.items():
            blocks.append(np.eye(len(levels))[levels.get_indexer(X[col].astype(object))])
        return np.hstack(blocks)

    def fit(self, X, y):
        self.encoder_ = TableEncoder().fit(X[numeric_columns(X)])
        self.levels_ = {c: pd.Index(sorted(X[c].dropna().unique()), dtype=object) for c in text_columns(X)}
        self.model_ = Ridge().fit(self._matrix(X), y)
        return self

    def predict(self, X):
        return self.model_.predict(self._matrix(X))


class FoldAverageWrongDivisorRegressor(RegressorMixin, BaseEstimator):
    """Bug: the fold models' predictions are divided by a leftover constant 5 although there are 4 folds."""

    def __init__(self, n_folds=4):
        self.n_folds = n_folds

    def fit(self, X, y):
        y = np.asarray(y, dtype=float)
        self.encoder_ = TableEncoder().fit(X)
        features = self.encoder_.transform(X)
        folds = KFold(self.n_folds, shuffle=True, random_state=0).split(features)
        self.models_ = [Ridge().fit(features[rows], y[rows]) for rows, _ in folds]
        return self

    def predict(self, X):
        features = self.encoder_.transform(X)
        total = np.zeros(len(X))
        for model in self.models_:
            total += model.predict(features) / 5
        return total
