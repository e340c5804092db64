"""Tabular models that each contain one silent bug."""

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from scipy.special import softmax
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBClassifier


def _numeric_columns(X):
    return [c for c in X.columns if pd.api.types.is_numeric_dtype(X[c])]


def _numbers(X, columns):
    return X[columns].to_numpy(dtype=float, na_value=np.nan, copy=True)


def _text(column):
    return column.to_numpy(dtype=object, na_value="<missing>").astype(str)


class _Encoder:
    """Mean-imputes and standardises numbers and one-hot encodes short category lists, by column name."""

    def fit(self, X, weight=None):
        self.numeric = _numeric_columns(X)
        levels = {c: np.unique(_text(X[c])) for c in X.columns if c not in self.numeric}
        self.levels = {c: v for c, v in levels.items() if len(v) <= 20}
        values = _numbers(X, self.numeric)
        weight = np.ones(len(X)) if weight is None else np.asarray(weight, dtype=float)
        mass = weight @ ~np.isnan(values)
        mass[mass == 0] = 1.0
        self.mean = weight @ np.nan_to_num(values) / mass
        spread = np.sqrt(weight @ np.nan_to_num(values - self.mean) ** 2 / mass)
        self.scale = np.where(spread > 1e-12 * np.abs(self.mean), spread, np.inf)
        return self

    def scaled(self, X):
        return (_numbers(X, self.numeric) - self.mean) / self.scale

    def indicators(self, X):
        blocks = [_text(X[c])[:, None] == v for c, v in self.levels.items()]
        return np.hstack([np.empty((len(X), 0)), *blocks])

    def transform(self, X):
        return np.hstack([np.nan_to_num(self.scaled(X)), self.indicators(X)])


class _Classifier:
    """Predicts the most probable class."""

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class _Logistic(_Classifier):
    """Logistic regression on the standard encoding; subclasses supply their own features."""

    def _prepare(self, X, y):
        self.encoder_ = _Encoder().fit(X)

    def _features(self, X):
        return self.encoder_.transform(X)

    def fit(self, X, y):
        y = np.asarray(y)
        self._prepare(X, y)
        self.model_ = LogisticRegression(max_iter=300).fit(self._features(X), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._features(X))


class ServingImputerRefitPipeline(_Classifier):
    """The imputer is refitted on each scoring batch, so a gap is filled from whichever rows came along."""

    def fit(self, X, y):
        numeric = _numeric_columns(X)
        text = [c for c in X.columns if c not in numeric]
        self.numeric_ = numeric
        self.imputer_ = SimpleImputer(strategy="median", keep_empty_features=True)
        columns = ColumnTransformer(
            [("num", StandardScaler(), numeric), ("cat", OneHotEncoder(handle_unknown="ignore"), text)]
        )
        self.pipeline_ = make_pipeline(columns, LogisticRegression(max_iter=300))
        frame = X.copy()
        frame[numeric] = self.imputer_.fit_transform(X[numeric])
        self.pipeline_.fit(frame, np.asarray(y))
        self.classes_ = self.pipeline_.classes_
        return self

    def predict_proba(self, X):
        frame = X.copy()
        frame[self.numeric_] = self.imputer_.fit_transform(X[self.numeric_])
        return self.pipeline_.predict_proba(frame)


class FactorizedCategoryBoosting:
    """Categories are numbered by first appearance in each frame, so serving codes differ from training."""

    def _features(self, X):
        codes = [pd.factorize(_text(X[c]))[0] for c in self.encoder_.levels]
        return np.column_stack([self.encoder_.scaled(X), *codes])

    def fit(self, X, y):
        self.encoder_ = _Encoder().fit(X)
        self.model_ = LGBMRegressor(
            n_estimators=50, learning_rate=0.15, num_leaves=8, min_child_samples=8, n_jobs=1, verbose=-1
        ).fit(self._features(X), np.asarray(y, dtype=float))
        return self

    def predict(self, X):
        return self.model_.booster_.predict(self._features(X), num_threads=1)


class FrequencyOrderedLabelsXGBoost:
    """Probability columns follow the frequency-ranked label codes while classes_ is sorted by name."""

    def fit(self, X, y):
        labels = pd.Series(np.asarray(y))
        self.labels_ = np.asarray(labels.value_counts().index)
        self.classes_ = np.unique(labels)
        self.encoder_ = _Encoder().fit(X)
        self.model_ = XGBClassifier(n_estimators=12, max_depth=3, max_bin=32, n_jobs=1)
        self.model_.fit(self.encoder_.transform(X), pd.Index(self.labels_).get_indexer(labels))
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))

    def predict(self, X):
        return self.labels_[self.model_.predict(self.encoder_.transform(X))]


class TargetMeanNotRestoredRegressor:
    """The target is standardised for training, but predictions get back only its scale, not its mean."""

    def fit(self, X, y):
        y = np.asarray(y, dtype=float)
        self.encoder_ = _Encoder().fit(X)
        self.centre_, self.spread_ = y.mean(), y.std() or 1.0
        self.model_ = Ridge().fit(self.encoder_.transform(X), (y - self.centre_) / self.spread_)
        return self

    def predict(self, X):
        return self.model_.predict(self.encoder_.transform(X)) * self.spread_


class WarmStartRetrainedForest(_Classifier):
    """Warm start is left on, so retraining from scratch on new data keeps the first data's trees."""

    def __init__(self):
        self.model = RandomForestClassifier(12, min_samples_leaf=3, warm_start=True, random_state=0)

    def fit(self, X, y):
        self.encoder_ = _Encoder().fit(X)
        self.model.fit(self.encoder_.transform(X), np.asarray(y))
        self.classes_ = self.model.classes_
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(self.encoder_.transform(X))


class InSampleDealerRateClassifier(_Classifier):
    """Each training row's own label leaks into its dealer's churn rate, which the model then over-trusts."""

    def _features(self, X):
        rate = X["dealer_code"].map(self.rates_).astype(float).fillna(self.prior_).to_numpy()
        return np.column_stack([self.encoder_.transform(X), rate])

    def fit(self, X, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        self.encoder_ = _Encoder().fit(X)
        self.prior_ = codes.mean()
        self.rates_ = pd.Series(codes).groupby(X["dealer_code"].to_numpy()).mean()
        features = self._features(X)
        self.model_ = LogisticRegression(C=5.0, max_iter=300).fit(features, codes)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._features(X))


class WeightsLeftUnshuffledClassifier(_Logistic):
    """Rows and labels are shuffled before training but the sample weights stay in their old order."""

    def fit(self, X, y, sample_weight=None):
        weight = np.ones(len(X)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
        self.encoder_ = _Encoder().fit(X, weight)
        order = np.random.default_rng(0).permutation(len(X))
        features, labels = self._features(X)[order], np.asarray(y)[order]
        self.model_ = LogisticRegression(max_iter=300).fit(features, labels, sample_weight=weight)
        self.classes_ = self.model_.classes_
        return self


class DropoutLeftOnNetwork(_Classifier):
    """The network is never switched to evaluation mode, so dropout randomises every prediction."""

    def fit(self, X, y):
        import torch

        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        self.encoder_ = _Encoder().fit(X)
        inputs = torch.tensor(self.encoder_.transform(X), dtype=torch.float32)
        targets = torch.tensor(codes)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            self.net_ = torch.nn.Sequential(
                torch.nn.Linear(inputs.shape[1], 24),
                torch.nn.ReLU(),
                torch.nn.Dropout(0.4),
                torch.nn.Linear(24, len(self.classes_)),
            )
            for _ in range(45):
                self.net_.zero_grad()
                torch.nn.functional.cross_entropy(self.net_(inputs), targets).backward()
                with torch.no_grad():
                    for parameter in self.net_.parameters():
                        parameter -= 0.6 * parameter.grad
        return self

    def predict_proba(self, X):
        import torch

        inputs = torch.tensor(self.encoder_.transform(X), dtype=torch.float32)
        with torch.no_grad():
            return self.net_(inputs).double().softmax(dim=1).numpy()


class SegmentOrderedOutputRegressor:
    """Per-segment predictions are concatenated in group order and never put back in the caller's order."""

    def fit(self, X, y):
        y = np.asarray(y, dtype=float)
        self.encoder_ = _Encoder().fit(X)
        features, use = self.encoder_.transform(X), _text(X["building_use"])
        self.overall_ = Ridge().fit(features, y)
        self.models_ = {u: Ridge().fit(features[use == u], y[use == u]) for u in np.unique(use)}
        return self

    def predict(self, X):
        features, use = self.encoder_.transform(X), _text(X["building_use"])
        parts = [self.models_.get(u, self.overall_).predict(features[use == u]) for u in np.unique(use)]
        return np.concatenate(parts)


class MisalignedRatioFeatureClassifier(_Logistic):
    """A derived column keeps the caller's index but is assigned to a re-indexed frame, on the wrong rows."""

    def _derive(self, X):
        frame = X.reset_index(drop=True)
        rate = X["support_calls"] / np.sqrt(X["tenure_months"].clip(lower=1))
        frame["call_intensity"] = rate
        return frame.drop(columns="support_calls")

    def _prepare(self, X, y):
        self.encoder_ = _Encoder().fit(self._derive(X))

    def _features(self, X):
        return self.encoder_.transform(self._derive(X))


class ZeroFilledAtServingClassifier(_Logistic):
    """Training fills missing numbers with the mean, while the serving path fills them with raw zeros."""

    def predict_proba(self, X):
        request = X.fillna(dict.fromkeys(self.encoder_.numeric, 0.0))
        return self.model_.predict_proba(self._features(request))


class ScalerLostOnSaveRegressor:
    """Saving omits the private scaler, so a reloaded model feeds raw numbers to standardised weights."""

    _scaler = None

    def _filled(self, X):
        values = _numbers(X, self.encoder_.numeric)
        return np.where(np.isnan(values), self.encoder_.mean, values)

    def _features(self, X):
        values = self._filled(X)
        if self._scaler is not None:
            values = self._scaler.transform(values)
        return np.hstack([values, self.encoder_.indicators(X)])

    def fit(self, X, y):
        self.encoder_ = _Encoder().fit(X)
        self._scaler = StandardScaler().fit(self._filled(X))
        self.model_ = Ridge().fit(self._features(X), np.asarray(y, dtype=float))
        return self

    def predict(self, X):
        return self.model_.predict(self._features(X))

    def __getstate__(self):
        return {k: v for k, v in vars(self).items() if not k.startswith("_")}


_DEFAULT_LEARNER = LogisticRegression(max_iter=300)


class SharedDefaultLearnerClassifier(_Logistic):
    """Every instance trains the same default estimator object, so fitting one overwrites the others."""

    def __init__(self):
        self.learner = _DEFAULT_LEARNER

    def fit(self, X, y):
        self.encoder_ = _Encoder().fit(X)
        self.model_ = self.learner.fit(self._features(X), np.asarray(y))
        self.classes_ = self.model_.classes_
        return self


class AliasedCheckpointNetwork(_Classifier):
    """The best checkpoint is a shallow copy of weights updated in place, so the overfitted last one wins."""

    @staticmethod
    def _forward(weights, features):
        hidden = np.tanh(features @ weights[0] + weights[1])
        return hidden, softmax(hidden @ weights[2] + weights[3], axis=1)

    def fit(self, X, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        self.encoder_ = _Encoder().fit(X)
        features, k = self.encoder_.transform(X), len(self.classes_)
        rng = np.random.default_rng(0)
        held, used = np.split(rng.permutation(len(X)), [len(X) // 5])
        train, truth = features[used], np.eye(k)[codes[used]]
        weights = [rng.normal(0, 0.2, s) for s in [(train.shape[1], 16), 16, (16, k), k]]
        velocity = [np.zeros_like(w) for w in weights]
        best, best_loss = weights, np.inf
        for _ in range(130):
            hidden, proba = self._forward(weights, train)
            outer = (proba - truth) / len(train)
            inner = outer @ weights[2].T * (1 - hidden**2)
            gradients = [train.T @ inner, inner.sum(axis=0), hidden.T @ outer, outer.sum(axis=0)]
            for w, v, g in zip(weights, velocity, gradients, strict=True):
                v[:] = 0.9 * v - 0.3 * g
                w += v
            proba = self._forward(weights, features[held])[1]
            loss = -np.log(proba[np.arange(len(held)), codes[held]] + 1e-12).mean()
            if loss < best_loss:
                best, best_loss = weights.copy(), loss
        self.weights_ = best
        return self

    def predict_proba(self, X):
        return self._forward(self.weights_, self.encoder_.transform(X))[1]


class ShrinkageMismatchBoosting:
    """Training shrinks each tree by the learning rate, but prediction averages the trees instead."""

    learning_rate = 0.25

    def fit(self, X, y):
        y = np.asarray(y, dtype=float)
        self.encoder_ = _Encoder().fit(X)
        features = self.encoder_.transform(X)
        self.base_, self.trees_ = y.mean(), []
        residual = y - self.base_
        for _ in range(16):
            tree = DecisionTreeRegressor(max_depth=3, random_state=0).fit(features, residual)
            residual = residual - self.learning_rate * tree.predict(features)
            self.trees_.append(tree)
        return self

    def predict(self, X):
        features = self.encoder_.transform(X)
        return self.base_ + np.mean([tree.predict(features) for tree in self.trees_], axis=0)


class OversampledBeforeValidationNeighbours(_Classifier):
    """Minority rows are duplicated before cross-validation, so copies cross folds and k=1 looks best."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        self.encoder_ = _Encoder().fit(X)
        features = self.encoder_.transform(X)

        def balance(rows):
            rng = np.random.default_rng(0)
            groups = [rows[codes[rows] == c] for c in np.unique(codes[rows])]
            size = max(map(len, groups))
            return np.concatenate([rows, *(rng.choice(g, size - len(g)) for g in groups)])

        pool = balance(np.arange(len(X)))
        scores = dict.fromkeys((1, 9, 25), 0.0)
        for train, valid in StratifiedKFold(3, shuffle=True, random_state=0).split(pool, codes[pool]):
            train, valid = pool[train], pool[valid]
            for k in scores:
                model = KNeighborsClassifier(k, algorithm="brute").fit(features[train], codes[train])
                hits = model.predict_proba(features[valid]).argmax(axis=1) == codes[valid]
                scores[k] += np.mean([hits[codes[valid] == c].mean() for c in np.unique(codes[valid])])
        rows = balance(np.arange(len(X)))
        self.model_ = KNeighborsClassifier(max(scores, key=scores.get)).fit(features[rows], codes[rows])
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))


class LastChunkSkippedRegressor:
    """Large requests are scored in whole chunks only, which leaves the remaining rows at zero."""

    chunk = 256

    def fit(self, X, y):
        self.encoder_ = _Encoder().fit(X)
        self.model_ = GradientBoostingRegressor(n_estimators=20, learning_rate=0.25, random_state=0)
        self.model_.fit(self.encoder_.transform(X), np.asarray(y, dtype=float))
        return self

    def predict(self, X):
        features, out = self.encoder_.transform(X), np.zeros(len(X))
        for i in range(max(1, len(X) // self.chunk)):
            rows = slice(i * self.chunk, (i + 1) * self.chunk)
            out[rows] = self.model_.predict(features[rows])
        return out


class PositionalColumnsClassifier(_Logistic):
    """Numeric columns are taken by position, so a frame with its columns reordered is silently misread."""

    def _features(self, X):
        values = _numbers(X, _numeric_columns(X))
        scaled = np.nan_to_num((values - self.encoder_.mean) / self.encoder_.scale)
        return np.hstack([scaled, self.encoder_.indicators(X)])


class IndexKeyedCacheClassifier(_Logistic):
    """Scores are cached by row index, so a new request that reuses index labels gets old answers."""

    def fit(self, X, y):
        self.cache_ = {}
        return super().fit(X, y)

    def predict_proba(self, X):
        fresh = np.array([key not in self.cache_ for key in X.index])
        if fresh.any():
            self.cache_.update(zip(X.index[fresh], super().predict_proba(X[fresh]), strict=True))
        return np.array([self.cache_[key] for key in X.index])


class WorstPenaltyChosenRidge:
    """The search minimises a negated error, so it selects the worst penalty of the grid."""

    def fit(self, X, y):
        y = np.asarray(y, dtype=float)
        self.encoder_ = _Encoder().fit(X)
        features, folds = self.encoder_.transform(X), KFold(3, shuffle=True, random_state=0)
        errors = {
            alpha: cross_val_score(
                Ridge(alpha), features, y, cv=folds, scoring="neg_mean_squared_error"
            ).mean()
            for alpha in (1.0, 25.0, 600.0)
        }
        self.model_ = Ridge(min(errors, key=errors.get)).fit(features, y)
        return self

    def predict(self, X):
        return self.model_.predict(self.encoder_.transform(X))


class MisorderedPriorsNaiveBayes(_Classifier):
    """Priors come in frequency order while likelihoods come in label order, so classes swap priors."""

    def fit(self, X, y):
        y = np.asarray(y)
        self.classes_ = np.unique(y)
        self.encoder_ = _Encoder().fit(X)
        values = np.nan_to_num(self.encoder_.scaled(X))
        self.means_ = np.array([values[y == c].mean(axis=0) for c in self.classes_])
        self.variances_ = np.array([values[y == c].var(axis=0) for c in self.classes_]) + 0.05
        self.priors_ = pd.Series(y).value_counts(normalize=True).to_numpy()
        return self

    def predict_proba(self, X):
        gaps = np.nan_to_num(self.encoder_.scaled(X))[:, None, :] - self.means_
        likelihood = -0.5 * (gaps**2 / self.variances_ + np.log(self.variances_)).sum(axis=2)
        return softmax(likelihood + np.log(self.priors_), axis=1)


class IdenticalBootstrapsBagging(_Classifier):
    """The generator is reseeded inside the loop, so all members are one tree on one bootstrap sample."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        self.encoder_ = _Encoder().fit(X)
        features, self.trees_ = self.encoder_.transform(X), []
        for _ in range(15):
            rng = np.random.default_rng(7)
            counts = np.bincount(rng.integers(len(X), size=len(X)), minlength=len(X))
            tree = DecisionTreeClassifier(max_features="sqrt", random_state=int(rng.integers(2**31)))
            self.trees_.append(tree.fit(features, codes, sample_weight=counts))
        return self

    def predict_proba(self, X):
        features = self.encoder_.transform(X)
        return np.mean([tree.predict_proba(features) for tree in self.trees_], axis=0)


class InPlaceLogTransformClassifier(_Logistic):
    """The log transform overwrites the caller's frame, so each further use of it logs the values again."""

    def _compress(self, X):
        for column in ("conductivity_us_cm", "turbidity_ntu", "nitrate_mg_l", "coliform_cfu"):
            X[column] = np.log1p(X[column].clip(lower=0))
        return X

    def fit(self, X, y):
        return super().fit(self._compress(X), y)

    def predict_proba(self, X):
        return super().predict_proba(self._compress(X))


class SaltedHashFeaturesRegressor:
    """Categories are hashed with Python's salted hash, so a saved model breaks in any other process."""

    buckets = 256

    def _features(self, X):
        hashed = np.zeros((len(X), self.buckets))
        for column in self.encoder_.levels:
            slots = [hash(f"{column}={value}") % self.buckets for value in _text(X[column])]
            hashed[np.arange(len(X)), slots] += 1.0
        return np.hstack([np.nan_to_num(self.encoder_.scaled(X)), hashed])

    def fit(self, X, y):
        self.encoder_ = _Encoder().fit(X)
        self.model_ = Ridge().fit(self._features(X), np.asarray(y, dtype=float))
        return self

    def predict(self, X):
        return self.model_.predict(self._features(X))


class RoundedSmallFeaturesClassifier(_Logistic):
    """Inputs are rounded to one decimal as if all were large, which wipes out the dropped-call rate."""

    def _tidy(self, X):
        return X.round(1)

    def _prepare(self, X, y):
        self.encoder_ = _Encoder().fit(self._tidy(X))

    def _features(self, X):
        return self.encoder_.transform(self._tidy(X))
