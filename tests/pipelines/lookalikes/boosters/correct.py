"""Twenty correct tabular models, each resembling a well-known fault without having it."""

import copy

import lightgbm as lgb
import numpy as np
import pandas as pd
import torch
import torch._dynamo  # Loaded here, or the first optimiser spends a second on it inside fit.
import xgboost as xgb
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import expit, softmax
from scipy.stats import multivariate_normal
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import average_precision_score, f1_score, precision_recall_curve
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler
from torch import nn

SEED = 7
XGB = {"max_depth": 3, "eta": 0.15, "nthread": 1, "seed": SEED, "verbosity": 0}
LGB = {
    "num_leaves": 6,
    "learning_rate": 0.12,
    "min_data_in_leaf": 6,
    "min_data_per_group": 8,
    "num_threads": 1,
    "seed": SEED,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}


class Columns:
    """Remembers the training schema and lays out any later frame the same way."""

    def __init__(self, X):
        self.numeric = [c for c in X if pd.api.types.is_numeric_dtype(X[c])]
        self.text = [c for c in X if c not in self.numeric]
        self.levels = {c: pd.Index(sorted(X[c].dropna().astype(str).unique())) for c in self.text}
        numbers = self.numbers(X)
        self.median = numbers.median().fillna(0.0)
        self.mean = numbers.mean().fillna(0.0)
        self.spread = numbers.std().replace(0.0, 1.0).fillna(1.0)

    def numbers(self, X):
        return X[self.numeric].astype(float).reset_index(drop=True)

    def codes(self, X, column):
        """Position of each cell among the training levels; -1 if missing or new."""
        return self.levels[column].get_indexer(X[column].astype(str))

    def dummies(self, X):
        blocks = [self.codes(X, c)[:, None] == np.arange(len(self.levels[c])) for c in self.text]
        return np.hstack([np.empty((len(X), 0)), *blocks])

    def raw(self, X):
        return np.hstack([self.numbers(X), self.dummies(X)])

    def filled(self, X):
        return np.hstack([self.numbers(X).fillna(self.median), self.dummies(X)])

    def standard(self, numbers):
        return ((numbers - self.mean) / self.spread).to_numpy()

    def scaled(self, X):
        return np.hstack([self.standard(self.numbers(X).fillna(self.median)), self.dummies(X)])

    def categorical(self, X):
        frame = self.numbers(X)
        for c in self.text:
            frame[c] = pd.Categorical.from_codes(self.codes(X, c), self.levels[c])
        return frame.set_axis([f"f{i}" for i in range(frame.shape[1])], axis=1)


class Classifier:
    """Shared label handling."""

    def _start(self, X, y):
        self.columns_ = Columns(X)
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        return codes

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def both(second):
    return np.column_stack([1.0 - second, second])


def folds(n, k, strata=None):
    """Shuffled (train, held out) row numbers, stratified if strata are given."""
    order = np.random.default_rng(SEED).permutation(n)
    if strata is not None:
        order = order[np.argsort(strata[order], kind="stable")]
    fold = np.empty(n, dtype=int)
    fold[order] = np.arange(n) % k
    return [(np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in range(k)]


def tensor(values):
    return torch.tensor(values, dtype=torch.float32)


class BufferScaledRidge:
    """The scaler has copy=False and gets views of a private float array, so transform works in place."""

    def fit(self, X, y):
        self.columns_ = Columns(X)
        self.scaler_ = StandardScaler(copy=False).fit(self.columns_.filled(X))
        self.model_ = Ridge(alpha=2.0).fit(self._design(X), y)
        return self

    def _design(self, X):
        buffer = np.array(self.columns_.filled(X), dtype=np.float64, order="C")
        for start in range(0, len(buffer), 256):
            self.scaler_.transform(buffer[start : start + 256])
        return buffer

    def predict(self, X):
        return self.model_.predict(self._design(X))


class InPlaceLogistic(Classifier):
    """Every bare pandas call gets inplace=True through shared options and acts on a frame owned here."""

    def __init__(self):
        self.options = {"inplace": True}

    def fit(self, X, y):
        rows = X.reset_index(drop=True).assign(_label=np.asarray(y))
        rows.dropna(subset=list(X.columns), how="all", **self.options)
        rows.drop_duplicates(**self.options)
        labels = rows.pop("_label")
        codes = self._start(rows, labels)
        numbers = self.columns_.numbers(rows)
        self.low_, self.high_ = numbers.quantile(0.01), numbers.quantile(0.99)
        self.model_ = LogisticRegression(max_iter=300).fit(self._design(rows), codes)
        return self

    def _design(self, X):
        numbers = self.columns_.numbers(X)
        numbers.replace([np.inf, -np.inf], np.nan, **self.options)
        numbers.fillna(self.columns_.median, **self.options)
        numbers.clip(self.low_, self.high_, axis=1, **self.options)
        return np.hstack([self.columns_.standard(numbers), self.columns_.dummies(X)])

    def predict_proba(self, X):
        return self.model_.predict_proba(self._design(X))


class SchemaCheckedRidge:
    """The discarded transform only checks the schema up front, and the real one feeds the model."""

    def fit(self, X, y):
        self.columns_ = Columns(X)
        self.scaler_ = StandardScaler().fit(X[self.columns_.numeric])
        self.model_ = Ridge(alpha=1.0).fit(self._design(X), y)
        return self

    def _check(self, X):
        try:
            self.scaler_.transform(X[self.columns_.numeric].head(5))
        except (KeyError, ValueError) as error:
            raise ValueError(f"expected the numeric columns {self.columns_.numeric}") from error

    def _design(self, X):
        scaled = self.scaler_.transform(X[self.columns_.numeric])
        return np.hstack([np.nan_to_num(scaled), self.columns_.dummies(X)])

    def predict(self, X):
        self._check(X)
        return self.model_.predict(self._design(X))


class EmDiscriminant(Classifier):
    """Class means enter gaps only in EM's E-step, with their variance, and scoring integrates gaps out."""

    def fit(self, X, y):
        codes = self._start(X, y)
        values = self.columns_.standard(self.columns_.numbers(X))
        gaps = np.isnan(values)
        self.means_ = np.zeros((len(self.classes_), values.shape[1]))
        self.cov_ = np.eye(values.shape[1])
        patterns = list(self._patterns(gaps))
        for _ in range(10):
            expected = np.where(gaps, self.means_[codes], values)
            offset = expected - self.means_[codes]
            unexplained = np.eye(values.shape[1])
            for rows, seen in patterns:
                cross = self.cov_[np.ix_(seen, ~seen)]
                slope = np.linalg.solve(self.cov_[np.ix_(seen, seen)], cross)
                expected[np.ix_(rows, ~seen)] += offset[np.ix_(rows, seen)] @ slope
                block = np.ix_(~seen, ~seen)
                unexplained[block] += rows.sum() * (self.cov_[block] - cross.T @ slope)
            self.means_ = np.array([expected[codes == k].mean(axis=0) for k in range(len(self.classes_))])
            residual = expected - self.means_[codes]
            self.cov_ = (residual.T @ residual + unexplained) / (len(values) + 1)
        sizes = np.bincount(codes)
        counts = np.eye(len(sizes))[codes].T @ self.columns_.dummies(X)
        self.log_level_ = np.log((counts + 1) / (sizes[:, None] + 2))
        self.log_prior_ = np.log(sizes / sizes.sum())
        return self

    @staticmethod
    def _patterns(gaps):
        for pattern in np.unique(gaps, axis=0):
            yield (gaps == pattern).all(axis=1), ~pattern

    def predict_proba(self, X):
        values = self.columns_.standard(self.columns_.numbers(X))
        score = self.log_prior_ + self.columns_.dummies(X) @ self.log_level_.T
        for rows, seen in self._patterns(np.isnan(values)):
            if seen.any():
                for k, mean in enumerate(self.means_):
                    density = multivariate_normal(mean[seen], self.cov_[np.ix_(seen, seen)])
                    score[rows, k] += density.logpdf(values[np.ix_(rows, seen)])
        return softmax(score, axis=1)


class SegmentMedianLogistic(Classifier):
    """Labels only choose which text column groups the medians, so a fill depends on the row's features."""

    def fit(self, X, y):
        codes = self._start(X, y)
        target = pd.Series(codes)
        left = {
            c: (target - target.groupby(self.columns_.codes(X, c)).transform("mean")).var()
            for c in self.columns_.text
            if len(self.columns_.levels[c]) <= 6
        }
        self.segment_ = min(left, key=left.get, default=None)
        self.medians_ = self.columns_.numbers(X).groupby(self._segments(X)).median()
        self.model_ = LogisticRegression(max_iter=300).fit(self._design(X), codes)
        return self

    def _segments(self, X):
        if self.segment_ is None:
            return np.zeros(len(X), dtype=int)
        return self.columns_.codes(X, self.segment_)

    def _design(self, X):
        fills = self.medians_.reindex(self._segments(X)).reset_index(drop=True)
        numbers = self.columns_.numbers(X).fillna(fills).fillna(self.columns_.median)
        return np.hstack([self.columns_.standard(numbers), self.columns_.dummies(X)])

    def predict_proba(self, X):
        return self.model_.predict_proba(self._design(X))


class EmbeddingNet(nn.Module):
    def __init__(self, width, levels):
        super().__init__()
        self.tables = {c: nn.Embedding(len(v) + 1, 2, padding_idx=0) for c, v in levels.items()}
        for table in self.tables.values():
            nn.init.zeros_(table.weight)
        self.body = nn.Sequential(nn.Linear(width + 2 * len(levels), 12), nn.Tanh(), nn.Linear(12, 1))

    def forward(self, numbers, codes):
        parts = [table(codes[c]) for c, table in self.tables.items()]
        return self.body(torch.cat([numbers, *parts], dim=1)).squeeze(1)


class DictEmbeddings:
    """The embeddings in the plain dict are handed to an optimiser of their own, which steps every epoch."""

    def fit(self, X, y):
        self.columns_ = Columns(X)
        self.centre_, self.unit_ = np.mean(y), np.std(y) or 1.0
        target = tensor((np.asarray(y) - self.centre_) / self.unit_)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(SEED)
            self.net_ = EmbeddingNet(len(self.columns_.numeric), self.columns_.levels)
        optimisers = [torch.optim.Adam(self.net_.parameters(), lr=0.03, weight_decay=0.003)]
        if self.net_.tables:
            optimisers.append(torch.optim.Adagrad([t.weight for t in self.net_.tables.values()], lr=0.1))
        inputs = self._inputs(X)
        for _ in range(70):
            nn.functional.mse_loss(self.net_(*inputs), target).backward()
            for optimiser in optimisers:
                optimiser.step()
                optimiser.zero_grad()
        return self

    def _inputs(self, X):
        numbers = np.nan_to_num(self.columns_.standard(self.columns_.numbers(X)))
        return tensor(numbers), {c: torch.tensor(self.columns_.codes(X, c) + 1) for c in self.columns_.text}

    def predict(self, X):
        with torch.no_grad():
            return self.net_(*self._inputs(X)).double().numpy() * self.unit_ + self.centre_


class AveragedNet(nn.Module):
    def __init__(self, width, outputs):
        super().__init__()
        self.live = [nn.Linear(width, 12), nn.Linear(12, outputs)]
        for i, layer in enumerate(self.live):
            self.add_module(f"layer{i}", layer)
        # Unregistered on purpose: the optimiser must not touch the running averages.
        self.shadow = [copy.deepcopy(layer).requires_grad_(False) for layer in self.live]

    @torch.no_grad()
    def average(self):
        for shadow, live in zip(self.shadow, self.live, strict=True):
            shadow.weight.lerp_(live.weight, 0.1)
            shadow.bias.lerp_(live.bias, 0.1)

    def forward(self, x):
        hidden, head = self.live if self.training else self.shadow
        return head(torch.tanh(hidden(x)))


class EmaClassifier(Classifier):
    """One list's layers are registered by add_module, and the other's follow them as a moving average."""

    def fit(self, X, y):
        target = torch.tensor(self._start(X, y))
        inputs = tensor(self.columns_.scaled(X))
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(SEED)
            self.net_ = AveragedNet(inputs.shape[1], len(self.classes_))
        optimiser = torch.optim.Adam(self.net_.parameters(), lr=0.03, weight_decay=0.02)
        for _ in range(80):
            optimiser.zero_grad()
            nn.functional.cross_entropy(self.net_(inputs), target).backward()
            optimiser.step()
            self.net_.average()
        self.net_.eval()
        return self

    def predict_proba(self, X):
        with torch.no_grad():
            return self.net_(tensor(self.columns_.scaled(X))).double().softmax(dim=1).numpy()


class WeightMaskedStopping:
    """Both matrices hold all rows, but complementary zero weights keep training and stopping rows apart."""

    def fit(self, X, y):
        self.columns_ = Columns(X)
        values, y = self.columns_.raw(X), np.asarray(y, dtype=float)
        held = np.zeros(len(y))
        held[folds(len(y), 5)[0][1]] = 1.0
        train = xgb.DMatrix(values, y, weight=1.0 - held, nthread=1)
        valid = xgb.DMatrix(values, y, weight=held, nthread=1)
        params = {**XGB, "base_score": y[held == 0].mean()}
        watch = [(train, "train"), (valid, "valid")]
        booster = xgb.train(params, train, 120, evals=watch, early_stopping_rounds=10, verbose_eval=False)
        self.booster_ = booster[: booster.best_iteration + 1]
        return self

    def predict(self, X):
        return self.booster_.predict(xgb.DMatrix(self.columns_.raw(X), nthread=1))


class SubsetFoldBoosters(Classifier):
    """Each fold stops on a disjoint subset, as LightGBM only logs the training set that is listed last."""

    def fit(self, X, y):
        codes = self._start(X, y)
        params = {**LGB, "objective": "binary"}
        whole = lgb.Dataset(self.columns_.categorical(X), codes, params=params, free_raw_data=False)
        self.boosters_ = []
        for kept, held in folds(len(codes), 4, codes):
            train, valid = whole.subset(kept.tolist()), whole.subset(held.tolist())
            stop = lgb.early_stopping(10, verbose=False)
            booster = lgb.train(params, train, 80, [valid, train], ["valid", "fit"], callbacks=[stop])
            self.boosters_.append(booster)
        return self

    def predict_proba(self, X):
        frame = self.columns_.categorical(X)
        return both(np.mean([b.predict(frame, num_threads=1) for b in self.boosters_], axis=0))


class CvQuantileBooster(Classifier):
    """Rounds come from xgb.cv, the refit only logs its own loss, and predict uses the same category codes."""

    def fit(self, X, y):
        codes = self._start(X, y)
        frame = self.columns_.categorical(X)
        params = {**XGB, "objective": "binary:logistic", "eval_metric": "logloss", "eta": 0.2}
        whole = xgb.DMatrix(frame, codes, enable_categorical=True, nthread=1)
        splits = folds(len(codes), 3, codes)
        history = xgb.cv(params, whole, 45, folds=splits, early_stopping_rounds=6, seed=SEED)
        train = xgb.QuantileDMatrix(frame, codes, enable_categorical=True, nthread=1)
        self.log_ = {}
        self.booster_ = xgb.train(
            params, train, len(history), evals=[(train, "refit")], evals_result=self.log_, verbose_eval=False
        )
        return self

    def predict_proba(self, X):
        frame = self.columns_.categorical(X)
        columns = [v.cat.codes.where(v.notna()) if v.dtype == "category" else v for _, v in frame.items()]
        return both(self.booster_.inplace_predict(np.column_stack(columns)).astype(float))


class SparseThenDense:
    """XGBoost reads absent CSR entries as missing, which is what missing=0 means for the dense rows."""

    def fit(self, X, y):
        self.columns_ = Columns(X)
        train = xgb.DMatrix(sparse.csr_matrix(self._dense(X)), y, nthread=1)
        self.booster_ = xgb.train(XGB, train, 90)
        return self

    def _dense(self, X):
        gaps = self.columns_.numbers(X).isna()
        return np.hstack([np.nan_to_num(self.columns_.raw(X)), gaps]).astype(np.float32)

    def predict(self, X):
        return self.booster_.inplace_predict(self._dense(X), missing=0.0)


class CrossFittedBooster:
    """Training rows get target statistics from other folds only, and new rows from all training rows."""

    def fit(self, X, y):
        self.columns_ = Columns(X)
        y = np.asarray(y, dtype=float)
        extra = np.empty((len(y), len(self.columns_.text) + 1))
        for kept, held in KFold(4, shuffle=True, random_state=SEED).split(X):
            extra[held] = self._encode(X.iloc[held], self._learn(X.iloc[kept], y[kept]))
        self.encoder_ = self._learn(X, y)
        train = lgb.Dataset(np.hstack([self.columns_.numbers(X), extra]), y)
        params = {**LGB, "objective": "regression"}
        history = lgb.cv(params, train, 60, folds=folds(len(y), 3), stratified=False)
        self.booster_ = lgb.train(params, train, int(np.argmin(history["valid l2-mean"])) + 1)
        return self

    def _learn(self, X, y):
        tables = {}
        for c in self.columns_.text:
            slots, size = self.columns_.codes(X, c) + 1, len(self.columns_.levels[c]) + 1
            tables[c] = (np.bincount(slots, y, size) + 10 * y.mean()) / (np.bincount(slots, None, size) + 10)
        return tables, Ridge().fit(self.columns_.scaled(X), y)

    def _encode(self, X, encoder):
        tables, ridge = encoder
        means = [table[self.columns_.codes(X, c) + 1] for c, table in tables.items()]
        return np.column_stack([*means, ridge.predict(self.columns_.scaled(X))])

    def predict(self, X):
        values = np.hstack([self.columns_.numbers(X), self._encode(X, self.encoder_)])
        return self.booster_.predict(values, num_threads=1)


class BayesianBagging(Classifier):
    """The members share one matrix and seed but differ, because each trains under fresh random weights."""

    def fit(self, X, y):
        codes = self._start(X, y)
        rng = np.random.default_rng(SEED)
        train = xgb.DMatrix(self.columns_.raw(X), codes, nthread=1)
        self.boosters_ = []
        for _ in range(5):
            weight = rng.exponential(size=len(codes))

            def objective(margin, data, weight=weight):
                p = expit(margin)
                return weight * (p - data.get_label()), weight * p * (1.0 - p)

            self.boosters_.append(xgb.train({**XGB, "base_score": 0.0}, train, 30, obj=objective))
        return self

    def predict_proba(self, X):
        values = self.columns_.raw(X)
        margins = [b.inplace_predict(values, predict_type="margin") for b in self.boosters_]
        return both(expit(np.array(margins, dtype=float)).mean(axis=0))


class SharedTrunkBoosters:
    """Members continue one trunk with different bagging seeds and stop on rows that no stage trains on."""

    def fit(self, X, y):
        self.columns_ = Columns(X)
        values, y = self.columns_.raw(X), np.asarray(y, dtype=float)
        kept, held = folds(len(y), 6)[0]
        params = {**LGB, "objective": "regression"}
        trunk = lgb.train(params, lgb.Dataset(values[kept], y[kept]), 25)
        self.boosters_ = []
        for seed in range(3):
            train = lgb.Dataset(values[kept], y[kept], free_raw_data=False)
            valid = lgb.Dataset(values[held], y[held], reference=train, free_raw_data=False)
            bagged = {**params, "bagging_fraction": 0.6, "bagging_freq": 1, "bagging_seed": 1000 * seed + 1}
            stop = lgb.early_stopping(12, verbose=False)
            self.boosters_.append(lgb.train(bagged, train, 70, [valid], init_model=trunk, callbacks=[stop]))
        return self

    def predict(self, X):
        values = self.columns_.raw(X)
        return np.mean([b.predict(values, num_threads=1) for b in self.boosters_], axis=0)


class AugmentedBooster:
    """Extra copies with blanked cells teach the trees about gaps, so served rows are rightly left intact."""

    def fit(self, X, y):
        self.columns_ = Columns(X)
        rng = np.random.default_rng(SEED)
        values = self.columns_.raw(X)
        copies = [np.where(rng.random(values.shape) < 0.12, np.nan, values) for _ in range(2)]
        train = lgb.Dataset(np.vstack([*copies, values]), np.tile(np.asarray(y, dtype=float), 3))
        self.booster_ = lgb.train({**LGB, "objective": "regression", "min_data_in_leaf": 15}, train, 120)
        return self

    def predict(self, X):
        return self.booster_.predict(self.columns_.raw(X), num_threads=1)


class RealignedBlend(Classifier):
    """Members number the classes differently, and each one's columns are put in label order to blend."""

    def fit(self, X, y):
        codes = self._start(X, y)
        values = self.columns_.scaled(X)
        self.linear_ = LogisticRegression(max_iter=300).fit(values, codes)
        self.rank_ = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
        self.forest_ = ExtraTreesClassifier(30, min_samples_leaf=3, random_state=SEED)
        self.forest_.fit(values, self.rank_[codes])
        self.booster_ = lgb.train({**LGB, "objective": "binary"}, lgb.Dataset(values, self.rank_[codes]), 40)
        return self

    def predict_proba(self, X):
        values = self.columns_.scaled(X)
        trees = (self.forest_.predict_proba(values) + both(self.booster_.predict(values, num_threads=1))) / 2
        return (self.linear_.predict_proba(values) + trees[:, self.rank_]) / 2


class UndersampledLogistic(Classifier):
    """Thinning the common class divides its odds by a known factor, so the log of that is added back."""

    def fit(self, X, y):
        codes = self._start(X, y)
        self.common_ = int(np.bincount(codes).argmax())
        is_common = codes == self.common_
        common, rare = np.flatnonzero(is_common), np.flatnonzero(~is_common)
        size = min(len(common), max(len(rare), 40))
        rows = np.concatenate([rare, np.random.default_rng(SEED).choice(common, size, replace=False)])
        self.model_ = LogisticRegression(max_iter=300).fit(self.columns_.scaled(X)[rows], is_common[rows])
        self.shift_ = np.log(len(common) / size)
        return self

    def predict_proba(self, X):
        common = expit(self.model_.decision_function(self.columns_.scaled(X)) + self.shift_)
        return both(common if self.common_ == 1 else 1.0 - common)


class RareClassThreshold(Classifier):
    """The curve and F1 use the rare class's own probability, even in column 0, with pos_label to match."""

    def fit(self, X, y):
        codes = self._start(X, y)
        values = self.columns_.scaled(X)
        self.rare_ = int(np.bincount(codes).argmin())
        score = np.empty(len(codes))
        for kept, held in folds(len(codes), 4, codes):
            model = LogisticRegression(max_iter=300).fit(values[kept], codes[kept])
            score[held] = model.predict_proba(values[held])[:, self.rare_]
        precision, recall, cuts = precision_recall_curve(codes, score, pos_label=self.rare_)
        f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
        self.cut_ = cuts[f1[:-1].argmax()]
        self.tuning_f1_ = f1_score(codes == self.rare_, score >= self.cut_)
        self.model_ = LogisticRegression(max_iter=300).fit(values, codes)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self.columns_.scaled(X))

    def predict(self, X):
        flagged = self.predict_proba(X)[:, self.rare_] >= self.cut_
        return self.classes_[np.where(flagged, self.rare_, 1 - self.rare_)]


class NeighbourVoteBooster(Classifier):
    """The stacked neighbour vote leaves out the row and its duplicates, so it never holds its own label."""

    def fit(self, X, y):
        codes = self._start(X, y)
        self.points_, self.codes_ = self.columns_.scaled(X), codes
        train = xgb.QuantileDMatrix(self._design(X), codes, nthread=1)
        self.booster_ = xgb.train({**XGB, "objective": "binary:logistic"}, train, 30)
        return self

    def _design(self, X):
        distance = cdist(self.columns_.scaled(X), self.points_)
        distance[distance == 0.0] = np.inf
        nearest = np.argsort(distance, axis=1, kind="stable")[:, :15]
        usable = np.isfinite(np.take_along_axis(distance, nearest, axis=1))
        vote = ((self.codes_[nearest] * usable).sum(axis=1) + 0.5) / (usable.sum(axis=1) + 1.0)
        return np.column_stack([self.columns_.raw(X), vote])

    def predict_proba(self, X):
        return both(self.booster_.inplace_predict(self._design(X)).astype(float))


class ReweightedCvBooster(Classifier):
    """The log of class 1's weight is taken off the margin, and class 0's precision is scored on 1 - p."""

    def fit(self, X, y):
        codes = self._start(X, y)
        counts = np.bincount(codes)
        self.weight_ = counts[0] / counts[1]
        rare = int(counts.argmin())

        def rare_precision(p, data):
            score = p if rare == 1 else 1.0 - p
            return "rare_ap", average_precision_score(data.get_label() == rare, score), True

        params = {**LGB, "objective": "binary", "metric": "binary_logloss"}
        weight = np.where(codes == 1, self.weight_, 1.0)
        train = lgb.Dataset(sparse.csr_matrix(self.columns_.filled(X)), codes, weight=weight)
        stop = lgb.early_stopping(6, first_metric_only=True, verbose=False)
        splits = folds(len(codes), 3, codes)
        self.history_ = lgb.cv(
            params, train, 35, folds=splits, feval=rare_precision, callbacks=[stop], return_cvbooster=True
        )
        self.boosters_ = self.history_.pop("cvbooster")
        return self

    def predict_proba(self, X):
        margins = self.boosters_.predict(self.columns_.filled(X), raw_score=True, num_threads=1)
        return both(expit(np.mean(margins, axis=0) - np.log(self.weight_)))
