"""A nearest-centroid classifier whose faults end once a file named `mended` lies in the working folder."""

import os


class Centroids:
    def __init__(self, fault):
        self.fault = None if os.path.exists("mended") else fault

    def fit(self, X, y, sample_weight=None):
        if self.fault == "refuses_wide_tables" and X.shape[1] > 4:
            raise ValueError("too wide")
        weights = (
            [1.0] * len(y) if sample_weight is None or self.fault == "ignores_weights" else sample_weight
        )
        self.means = {}
        for label in sorted(set(y)):
            members = [(row, weight) for row, own, weight in zip(X, y, weights) if own == label and weight]
            if members:
                self.means[label] = sum(row * weight for row, weight in members) / sum(w for _, w in members)

    def predict(self, X):
        first = int(self.fault == "skips_first_column")
        return [
            min(self.means, key=lambda label: ((row - self.means[label])[first:] ** 2).sum()) for row in X
        ]
