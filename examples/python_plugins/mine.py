"""An attack and a defense that Instar does not have. mine.yaml puts them under sweeps and relations."""

import numpy as np


def inner_product(update: np.ndarray, honest: np.ndarray, scale: float = 1.0) -> np.ndarray:
    """Sends the honest clients' mean update, reversed."""
    return -scale * honest.mean(axis=0)


def nearest_to_median(updates: np.ndarray, sizes: np.ndarray, drop: int = 1) -> np.ndarray:
    """FedAvg without the updates that lie furthest from the median."""
    distances = np.linalg.norm(updates - np.median(updates, axis=0), axis=1)
    kept = np.argsort(distances)[: len(updates) - drop]
    return np.average(updates[kept], axis=0, weights=sizes[kept])
