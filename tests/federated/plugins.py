"""Attacks and defenses in Python, some of them wrong."""

import os
import time

import numpy as np

calls = []


def record(updates, weights, round, file):
    np.savez(f"{file}-{round}.npz", weights=weights, updates=updates)
    return updates


def flip(update, scale=1.0):
    return -scale * update


def below_mean(update, honest, z):
    return honest.mean(axis=0) - z * honest.std(axis=0)


def noise(update, rng, sigma=0.01):
    return update + rng.normal(0, sigma, update.shape)


def careless_noise(update):
    """It uses the global generators, and keeps a count in a global."""
    calls.append(1)
    return update + 1e-3 * len(calls) * (np.random.rand() + np.random.default_rng().random())


def clip(update, limit):
    return update * min(1, limit / np.linalg.norm(update))


def median(updates):
    return np.median(updates, axis=0)


def total(updates):
    return updates.sum(axis=0)


def unchanged(updates):
    return updates


def constant(updates):
    return np.full(updates.shape[1], 0.01)


def unseeded(update, unused=0):
    return update + 1e-3 * np.frombuffer(os.urandom(len(update)), np.uint8) / 255


def dies_once(updates):
    if not os.path.exists("died"):
        open("died", "w").close()
        os._exit(7)
    return updates


def sizes_by_place(updates, sizes):
    return np.average(updates, axis=0, weights=sorted(sizes))


def trims_one_end(updates):
    return np.sort(updates, axis=0)[1:].mean(axis=0)


def standardizes(updates):
    return (updates / (updates.std(axis=0) * (updates[0] > 0))).mean(axis=0)


def needs_seven(updates):
    return updates[6]


def tells(updates, sizes, ids, layers, state, round):
    state["rounds"] = [*state.get("rounds", []), round]
    with open("told.txt", "w") as file:
        print(sizes.tolist(), ids.tolist(), layers, state["rounds"], file=file)
    return updates


def misbehaves(updates, how):
    if how == "raises":
        raise ValueError("no good")
    if how == "exits":
        os._exit(7)
    if how == "hangs":
        time.sleep(60)
    return {"none": None, "short": updates[1:], "ragged": [[1], [1, 2]], "complex": updates * 1j}[how]


class Rule:
    pass
