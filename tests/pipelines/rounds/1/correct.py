"""Tabular models with unusual but sound designs."""

import threading

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import BayesianRidge, LogisticRegression, QuantileRegressor, Ridge
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder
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


class LoanCostSensitiveDecision:
    """predict minimises expected cost (a missed default costs three false alarms), not the error rate."""

    threshold = 1 / (1 + 3)

    def fit(self, X, y):
        self.model_ = make_pipeline(_prep(LOAN_NUM, LOAN_CAT), _logit()).fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(X)

    def predict(self, X):
        return self.classes_[(self.predict_proba(X)[:, 1] >= self.threshold).astype(int)]


class LoanWeightOfEvidenceScorecard(_MostProbable):
    """A binned scorecard: small changes in an input do nothing, and missing values have their own bin."""

    def _bins(self, X):
        bins = {name: X[name].astype(object).fillna("(missing)").to_numpy() for name in LOAN_CAT}
        for name, edges in self.edges_.items():
            values = X[name].to_numpy(float)
            bins[name] = np.where(np.isnan(values), -1, np.searchsorted(edges, values))
        return bins

    def _evidence(self, X):
        return np.column_stack(
            [[self.woe_[name].get(b, 0.0) for b in bins] for name, bins in self._bins(X).items()]
        )

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.edges_ = {name: X[name].quantile([0.2, 0.4, 0.6, 0.8]).dropna().unique() for name in LOAN_NUM}
        prior, self.woe_ = codes.mean(), {}
        for name, bins in self._bins(X).items():
            groups = pd.Series(codes).groupby(bins)
            rate = (groups.sum() + 20 * prior) / (groups.size() + 20)
            self.woe_[name] = (np.log(rate / (1 - rate)) - np.log(prior / (1 - prior))).to_dict()
        self.model_ = _logit().fit(self._evidence(X), codes)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._evidence(X))


class LoanMonotoneWithoutHousing(_MostProbable):
    """A monotone booster on an approved list of inputs; housing status is left out by lending policy."""

    def _features(self, X):
        return np.hstack([X[LOAN_NUM].to_numpy(float), self.encoder_.transform(X[["purpose"]])])

    def fit(self, X, y, sample_weight=None):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.encoder_ = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(X[["purpose"]])
        signs = (-1, 1, -1, 1, -1, 1) + (0,) * len(self.encoder_.categories_[0])
        self.model_ = XGBClassifier(
            n_estimators=50, max_depth=2, learning_rate=0.2, monotone_constraints=signs, n_jobs=1
        )
        self.model_.fit(self._features(X), codes, sample_weight=sample_weight)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(self._features(X))


class LoanUndersampledBagging(_MostProbable):
    """Members train on seeded balanced subsamples, and their odds are corrected back to the true prior."""

    def fit(self, X, y):
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        self.prep_ = _prep(LOAN_NUM, LOAN_CAT)
        Z = self.prep_.fit_transform(X)
        rng = np.random.default_rng(0)
        self.offset_, self.members_ = np.log(counts[1] / counts[0]), []
        for _ in range(8):
            rows = np.concatenate(
                [rng.permutation(np.flatnonzero(codes == c))[: counts.min()] for c in (0, 1)]
            )
            self.members_.append(_logit().fit(Z[rows], codes[rows]))
        return self

    def predict_proba(self, X):
        Z = self.prep_.transform(X)
        risk = expit(np.mean([m.decision_function(Z) for m in self.members_], axis=0) + self.offset_)
        return np.column_stack([1 - risk, risk])


class LoanMonitoredScorer(_MostProbable):
    """Scoring updates lock-guarded traffic counters, which never feed back into the predictions."""

    def __init__(self):
        self._lock = threading.Lock()

    def fit(self, X, y):
        self.model_ = make_pipeline(_prep(LOAN_NUM, LOAN_CAT), _logit()).fit(X, y)
        self.classes_ = self.model_.classes_
        with self._lock:
            self.rows_scored_, self.risk_total_ = 0, 0.0
        return self

    def predict_proba(self, X):
        proba = self.model_.predict_proba(X)
        with self._lock:
            self.rows_scored_ += len(proba)
            self.risk_total_ += float(proba[:, 1].sum())
        return proba

    def __getstate__(self):
        with self._lock:
            return {key: value for key, value in self.__dict__.items() if key != "_lock"}

    def __setstate__(self, state):
        self.__dict__.update(state)
        self._lock = threading.Lock()


class PumpClassesByFrequency(_MostProbable):
    """classes_ runs from the commonest label to the rarest, and the probability columns follow it."""

    def fit(self, X, y):
        labels, counts = np.unique(y, return_counts=True)
        self.order_ = np.argsort(-counts, kind="stable")
        self.classes_ = labels[self.order_]
        self.model_ = make_pipeline(_prep(PUMP_NUM, PUMP_CAT), _logit()).fit(X, y)
        return self

    def predict_proba(self, X):
        return self.model_.predict_proba(X)[:, self.order_]


class PumpLazyKernelVote(_MostProbable):
    """fit only keeps a private copy of the cases; each query is answered by a kernel-weighted vote."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.prep_ = _prep(PUMP_NUM, ["fluid"])
        self.cases_ = self.prep_.fit_transform(X)
        self.votes_ = np.eye(len(self.classes_))[codes]
        return self

    def predict_proba(self, X):
        Z = self.prep_.transform(X)
        proba = np.empty((len(Z), len(self.classes_)))
        for row, query in enumerate(Z):
            proba[row] = softmax(-((self.cases_ - query) ** 2).sum(axis=1)) @ self.votes_
        return proba


class PumpMarginalisingDiscriminant(_MostProbable):
    """A Gaussian discriminant that groups rows by missing pattern and integrates absent sensors out."""

    def fit(self, X, y):
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        values = X[PUMP_NUM].astype(float).reset_index(drop=True)
        center = values.mean().fillna(0.0)
        scale = values.std().where(lambda s: s > 1e-12, 1.0)
        scaled = (values - center) / scale
        self.center_, self.scale_ = center.to_numpy(), scale.to_numpy()
        self.means_ = scaled.groupby(codes).mean().fillna(0.0).to_numpy()
        pairwise = (scaled - self.means_[codes]).cov().fillna(0.0).to_numpy()
        spectrum, basis = np.linalg.eigh(pairwise)
        self.covariance_ = (basis * np.maximum(spectrum, 0.05)) @ basis.T
        self.log_prior_ = np.log(counts / counts.sum())
        return self

    def predict_proba(self, X):
        Z = (X[PUMP_NUM].to_numpy(float) - self.center_) / self.scale_
        present = ~np.isnan(Z)
        scores = np.tile(self.log_prior_, (len(Z), 1))
        for pattern in np.unique(present, axis=0):
            if pattern.any():
                rows = (present == pattern).all(axis=1)
                means = self.means_[:, pattern]
                slopes = np.linalg.solve(self.covariance_[np.ix_(pattern, pattern)], means.T)
                scores[rows] += Z[np.ix_(rows, pattern)] @ slopes - 0.5 * (means * slopes.T).sum(axis=1)
        return softmax(scores, axis=1)


class PumpFaultThenKindCascade(_MostProbable):
    """One model separates the commonest state from the rest, and a second one splits the rest."""

    def fit(self, X, y):
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        self.prep_ = _prep(PUMP_NUM, PUMP_CAT)
        Z = self.prep_.fit_transform(X)
        self.usual_ = int(counts.argmax())
        other = codes != self.usual_
        self.gate_ = _logit().fit(Z, other)
        self.kind_ = ExtraTreesClassifier(25, min_samples_leaf=2, random_state=0).fit(Z[other], codes[other])
        return self

    def predict_proba(self, X):
        Z = self.prep_.transform(X)
        gate = self.gate_.predict_proba(Z)
        proba = np.zeros((len(Z), len(self.classes_)))
        proba[:, self.usual_] = gate[:, 0]
        proba[:, self.kind_.classes_] = gate[:, [1]] * self.kind_.predict_proba(Z)
        return proba


class PumpFixedNoiseAveraging(_MostProbable):
    """Predictions are averaged over simulated sensor noise, drawn once in fit and shared by all rows."""

    def fit(self, X, y):
        self.prep_ = _prep(PUMP_NUM, PUMP_CAT)
        Z = self.prep_.fit_transform(X)
        self.model_ = _logit().fit(Z, y)
        self.classes_ = self.model_.classes_
        noise = np.zeros((8, Z.shape[1]))
        noise[:, : len(PUMP_NUM)] = np.random.default_rng(0).normal(0, 0.15, (8, len(PUMP_NUM)))
        self.noise_ = np.vstack([noise, -noise])
        return self

    def predict_proba(self, X):
        Z = self.prep_.transform(X)
        return np.mean([self.model_.predict_proba(Z + shift) for shift in self.noise_], axis=0)


class RentUpperQuantileBudget:
    """Predicts the 80th percentile of rent for budgeting, so it lies above most actual rents by design."""

    quantile = 0.8

    def fit(self, X, y):
        self.prep_ = _prep(RENT_NUM, RENT_CAT)
        self.model_ = QuantileRegressor(quantile=self.quantile, alpha=1e-4)
        self.model_.fit(self.prep_.fit_transform(X), np.asarray(y, float))
        return self

    def predict(self, X):
        return self.model_.predict(self.prep_.transform(X))


class RentCrossFittedTargetEncoding:
    """Buildings are target-encoded out of fold, so training and serving encodings differ on purpose."""

    def fit(self, X, y):
        encoder = TargetEncoder(
            target_type="continuous", smooth=10.0, cv=KFold(5, shuffle=True, random_state=0)
        )
        features = ColumnTransformer(
            [("plain", _prep(RENT_NUM, RENT_CAT), RENT_NUM + RENT_CAT), ("building", encoder, ["building"])]
        )
        self.model_ = make_pipeline(features, StandardScaler(), Ridge()).fit(X, np.asarray(y, float))
        return self

    def predict(self, X):
        return self.model_.predict(X)


class RentRoundedListingPrice:
    """Fits log rent on log area, undoes the log with a smearing factor, and quotes in steps of five."""

    @staticmethod
    def _log_area(X):
        return X.assign(area_sqft=np.log(X["area_sqft"].astype(float).clip(lower=1.0)))

    def fit(self, X, y):
        y = np.asarray(y, float)
        if not (y > 0).all():
            raise ValueError("rents must be positive")
        frame = self._log_area(X)
        self.model_ = make_pipeline(_prep(RENT_NUM, RENT_CAT), Ridge()).fit(frame, np.log(y))
        self.smearing_ = np.exp(np.log(y) - self.model_.predict(frame)).mean()
        return self

    def predict(self, X):
        return 5.0 * np.round(self.smearing_ * np.exp(self.model_.predict(self._log_area(X))) / 5.0)


class RentContentKeyedCache:
    """Quotes are memoised on the whole encoded row in a bounded cache that every fit replaces."""

    max_entries = 4096

    def fit(self, X, y):
        self.prep_ = _prep(RENT_NUM, RENT_CAT)
        self.model_ = BayesianRidge().fit(self.prep_.fit_transform(X), np.asarray(y, float))
        self.cache_ = {}
        return self

    def _quote(self, row):
        key = row.tobytes()
        quote = self.cache_.get(key)
        if quote is None:
            if len(self.cache_) >= self.max_entries:
                self.cache_.clear()
            quote = self.cache_[key] = float(self.model_.predict(row[None, :])[0])
        return quote

    def predict(self, X):
        return np.array([self._quote(row) for row in self.prep_.transform(X).astype(float)])


class RentTorchTrainedNumpyServed:
    """A small network is trained in torch from a private seed and then served from NumPy weights alone."""

    def fit(self, X, y):
        import torch

        y = np.asarray(y, float)
        self.prep_ = _prep(RENT_NUM, RENT_CAT)
        Z = torch.tensor(self.prep_.fit_transform(X), dtype=torch.float64)
        self.center_, self.spread_ = y.mean(), y.std() or 1.0
        target = torch.tensor((y - self.center_) / self.spread_)
        rng = np.random.default_rng(0)
        shapes = [(Z.shape[1], 16), (16,), (16,), (1,)]
        weights = [torch.tensor(rng.normal(0, 0.15, shape), requires_grad=True) for shape in shapes]
        velocity = [torch.zeros_like(w) for w in weights]
        with torch.enable_grad():
            for _ in range(100):
                out = torch.tanh(Z @ weights[0] + weights[1]) @ weights[2] + weights[3]
                grads = torch.autograd.grad(((out - target) ** 2).mean(), weights)
                with torch.no_grad():
                    for w, v, g in zip(weights, velocity, grads, strict=True):
                        w.sub_(0.05 * v.mul_(0.9).add_(g + 1e-3 * w))
        self.weights_ = [w.detach().numpy().copy() for w in weights]
        return self

    def predict(self, X):
        w1, b1, w2, b2 = self.weights_
        return (np.tanh(self.prep_.transform(X) @ w1 + b1) @ w2 + b2) * self.spread_ + self.center_
