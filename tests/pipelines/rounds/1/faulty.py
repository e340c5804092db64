"""Tabular models that each hold one silent bug."""

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy.special import expit, softmax
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBClassifier

LOAN_NUM = [
    "annual_income",
    "loan_amount",
    "credit_score",
    "debt_to_income",
    "years_employed",
    "late_payments",
]
LOAN_CAT = ["purpose", "housing"]
PUMP_NUM = [
    "speed_rpm",
    "vibration_mm_s",
    "bearing_temp_c",
    "inlet_pressure_kpa",
    "flow_loss_ratio",
    "service_hours",
]
PUMP_CAT = ["fluid", "site"]
RENT_NUM = ["area_sqft", "rooms", "year_built", "floor", "km_to_station"]
RENT_CAT = ["district", "furnishing"]


def _prep(numeric, categorical):
    numbers = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    levels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return ColumnTransformer([("num", numbers, numeric), ("cat", levels, categorical)])


def _logit():
    return LogisticRegression(max_iter=500)


class _MostProbable:
    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class LoanBatchMedianFill(_MostProbable):
    """Gaps are filled with the medians of the batch being scored instead of the training medians."""

    def _fill(self, X):
        return X.fillna(X[LOAN_NUM].median()).fillna(self.medians_)

    def fit(self, X, y):
        self.medians_ = X[LOAN_NUM].median()
        self.model_ = make_pipeline(_prep(LOAN_NUM, LOAN_CAT), _logit()).fit(self._fill(X), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._fill(X))


class LoanServingZeroFill(_MostProbable):
    """The booster is trained with native NaNs, but the serving path replaces them with zero."""

    def fit(self, X, y):
        self.encoder_ = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(X[LOAN_CAT])
        self.classes_, codes = np.unique(y, return_inverse=True)
        matrix = np.hstack([X[LOAN_NUM].to_numpy(float), self.encoder_.transform(X[LOAN_CAT])])
        self.model_ = XGBClassifier(n_estimators=40, max_depth=3, learning_rate=0.15, n_jobs=1)
        self.model_.fit(matrix, codes)
        return self

    def predict_proba(self, X):
        matrix = np.hstack([X[LOAN_NUM].fillna(0).to_numpy(float), self.encoder_.transform(X[LOAN_CAT])])
        return self.model_.predict_proba(matrix)


class LoanLowercasedOnlyInTraining(_MostProbable):
    """Text is normalised in fit only, so every category is unknown and ignored at prediction time."""

    @staticmethod
    def _tidy(X):
        return X.assign(**{name: X[name].str.strip().str.lower() for name in LOAN_CAT})

    def fit(self, X, y):
        self.model_ = make_pipeline(_prep(LOAN_NUM, LOAN_CAT), _logit()).fit(self._tidy(X), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(X)


class LoanPriorCorrectionInverted(_MostProbable):
    """After undersampling the majority class, the prior correction is applied in the wrong direction."""

    def fit(self, X, y):
        y = np.asarray(y)
        self.classes_, counts = np.unique(y, return_counts=True)
        rng = np.random.default_rng(0)
        rows = np.concatenate(
            [rng.permutation(np.flatnonzero(y == c))[: counts.min()] for c in self.classes_]
        )
        self.kept_share_ = counts.min() / counts
        self.model_ = make_pipeline(_prep(LOAN_NUM, LOAN_CAT), _logit()).fit(X.iloc[rows], y[rows])
        return self

    def predict_proba(self, X):
        adjusted = self.model_.predict_proba(X) * self.kept_share_
        return adjusted / adjusted.sum(axis=1, keepdims=True)


class LoanOversampledBeforeTuning(_MostProbable):
    """Minority rows are duplicated before cross-validation, so tuning rewards trees that memorise."""

    @staticmethod
    def _balance(rows, y):
        rng = np.random.default_rng(0)
        groups = [rows[y[rows] == c] for c in np.unique(y)]
        size = max(map(len, groups))
        return np.concatenate([rows] + [rng.choice(g, size - len(g)) for g in groups])

    def fit(self, X, y):
        y = np.asarray(y)
        self.prep_ = _prep(LOAN_NUM, LOAN_CAT)
        Z = self.prep_.fit_transform(X)
        rows = self._balance(np.arange(len(y)), y)
        splitter = StratifiedKFold(4, shuffle=True, random_state=0)
        folds = [(rows[a], rows[b]) for a, b in splitter.split(rows, y[rows])]
        trees = [DecisionTreeClassifier(min_samples_leaf=m, random_state=0) for m in (1, 15, 40)]
        scores = [cross_val_score(t, Z, y, cv=folds, scoring="balanced_accuracy").mean() for t in trees]
        self.model_ = trees[int(np.argmax(scores))].fit(Z[rows], y[rows])
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_.transform(X))


class LoanSigmoidAppliedTwice:
    """The booster's output is taken for a margin and squashed again, so default risk is never below 0.5."""

    def fit(self, X, y):
        self.prep_ = _prep(LOAN_NUM, LOAN_CAT)
        self.model_ = LGBMClassifier(n_estimators=40, num_leaves=6, n_jobs=1, verbose=-1, random_state=0)
        self.model_.fit(self.prep_.fit_transform(X), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        risk = expit(self.model_.booster_.predict(self.prep_.transform(X)))
        return np.column_stack([1 - risk, risk])

    def predict(self, X):
        return self.classes_[self._flags(X)]

    def _flags(self, X):
        return (self.model_.booster_.predict(self.prep_.transform(X), raw_score=True) > 0).astype(int)


class LoanWeightsNotShuffled(_MostProbable):
    """Rows and labels are reshuffled every epoch, but the sample weights stay in their original order."""

    def fit(self, X, y, sample_weight=None):
        self.prep_ = _prep(LOAN_NUM, LOAN_CAT)
        Z = self.prep_.fit_transform(X)
        self.classes_, target = np.unique(y, return_inverse=True)
        weight = np.ones(len(Z)) if sample_weight is None else np.asarray(sample_weight, float)
        weight = weight / weight.mean()
        self.coef_, self.intercept_ = np.zeros(Z.shape[1]), 0.0
        rng = np.random.default_rng(0)
        for epoch in range(60):
            order = rng.permutation(len(Z))
            Z, target = Z[order], target[order]
            rate = 0.5 / (1 + 0.1 * epoch)
            for start in range(0, len(Z), 32):
                part = slice(start, start + 32)
                error = weight[part] * (expit(Z[part] @ self.coef_ + self.intercept_) - target[part])
                self.coef_ -= rate * (Z[part].T @ error / 32 + 0.002 * self.coef_)
                self.intercept_ -= rate * error.sum() / 32
        return self

    def predict_proba(self, X):
        risk = expit(self.prep_.transform(X) @ self.coef_ + self.intercept_)
        return np.column_stack([1 - risk, risk])


class LoanSaltedFeatureHashing(_MostProbable):
    """Categories are bucketed with the built-in hash(), so a saved model changes in another process."""

    def _features(self, X):
        buckets = np.zeros((len(X), 64))
        for name in LOAN_CAT:
            for row, value in enumerate(X[name]):
                buckets[row, hash(f"{name}={value}") % 64] += 1
        return np.hstack([self.prep_.transform(X), buckets])

    def fit(self, X, y):
        self.prep_ = _prep(LOAN_NUM, []).fit(X)
        self.model_ = _logit().fit(self._features(X), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._features(X))


class LoanStackedOnInSampleScores(_MostProbable):
    """The stacker learns from in-sample base scores, so it trusts the base model that overfits most."""

    def _scores(self, Z):
        return np.column_stack([m.predict_proba(Z)[:, 1] for m in self.bases_])

    def fit(self, X, y):
        self.prep_ = _prep(LOAN_NUM, LOAN_CAT)
        Z = self.prep_.fit_transform(X)
        self.bases_ = [_logit().fit(Z, y), DecisionTreeClassifier(random_state=0).fit(Z, y)]
        self.stacker_ = _logit().fit(self._scores(Z), y)
        self.classes_ = self.stacker_.classes_
        return self

    def predict_proba(self, X):
        return self.stacker_.predict_proba(self._scores(self.prep_.transform(X)))


class PumpCategoryCodesPerCall(_MostProbable):
    """Category codes are rebuilt on each call, so they shift when a batch lacks one of the levels."""

    def _features(self, X):
        codes = [pd.Categorical(X[name]).codes for name in PUMP_CAT]
        return np.column_stack([X[PUMP_NUM].to_numpy(float), *codes])

    def fit(self, X, y):
        self.model_ = RandomForestClassifier(25, min_samples_leaf=2, random_state=0)
        self.model_.fit(self._features(X), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._features(X))


class PumpClassesInOrderOfAppearance:
    """classes_ lists labels by first appearance while the probability columns are in sorted order."""

    def fit(self, X, y):
        self.classes_ = pd.unique(np.asarray(y))
        self.model_ = make_pipeline(_prep(PUMP_NUM, PUMP_CAT), _logit()).fit(X, y)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(X)

    def predict(self, X):
        return self.model_.predict(X)


class PumpCheckpointNotCopied(_MostProbable):
    """Early stopping keeps references to the live weights, so the overfitted last epoch is restored."""

    @staticmethod
    def _forward(Z, weights):
        hidden = np.maximum(Z @ weights[0] + weights[1], 0)
        return hidden, softmax(hidden @ weights[2] + weights[3], axis=1)

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        train, valid = train_test_split(np.arange(len(X)), test_size=0.25, random_state=0)
        self.prep_ = _prep(PUMP_NUM, PUMP_CAT).fit(X.iloc[train])
        Z, k = self.prep_.transform(X), len(self.classes_)
        inputs, onehot = Z[train], np.eye(k)[codes[train]]
        rng = np.random.default_rng(0)
        weights = [
            rng.normal(0, 0.2, (Z.shape[1], 24)),
            np.zeros(24),
            rng.normal(0, 0.2, (24, k)),
            np.zeros(k),
        ]
        velocity = [np.zeros_like(w) for w in weights]
        best_loss, best = np.inf, None
        for _ in range(200):
            hidden, proba = self._forward(inputs, weights)
            outer = (proba - onehot) / len(train)
            inner = outer @ weights[2].T * (hidden > 0)
            grads = [inputs.T @ inner, inner.sum(axis=0), hidden.T @ outer, outer.sum(axis=0)]
            for w, v, g in zip(weights, velocity, grads, strict=True):
                v[:] = 0.9 * v - 0.3 * g
                w += v
            held_out = self._forward(Z[valid], weights)[1][np.arange(len(valid)), codes[valid]]
            loss = -np.log(held_out + 1e-12).mean()
            if loss < best_loss:
                best_loss, best = loss, list(weights)
        self.weights_ = best
        return self

    def predict_proba(self, X):
        return self._forward(self.prep_.transform(X), self.weights_)[1]


class PumpLastChunkSkipped:
    """Large batches are scored in whole chunks only, and the leftover rows keep the first class."""

    chunk_rows = 256

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.model_ = make_pipeline(_prep(PUMP_NUM, PUMP_CAT), _logit()).fit(X, codes)
        return self

    def predict(self, X):
        codes = np.zeros(len(X), dtype=int)
        for i in range(max(1, len(X) // self.chunk_rows)):
            part = slice(i * self.chunk_rows, (i + 1) * self.chunk_rows)
            codes[part] = self.model_.predict(X.iloc[part])
        return self.classes_[codes]


class PumpNaiveBayesNanArgmax:
    """One missing reading turns all class scores into NaN, and argmax then picks the first class."""

    def fit(self, X, y):
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        groups = X[PUMP_NUM].astype(float).groupby(codes)
        self.mean_ = groups.mean().to_numpy()
        self.var_ = groups.var(ddof=0).to_numpy() + 1e-3 * X[PUMP_NUM].var().to_numpy()
        self.log_prior_ = np.log(counts / counts.sum())
        return self

    def predict(self, X):
        values = X[PUMP_NUM].to_numpy(float)[:, None, :]
        terms = -0.5 * (np.log(2 * np.pi * self.var_) + (values - self.mean_) ** 2 / self.var_)
        return self.classes_[(np.sum(terms, axis=2) + self.log_prior_).argmax(axis=1)]


class PumpSearchPicksWorstScore(_MostProbable):
    """The search minimises neg_log_loss as if it were a loss, and so selects the worst penalty."""

    def fit(self, X, y):
        self.prep_ = _prep(PUMP_NUM, PUMP_CAT)
        Z = self.prep_.fit_transform(X)
        options = [LogisticRegression(C=c, max_iter=300) for c in (0.01, 0.1, 1.0)]
        losses = [cross_val_score(m, Z, y, cv=3, scoring="neg_log_loss").mean() for m in options]
        self.model_ = options[int(np.argmin(losses))].fit(Z, y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.prep_.transform(X))


class PumpSharedDefaultEstimator(_MostProbable):
    """All instances share one default estimator, so fitting a second model overwrites the first."""

    default_estimator = LogisticRegression(max_iter=500)

    def __init__(self):
        self.estimator = self.default_estimator

    def fit(self, X, y):
        self.prep_ = _prep(PUMP_NUM, [])
        self.estimator.fit(self.prep_.fit_transform(X), y)
        self.classes_ = self.estimator.classes_
        return self

    def predict_proba(self, X):
        return self.estimator.predict_proba(self.prep_.transform(X))


class PumpColumnsByPosition(_MostProbable):
    """Sensor columns are read in the frame's own order, so a reordered frame swaps the features."""

    def _readings(self, X):
        return X.loc[:, X.columns.isin(PUMP_NUM)].to_numpy(float)

    def fit(self, X, y):
        self.model_ = make_pipeline(SimpleImputer(), StandardScaler(), KNeighborsClassifier(11))
        self.model_.fit(self._readings(X), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._readings(X))


class RentBoostingUsesFinalRate:
    """Each tree is fitted with a decaying learning rate, but predict weights all by the final rate."""

    def fit(self, X, y):
        y = np.asarray(y, float)
        self.prep_ = _prep(RENT_NUM, RENT_CAT)
        Z = self.prep_.fit_transform(X)
        self.base_, self.rate_, self.trees_ = y.mean(), 0.3, []
        fitted = np.full(len(y), self.base_)
        for _ in range(40):
            self.rate_ *= 0.98
            tree = DecisionTreeRegressor(max_depth=3, random_state=0).fit(Z, y - fitted)
            fitted += self.rate_ * tree.predict(Z)
            self.trees_.append(tree)
        return self

    def predict(self, X):
        Z = self.prep_.transform(X)
        return self.base_ + sum(self.rate_ * tree.predict(Z) for tree in self.trees_)


class RentRefitKeepsOldTrees:
    """The list of bagged trees is never cleared, so a retrained model still averages in the old ones."""

    def __init__(self):
        self.members = []

    def fit(self, X, y):
        y = np.asarray(y, float)
        prep = _prep(RENT_NUM, RENT_CAT)
        Z = prep.fit_transform(X)
        rng = np.random.default_rng(0)
        for seed in range(15):
            rows = rng.integers(len(y), size=len(y))
            tree = DecisionTreeRegressor(min_samples_leaf=2, random_state=seed)
            self.members.append((prep, tree.fit(Z[rows], y[rows])))
        return self

    def predict(self, X):
        inputs = {prep: prep.transform(X) for prep in {prep for prep, _ in self.members}}
        return np.mean([tree.predict(inputs[prep]) for prep, tree in self.members], axis=0)


class RentConvertsUnitsInPlace:
    """Square feet are converted inside the caller's frame, so each further use shrinks the flats again."""

    @staticmethod
    def _to_metric(X):
        X["area_sqft"] = X["area_sqft"] * 0.092903
        return X

    def fit(self, X, y):
        self.model_ = make_pipeline(_prep(RENT_NUM, RENT_CAT), Ridge()).fit(self._to_metric(X), y)
        return self

    def predict(self, X):
        return self.model_.predict(self._to_metric(X))


class RentDropoutLeftOn:
    """The network is never switched to eval mode, so dropout adds noise to every prediction."""

    def fit(self, X, y):
        import torch

        y = np.asarray(y, float)
        self.prep_ = _prep(RENT_NUM, RENT_CAT)
        Z = torch.tensor(self.prep_.fit_transform(X), dtype=torch.float32)
        self.center_, self.spread_ = y.mean(), y.std() or 1.0
        target = torch.tensor((y - self.center_) / self.spread_, dtype=torch.float32)
        nn = torch.nn
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            self.net_ = nn.Sequential(
                nn.Linear(Z.shape[1], 32), nn.ReLU(), nn.Dropout(0.25), nn.Linear(32, 1)
            )
            for _ in range(80):
                self.net_.zero_grad()
                nn.functional.mse_loss(self.net_(Z).squeeze(1), target).backward()
                with torch.no_grad():
                    for parameter in self.net_.parameters():
                        parameter -= 0.12 * parameter.grad
        return self

    def predict(self, X):
        import torch

        with torch.no_grad():
            out = self.net_(torch.tensor(self.prep_.transform(X), dtype=torch.float32))
        return out.squeeze(1).numpy().astype(float) * self.spread_ + self.center_


class RentResultsSortedByIndex:
    """Per-district predictions are put back with sort_index, which is wrong for a shuffled index."""

    def fit(self, X, y):
        y = np.asarray(y, float)
        self.prep_ = _prep(RENT_NUM, ["furnishing"])
        Z = self.prep_.fit_transform(X)
        self.fallback_ = Ridge().fit(Z, y)
        self.models_ = {
            key: Ridge().fit(Z[rows], y[rows]) for key, rows in X.groupby("district").indices.items()
        }
        return self

    def predict(self, X):
        parts = []
        for key, group in X.groupby("district", dropna=False):
            model = self.models_.get(key, self.fallback_)
            parts.append(pd.Series(model.predict(self.prep_.transform(group)), index=group.index))
        return pd.concat(parts).sort_index().to_numpy()


class RentTargetEncodingLeak:
    """Each training row's own rent goes into its building's mean, which the booster then leans on."""

    def _features(self, X):
        building = X["building"].map(self.means_).astype(float).fillna(self.overall_)
        return np.column_stack([self.prep_.transform(X), building])

    def fit(self, X, y):
        y = np.asarray(y, float)
        self.prep_ = _prep(RENT_NUM, RENT_CAT).fit(X)
        self.overall_ = y.mean()
        self.means_ = pd.Series(y).groupby(X["building"].to_numpy()).mean()
        self.model_ = LGBMRegressor(n_estimators=60, num_leaves=8, min_child_samples=8, n_jobs=1, verbose=-1)
        self.model_.fit(self._features(X), y)
        return self

    def predict(self, X):
        return self.model_.booster_.predict(self._features(X))


class RentCacheKeyTooCoarse:
    """Quotes are cached by building and room count, so another flat there gets the earlier flat's quote."""

    def fit(self, X, y):
        self.model_ = make_pipeline(_prep(RENT_NUM, RENT_CAT), Ridge()).fit(X, y)
        self.cache_ = {}
        return self

    def predict(self, X):
        keys = list(X[["building", "rooms"]].itertuples(index=False, name=None))
        new = [row for row, key in enumerate(keys) if key not in self.cache_]
        if new:
            for row, quote in zip(new, self.model_.predict(X.iloc[new]), strict=True):
                self.cache_.setdefault(keys[row], quote)
        return np.array([self.cache_[key] for key in keys])


class RentSavedWithRoundedCoefficients:
    """Saving rounds raw-unit coefficients to three decimals, so a reloaded model gives different rents."""

    def _features(self, X):
        numbers = X[RENT_NUM].fillna(self.medians_).to_numpy(float)
        return np.hstack([numbers, self.encoder_.transform(X[RENT_CAT])])

    def fit(self, X, y):
        self.medians_ = X[RENT_NUM].median()
        self.encoder_ = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(X[RENT_CAT])
        model = Ridge(alpha=0.1).fit(self._features(X), np.log(np.asarray(y, float)))
        self.coef_, self.intercept_ = model.coef_, model.intercept_
        return self

    def predict(self, X):
        return np.exp(self._features(X) @ self.coef_ + self.intercept_)

    def __getstate__(self):
        state = dict(self.__dict__)
        if "coef_" in state:
            state["coef_"] = [float(f"{value:.3f}") for value in self.coef_]
        return state
