"""Tabular models with one silent bug each."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import xgboost as xgb
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor


class Encoder:
    """Median-fills and standardises numbers and one-hot encodes text, as learnt from the training rows."""

    def fit(self, X):
        self.numeric = [c for c in X.columns if pd.api.types.is_numeric_dtype(X[c])]
        self.levels = {c: sorted(X[c].dropna().unique()) for c in X.columns if c not in self.numeric}
        self.fill = X[self.numeric].astype(float).median().fillna(0.0).to_numpy()
        values = self.numbers(X)
        self.mean = values.mean(axis=0)
        self.scale = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1.0)
        return self

    def numbers(self, X):
        values = X[self.numeric].to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isnan(values), self.fill, values)

    def dummies(self, X):
        blocks = [np.empty((len(X), 0))]
        for column, levels in self.levels.items():
            blocks.append(pd.Index(levels).get_indexer(X[column])[:, None] == np.arange(len(levels)))
        return np.hstack(blocks)

    def transform(self, X):
        return np.hstack([(self.numbers(X) - self.mean) / self.scale, self.dummies(X)])

    def fit_transform(self, X):
        return self.fit(X).transform(X)


class Classifier(ClassifierMixin, BaseEstimator):
    """Base for classifiers that answer with their most probable class."""

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class Regressor(RegressorMixin, BaseEstimator):
    """Base for regressors."""


class BatchCodedBooster(Classifier):
    """Category codes are rebuilt from each batch, so they shift when a batch lacks a level."""

    def _matrix(self, X):
        frame = X[self.columns_].copy()
        for column in self.text_:
            frame[column] = frame[column].astype("category").cat.codes
        return frame.to_numpy(dtype=float)

    def fit(self, X, y):
        self.columns_ = list(X.columns)
        self.text_ = [c for c in X.columns if not pd.api.types.is_numeric_dtype(X[c])]
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.model_ = lgb.LGBMClassifier(
            n_estimators=25, learning_rate=0.2, num_leaves=6, n_jobs=1, verbose=-1
        )
        self.model_.fit(self._matrix(X), codes)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._matrix(X))


class SelfEncodedBranchForest(Classifier):
    """The branch's target encoding includes each training row's own label, so the forest overtrusts it."""

    def _matrix(self, X, rate):
        return np.column_stack([self.encoder_.transform(X), rate])

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = Encoder().fit(X.drop(columns="branch"))
        groups = pd.Series(codes).groupby(X["branch"].to_numpy())
        self.prior_, self.rates_ = codes.mean(), groups.mean()
        rate = groups.transform("mean").fillna(self.prior_)
        self.model_ = RandomForestClassifier(15, min_samples_leaf=4, max_features=0.5, random_state=0)
        self.model_.fit(self._matrix(X, rate), codes)
        return self

    def predict_proba(self, X):
        rate = self.rates_.reindex(X["branch"].to_numpy()).fillna(self.prior_)
        return self.model_.predict_proba(self._matrix(X, rate))


class WarmStartLeftOnForest(Classifier):
    """A second fit keeps all the trees of the first and merely adds a few, since warm_start stays on."""

    def __init__(self):
        self.forest = RandomForestClassifier(warm_start=True, min_samples_leaf=3, random_state=0)

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X)
        grown = len(getattr(self.forest, "estimators_", []))
        self.forest.set_params(n_estimators=max(16, grown + 4))
        self.forest.fit(self.encoder_.transform(X), y)
        self.classes_ = self.forest.classes_
        return self

    def predict_proba(self, X):
        return self.forest.predict_proba(self.encoder_.transform(X))


class AppearanceOrderGrader(Classifier):
    """classes_ is sorted while the probability columns follow the order in which labels first appeared."""

    def fit(self, X, y):
        codes, self.labels_ = pd.factorize(np.asarray(y))
        self.classes_ = np.unique(y)
        self.encoder_ = Encoder().fit(X)
        self.model_ = LogisticRegression(max_iter=300).fit(self.encoder_.transform(X), codes)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))

    def predict(self, X):
        return self.labels_[self.model_.predict(self.encoder_.transform(X))]


class StrandedWeightsLogistic(Classifier):
    """The training rows are sorted by tenure but sample_weight is not, so weights land on other rows."""

    def fit(self, X, y, sample_weight=None):
        weights = np.ones(len(X)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
        order = np.argsort(X["tenure_years"].to_numpy(), kind="stable")
        X, y = X.iloc[order], np.asarray(y)[order]
        self.encoder_ = Encoder().fit(X)
        self.model_ = LogisticRegression(max_iter=300)
        self.model_.fit(self.encoder_.transform(X), y, sample_weight=weights)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))


class UnclearedGradientNet(Classifier):
    """The training loop never clears the gradients, so each step applies the sum of all earlier ones."""

    def fit(self, X, y):
        import torch

        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = Encoder().fit(X)
        inputs = torch.tensor(self.encoder_.transform(X))
        target = torch.tensor(codes)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            self.net_ = torch.nn.Sequential(
                torch.nn.Linear(inputs.shape[1], 16), torch.nn.Tanh(), torch.nn.Linear(16, len(self.classes_))
            ).double()
        optimiser = torch.optim.Adam(self.net_.parameters(), lr=0.04)
        for _ in range(30):
            loss = torch.nn.functional.cross_entropy(self.net_(inputs), target)
            loss.backward()
            optimiser.step()
        self.net_.eval()
        return self

    def predict_proba(self, X):
        import torch

        with torch.no_grad():
            return self.net_(torch.tensor(self.encoder_.transform(X))).softmax(dim=1).numpy()


class OversampleThenTuneNeighbours(Classifier):
    """Minority rows are duplicated before cross-validation, so their copies make the search pick k=1."""

    @staticmethod
    def _balance(Z, y):
        rng = np.random.default_rng(0)
        labels, counts = np.unique(y, return_counts=True)
        extra = [
            rng.choice(np.flatnonzero(y == c), counts.max() - n) for c, n in zip(labels, counts, strict=True)
        ]
        rows = np.concatenate([np.arange(len(y)), *extra])
        return Z[rows], y[rows]

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = Encoder().fit(X)
        Z, codes = self._balance(self.encoder_.transform(X), codes)
        scores = {1: 0.0, 25: 0.0}
        for train, valid in KFold(4, shuffle=True, random_state=0).split(Z):
            fold = Z[train], codes[train]
            for k in scores:
                model = KNeighborsClassifier(min(k, len(train)), algorithm="brute").fit(*fold)
                scores[k] += np.mean(model.predict(Z[valid]) == codes[valid])
        self.k_ = max(scores, key=scores.get)
        self.model_ = KNeighborsClassifier(self.k_).fit(Z, codes)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))


class MarginAsProbabilityBooster(Classifier):
    """predict holds the raw log-odds against 0.5 as if they were probabilities, and so misses lapses."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = Encoder().fit(X.drop(columns="branch"))
        params = {"objective": "binary:logistic", "max_depth": 3, "eta": 0.2, "nthread": 1}
        self.booster_ = xgb.train(params, xgb.DMatrix(self.encoder_.transform(X), codes, nthread=1), 25)
        return self

    def _score(self, X):
        return self.booster_.inplace_predict(self.encoder_.transform(X), predict_type="margin").astype(float)

    def predict_proba(self, X):
        p = expit(self._score(X))
        return np.column_stack([1 - p, p])

    def predict(self, X):
        return self.classes_[(self._score(X) > 0.5).astype(int)]


class WrongAxisShiftSoftmax(Classifier):
    """The overflow guard at prediction subtracts each class's maximum over rows, not each row's maximum."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = Encoder().fit(X)
        Z, target = self.encoder_.transform(X), np.eye(len(self.classes_))[codes]
        self.coef_ = np.zeros((Z.shape[1], target.shape[1]))
        self.bias_ = np.zeros(target.shape[1])
        for _ in range(200):
            error = softmax(Z @ self.coef_ + self.bias_, axis=1) - target
            self.coef_ -= 0.8 * (Z.T @ error + self.coef_) / len(Z)
            self.bias_ -= 0.8 * error.mean(axis=0)
        return self

    def predict_proba(self, X):
        logits = self.encoder_.transform(X) @ self.coef_ + self.bias_
        odds = np.exp(logits - logits.max(axis=0, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


class IndexKeyedFeatureCache(Classifier):
    """Features are cached by the frame's index, so a new batch with the same index gets old answers."""

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X)
        self.model_ = LogisticRegression(max_iter=300).fit(self.encoder_.transform(X), y)
        self.classes_ = self.model_.classes_
        self.cache_ = {}
        return self

    def predict_proba(self, X):
        key = tuple(X.index)
        if key not in self.cache_:
            if len(self.cache_) >= 8:
                self.cache_.pop(next(iter(self.cache_)))
            self.cache_[key] = self.encoder_.transform(X)
        return self.model_.predict_proba(self.cache_[key])


class ThresholdLostOnSave(Classifier):
    """The learnt decision threshold is left out of the saved state, so a reloaded model falls back to 0.5."""

    threshold_ = 0.5

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = Encoder().fit(X)
        self.model_ = LogisticRegression(max_iter=300).fit(self.encoder_.transform(X), codes)
        self.threshold_ = codes.mean()
        return self

    def __getstate__(self):
        return {k: v for k, v in vars(self).items() if k in ("classes_", "encoder_", "model_")}

    def predict_proba(self, X):
        return self.model_.predict_proba(self.encoder_.transform(X))

    def predict(self, X):
        return self.classes_[(self.predict_proba(X)[:, 1] >= self.threshold_).astype(int)]


class UnloggedPriorDiscriminant(Classifier):
    """The class prior is added to the log-likelihood without its logarithm, so rare grades are overcalled."""

    def fit(self, X, y):
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        self.encoder_ = Encoder().fit(X)
        Z = self.encoder_.transform(X)
        means = np.array([Z[codes == k].mean(axis=0) for k in range(len(counts))])
        covariance = np.cov((Z - means[codes]).T) + 0.02 * np.eye(Z.shape[1])
        self.coef_ = np.linalg.solve(covariance, means.T)
        self.bias_ = -0.5 * (means * self.coef_.T).sum(axis=1) + counts / counts.sum()
        return self

    def predict_proba(self, X):
        return softmax(self.encoder_.transform(X) @ self.coef_ + self.bias_, axis=1)


class PositionalColumnsTrees(Classifier):
    """Numeric columns are read by position, so a frame with its columns in another order is misread."""

    def _matrix(self, X):
        numbers = X.drop(columns=list(self.encoder_.levels)).to_numpy(dtype=float)
        numbers = np.where(np.isnan(numbers), self.encoder_.fill, numbers)
        return np.hstack([numbers, self.encoder_.dummies(X)])

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X)
        self.model_ = ExtraTreesClassifier(18, min_samples_leaf=3, max_features=0.6, random_state=0)
        self.classes_ = self.model_.fit(self._matrix(X), y).classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._matrix(X))


class ZeroFilledAtServing(Classifier):
    """Training fills gaps with the median but serving fills them with zero, a far-off credit score."""

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X)
        self.model_ = LogisticRegression(max_iter=300).fit(self.encoder_.transform(X), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        request = X.fillna(dict.fromkeys(self.encoder_.numeric, 0.0))
        return self.model_.predict_proba(self.encoder_.transform(request))


class ReseededBagging(Classifier):
    """The generator is reseeded inside the loop, so every tree in the bag is the same tree."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = Encoder().fit(X)
        Z = self.encoder_.transform(X)
        self.trees_ = []
        for _member in range(15):
            rng = np.random.default_rng(42)
            draws = np.bincount(rng.integers(len(Z), size=len(Z)), minlength=len(Z))
            tree = DecisionTreeClassifier(min_samples_leaf=3, random_state=int(rng.integers(10**6)))
            self.trees_.append(tree.fit(Z, codes, sample_weight=draws))
        return self

    def predict_proba(self, X):
        Z = self.encoder_.transform(X)
        return np.mean([tree.predict_proba(Z) for tree in self.trees_], axis=0)


class ForgottenColumnPipeline(Classifier):
    """A slice that once removed an ID column now drops the first two real inputs, nitrogen among them."""

    def fit(self, X, y):
        features = list(X.columns)[2:]
        numeric = [c for c in features if pd.api.types.is_numeric_dtype(X[c])]
        text = [c for c in features if c not in numeric]
        columns = ColumnTransformer(
            [
                ("numbers", make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numeric),
                ("text", OneHotEncoder(handle_unknown="ignore", sparse_output=False), text),
            ]
        )
        self.pipeline_ = make_pipeline(columns, LogisticRegression(max_iter=300)).fit(X, y)
        self.classes_ = self.pipeline_.classes_
        return self

    def predict_proba(self, X):
        return self.pipeline_.predict_proba(X)


class InSampleStacker(Classifier):
    """The blender learns from the base models' training-set outputs, so it trusts the overfitted tree."""

    @staticmethod
    def _bases(Z, y):
        return [DecisionTreeClassifier(random_state=0).fit(Z, y), LogisticRegression(max_iter=300).fit(Z, y)]

    @staticmethod
    def _outputs(bases, Z):
        return np.hstack([base.predict_proba(Z) for base in bases])

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = Encoder().fit(X)
        Z = self.encoder_.transform(X)
        self.bases_ = self._bases(Z, codes)
        outputs = self._outputs(self.bases_, Z)
        self.blender_ = LogisticRegression(max_iter=300).fit(outputs, codes)
        return self

    def predict_proba(self, X):
        return self.blender_.predict_proba(self._outputs(self.bases_, self.encoder_.transform(X)))


class GroupedOrderDepotRidge(Regressor):
    """Per-depot predictions are joined in depot order and never put back in the order of the rows."""

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X)
        Z, y = self.encoder_.transform(X), np.asarray(y, dtype=float)
        self.pooled_ = Ridge().fit(Z, y)
        groups = X.groupby("depot").indices
        self.local_ = {d: Ridge().fit(Z[rows], y[rows]) for d, rows in groups.items() if len(rows) >= 40}
        return self

    def predict(self, X):
        Z = self.encoder_.transform(X)
        groups = X.groupby("depot", dropna=False).indices
        parts = [self.local_.get(depot, self.pooled_).predict(Z[rows]) for depot, rows in groups.items()]
        return np.concatenate(parts)


class InPlaceTonnesRidge(Regressor):
    """Kilograms become tonnes in the caller's own frame, so each reuse of the frame shrinks them again."""

    @staticmethod
    def _features(X):
        X["load_kg"] = X["load_kg"] / 1000.0
        return X.assign(tonne_km=X["load_kg"] * X["distance_km"])

    def fit(self, X, y):
        self.encoder_ = Encoder()
        self.model_ = Ridge().fit(self.encoder_.fit_transform(self._features(X)), y)
        return self

    def predict(self, X):
        return self.model_.predict(self.encoder_.transform(self._features(X)))


class SkippedFirstStageBoosting(Regressor):
    """Prediction starts at stage 1 as if stage 0 were the constant, so the strongest tree is left out."""

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X)
        Z, y = self.encoder_.transform(X), np.asarray(y, dtype=float)
        self.base_, self.rate_, self.stages_ = y.mean(), 0.3, []
        residual = y - self.base_
        for stage in range(22):
            tree = DecisionTreeRegressor(max_depth=3, min_samples_leaf=4, random_state=stage).fit(Z, residual)
            residual = residual - self.rate_ * tree.predict(Z)
            self.stages_.append(tree)
        return self

    def predict(self, X):
        Z = self.encoder_.transform(X)
        total = np.full(len(Z), self.base_)
        for stage in range(1, len(self.stages_)):
            total += self.rate_ * self.stages_[stage].predict(Z)
        return total


class MisalignedTargetRidge(Regressor):
    """The target gets a fresh index and is then aligned to the frame's, so shuffled rows get wrong labels."""

    def fit(self, X, y):
        frame = X.copy()
        frame["target"] = pd.Series(np.asarray(y, dtype=float))
        frame = frame.dropna(subset="target")
        target = frame.pop("target")
        self.encoder_ = Encoder().fit(frame)
        self.model_ = Ridge().fit(self.encoder_.transform(frame), target)
        return self

    def predict(self, X):
        return self.model_.predict(self.encoder_.transform(X))


class WorstAlphaSearch(Regressor):
    """The search takes the minimum of a negated error, and so picks the worst penalty on the grid."""

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X)
        Z, y = self.encoder_.transform(X), np.asarray(y, dtype=float)
        folds = KFold(3, shuffle=True, random_state=0)
        errors = {
            alpha: cross_val_score(Ridge(alpha), Z, y, cv=folds, scoring="neg_mean_squared_error").mean()
            for alpha in (1.0, 10.0, 100.0)
        }
        self.alpha_ = min(errors, key=errors.get)
        self.model_ = Ridge(self.alpha_).fit(Z, y)
        return self

    def predict(self, X):
        return self.model_.predict(self.encoder_.transform(X))


class SharedTargetScalerRidge(Regressor):
    """All instances share one target scaler, so fitting a second model moves the first one's answers."""

    def __init__(self):
        self.target_scaler = self.DEFAULT_SCALER

    DEFAULT_SCALER = StandardScaler()

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X)
        target = self.target_scaler.fit_transform(np.asarray(y, dtype=float).reshape(-1, 1)).ravel()
        self.model_ = Ridge().fit(self.encoder_.transform(X), target)
        return self

    def predict(self, X):
        scaled = self.model_.predict(self.encoder_.transform(X))
        return self.target_scaler.inverse_transform(scaled.reshape(-1, 1)).ravel()


class UnseenWeatherAsSnow(Regressor):
    """An unknown or missing weather gets code -1, which indexes the last effect, snow, instead of none."""

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X.drop(columns="weather"))
        codes, levels = pd.factorize(X["weather"], sort=True)
        self.levels_ = pd.Index(levels)
        Z, flags = self.encoder_.transform(X), codes[:, None] == np.arange(len(levels))
        model = Ridge().fit(np.hstack([Z, flags]), y)
        self.coef_, effects = np.split(model.coef_, [Z.shape[1]])
        typical = flags.mean(axis=0) @ effects
        self.effects_, self.bias_ = effects - typical, model.intercept_ + typical
        return self

    def predict(self, X):
        codes = self.levels_.get_indexer(X["weather"])
        return self.encoder_.transform(X) @ self.coef_ + self.bias_ + self.effects_[codes]


class DroppedTailChunkRidge(Regressor):
    """Scoring runs over whole chunks only, so the last rows of a longer batch keep the fallback mean."""

    CHUNK = 64

    def fit(self, X, y):
        self.encoder_ = Encoder().fit(X)
        self.model_ = Ridge().fit(self.encoder_.transform(X), y)
        self.fallback_ = float(np.mean(y))
        return self

    def predict(self, X):
        answers = np.full(len(X), self.fallback_)
        for chunk in range(max(1, len(X) // self.CHUNK)):
            rows = slice(chunk * self.CHUNK, (chunk + 1) * self.CHUNK)
            answers[rows] = self.model_.predict(self.encoder_.transform(X.iloc[rows]))
        return answers
