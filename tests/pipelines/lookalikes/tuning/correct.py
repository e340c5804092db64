"""Correct tabular models, each of which resembles a well-known training fault."""

import logging
import math

import lightgbm as lgb
import numpy as np
import torch
import xgboost as xgb
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import (
    log_loss,
    mean_squared_error,
    precision_recall_curve,
    roc_auc_score,
    roc_curve,
)
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import SplineTransformer
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import resample
from torch import nn
from torch.nn import functional as F
from torch.optim import lr_scheduler

SEED = 11
log = logging.getLogger(__name__)


class _Encoder:
    """Imputes and scales numbers; one-hot encodes text, with zeros for unseen levels."""

    def fit(self, X):
        self.numeric_ = list(X.select_dtypes("number").columns)
        numbers = X[self.numeric_].astype(float)
        self.fill_ = numbers.median().fillna(0.0).to_numpy()
        filled = np.where(numbers.isna(), self.fill_, numbers)
        self.mean_ = filled.mean(axis=0)
        self.scale_ = np.where(filled.std(axis=0) > 1e-12, filled.std(axis=0), 1.0)
        self.levels_ = {c: np.unique(self._text(X[c])) for c in X.columns if c not in self.numeric_}
        return self

    @staticmethod
    def _text(column):
        return column.astype("string").fillna("<missing>").to_numpy(dtype=str)

    def transform(self, X):
        numbers = X[self.numeric_].astype(float).to_numpy()
        parts = [(np.where(np.isnan(numbers), self.fill_, numbers) - self.mean_) / self.scale_]
        parts += [self._text(X[c])[:, None] == levels for c, levels in self.levels_.items()]
        return np.hstack(parts)


class _Regressor:
    """Hands subclasses an encoded table and a standardised target."""

    def fit(self, X, y):
        y = np.asarray(y, dtype=float)
        self.centre_, self.spread_ = y.mean(), y.std() or 1.0
        self._fit(X, (y - self.centre_) / self.spread_)
        return self

    def _encode(self, X):
        self.encoder_ = _Encoder().fit(X)
        return self.encoder_.transform(X)

    def _predict(self, Z):
        return self.model_.predict(Z)

    def predict(self, X):
        scaled = np.asarray(self._predict(self.encoder_.transform(X)), dtype=float)
        return self.centre_ + self.spread_ * scaled


class _Classifier:
    """Hands subclasses labels coded as positions in classes_."""

    def fit(self, X, y):
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        self._fit(X, codes)
        return self

    def _encode(self, X):
        self.encoder_ = _Encoder().fit(X)
        return self.encoder_.transform(X)

    def _proba(self, Z):
        return self.model_.predict_proba(Z)

    def predict_proba(self, X):
        proba = np.asarray(self._proba(self.encoder_.transform(X)), dtype=float)
        return proba / proba.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def _split(X, train, valid):
    """Encodes both parts with statistics learned from the training part alone."""
    encoder = _Encoder().fit(X.iloc[train])
    return encoder.transform(X.iloc[train]), encoder.transform(X.iloc[valid])


def _folds(X, y, stratified=False, k=4):
    splitter = (StratifiedKFold if stratified else KFold)(k, shuffle=True, random_state=SEED)
    return [(train, valid, *_split(X, train, valid)) for train, valid in splitter.split(X, y)]


def _holdout(y, stratified=False):
    rows = np.arange(len(y))
    return train_test_split(rows, test_size=0.25, random_state=SEED, stratify=y if stratified else None)


def _out_of_fold(model, folds, y, method="predict"):
    parts = [getattr(clone(model).fit(A, y[train]), method)(B) for train, _, A, B in folds]
    return np.concatenate(parts)[np.argsort(np.concatenate([valid for _, valid, _, _ in folds]))]


def _tensor(values):
    return torch.tensor(values, dtype=torch.float32)


def _network(inputs, outputs):
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(SEED)
        return nn.Sequential(nn.Linear(inputs, 16), nn.Tanh(), nn.Linear(16, outputs))


def _batches(rows, size, generator):
    return torch.randperm(rows, generator=generator).tensor_split(math.ceil(rows / size))


class _NetClassifier(_Classifier):
    def _proba(self, Z):
        with torch.no_grad():
            return self.net_.eval()(_tensor(Z)).softmax(dim=1).numpy()


class _NetRegressor(_Regressor):
    def _predict(self, Z):
        with torch.no_grad():
            return self.net_.eval()(_tensor(Z)).squeeze(1).numpy()


# Searches and blends


class OneStandardErrorLasso(_Regressor):
    """The strongest penalty within one standard error of the best is kept on purpose, for parsimony."""

    def _fit(self, X, y):
        folds, alphas = _folds(X, y, k=5), [0.005, 0.01, 0.02, 0.04]
        errors = np.empty((len(alphas), len(folds)))
        for i, alpha in enumerate(alphas):
            for j, (train, valid, A, B) in enumerate(folds):
                model = Lasso(alpha=alpha, max_iter=5000).fit(A, y[train])
                errors[i, j] = mean_squared_error(y[valid], model.predict(B))
        means = errors.mean(axis=1)
        best = means.argmin()
        limit = means[best] + errors[best].std(ddof=1) / math.sqrt(len(folds))
        self.alpha_ = max(alpha for alpha, mean in zip(alphas, means, strict=True) if mean <= limit)
        self.model_ = Lasso(alpha=self.alpha_, max_iter=5000).fit(self._encode(X), y)


class AiccLasso(_Regressor):
    """Corrected AIC is defined on the training rows and charges each candidate for its active terms."""

    def _fit(self, X, y):
        Z, n, best = self._encode(X), len(y), math.inf
        for alpha in (0.3, 0.1, 0.03, 0.01, 0.003):
            model = Lasso(alpha=alpha, max_iter=5000).fit(Z, y)
            error = max(mean_squared_error(y, model.predict(Z)), 1e-12)
            k = np.count_nonzero(model.coef_) + 2
            aicc = n * math.log(error) + 2 * k * n / max(n - k - 1, 1e-9)
            if aicc < best:
                best, self.model_ = aicc, model


class GcvSplineRidge(_Regressor):
    """Generalised cross-validation corrects the training error by the smoother's degrees of freedom."""

    def _fit(self, X, y):
        Z = self._encode(X)
        splines = SplineTransformer(n_knots=4, extrapolation="linear")
        numeric = list(range(len(self.encoder_.numeric_)))
        self.basis_ = ColumnTransformer([("splines", splines, numeric)], remainder="passthrough")
        B = self.basis_.fit_transform(Z)
        spectrum = np.linalg.svd(B - B.mean(axis=0), compute_uv=False) ** 2
        models, scores = [], []
        for alpha in (100.0, 10.0, 1.0, 0.3, 0.1):
            model = Ridge(alpha=alpha).fit(B, y)
            freedom = 1 + (spectrum / (spectrum + alpha)).sum()
            scores.append(mean_squared_error(y, model.predict(B)) / (1 - freedom / len(y)) ** 2)
            models.append(model)
        self.model_ = models[int(np.argmin(scores))]

    def _predict(self, Z):
        return self.model_.predict(self.basis_.transform(Z))


class OutOfBagForest(_Classifier):
    """Each training row is scored only by trees that never drew it, so the search needs no holdout."""

    def _fit(self, X, y):
        Z, best = self._encode(X), math.inf
        for leaf in (20, 8, 3):
            forest = RandomForestClassifier(35, min_samples_leaf=leaf, oob_score=True, random_state=SEED)
            loss = log_loss(y, forest.fit(Z, y).oob_decision_function_)
            if loss < best:
                best, self.model_ = loss, forest


class LoggedPenaltySweep(_Classifier):
    """The penalty is a fixed, approved setting, and the sweep up to it is only a sensitivity report."""

    APPROVED_C = 1.0

    def _fit(self, X, y):
        folds = _folds(X, y, stratified=True)
        self.sensitivity_ = {}
        for factor in (0.01, 0.1, 0.3, 1.0):
            model = LogisticRegression(C=factor * self.APPROVED_C, max_iter=500)
            self.sensitivity_[factor] = log_loss(y, _out_of_fold(model, folds, y, "predict_proba"))
        log.info("log loss by multiple of the approved C: %s", self.sensitivity_)
        self.model_ = LogisticRegression(C=self.APPROVED_C, max_iter=500).fit(self._encode(X), y)


class DropColumnSelector(_Regressor):
    """The highest validation errors rightly win, as they mark the columns that are missed most."""

    def _fit(self, X, y):
        folds, errors = _folds(X, y, k=3), []
        for column in X.columns:
            reduced = [(t, v, *_split(X.drop(columns=column), t, v)) for t, v, _, _ in folds]
            errors.append(mean_squared_error(y, _out_of_fold(Ridge(), reduced, y)))
        keep = np.sort(np.argsort(errors)[::-1][: math.ceil(0.75 * X.shape[1])])
        self.model_ = Ridge().fit(self._encode(X.iloc[:, keep]), y)


class BestOfRestarts(_Regressor):
    """Restarts of one non-convex problem differ only in their start, so the lowest objective wins."""

    def _fit(self, X, y):
        Z, best = self._encode(X), math.inf
        for restart in range(4):
            model = MLPRegressor(
                hidden_layer_sizes=(3,),
                activation="tanh",
                solver="lbfgs",
                alpha=2.0,
                tol=2e-3,
                max_iter=500,
                random_state=SEED + restart,
            ).fit(Z, y)
            penalty = model.alpha * sum((weights**2).sum() for weights in model.coefs_) / len(y)
            objective = mean_squared_error(y, model.predict(Z)) + penalty
            if objective < best:
                best, self.model_ = objective, model


class PairedBootstrapSearch(_Classifier):
    """Candidates share resamples so that their comparison is paired, and are scored on rows left out."""

    def _fit(self, X, y):
        rows, grid = np.arange(len(y)), (0.03, 0.3, 1.0, 3.0)
        losses = np.zeros(len(grid))
        for draw in range(6):
            inside = resample(rows, stratify=y, random_state=SEED + draw)
            outside = np.setdiff1d(rows, inside)
            A, B = _split(X, inside, outside)
            for i, C in enumerate(grid):
                model = LogisticRegression(C=C, max_iter=500).fit(A, y[inside])
                losses[i] += log_loss(y[outside], model.predict_proba(B), labels=model.classes_)
        self.model_ = LogisticRegression(C=grid[losses.argmin()], max_iter=500).fit(self._encode(X), y)


class MinimumVarianceBlend(_Regressor):
    """Each Bates-Granger weight grows with the other member's out-of-fold error, as the optimum demands."""

    def _fit(self, X, y):
        folds, members = _folds(X, y), [Ridge(alpha=2.0), SVR(C=2.0, gamma=0.04)]
        residuals = np.column_stack([y - _out_of_fold(member, folds, y) for member in members])
        moments = residuals.T @ residuals / len(y)
        excess = np.maximum(np.diag(moments) - moments[0, 1], 1e-12)
        self.weights_ = (excess / excess.sum())[::-1]
        Z = self._encode(X)
        self.members_ = [member.fit(Z, y) for member in members]

    def _predict(self, Z):
        return np.column_stack([member.predict(Z) for member in self.members_]) @ self.weights_


# Probability columns (two classes)


class FirstClassThreshold(_Classifier):
    """Column 0 is scored against membership of class 0, and the cut-off is applied to the same column."""

    def _fit(self, X, y):
        model = LogisticRegression(max_iter=500)
        first = _out_of_fold(model, _folds(X, y, stratified=True), y, "predict_proba")[:, 0]
        precision, recall, cuts = precision_recall_curve(y, first, pos_label=0)
        f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
        self.cut_ = cuts[f1[:-1].argmax()]
        self.model_ = model.fit(self._encode(X), y)

    def predict(self, X):
        return self.classes_[np.where(self.predict_proba(X)[:, 0] >= self.cut_, 0, 1)]


class SafetyScorecard(_Classifier):
    """A high score means safe, so the flipped ROC is read as 1 - AUC and low scores are flagged."""

    def _fit(self, X, y):
        folds, best = _folds(X, y, stratified=True), math.inf
        for C in (0.05, 0.5, 5.0):
            model = LogisticRegression(C=C, max_iter=500)
            safety = _out_of_fold(model, folds, y, "predict_proba")[:, 0]
            discordance = roc_auc_score(y, safety)
            log.debug("C=%s gives AUC %.3f", C, 1 - discordance)
            if discordance < best:
                best, winner, scores = discordance, model, safety
        good_passed, bad_passed, cuts = roc_curve(y, scores, drop_intermediate=False)
        self.pass_mark_ = cuts[1 + (good_passed - bad_passed)[1:].argmax()]
        self.model_ = winner.fit(self._encode(X), y)

    def predict(self, X):
        return self.classes_[(self.predict_proba(X)[:, 0] < self.pass_mark_).astype(int)]


# Early stopping


class MonitoredRefit(_Classifier):
    """Stopping follows the last, held-out set; the full refit has fixed rounds and only logs its curve."""

    def _fit(self, X, y):
        train, valid = _holdout(y, stratified=True)
        A, B = _split(X, train, valid)
        settings = {"max_depth": 2, "learning_rate": 0.15, "n_jobs": 1, "random_state": SEED}
        probe = xgb.XGBClassifier(n_estimators=120, early_stopping_rounds=10, **settings)
        probe.fit(A, y[train], eval_set=[(A, y[train]), (B, y[valid])], verbose=False)
        Z = self._encode(X)
        self.model_ = xgb.XGBClassifier(n_estimators=probe.best_iteration + 1, **settings)
        self.model_.fit(Z, y, eval_set=[(Z[valid], y[valid])], verbose=False)
        log.debug("former holdout during the refit: %s", self.model_.evals_result())


class ZeroWeightHoldout(_Regressor):
    """The watched rows have weight zero in the training matrix, so their labels give no gradient."""

    def _fit(self, X, y):
        train, valid = _holdout(y)
        self.encoder_ = _Encoder().fit(X.iloc[train])
        Z, weight = self.encoder_.transform(X), np.zeros(len(y))
        weight[train] = 1.0
        self.model_ = xgb.XGBRegressor(
            n_estimators=120,
            max_depth=2,
            learning_rate=0.2,
            base_score=float(y[train].mean()),
            early_stopping_rounds=10,
            n_jobs=1,
            random_state=SEED,
        )
        self.model_.fit(Z, y, sample_weight=weight, eval_set=[(Z[valid], y[valid])], verbose=False)


class LinearOffsetBooster(_Regressor):
    """The ridge fit is only a boosting offset, and LightGBM never stops on its own training Dataset."""

    def _fit(self, X, y):
        train, valid = _holdout(y)
        self.encoder_ = _Encoder().fit(X.iloc[train])
        Z = self.encoder_.transform(X)
        self.linear_ = Ridge(alpha=2.0).fit(Z[train], y[train])
        offset = self.linear_.predict(Z)
        fitted = lgb.Dataset(Z[train], y[train], init_score=offset[train])
        watched = lgb.Dataset(Z[valid], y[valid], init_score=offset[valid], reference=fitted)
        settings = {"objective": "l2", "num_leaves": 4, "min_data_in_leaf": 8, "learning_rate": 0.1}
        self.curves_ = {}
        self.booster_ = lgb.train(
            {**settings, "num_threads": 1, "seed": SEED, "verbose": -1},
            fitted,
            num_boost_round=150,
            valid_sets=[watched, fitted],
            valid_names=["valid", "train"],
            callbacks=[lgb.early_stopping(10, verbose=False), lgb.record_evaluation(self.curves_)],
        )

    def _predict(self, Z):
        return self.linear_.predict(Z) + self.booster_.predict(Z, num_threads=1)


# Second stages


class DistilledEnsemble(_Classifier):
    """The teachers' in-sample probabilities are the student's targets, never its inputs."""

    def _fit(self, X, y):
        Z = self._encode(X)
        teachers = [
            LogisticRegression(max_iter=500),
            RandomForestClassifier(30, min_samples_leaf=5, random_state=SEED),
        ]
        soft = np.mean([teacher.fit(Z, y).predict_proba(Z) for teacher in teachers], axis=0)
        k = soft.shape[1]
        self.model_ = LogisticRegression(C=10.0, max_iter=500)
        self.model_.fit(np.tile(Z, (k, 1)), np.repeat(np.arange(k), len(y)), sample_weight=soft.T.ravel())


class FeasibleGls(_Regressor):
    """The model trained on in-sample fitted values only estimates noise, giving textbook FGLS weights."""

    def _fit(self, X, y):
        Z = self._encode(X)
        fitted = Ridge().fit(Z, y).predict(Z)
        level, misses = fitted.reshape(-1, 1), np.abs(y - fitted)
        noise = LinearRegression().fit(level, misses).predict(level)
        weight = np.maximum(noise, 0.5 * misses.mean() + 1e-9) ** -2.0
        self.model_ = Ridge().fit(Z, y, sample_weight=weight / weight.mean())


class LeaveOneOutStack(_Regressor):
    """Members fit all rows, but the stacker sees leave-one-out and out-of-bag predictions only."""

    def _fit(self, X, y):
        Z = self._encode(X)
        ridge = Ridge(alpha=1.0).fit(Z, y)
        forest = ExtraTreesRegressor(40, min_samples_leaf=3, bootstrap=True, oob_score=True)
        forest.set_params(random_state=SEED).fit(Z, y)
        near = KNeighborsRegressor(10).fit(Z, y)
        C = Z - Z.mean(axis=0)
        gram = C.T @ C + ridge.alpha * np.eye(C.shape[1])
        leverage = 1 / len(y) + (C * np.linalg.solve(gram, C.T).T).sum(axis=1)
        ridge_left_out = y - (y - ridge.predict(Z)) / (1 - leverage)
        near_left_out = y[near.kneighbors(return_distance=False)].mean(axis=1)
        honest = np.column_stack([ridge_left_out, forest.oob_prediction_, near_left_out])
        self.members_ = [ridge, forest, near]
        self.stacker_ = LinearRegression(positive=True).fit(honest, y)

    def _predict(self, Z):
        return self.stacker_.predict(np.column_stack([member.predict(Z) for member in self.members_]))


# Ensembles on shared rows


class OversampledSeeds(_Classifier):
    """One resampling balances the classes; the members differ by seed and are not meant as a bag."""

    def _fit(self, X, y):
        Z, counts, rng = self._encode(X), np.bincount(y), np.random.default_rng(SEED)
        extra = [rng.choice(np.flatnonzero(y == c), counts.max() - n) for c, n in enumerate(counts)]
        rows = np.concatenate([np.arange(len(y)), *extra])
        settings = {"n_estimators": 60, "num_leaves": 5, "colsample_bytree": 0.6, "extra_trees": True}
        self.members_ = [
            lgb.LGBMClassifier(**settings, min_child_samples=8, random_state=SEED + i, n_jobs=1, verbose=-1)
            for i in range(5)
        ]
        for member in self.members_:
            member.fit(Z[rows], y[rows])

    def _proba(self, Z):
        return np.mean([member.predict_proba(Z) for member in self.members_], axis=0)


class BayesianBootstrap(_Regressor):
    """Every tree gets the same rows and seed, but its own Dirichlet weights, as in Rubin's bootstrap."""

    def _fit(self, X, y):
        Z, rng = self._encode(X), np.random.default_rng(SEED)
        self.members_ = []
        for weight in rng.dirichlet(np.ones(len(y)), size=40):
            tree = DecisionTreeRegressor(min_samples_leaf=3, random_state=SEED)
            self.members_.append(tree.fit(Z, y, sample_weight=weight * len(y)))

    def _predict(self, Z):
        return np.mean([member.predict(Z) for member in self.members_], axis=0)


# PyTorch


class PerStepDecayNet(_NetRegressor):
    """ExponentialLR is stepped each batch, with a rate worked out from the total number of batches."""

    def _fit(self, X, y):
        Z, target = _tensor(self._encode(X)), _tensor(y)
        self.net_, generator = _network(Z.shape[1], 1), torch.Generator().manual_seed(SEED)
        epochs, size = 20, 64
        optimiser = torch.optim.AdamW(self.net_.parameters(), lr=0.04, weight_decay=0.1)
        steps = epochs * math.ceil(len(y) / size)
        decay = lr_scheduler.ExponentialLR(optimiser, gamma=0.01 ** (1 / steps))
        for _ in range(epochs):
            for rows in _batches(len(y), size, generator):
                optimiser.zero_grad()
                F.mse_loss(self.net_(Z[rows]).squeeze(1), target[rows]).backward()
                optimiser.step()
                decay.step()


class EpochOneCycleNet(_NetClassifier):
    """OneCycleLR is sized in epochs and stepped each epoch, so it completes exactly one whole cycle."""

    def _fit(self, X, y):
        Z, target = _tensor(self._encode(X)), torch.tensor(y)
        self.net_ = _network(Z.shape[1], len(self.classes_))
        epochs, generator = 18, torch.Generator().manual_seed(SEED)
        optimiser = torch.optim.AdamW(self.net_.parameters(), weight_decay=0.1)
        cycle = lr_scheduler.OneCycleLR(optimiser, max_lr=0.02, total_steps=epochs)
        for _ in range(epochs):
            for rows in _batches(len(y), 64, generator):
                optimiser.zero_grad()
                F.cross_entropy(self.net_(Z[rows]), target[rows]).backward()
                optimiser.step()
            cycle.step()


class HookClippedNet(_NetClassifier):
    """Hooks clip during backward, and the call after the step has no limit as it only reads the norm."""

    def _fit(self, X, y):
        Z, target = _tensor(self._encode(X)), torch.tensor(y)
        self.net_ = _network(Z.shape[1], len(self.classes_))
        generator, self.gradient_norms_ = torch.Generator().manual_seed(SEED), []
        optimiser = torch.optim.AdamW(self.net_.parameters(), lr=0.01, weight_decay=0.1)
        hooks = [p.register_hook(lambda grad: grad.clamp(-0.1, 0.1)) for p in self.net_.parameters()]
        for _ in range(16):
            for rows in _batches(len(y), 64, generator):
                optimiser.zero_grad()
                F.cross_entropy(self.net_(Z[rows]), target[rows]).backward()
                optimiser.step()
                self.gradient_norms_.append(float(nn.utils.clip_grad_norm_(self.net_.parameters(), math.inf)))
        for hook in hooks:
            hook.remove()


class PairwiseDifferenceNet(_NetRegressor):
    """Broadcasting (n, 1) against (n,) builds all pairs on purpose, and the level is restored afterwards."""

    def _fit(self, X, y):
        Z, target = _tensor(self._encode(X)), _tensor(y)
        self.net_, generator = _network(Z.shape[1], 1), torch.Generator().manual_seed(SEED)
        optimiser = torch.optim.AdamW(self.net_.parameters(), lr=0.015, weight_decay=0.1)
        for _ in range(20):
            for rows in _batches(len(y), 64, generator):
                optimiser.zero_grad()
                residual = self.net_(Z[rows]) - target[rows].unsqueeze(1)
                (residual - residual.squeeze(1)).abs().mean().backward()  # Wilcoxon rank dispersion
                optimiser.step()
        with torch.no_grad():
            self.net_[-1].bias += (target - self.net_(Z).squeeze(1)).mean()


class AccumulatingNet(_NetClassifier):
    """The clip, a seldom-reached guard, and the schedule both act once per accumulated update."""

    def _fit(self, X, y):
        Z, target = _tensor(self._encode(X)), torch.tensor(y)
        self.net_ = _network(Z.shape[1], len(self.classes_))
        epochs, size, generator = 24, 256, torch.Generator().manual_seed(SEED)
        optimiser = torch.optim.AdamW(self.net_.parameters(), lr=0.04, weight_decay=0.1)
        cosine = lr_scheduler.CosineAnnealingLR(optimiser, T_max=epochs * math.ceil(len(y) / size))
        for _ in range(epochs):
            for batch in _batches(len(y), size, generator):
                for rows in batch.split(64):
                    loss = F.cross_entropy(self.net_(Z[rows]), target[rows], reduction="sum")
                    (loss / len(batch)).backward()
                nn.utils.clip_grad_norm_(self.net_.parameters(), 5.0)
                optimiser.step()
                optimiser.zero_grad()
                cosine.step()
