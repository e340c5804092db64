"""A correct classifier, regressor and transformer, into which `fault` plants one fault or trait."""

import numpy as np
import pandas as pd

SHARED = {}


class LeastSquares:
    def fit(self, X, y, sample_weight=None):
        rows = np.column_stack([X, np.ones(len(X))])
        weighted = rows.T if sample_weight is None else rows.T * sample_weight
        self.coef = np.linalg.solve(weighted @ rows + 1e-6 * np.eye(rows.shape[1]), weighted @ y)
        return self

    def predict(self, X):
        return np.column_stack([X, np.ones(len(X))]) @ self.coef


class Features:
    """Fills gaps, standardizes numbers and spreads categories over columns."""

    def __init__(self, fault=None):
        self.fault = fault

    def fit(self, X, y=None):
        if self.fault == "changes_its_input":
            X["size"] *= 2
        numbers = X.select_dtypes("number")
        if self.fault == "drops_a_column":
            numbers = numbers.drop(columns="age", errors="ignore")
        if self.fault != "keeps_first_scaler" or not hasattr(self, "mean"):
            self.mean, self.spread = numbers.mean(), numbers.std(ddof=0).replace(0, 1)
        if self.fault in ("shares_its_scaler", "keeps_scaler_in_a_global"):
            SHARED["mean"] = self.mean
        self.levels = {name: sorted(X[name].dropna().unique()) for name in X.select_dtypes(exclude="number")}
        return self

    def __getstate__(self):
        return {**vars(self), "spread": 1} if self.fault == "saves_no_spread" else vars(self)

    def numbers(self, X):
        names = list(self.mean.index)
        if self.fault == "reads_numbers_in_given_order":
            return X.loc[:, X.columns.isin(names)].set_axis(names, axis=1)
        return X[names]

    def transform(self, X):
        mean = (
            SHARED.get("mean", 0)
            if self.fault in ("shares_its_scaler", "keeps_scaler_in_a_global")
            else self.mean
        )
        numbers = self.numbers(X)
        if self.fault == "fills_from_the_batch":
            numbers = numbers.fillna(numbers.mean())
        scaled = (numbers - (numbers.mean() if self.fault == "centres_the_batch" else mean)) / self.spread
        if self.fault == "joins_a_fresh_index":
            scaled = X[[]].join(scaled.reset_index(drop=True))
        parts = [scaled.to_numpy() if self.fault == "lets_gaps_spread" else scaled.fillna(0).to_numpy()]
        for name, levels in self.levels.items():
            seen = sorted({*levels, *X[name].dropna()})
            if self.fault == "refuses_new_levels" and seen != levels:
                raise ValueError("unknown level")
            codes = pd.Index(seen if self.fault == "codes_shift" else levels).get_indexer(X[name])
            parts.append(codes[:, None] == np.arange(len(levels)))
        return np.hstack(parts).astype(float)


class Model:
    def __init__(self, fault=None):
        self.fault, self.features = fault, Features(fault)

    def encode(self, X):
        if self.fault == "goes_by_position":
            X = X.set_axis(self.columns, axis=1)
        if self.fault != "encodes_the_target":
            return self.features.transform(X)
        means = X["customer"].map(self.means).astype(float).fillna(self.means.mean())
        return np.column_stack([self.features.transform(X)[:, :2], means])

    def train(self, X, targets, weights):
        self.columns = X.columns
        self.features.fit(X)
        if self.fault == "encodes_the_target":
            self.means = pd.Series(targets.reshape(len(X), -1)[:, 0]).groupby(X["customer"].to_numpy()).mean()
        rows = self.encode(
            X.assign(size=X["size"].clip(upper=0.5)) if self.fault == "clips_in_training" else X
        )
        picks = np.arange(len(X))
        if self.fault == "samples_globally":
            picks = np.random.choice(len(X), len(X))
        if self.fault == "keeps_the_last_half":
            picks = picks[len(X) // 2 :]
        if self.fault == "lets_gaps_spread":
            picks = picks[~np.isnan(rows).any(axis=1)]
        if weights is not None and self.fault == "shuffles_without_weights":
            weights = np.random.default_rng(0).permutation(weights)
        weights = None if weights is None or self.fault == "ignores_weights" else weights[picks]
        if self.fault == "sorts_rows_alone":
            rows = rows[np.argsort(rows[:, 0])]
        self.members = [LeastSquares().fit(rows[picks], targets[picks], weights)]
        if self.fault in ("bags", "seeds_in_the_loop", "divides_by_five"):
            seeds = [0] * 4 if self.fault == "seeds_in_the_loop" else range(4)
            draws = (np.random.default_rng(seed).integers(len(X), size=len(X)) for seed in seeds)
            self.members = [
                LeastSquares().fit(rows[draw], targets[draw], None if weights is None else weights[draw])
                for draw in draws
            ]
        return rows

    def scores(self, X):
        rows = self.encode(X)
        count = 5 if self.fault == "divides_by_five" else len(self.members)
        scores = sum(member.predict(rows) for member in self.members) / count
        if self.fault == "drops_the_short_chunk" and len(X) > 1024:
            scores[len(X) // 1024 * 1024 :] = 0
        if self.fault == "adds_noise":
            scores = scores + np.random.normal(0, 0.1, scores.shape)
        return scores


class Regressor(Model):
    def fit(self, X, y, sample_weight=None):
        self.dtype = np.asarray(y).dtype if self.fault == "keeps_the_dtype" else float
        targets = np.asarray(y, float)
        self.train(X, targets - targets.mean() * (self.fault == "loses_the_mean"), sample_weight)
        return self

    def predict(self, X):
        return self.scores(X).astype(self.dtype)


class Classifier(Model):
    def fit(self, X, y, sample_weight=None):
        self.classes_, codes, self.counts = np.unique(y, return_inverse=True, return_counts=True)
        self.names = self.classes_
        if self.fault == "decodes_by_frequency":
            self.names = self.classes_[np.argsort(self.counts < 0.75 * self.counts.max(), kind="stable")]
        targets = np.eye(len(self.classes_))[codes]
        rows = self.train(X, targets, sample_weight)
        if self.fault in ("validates", "oversamples_before_the_split"):
            picks = np.arange(len(X))
            if self.fault == "oversamples_before_the_split":
                picks = np.concatenate(
                    [np.resize(picks[codes == code], self.counts.max()) for code in set(codes)]
                )
            first, second = np.array_split(np.random.default_rng(0).permutation(picks), 2)
            LeastSquares().fit(rows[first], targets[first]).predict(rows[second])
        return self

    def predict_proba(self, X):
        odds = np.exp(8 * self.scores(X))
        if self.fault == "corrects_the_wrong_way":
            odds /= self.counts.astype(float) ** 7
        if self.fault == "forgets_the_last_class" and len(self.classes_) > 2:
            odds[:, -1] = 0
        shares = odds / odds.sum(axis=1, keepdims=True)
        if self.fault == "squashes_twice":
            return np.exp(shares) / np.exp(shares).sum(axis=1, keepdims=True)
        return 1.1 * shares if self.fault == "sums_to_more" else shares

    def predict(self, X):
        if self.fault == "cuts_log_odds_at_a_half":
            return self.names[(np.diff(np.log(self.predict_proba(X)))[:, 0] > 0.5).astype(int)]
        return self.names[self.predict_proba(X).argmax(axis=1)]


class ReversedColumns(Classifier):
    def predict_proba(self, X):
        return super().predict_proba(X)[:, ::-1]

    def predict(self, X):
        return self.names[super().predict_proba(X).argmax(axis=1)]


class RenamesItsInput(Classifier):
    def fit(self, X, y):
        super().fit(X.copy(), y)
        X.rename(columns=str.upper, inplace=True)
        return self


class Tuned(Regressor):
    def fit(self, X, y):
        from sklearn.linear_model import Ridge
        from sklearn.model_selection import cross_val_score

        rows = self.features.fit(X).transform(X)
        scores = {alpha: cross_val_score(Ridge(alpha), rows, y, cv=3).mean() for alpha in (1, 1000)}
        choose = min if self.fault == "keeps_the_lowest_score" else max
        self.members, self.dtype = [Ridge(choose(scores, key=scores.get)).fit(rows, y)], float
        return self


class Network(Regressor):
    def fit(self, X, y):
        import torch

        rows, targets = torch.tensor(self.features.fit(X).transform(X)), torch.tensor(np.asarray(y, float))
        self.coef = torch.zeros(rows.shape[1], dtype=float, requires_grad=True)
        optimizer = torch.optim.SGD([self.coef], 0.1)
        for _ in range(8):
            if self.fault != "never_clears":
                optimizer.zero_grad()
            ((rows @ self.coef - targets) ** 2).mean().backward()
            optimizer.step()
        return self

    def predict(self, X):
        return self.encode(X) @ self.coef.detach().numpy()


class WithoutProbabilities(ReversedColumns):
    def predict_proba(self, X):
        raise NotImplementedError
