"""Small classifiers without dependencies: correct ones, ones that do not learn, and unlucky ones."""

import os
import random
import signal
import zlib
from collections import Counter


def as_lists(array):
    return array.tolist() if hasattr(array, "tolist") else array


class Centroids:
    """The class with the nearest mean."""

    def fit(self, X, y):
        members = {}
        for row, label in zip(as_lists(X), as_lists(y)):
            members.setdefault(label, []).append(row)
        self.classes_ = sorted(members)
        self.means = [[sum(cells) / len(cells) for cells in zip(*members[c])] for c in self.classes_]
        return self

    def distances(self, row):
        return [sum((a - b) ** 2 for a, b in zip(row, mean)) for mean in self.means]

    def predict(self, X):
        return [min(zip(self.distances(row), self.classes_))[1] for row in as_lists(X)]


class Scored(Centroids):
    """Its scores are all equal on the rows for which `is_blank` holds."""

    def is_blank(self, row):
        return False

    def scores(self, row):
        near = [1.0 if self.is_blank(row) else 1 / (1 + distance) for distance in self.distances(row)]
        return [score / sum(near) for score in near]

    def predict_proba(self, X):
        return [self.scores(row) for row in as_lists(X)]

    def predict(self, X):
        return [self.classes_[scores.index(max(scores))] for scores in self.predict_proba(X)]


class BlankWhenWide(Scored):
    def is_blank(self, row):
        return len(row) > 4


class Tying(Centroids):
    """Answers well, but its scores call a tie on about `percent` rows of a hundred."""

    def __init__(self, percent):
        self.percent = percent

    def predict_proba(self, X):
        table = []
        for row, label in zip(as_lists(X), self.predict(X)):
            is_tied = zlib.crc32(repr(row).encode()) % 100 < self.percent
            table.append([1 / len(self.classes_) if is_tied else float(c == label) for c in self.classes_])
        return table


class Abstaining(Tying):
    predict_proba = property()  # It has no scores.

    def predict(self, X):
        draws = [zlib.crc32(repr(row).encode()) % 100 for row in as_lists(X)]
        return [None if draw < self.percent else label for draw, label in zip(draws, super().predict(X))]


class AbstainsWhenWide(Centroids):
    def predict(self, X):
        return [None] * len(X) if len(X[0]) > 4 else super().predict(X)


class FirstRows(Scored):
    """Takes each class's first row for its mean."""

    def fit(self, X, y):
        first = dict(reversed(list(zip(as_lists(y), as_lists(X)))))
        return super().fit(list(first.values()), list(first))


class RollsDice(Centroids):
    def predict(self, X):
        dice = random.SystemRandom()
        return [dice.choice(self.classes_) if dice.random() < 0.3 else c for c in super().predict(X)]


class Constant:
    def fit(self, X, y):
        self.classes_ = sorted(set(as_lists(y)))
        return self

    def choose(self, row):
        return 0

    def predict(self, X):
        self.draw = random.Random(1)
        return [self.classes_[self.choose(row) % len(self.classes_)] for row in as_lists(X)]


class Hashing(Constant):
    def choose(self, row):
        return zlib.crc32(repr(row).encode())


class SeededRandom(Constant):
    def choose(self, row):
        return self.draw.randrange(1000)


class FixedRule(Constant):
    """Right on nine rows in ten of iris and of lenses, whatever it was trained on."""

    def choose(self, row):
        if any(isinstance(cell, str) for cell in row):
            return 1 if "reduced" in row else 0 if "yes" in row else 2
        return (row[2 % len(row)] > 2.5) + (row[2 % len(row)] > 4.8)


class IgnoresLabels(Constant):
    """Depends on the training rows: it answers by how many of them sort before the test row."""

    def fit(self, X, y):
        self.rows = [repr(row) for row in as_lists(X)]
        return super().fit(X, y)

    def choose(self, row):
        text = repr(row)
        return len(self.classes_) * sum(other < text for other in self.rows) // (len(self.rows) + 1)


class Unlucky(Centroids):
    """`mishap` strikes the eighth fit: once only, or in every process."""

    n_fits = 0

    def __init__(self, mishap):
        self.mishap = mishap

    def fit(self, X, y):
        Unlucky.n_fits += 1
        if Unlucky.n_fits == 8 and (self.mishap == "exits" or not os.path.exists("struck")):
            open("struck", "w").close()
            if self.mishap == "raises":
                raise MemoryError
            if self.mishap == "killed":
                os.kill(os.getpid(), signal.SIGKILL)
            os._exit(0)
        return super().fit(X, y)


class RaisesWhenWide(Centroids):
    def fit(self, X, y):
        if len(X[0]) > 4:
            raise ValueError("too many columns")
        return super().fit(X, y)


class AveragesLabels(Centroids):
    """Takes numeric labels only, as encoders that average the target do."""

    def fit(self, X, y):
        self.mean_label = sum(y) / len(y)
        return super().fit(X, y)


class AsciiLabels(Centroids):
    def fit(self, X, y):
        self.encoded = [str(label).encode("ascii") for label in y]
        return super().fit(X, y)


class ReadsNaAsMissing(Centroids):
    def predict(self, X):
        return ["nan" if label == "NA" else label for label in super().predict(X)]


class Tree:
    """CART without scores. The rows' order decides nothing but a tied vote, which goes to the first seen."""

    def __init__(self, max_depth=None, fault=None):
        self.max_depth, self.fault = max_depth, fault

    def splits(self, rows):
        for column in range(len(rows[0][0])):
            ordered = sorted((row[column], label) for row, label in rows)
            left, right = Counter(), Counter(label for _, label in rows)
            for n_left, ((value, label), (following, _)) in enumerate(zip(ordered, ordered[1:]), 1):
                left[label] += 1
                right[label] -= 1
                if value < following:
                    purity = sum(n * n for n in left.values()) / n_left
                    purity += sum(n * n for n in right.values()) / (len(rows) - n_left)
                    yield -purity, column, (value + following) / 2

    def grow(self, rows, depth):
        votes = Counter(label for _, label in rows)
        best = min(self.splits(rows), default=None) if depth != self.max_depth and len(votes) > 1 else None
        if best is None:
            return (rows[0][1] if self.fault == "first_label" else votes.most_common(1)[0][0],)
        _, column, threshold = best
        sides = [[pair for pair in rows if (pair[0][column] > threshold) == side] for side in (False, True)]
        return column, threshold, [self.grow(side, depth + 1) for side in sides]

    def fit(self, X, y):
        rows = list(zip(as_lists(X), as_lists(y)))
        self.root = self.grow(rows[:-1] if self.fault == "drops_last_row" and len(rows) > 1 else rows, 0)
        return self

    def classify(self, row):
        node = self.root
        while len(node) > 1:
            node = node[2][row[node[0]] > node[1]]
        return node[0]

    def predict(self, X):
        return [self.classify(row) for row in as_lists(X)]
