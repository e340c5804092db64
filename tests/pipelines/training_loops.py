"""Correct training loops, into which `fault` plants one fault or one unusual design."""

import copy

import numpy as np
from models import Features


class Stopper:
    def __init__(self, keep):
        self.keep, self.lowest, self.n_worse = keep, np.inf, 0

    def __call__(self, loss, weights):
        if loss >= self.lowest:
            self.n_worse += 1
        else:
            self.lowest = loss
            self.best = self.keep(weights)


class Descent:
    """Gradient descent that keeps the weights of its best epoch."""

    def __init__(self, fault=None):
        self.fault = fault

    def fit(self, X, y):
        self.features = Features().fit(X)
        rows, y = self.features.transform(X), np.asarray(y, float)
        keep = list if self.fault in ("keeps_a_shallow_copy", "stopper_keeps_one") else copy.deepcopy
        self.live = weights = [np.zeros(rows.shape[1]), np.zeros(1)]
        stopper, lowest, log = Stopper(keep), np.inf, np.zeros(60)
        for epoch in range(60):
            errors = rows @ weights[0] + weights[1] - y
            weights[0] -= 0.2 * errors[:40] @ rows[:40] / 40
            weights[1] -= 0.2 * errors[:40].mean()
            log[epoch] = loss = np.mean((rows[40:] @ weights[0] + weights[1] - y[40:]) ** 2)
            if self.fault in ("has_a_stopper", "stopper_keeps_one"):
                stopper(loss, weights)
            elif loss < lowest:
                lowest, best = loss, [keep(weights), (self, log) if self.fault == "keeps_a_log_too" else None]
        self.weights = stopper.best if hasattr(stopper, "best") else best[0]
        self.weights[0] *= 1.001  # What happens after the loop is no fault.
        return self

    def predict(self, X):
        return self.features.transform(X) @ self.weights[0] + self.weights[1]


class Climber(Descent):
    """Its best weights are the live ones, and rightly so: it takes back each move that does not help."""

    def fit(self, X, y):
        self.features = Features().fit(X)
        rows, y = self.features.transform(X), np.asarray(y, float)
        weights, lowest, draw = np.zeros(rows.shape[1]), np.inf, np.random.default_rng(0)
        for move in draw.normal(0, 0.2, (200, rows.shape[1])):
            weights += move
            loss = np.var(rows @ weights - y)
            if loss < lowest:
                lowest, best = loss, weights
            else:
                weights -= move
        self.weights = best, np.mean(y - rows @ best)
        return self


class TorchClassifier:
    def __init__(self, fault=None):
        self.fault = fault

    def fit(self, X, y):
        import torch
        from torch import nn

        self.features = Features().fit(X)
        self.classes_, codes = np.unique(y, return_inverse=True)
        rows, codes = torch.tensor(self.features.transform(X)).float(), torch.tensor(codes)
        self.net = nn.Sequential(nn.Linear(rows.shape[1], 8), nn.Dropout(0.1), nn.Linear(8, 2))

        def loss_of(part):
            logits = self.net(rows[part])
            if self.fault == "ends_in_a_sigmoid":
                shares = logits[:, 1:].sigmoid().squeeze(1)
                return nn.functional.binary_cross_entropy_with_logits(shares, codes[part].float())
            given = logits.softmax(1) if self.fault == "ends_in_a_softmax" else logits
            return nn.functional.cross_entropy(given, codes[part])

        optimizer, lowest = torch.optim.SGD(self.net.parameters(), 0.5), np.inf
        for epoch in range(20):
            if self.fault != "stays_in_eval_mode":
                self.net.train(self.fault != "ends_without_dropout" or epoch < 5)
            optimizer.zero_grad()
            loss_of(slice(30)).backward()
            optimizer.step()
            self.net.eval()
            loss = loss_of(slice(30, None)).item()
            if loss < lowest:
                lowest = loss
                best = (dict if self.fault == "keeps_the_state_dict" else copy.deepcopy)(
                    self.net.state_dict()
                )
        self.net.load_state_dict(best)
        return self

    def predict(self, X):
        import torch

        return self.classes_[self.net(torch.tensor(self.features.transform(X)).float()).argmax(1).numpy()]


class Booster:
    def __init__(self, fault=None):
        self.fault = fault

    def fit(self, X, y):
        from scipy.sparse import csr_matrix
        from xgboost import XGBRegressor

        self.features = Features().fit(X)
        missing = 0 if self.fault == "takes_zeros_for_missing" else np.nan
        self.trees = XGBRegressor(n_estimators=3, n_jobs=1, missing=missing)
        self.trees.fit(csr_matrix(self.features.transform(X)), y)
        return self

    def predict(self, X):
        from scipy.sparse import csr_matrix

        rows = self.features.transform(X)
        return self.trees.predict(rows if self.fault else csr_matrix(rows))


class Stages:
    """Each stage fits what the earlier ones leave over."""

    def __init__(self, fault=None):
        self.fault, self.stages = fault, []

    def fit(self, X, y):
        self.features = Features().fit(X)
        self.stages = self.stages if self.fault == "keeps_old_stages" else []
        left = np.asarray(y, float) - self.predict(X)
        self.stages.append(0.95 * np.linalg.lstsq(self.features.transform(X), left)[0])
        return self

    def predict(self, X):
        return sum((self.features.transform(X) @ stage for stage in self.stages), np.zeros(len(X)))


class Priors:
    """Naive Bayes, with one variance for all."""

    def __init__(self, fault=None):
        self.fault = fault

    def fit(self, X, y):
        self.features = Features().fit(X)
        self.classes_, counts = np.unique(y, return_counts=True)
        self.means = np.array([self.features.transform(X)[y == each].mean(0) for each in self.classes_])
        self.priors = {"orders_by_frequency": np.sort(counts)[::-1], "knows_its_priors": [4, 1]}.get(
            self.fault, counts
        )
        return self

    def predict_proba(self, X):
        odds = np.exp(-((self.features.transform(X)[:, None] - self.means) ** 2).sum(2) / 2) * self.priors
        return odds / odds.sum(1, keepdims=True)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(1)]


class Buffered:
    def __init__(self, fault=None):
        self.fault = fault

    def matrix(self, X):
        rows = np.ones((len(X), 3), X["age"].dtype if self.fault == "takes_the_first_dtype" else float)
        rows[:, 0], rows[:, 1] = X["size"], X["age"]
        if self.fault == "needs_fractions" and not (X["size"] % 1).any():
            raise ValueError("sizes were rounded")
        if self.fault in ("tells_dtypes_apart", "needs_fractions"):
            rows[:, 2] += X["age"].dtype.kind == "i"
        return rows

    def fit(self, X, y):
        self.coef = np.linalg.lstsq(self.matrix(X), np.asarray(y, float))[0]
        return self

    def predict(self, X):
        return self.matrix(X) @ self.coef


class Folds:
    """One LightGBM model for each fold, asked through its booster."""

    def __init__(self, fault=None):
        self.fault = fault

    def fit(self, X, y):
        from lightgbm import LGBMRegressor

        self.features = Features().fit(X)
        rows = self.features.transform(X)
        one = LGBMRegressor(n_estimators=5, n_jobs=1, verbose=-1)
        parts = (np.arange(len(X)) % 3 != fold for fold in range(3))
        self.members = [(one if self.fault else copy.copy(one)).fit(rows[part], y[part]) for part in parts]
        return self

    def predict(self, X):
        return np.mean([each.booster_.predict(self.features.transform(X)) for each in self.members], 0)


class Search(Descent):
    """It scores one fold at a time."""

    def fit(self, X, y):
        from sklearn.linear_model import Ridge
        from sklearn.model_selection import KFold, cross_val_score

        self.features = Features().fit(X)
        rows = self.features.transform(X)

        def score(alpha):
            return sum(cross_val_score(Ridge(alpha), rows, y, cv=[fold])[0] for fold in KFold(3).split(rows))

        model = Ridge((min if self.fault else max)((1, 1000), key=score)).fit(rows, y)
        self.weights = model.coef_, model.intercept_
        return self


class Batches(Descent):
    def fit(self, X, y):
        import torch

        self.features = Features().fit(X)
        rows, y = torch.tensor(self.features.transform(X)), torch.tensor(np.asarray(y, float))
        coef = torch.zeros(rows.shape[1], dtype=float, requires_grad=True)
        optimizer = torch.optim.SGD([coef], 0.01)
        for _ in range(3):
            optimizer.zero_grad()
            for batch in torch.arange(len(y)).chunk(4):
                ((rows[batch] @ coef - y[batch]) ** 2).mean().backward()
                if self.fault == "clears_once_an_epoch":
                    optimizer.step()
                else:  # It adds up the gradients of noisy weights.
                    coef.data += 0.001 * torch.randn(len(coef))
            optimizer.step()
        self.weights = coef.detach().numpy(), 0
        return self


class Balanced(Descent):
    """It copies the rows of its rarer class, and stops early."""

    def fit(self, X, y):
        from scipy.sparse import csr_matrix
        from xgboost import XGBClassifier

        self.features = Features().fit(X)
        rows, (self.classes_, codes) = self.features.transform(X), np.unique(y, return_inverse=True)

        def balance(picks):
            return np.concatenate(
                [np.resize(picks[codes[picks] == code], np.bincount(codes[picks]).max()) for code in (0, 1)]
            )

        picks = balance(np.arange(len(y))) if self.fault else np.arange(len(y))
        train, valid = np.array_split(np.random.default_rng(0).permutation(picks), 2)
        train = train if self.fault else balance(train)
        self.trees = XGBClassifier(n_estimators=3, n_jobs=1, early_stopping_rounds=2)
        rows = csr_matrix(rows) if self.fault == "copies_sparse_rows" else rows
        self.trees.fit(rows[train], codes[train], eval_set=[(rows[valid], codes[valid])], verbose=False)
        return self

    def predict(self, X):
        return self.classes_[self.trees.predict(self.features.transform(X))]
