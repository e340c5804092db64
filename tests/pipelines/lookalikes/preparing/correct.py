"""Correct tabular models, each a near neighbour of a well-known fault."""

import warnings

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax
from scipy.stats import rankdata
from sklearn.covariance import ledoit_wolf
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.feature_selection import f_regression
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    Ridge,
    RidgeCV,
    SGDClassifier,
)
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler


def _floats(X, columns):
    return X[columns].to_numpy(dtype=float, na_value=np.nan, copy=True)


def _text(column):
    return np.array(["<missing>" if pd.isna(v) else str(v) for v in column], dtype=object)


def _weights(sample_weight, n):
    w = np.ones(n) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    return w / w.mean()


def _logistic(C=1.0):
    return LogisticRegression(C=C, max_iter=500)


def _ridge():
    return RidgeCV(alphas=np.logspace(-2, 3, 11))


class _Encoder:
    """Median-filled standard scores, then one-hot text with rare and new levels pooled."""

    def __init__(self, X, min_count=4):
        self.numeric = [c for c in X if pd.api.types.is_numeric_dtype(X[c])]
        self.text = [c for c in X if c not in self.numeric]
        self.median = pd.DataFrame(_floats(X, self.numeric)).median().fillna(0.0).to_numpy()
        filled = self.filled(X)
        self.mean, spread = filled.mean(axis=0), filled.std(axis=0)
        self.scale = np.where(spread > 1e-12, spread, 1.0)
        self.levels = {}
        for c in self.text:
            levels, counts = np.unique(_text(X[c]), return_counts=True)
            self.levels[c] = levels[counts >= min_count]

    def filled(self, X):
        values = _floats(X, self.numeric)
        return np.where(np.isnan(values), self.median, values)

    def numbers(self, X):
        return (self.filled(X) - self.mean) / self.scale

    def dummies(self, X, other=False):
        blocks = [np.empty((len(X), 0))]
        for c in self.text:
            hits = _text(X[c])[:, None] == self.levels[c]
            blocks.append(np.column_stack([hits, ~hits.any(axis=1)]) if other else hits)
        return np.hstack(blocks)

    def __call__(self, X):
        return np.hstack([self.numbers(X), self.dummies(X)])


class _Classifier:
    def _start(self, X, y):
        self.encode_ = _Encoder(X)
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        return self.encode_(X), codes

    def _features(self, X):
        return self.encode_(X)

    def predict_proba(self, X):
        return self.model_.predict_proba(self._features(X))

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class _Regressor:
    def _start(self, X, y):
        self.encode_ = _Encoder(X)
        return self.encode_(X), np.asarray(y, dtype=float)

    def _features(self, X):
        return self.encode_(X)

    def predict(self, X):
        return self.model_.predict(self._features(X))


class FallbackFlags(_Classifier):
    """Raw gaps are flagged first, and the later flags rightly mark only what group medians left unfilled."""

    def fit(self, X, y):
        _, codes = self._start(X, y)
        enc = self.encode_
        self.key_ = next((c for c in enc.text if len(enc.levels[c]) > 1), None)
        self.medians_ = pd.DataFrame(_floats(X, enc.numeric)).groupby(self._groups(X)).median()
        self.model_ = _logistic().fit(self._features(X), codes)
        return self

    def _groups(self, X):
        return np.zeros(len(X)) if self.key_ is None else _text(X[self.key_])

    def _features(self, X):
        enc = self.encode_
        values = _floats(X, enc.numeric)
        was_missing = np.isnan(values)
        values = np.where(was_missing, self.medians_.reindex(self._groups(X)).to_numpy(), values)
        still_missing = np.isnan(values)
        values = (np.where(still_missing, enc.median, values) - enc.mean) / enc.scale
        return np.hstack([values, was_missing, still_missing, enc.dummies(X)])


class SupportedFlags(_Classifier):
    """Flags come from raw cells and stay zero where under 20 training gaps could not support an effect."""

    def fit(self, X, y):
        _, codes = self._start(X, y)
        self.supported_ = X[self.encode_.numeric].isna().sum().to_numpy() >= 20
        self.model_ = _logistic().fit(self._features(X), codes)
        return self

    def _features(self, X):
        enc = self.encode_
        flags = X[enc.numeric].isna().to_numpy() & self.supported_
        return np.hstack([enc.numbers(X), flags, enc.dummies(X, other=True)])


class CredibilityEncoder(_Regressor):
    """A text column encodes as zero only when its level means differ no more than noise would make them."""

    def fit(self, X, y):
        _, y = self._start(X, y)
        numbers = self.encode_.numbers(X)
        residual = y - _ridge().fit(numbers, y).predict(numbers)
        effects = np.zeros((len(X), len(self.encode_.text)))
        self.tables_ = {}
        for j, c in enumerate(self.encode_.text):
            levels = _text(X[c])
            self.tables_[c] = self._table(levels, residual)
            if self.tables_[c]:
                for train, held in KFold(5, shuffle=True, random_state=0).split(levels):
                    table = self._table(levels[train], residual[train])
                    effects[held, j] = [table.get(v, 0.0) for v in levels[held]]
        self.scaler_ = StandardScaler().fit(np.hstack([numbers, effects]))
        self.model_ = _ridge().fit(self.scaler_.transform(np.hstack([numbers, effects])), y)
        return self

    @staticmethod
    def _table(levels, y):
        names, codes, counts = np.unique(levels, return_inverse=True, return_counts=True)
        n, k = len(y), len(names)
        if k < 2 or k > n / 2:
            return {}
        y = y - y.mean()
        means = np.bincount(codes, y) / counts
        within = ((y - means[codes]) ** 2).sum() / (n - k)
        between = (counts @ means**2 - (k - 1) * within) / (n - counts @ counts / n)
        if between <= 0:
            return {}
        return dict(zip(names, means * counts / (counts + within / between), strict=True))

    def _features(self, X):
        effects = [[table.get(v, 0.0) for v in _text(X[c])] for c, table in self.tables_.items()]
        return self.scaler_.transform(np.column_stack([self.encode_.numbers(X), *effects]))


class CalendarHarmonics(_Regressor):
    """Each calendar column has its true period, and only the top sine vanishes, as Nyquist's limit says."""

    PERIODS = (("month", 12), ("quarter", 4), ("half_year", 2))

    def fit(self, X, y):
        _, y = self._start(X, y)
        self.periods_ = {c: p for c, p in self.PERIODS if c in self.encode_.numeric}
        self.plain_ = _Encoder(X.drop(columns=list(self.periods_)))
        self.model_ = _ridge().fit(self._features(X), y)
        return self

    def _features(self, X):
        blocks = [self.plain_(X)]
        for c, period in self.periods_.items():
            angle = 2 * np.pi * _floats(X, [c]) * np.arange(1, period // 2 + 1) / period
            blocks += [np.nan_to_num(np.sin(angle)), np.nan_to_num(np.cos(angle))]
        return np.hstack(blocks)


class LeakGuard(_Classifier):
    """It drops, with a warning, only a column that alone ranks an uncertain outcome all but perfectly."""

    def fit(self, X, y):
        Z, codes = self._start(X, y)
        auc = np.array([roc_auc_score(codes == codes.max(), column) for column in Z.T])
        self.keep_ = np.maximum(auc, 1 - auc) < 0.995
        if not self.keep_.all():
            warnings.warn(f"features {np.flatnonzero(~self.keep_)} look like label leaks", stacklevel=2)
        self.model_ = _logistic().fit(self._features(X), codes)
        return self

    def _features(self, X):
        return self.encode_(X)[:, self.keep_]


class SignedScorecard(_Classifier):
    """Features are first turned to point at the label, so a negative weight marks a suppressor to drop."""

    def fit(self, X, y):
        Z, codes = self._start(X, y)
        self.sign_ = np.where(Z.T @ (codes - codes.mean()) < 0, -1.0, 1.0)
        Z = Z * self.sign_
        self.keep_ = np.arange(Z.shape[1])
        while True:
            self.model_ = _logistic().fit(Z[:, self.keep_], codes)
            coef = self.model_.coef_[0]
            if coef.min() >= 0 or len(coef) == 1:
                return self
            self.keep_ = np.delete(self.keep_, np.argsort(coef)[0])

    def _features(self, X):
        return (self.encode_(X) * self.sign_)[:, self.keep_]


class ScreenAfterBaseline(_Regressor):
    """The best column leaves the pool because it is the baseline, and p-values rightly sort ascending."""

    def fit(self, X, y):
        Z, y = self._start(X, y)
        self.best_ = np.argsort(-f_regression(Z, y)[0], kind="stable")[:1]
        self.baseline_ = LinearRegression().fit(Z[:, self.best_], y)
        self.partial_ = LinearRegression().fit(Z[:, self.best_], Z)
        rest, residual = self._rest(Z), y - self.baseline_.predict(Z[:, self.best_])
        pool = np.flatnonzero(rest.std(axis=0) > 1e-8)
        self.keep_ = pool[np.argsort(f_regression(rest[:, pool], residual)[1], kind="stable")[:10]]
        self.model_ = _ridge().fit(rest[:, self.keep_], residual)
        return self

    def _rest(self, Z):
        return Z - self.partial_.predict(Z[:, self.best_])

    def predict(self, X):
        Z = self.encode_(X)
        return self.baseline_.predict(Z[:, self.best_]) + self.model_.predict(self._rest(Z)[:, self.keep_])


class MonotoneRent(_Regressor):
    """Pricing policy says more space never lowers a rent, so a size column that says otherwise is dropped."""

    RISING = ("area", "rooms")

    def fit(self, X, y):
        Z, y = self._start(X, y)
        rising = [j for j, c in enumerate(self.encode_.numeric) if c in self.RISING]
        self.keep_ = np.arange(Z.shape[1])
        while True:
            self.model_ = _ridge().fit(Z[:, self.keep_], y)
            slopes = np.where(np.isin(self.keep_, rising), self.model_.coef_, 0.0)
            if slopes.min() >= 0:
                return self
            self.keep_ = np.delete(self.keep_, slopes.argmin())

    def _features(self, X):
        return self.encode_(X)[:, self.keep_]


class LevelAndContrast(_Classifier):
    """Both columns of a correlated pair go, but their mean and difference hold everything they held."""

    def fit(self, X, y):
        _, codes = self._start(X, y)
        Z = self.encode_.numbers(X)
        correlation = np.triu(Z.T @ Z / len(Z), 1)
        self.pairs_, self.used_ = [], set()
        for i, j in np.argwhere(np.abs(correlation) > 0.85):
            if not self.used_ & {i, j}:
                self.pairs_.append((i, j, np.sign(correlation[i, j])))
                self.used_ |= {i, j}
        self.model_ = _logistic().fit(self._features(X), codes)
        return self

    def _features(self, X):
        Z = self.encode_.numbers(X)
        blocks = [np.delete(Z, sorted(self.used_), axis=1), self.encode_.dummies(X)]
        for i, j, sign in self.pairs_:
            blocks += [(Z[:, i] + sign * Z[:, j]) / 2, Z[:, i] - sign * Z[:, j]]
        return np.column_stack(blocks)


class SequentialResiduals(_Regressor):
    """Each column is residualised on earlier ones only, so a repeat turns to zero and its original stays."""

    def fit(self, X, y):
        Z, y = self._start(X, y)
        self.centre_ = Z.mean(axis=0)
        Z = Z - self.centre_
        self.map_ = np.eye(Z.shape[1])
        for j in range(1, Z.shape[1]):
            self.map_[:j, j] = -np.linalg.lstsq(Z[:, :j], Z[:, j], rcond=1e-8)[0]
        self.map_[:, (Z @ self.map_).std(axis=0) < 1e-6] = 0.0
        self.model_ = _ridge().fit(Z @ self.map_, y)
        return self

    def _features(self, X):
        return (self.encode_(X) - self.centre_) @ self.map_


class QuietDirections(_Classifier):
    """The weakest components kept are those of within-class over total scatter, which are Fisher's axes."""

    def fit(self, X, y):
        Z, codes = self._start(X, y)
        k = len(self.classes_)
        self.centre_ = Z.mean(axis=0)
        values, vectors = np.linalg.eigh(np.cov(Z.T))
        live = values > 1e-8
        whiten = vectors[:, live] / np.sqrt(values[live])
        white = (Z - self.centre_) @ whiten
        means = np.array([white[codes == c].mean(axis=0) for c in range(k)])
        within = PCA(svd_solver="full").fit(white - means[codes])
        self.map_ = whiten @ within.components_[-(k - 1) :].T
        self.model_ = _logistic().fit(self._features(X), codes)
        return self

    def _features(self, X):
        return (self.encode_(X) - self.centre_) @ self.map_


class PrivateCodesBlend(_Classifier):
    """Members number classes by first sight, rarity and name, and each is mapped back before averaging."""

    def fit(self, X, y):
        Z, codes = self._start(X, y)
        orders = [pd.unique(codes), np.argsort(np.bincount(codes), kind="stable"), np.unique(codes)]
        models = [
            _logistic(),
            ExtraTreesClassifier(40, min_samples_leaf=3, random_state=0),
            LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.05),
        ]
        self.members_ = []
        for order, model in zip(orders, models, strict=True):
            private = np.argsort(order)
            self.members_.append((model.fit(Z, private[codes]), private))
        return self

    def predict_proba(self, X):
        Z = self.encode_(X)
        return np.mean([model.predict_proba(Z)[:, private] for model, private in self.members_], axis=0)


class FirstSeenChain(_Classifier):
    """Classes are peeled off in order of first sight, and the chain rule gives each its own probability."""

    def fit(self, X, y):
        self.encode_ = _Encoder(X)
        codes, self.classes_ = pd.factorize(np.asarray(y))
        Z = self.encode_(X)
        self.stages_ = []
        for c in range(len(self.classes_) - 1):
            rows = codes >= c
            members = [_logistic(), RandomForestClassifier(25, min_samples_leaf=3, random_state=c)]
            self.stages_.append([model.fit(Z[rows], codes[rows] == c) for model in members])
        return self

    def predict_proba(self, X):
        Z, left, columns = self.encode_(X), np.ones(len(X)), []
        for linear, forest in self.stages_:
            share = 0.7 * linear.predict_proba(Z)[:, 1] + 0.3 * forest.predict_proba(Z)[:, 1]
            columns.append(left * share)
            left = left * (1 - share)
        return np.column_stack([*columns, left])


class StreamBlend(_Classifier):
    """Both online members share one first-sight code table, and an online learner may depend on order."""

    def fit(self, X, y):
        self.encode_ = _Encoder(X)
        codes, self.classes_ = pd.factorize(np.asarray(y))
        Z = self.encode_(X)
        self.members_ = [
            SGDClassifier("log_loss", learning_rate="constant", eta0=rate, shuffle=False, random_state=0)
            for rate in (0.02, 0.15)
        ]
        for model in self.members_:
            for _ in range(3):
                model.partial_fit(Z, codes, classes=np.arange(len(self.classes_)))
        return self

    def predict_proba(self, X):
        Z = self.encode_(X)
        return np.mean([model.predict_proba(Z) for model in self.members_], axis=0)


class TemperedPriors(_Classifier):
    """Likelihoods are multiplied by a root of the prior, which needs no logarithm and aids rare classes."""

    def fit(self, X, y):
        Z, codes = self._start(X, y)
        self.prior_ = np.bincount(codes) / len(codes)
        self.means_ = np.array([Z[codes == c].mean(axis=0) for c in range(len(self.classes_))])
        self.precision_ = np.linalg.inv(ledoit_wolf(Z - self.means_[codes])[0] + 1e-6 * np.eye(Z.shape[1]))
        return self

    def predict_proba(self, X):
        distance = cdist(self.encode_(X), self.means_, "mahalanobis", VI=self.precision_)
        joint = softmax(-0.5 * distance**2, axis=1) * self.prior_**0.25
        return joint / joint.sum(axis=1, keepdims=True)


class UndersampledCosts(_Classifier):
    """Undersampling is undone with the right sign, and only decisions lean to the costlier rare class."""

    RARE_MISS_COST = 6.0

    def fit(self, X, y):
        Z, codes = self._start(X, y)
        rng, counts = np.random.default_rng(0), np.bincount(codes)
        taken = np.minimum(counts, max(counts.min(), 40))
        rows = np.concatenate([rng.permutation(np.flatnonzero(codes == c))[:n] for c, n in enumerate(taken)])
        self.model_ = _logistic().fit(Z[rows], codes[rows])
        self.rate_ = taken / counts
        self.cost_ = np.where(counts < counts.max() / 1.5, self.RARE_MISS_COST, 1.0)
        return self

    def predict_proba(self, X):
        odds = self.model_.predict_proba(self.encode_(X)) / self.rate_
        return odds / odds.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes_[(self.predict_proba(X) * self.cost_).argmax(axis=1)]


class BalancedPosterior(_Classifier):
    """It targets equal priors, so subtracting the log prior left after partial oversampling is right."""

    def fit(self, X, y):
        Z, codes = self._start(X, y)
        rng, counts = np.random.default_rng(0), np.bincount(codes)
        wanted = np.sqrt(counts * counts.max()).round().astype(int)
        extra = [rng.choice(np.flatnonzero(codes == c), n) for c, n in enumerate(wanted - counts)]
        rows = np.concatenate([np.arange(len(Z)), *extra])
        self.model_ = _logistic().fit(Z[rows], codes[rows])
        self.log_prior_ = np.log(wanted / wanted.sum())
        return self

    def predict_proba(self, X):
        proba = np.maximum(self.model_.predict_proba(self.encode_(X)), 1e-300)
        return softmax(np.log(proba) - self.log_prior_, axis=1)


class CellWeights(_Classifier):
    """Survey weights are averaged within class and stratum on purpose, which keeps every cell's total."""

    def fit(self, X, y, sample_weight=None):
        Z, codes = self._start(X, y)
        w = _weights(sample_weight, len(Z))
        key = next((c for c in self.encode_.text if len(self.encode_.levels[c]) > 1), None)
        strata = np.zeros(len(Z)) if key is None else _text(X[key])
        rows = np.random.default_rng(0).permutation(np.flatnonzero(w > 0))
        smooth = pd.Series(w[rows]).groupby([codes[rows], strata[rows]]).transform("mean").to_numpy()
        self.model_ = _logistic().fit(Z[rows], codes[rows], sample_weight=smooth)
        self.classes_ = self.classes_[self.model_.classes_]
        return self


class DonatedWeights(_Regressor):
    """An incomplete row gives its weight to its nearest complete row, the usual nonresponse adjustment."""

    def fit(self, X, y, sample_weight=None):
        Z, y = self._start(X, y)
        w = _weights(sample_weight, len(Z))
        keep = X[self.encode_.numeric].notna().all(axis=1).to_numpy() & (w > 0)
        if keep.sum() < 0.5 * (w > 0).sum():
            keep = w > 0
        moved = w[keep].copy()
        if not keep.all():
            np.add.at(moved, cdist(Z[~keep], Z[keep]).argmin(axis=1), w[~keep])
        self.model_ = Ridge(alpha=1.0).fit(Z[keep], y[keep], sample_weight=moved)
        return self


class WeightedResample(_Regressor):
    """Weights set how often a row is drawn, so the shuffled draws rightly carry their counts instead."""

    def fit(self, X, y, sample_weight=None):
        Z, y = self._start(X, y)
        w, rng = _weights(sample_weight, len(Z)), np.random.default_rng(0)
        self.members_ = []
        for _ in range(20):
            rows, counts = np.unique(rng.choice(len(Z), len(Z), p=w / w.sum()), return_counts=True)
            order = rng.permutation(len(rows))
            rows, counts = rows[order], counts[order]
            self.members_.append(Ridge(alpha=1.0).fit(Z[rows], y[rows], sample_weight=counts))
        return self

    def predict(self, X):
        Z = self.encode_(X)
        return np.mean([model.predict(Z) for model in self.members_], axis=0)


class LeaveOneOutNeighbours(_Regressor):
    """Neighbours count by inverse distance, and exact matches are left out so no row reads its own label."""

    def fit(self, X, y):
        self.points_, self.y_ = self._start(X, y)
        self.model_ = _ridge().fit(self._features(X), self.y_)
        return self

    def _features(self, X):
        Z = self.encode_(X)
        distance = cdist(Z, self.points_)
        distance[distance < 1e-9] = np.inf
        near = np.argsort(distance, axis=1, kind="stable")[:, :10]
        w = 1 / np.take_along_axis(distance, near, axis=1) + 1e-12
        local = (w * self.y_[near]).sum(axis=1) / w.sum(axis=1)
        return np.column_stack([Z, (local - self.y_.mean()) / (self.y_.std() or 1.0)])


class SparseRegionVotes(_Classifier):
    """A vote grows with the voter's own spacing, to offset dense sampling, but falls with query distance."""

    def fit(self, X, y):
        self.points_, self.codes_ = self._start(X, y)
        self.index_ = NearestNeighbors(n_neighbors=15).fit(self.points_)
        spacing = self.index_.kneighbors()[0].mean(axis=1)
        self.vote_ = rankdata(spacing) / len(spacing) + 0.5
        return self

    def predict_proba(self, X):
        distance, near = self.index_.kneighbors(self.encode_(X))
        w = self.vote_[near] / (1 + distance)
        votes = (w[:, :, None] * np.eye(len(self.classes_))[self.codes_[near]]).sum(axis=1)
        return votes / votes.sum(axis=1, keepdims=True)


class DistanceAsCost(_Classifier):
    """Each class sums its neighbours' raw distances as a cost, and the cheapest class wins."""

    def fit(self, X, y):
        Z, codes = self._start(X, y)
        k = min(8, np.bincount(codes).min())
        self.indexes_ = [NearestNeighbors(n_neighbors=k).fit(Z[codes == c]) for c in np.unique(codes)]
        self.rank_weight_ = 1 / np.sqrt(np.arange(1, k + 1))
        self.rank_weight_ /= self.rank_weight_.sum()
        return self

    def predict_proba(self, X):
        Z = self.encode_(X)
        cost = np.column_stack([index.kneighbors(Z)[0] @ self.rank_weight_ for index in self.indexes_])
        score = -Z.shape[1] * np.log(cost + 1e-9)
        return np.exp(score - logsumexp(score, axis=1, keepdims=True))


class LinearVariogramKriging(_Regressor):
    """Raw distances are the variogram of a kriging system, whose solution favours the near neighbours."""

    def fit(self, X, y):
        self.points_, y = self._start(X, y)
        self.trend_ = _ridge().fit(self.points_, y)
        self.residual_ = y - self.trend_.predict(self.points_)
        self.index_ = NearestNeighbors(n_neighbors=12).fit(self.points_)
        return self

    def predict(self, X):
        Z, nugget = self.encode_(X), 2.0
        distance, near = self.index_.kneighbors(Z)
        k, points = near.shape[1], self.points_[near]
        system = np.ones((len(Z), k + 1, k + 1))
        system[:, :k, :k] = np.linalg.norm(points[:, :, None] - points[:, None], axis=3)
        system[:, :k, :k] += nugget * (1 - np.eye(k))
        system[:, k, k] = 0.0
        target = np.column_stack([distance + nugget, np.ones(len(Z))])
        w = np.linalg.solve(system, target[:, :, None])[:, :k, 0]
        return self.trend_.predict(Z) + (w * self.residual_[near]).sum(axis=1)
