"""Relations as users write them, for the tables of support/pipelines.py, and a model to break them."""

import os
import time

import numpy as np

import instar


class Nearest:
    """The class of the nearest mean size. It reads nothing else, unless it has a fault."""

    def __init__(self, fault=None):
        self.fault = fault

    def feature(self, X):
        size = X["size"].to_numpy()
        if self.fault == "reads_age":
            return size + X["age"].fillna(40).to_numpy() / 20
        return size + 2 * (X["region"] == "east").to_numpy() if self.fault == "minds_case" else size

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        sums = np.array([self.feature(X)[y == label].sum() for label in self.classes_])
        counts = np.array([(y == label).sum() for label in self.classes_])
        self.means = sums / (counts + 60 if self.fault == "shrinks_means" else counts)

    def predict_proba(self, X):
        odds = np.exp(-abs(self.feature(X)[:, None] - self.means))
        return odds / odds.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


@instar.relation
def older(X, rng):
    return X.assign(age=X["age"] + rng.integers(5, 30, len(X)))


def by_position(X, rng):
    X[:, 1] += 25
    return X


def older_in_another_order(X, rng):
    return X.assign(age=X["age"] + 25).sample(frac=1)


def grow(X, rng):
    return X.assign(size=X["size"] + rng.uniform(0.1, 1, len(X)))


def twice(X, y, rng):
    rows = [*range(len(X))] * 2
    return X.iloc[rows], y.iloc[rows]


shouting = instar.relation(lambda X, rng: X.assign(region=X["region"].str.upper()))
bigger = instar.relation(grow, "non_decreasing", "bigger/better: yes", label="yes")
doubled = instar.relation(twice, name="doubled", on="train")
dearer = instar.relation(lambda X, y, rng: (X, y + 2.5), "non_decreasing", on="train")
relabelled = instar.relation(lambda X, y, rng: (X, y.str.upper()), on="train")
unlabelled = instar.relation(lambda X, y, rng: (X, y[1:]), on="train")
same_training = instar.relation(lambda X, y, rng: (X, y), on="train")
scale = instar.relation(older.change, name="scale")
number = 3


def nothing(X, rng):
    return X


def raises(X, rng):
    return X["salary"]


def dies(X, rng):
    os._exit(9)


def hangs(X, rng):
    time.sleep(600)


def in_place(X, rng):
    X["age"] += 1


def filters(X, rng):
    return X[X["size"] > 0]


def misspells(X, rng):
    return X.assign(Age=1)


def words(X, rng):
    return X.assign(age="old")


def unseeded(X, rng):
    return X.assign(age=np.random.default_rng().random(len(X)))
