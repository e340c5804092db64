"""Finds the test rows whose k-nearest-neighbours vote depends on which of some equally distant rows count."""

from __future__ import annotations

from typing import Any

from instar.adapters.tabular.forms import np

DISTANCE_TOLERANCE = 1e-6  # Relative, as in src/tabular/ties/knn.c.
MOST_DISTANCES_AT_ONCE = 1 << 22


def is_nearest_neighbors(estimator: Any) -> bool:
    return all(hasattr(estimator, name) for name in ("kneighbors", "n_neighbors", "weights", "_y"))


def vote_weights(estimator: Any, distances: Any) -> Any:
    if callable(estimator.weights):
        return np.asarray(estimator.weights(distances[np.newaxis]))[0]
    if estimator.weights != "distance":
        return np.ones(len(distances))
    return 1 / distances if distances[0] > 0 else (distances == 0).astype(float)


def vote_could_change(estimator: Any, distances: Any, labels: Any) -> bool:
    """For one test row. `distances` ascend, and include every row that is as near as the k-th."""
    k, n_classes = estimator.n_neighbors, len(estimator.classes_)
    inside = distances < distances[k - 1] * (1 - DISTANCE_TOLERANCE)
    on_edge = ~inside & (distances <= distances[k - 1] * (1 + DISTANCE_TOLERANCE))
    weights = vote_weights(estimator, distances[:k])
    inside_votes = np.bincount(labels[inside], weights[inside[:k]], n_classes)
    edge_rows, open_places = np.bincount(labels[on_edge], minlength=n_classes), k - inside.sum()
    fewest = inside_votes + weights[-1] * np.maximum(0, open_places - (edge_rows.sum() - edge_rows))
    most = inside_votes + weights[-1] * np.minimum(open_places, edge_rows)
    return bool((most >= fewest.max()).sum() > 1)


def tied_by_distance(estimator: Any, rows: Any) -> Any:
    k, n_train = estimator.n_neighbors, estimator.n_samples_fit_
    rows = rows if hasattr(rows, "shape") else np.asarray(rows)
    tied = np.zeros(rows.shape[0], bool)
    # Look at ever more neighbours, but only for the rows whose equal distances have not ended yet.
    pending, reach = np.arange(len(tied) if k < n_train else 0), k + 1
    while len(pending):
        unfinished = []
        for batch in np.array_split(
            pending, min(len(pending), 1 + len(pending) * reach // MOST_DISTANCES_AT_ONCE)
        ):
            batch_rows = rows.iloc[batch] if hasattr(rows, "iloc") else rows[batch]
            distances, neighbors = estimator.kneighbors(batch_rows, reach)
            within = distances <= distances[:, [k - 1]] * (1 + DISTANCE_TOLERANCE)
            goes_on = within[:, -1] & (reach < n_train)
            for index in np.flatnonzero(within[:, k] & ~goes_on):
                labels = estimator._y[neighbors[index]]
                tied[batch[index]] = vote_could_change(estimator, distances[index], labels)
            unfinished.append(batch[goes_on])
        pending, reach = np.concatenate(unfinished), min(4 * reach, n_train)
    return tied
