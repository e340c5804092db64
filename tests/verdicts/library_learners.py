"""Learners built on scikit-learn and PyTorch."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


class Threshold:
    """Correct for a 0/1 target."""

    def fit(self, X, y):
        self.model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)
        return self

    def predict_proba(self, X):
        return self.model.predict_proba(X)

    def predict(self, X):
        return (self.predict_proba(X)[:, 1] >= 0.3).astype(int)


class Torch:
    """Correct for labels that count from 0."""

    def fit(self, X, y):
        import torch

        torch.manual_seed(0)
        self.scaler = StandardScaler().fit(X)
        rows = torch.tensor(self.scaler.transform(X), dtype=torch.float32)
        labels = torch.tensor(np.asarray(y), dtype=torch.long)
        layer = torch.nn.Linear(rows.shape[1], int(labels.max()) + 1)
        for _ in range(10):
            loss = torch.nn.functional.cross_entropy(layer(rows), labels)
            for parameter, gradient in zip(layer.parameters(), torch.autograd.grad(loss, layer.parameters())):
                parameter.data -= 0.5 * gradient
        self.weight, self.bias = layer.weight.detach().numpy(), layer.bias.detach().numpy()
        return self

    def predict(self, X):
        return (self.scaler.transform(X) @ self.weight.T + self.bias).argmax(axis=1)


class BayesOnHalf(GaussianNB):
    def fit(self, X, y):
        return super().fit(X[: len(y) // 2 + 1], y[: len(y) // 2 + 1])


class BoostingOnHalf(HistGradientBoostingClassifier):
    def fit(self, X, y):
        return super().fit(X[: len(y) // 2 + 1], y[: len(y) // 2 + 1])


def encoded_neighbors():
    return make_pipeline(OneHotEncoder(handle_unknown="ignore", sparse_output=False), KNeighborsClassifier())
