"""Aggregation functions: correct ones in several forms, and ones with a planted fault."""

import itertools
import os
import random
import time

import numpy as np

# Correct means


def mean(updates, sizes):
    return np.average(updates, axis=0, weights=sizes)


def mean_in_float32(updates, sizes):
    shares = sizes.astype(np.float32) / np.float32(sizes.sum() + 1e-8)
    return shares @ updates.astype(np.float32)


def mean_of_lists(updates, sizes):
    if not updates:
        raise ValueError("no updates")
    return sum(update * size for update, size in zip(updates, sizes)) / sum(sizes)


def mean_of_dicts(states, sizes):
    return {key: sum(s[key] * n for s, n in zip(states, sizes)) / sum(sizes) for key in states[0].keys()}  # noqa: SIM118


def mean_without_sizes(updates):
    return updates.mean(axis=0)


class MeanWithMomentum:
    def __init__(self, keep):
        self.keep, self.last = keep, None

    def __call__(self, updates, sizes):
        new = mean(updates, sizes)
        self.last = new if self.last is None else self.keep * self.last + (1 - self.keep) * new
        return self.last


# Correct robust rules


def median(updates, sizes):
    return np.median(updates, axis=0)


def weighted_median(updates, sizes):
    order = np.argsort(updates, axis=0)
    middle = (np.cumsum(sizes[order], axis=0) >= sizes.sum() / 2).argmax(axis=0)
    return np.take_along_axis(updates, order, axis=0)[middle, range(updates.shape[1])]


def trimmed_mean(updates, f=1):
    return np.sort(updates, axis=0)[f:-f].mean(axis=0)


def distances(updates):
    return np.linalg.norm(updates[:, None] - updates, axis=2)


def krum_scores(updates, neighbours):
    return np.sort(distances(updates) ** 2, axis=1)[:, 1 : 1 + max(1, neighbours)].sum(axis=1)


def krum(updates, f=1):
    return updates[krum_scores(updates, len(updates) - f - 2).argmin()]


def bulyan(updates, f=1):
    left, chosen = list(updates), []
    while len(left) > 2 * f:
        chosen.append(left.pop(krum_scores(np.array(left), len(left) - f - 2).argmin()))
    nearest = np.argsort(np.abs(chosen - np.median(chosen, axis=0)), axis=0)[: len(chosen) - 2 * f]
    return np.take_along_axis(np.array(chosen), nearest, axis=0).mean(axis=0)


def least_diameter(updates, f=1):
    apart = distances(updates)
    subsets = map(list, itertools.combinations(range(len(updates)), len(updates) - f))
    return updates[min(subsets, key=lambda subset: apart[subset][:, subset].max())].mean(axis=0)


def geometric_median(updates):
    centre = np.median(updates, axis=0)
    for _ in range(200):
        pulls = 1 / np.maximum(np.linalg.norm(updates - centre, axis=1), 1e-8)
        centre, last = pulls @ updates / pulls.sum(), centre
        if np.abs(centre - last).max() < 1e-6:
            break
    return centre


def median_of_buckets(updates):
    buckets = np.array_split(np.random.permutation(updates), len(updates) // 2)
    return np.median([bucket.mean(axis=0) for bucket in buckets], axis=0)


def median_of_finite(updates):
    return np.median(updates[np.isfinite(updates).all(axis=1)], axis=0)


# Faults


def own_generator(updates, sizes):
    return mean(updates, sizes) + random.SystemRandom().random()


def sorts_sizes(updates, sizes):
    return mean(updates, np.sort(sizes))


def divides_by_one_more(updates, sizes):
    return sizes @ updates / (sizes.sum() + 1)


def clips_values(updates, sizes):
    return mean(np.clip(updates, -500, 500), sizes)


def ignores_sizes(updates, sizes):
    return updates.mean(axis=0)


def zero_counts_as_one(updates, sizes):
    return mean(updates, np.maximum(sizes, 1))


def refuses_zero(updates, sizes):
    return sum(update / (int(sizes.sum()) / int(size)) for update, size in zip(updates, sizes))


def sums_in_place(updates, sizes):
    updates *= sizes[:, None]
    return updates.sum(axis=0) / sizes.sum()


def constant(updates, sizes):
    return np.zeros(updates.shape[1])


def always_nan(updates, sizes):
    return updates[0] * np.nan


def upper_median(updates):
    return np.sort(updates, axis=0)[len(updates) // 2]


def median_without_first(updates):
    return np.median(updates[1:], axis=0)


def trims_only_the_top(updates):
    return np.sort(updates, axis=0)[:-1].mean(axis=0)


def trims_unsorted(updates):
    return updates[1:-1].mean(axis=0)


def krum_takes_the_worst(updates):
    return updates[krum_scores(updates, len(updates) - 3).argmax()]


def krum_of_one_neighbour(updates):
    return updates[krum_scores(updates, 1).argmin()]


def divides_by_distance(updates):
    pulls = 1 / np.linalg.norm(updates - np.median(updates, axis=0), axis=1) ** 2
    return pulls @ updates / pulls.sum()


def drops_by_spread(updates):
    """Right, unless most clients agree."""
    apart = np.linalg.norm(updates - np.median(updates, axis=0), axis=1)
    return updates[~(apart / (np.median(apart) or np.nan) > 3)].mean(axis=0)


# No answer


def raises(updates, sizes):
    raise RuntimeError("the ledger is closed")


def gives_one_number(updates, sizes):
    return updates.mean()


def gives_nothing(updates, sizes):
    updates.mean(axis=0)


def dies(updates, sizes):
    os._exit(7)


def hangs_on_an_outlier(updates):
    while np.abs(updates).max() > 1e5:
        time.sleep(1)
    return median_of_finite(updates)
