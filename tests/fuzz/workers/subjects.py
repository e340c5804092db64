"""Subjects whose workers' replies are recorded as the seeds of ../worker.c and ../suite.c."""

import numpy as np

import instar


def mean(updates, sizes):
    return np.average(updates, axis=0, weights=sizes)


def defense(updates):
    return updates[0]


class Nearest:
    def fit(self, X, y):
        self.rows, (self.classes_, self.codes) = np.array(X, float), np.unique(y, return_inverse=True)
        return self

    def predict_proba(self, X):
        nearest = [abs(self.rows - row).sum(axis=1).argmin() for row in np.array(X, float)]
        return np.eye(len(self.classes_))[self.codes[nearest]]

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class Mean:
    def fit(self, X, y):
        self.mean = np.mean(y)
        return self

    def predict(self, X):
        return np.full(len(X), self.mean)


unchanged = instar.relation(lambda X, rng: X.assign(age="young"), name="unchanged")
twice = instar.relation(
    lambda X, y, rng: (X.iloc[[*range(len(X))] * 2], y.iloc[[*range(len(X))] * 2]), on="train", name="twice"
)
