"""Unusual but correct NumPy programs."""

import common
import numpy as np
from common import Federation


class Fednova(Federation):
    def mean(self, models):
        steps, shares = np.array([max(1, self.steps(c)) for c in self.cohort]), self.shares()
        return self.weights + (shares @ steps) * ((shares / steps) @ (models - self.weights))


def fednova(spec):
    return Fednova(spec).run()


class NesterovServer(Federation):
    def setup(self):
        self.velocity = np.zeros_like(self.weights)

    def server_step(self, average):
        beta, delta = self.params.get("server_momentum", 0.6), average - self.weights
        self.velocity = beta * self.velocity + delta
        return self.weights + self.params.get("server_lr", 0.8) * (delta + beta * self.velocity)


def nesterov_server(spec):
    return NesterovServer(spec).run()


class TopKErrorFeedback(Federation):
    def setup(self):
        self.residuals = {c.index: np.zeros_like(self.weights) for c in self.clients}

    def train(self, client):
        update = super().train(client) - self.weights + self.residuals[client.index]
        keep = max(1, round(self.params.get("density", 0.1) * update.size))
        largest = np.argsort(-np.abs(update), kind="stable")[:keep]
        sent = np.zeros_like(update)
        sent[largest] = update[largest]
        self.residuals[client.index] = update - sent
        return self.weights + sent


def top_k_error_feedback(spec):
    return TopKErrorFeedback(spec).run()


class SizeProportionalSampling(Federation):
    def select(self):
        rows = np.array([c.rows for c in self.clients], dtype=float)
        draws = self.rng(common.SELECT, self.round).multinomial(self.cohort_size(), rows / rows.sum())
        self.draws = draws[draws > 0]
        return [client for client, count in zip(self.clients, draws, strict=True) if count]

    def shares(self):
        return self.draws / self.draws.sum()


def size_proportional_sampling(spec):
    return SizeProportionalSampling(spec).run()


class SecureWithDropouts(Federation):
    def select(self):
        cohort, self.dropped = super().select(), None
        rng = self.rng(common.OTHER, self.round)
        if len(cohort) > 3 and rng.random() < self.params.get("dropout_chance", 0.3):
            self.dropped = cohort.pop(rng.integers(len(cohort)))
        return cohort

    def secure_mean(self, models, p):
        orphans = np.zeros_like(models)
        if self.dropped is not None:
            for i, client in enumerate(self.cohort):
                low, high = sorted((client.index, self.dropped.index))
                rng = self.rng(common.MASK, int(p["seed"]), self.round, low, high)
                orphans[i] = rng.normal(0, p["mask_scale"], models.shape[1]) * (
                    1 if client.index == low else -1
                )
        self.uploads = self.shares()[:, None] * models + self.float_masks(p) + orphans
        return self.uploads.sum(axis=0) - orphans.sum(axis=0)


def secure_with_dropouts(spec):
    return SecureWithDropouts(spec).run()


class SparseMaskGraph(Federation):
    def pairs(self):
        count = len(self.cohort)
        circle = self.rng(common.OTHER, self.round).permutation(count).tolist()
        reach = range(1, self.params.get("reach", 2) + 1)
        edges = {tuple(sorted((circle[i], circle[(i + hop) % count]))) for i in range(count) for hop in reach}
        return sorted((i, j) for i, j in edges if i != j)

    def ring_mean(self, models, p):
        return self.weights + super().ring_mean(models - self.weights, p)


def sparse_mask_graph(spec):
    return SparseMaskGraph(spec).run()


class MixingThenMedian(Federation):
    def median(self, models):
        keep = len(models) - (len(models) - 1) // 2
        distances = np.stack([((models - model) ** 2).sum(axis=1) for model in models])
        nearest = np.argsort(distances, axis=1, kind="stable")[:, :keep]
        return np.median([models[group].mean(axis=0) for group in nearest], axis=0)


def mixing_then_median(spec):
    return MixingThenMedian(spec).run()


class AveragedIterates(Federation):
    def setup(self):
        self.iterate = self.weights

    def run_round(self):
        released, self.weights = self.weights, self.iterate
        self.cohort = self.select()
        self.iterate = self.aggregate(np.stack([self.upload(client) for client in self.cohort]))
        decay = min(self.params.get("ema_decay", 0.5), self.round / (self.round + 1))
        self.weights = decay * released + (1 - decay) * self.iterate
        return self.evaluate()


def averaged_iterates(spec):
    return AveragedIterates(spec).run()


class CosineRounds(Federation):
    def rate(self):
        floor = self.params.get("final_fraction", 0.2)
        wave = (1 + np.cos(np.pi * self.round / self.spec["num_rounds"])) / 2
        return self.spec["client_lr"] * (floor + (1 - floor) * wave)


def cosine_rounds(spec):
    return CosineRounds(spec).run()


class PrivateEqualVotes(Federation):
    def shares(self):
        if "gradient_noise" not in self.defenses:
            return super().shares()
        return np.full(len(self.cohort), 1 / len(self.cohort))


def private_equal_votes(spec):
    return PrivateEqualVotes(spec).run()


class BalancedSoftmax(Federation):
    def train(self, client):
        counts = np.bincount(self.labels(client), minlength=self.classes) + 1.0
        self.offset = self.params.get("prior_strength", 1.0) * np.log(counts / counts.sum())
        return super().train(client)

    def logit_gradient(self, logits, y, client):
        return super().logit_gradient(logits + self.offset, y, client)


def balanced_softmax(spec):
    return BalancedSoftmax(spec).run()


class RotatingCohorts(Federation):
    def select(self):
        size = self.cohort_size()
        return [
            self.clients[i] for i in sorted((self.round * size + k) % len(self.clients) for k in range(size))
        ]

    def train(self, client):
        update = super().train(client) - self.weights
        unit = np.abs(update).max() / self.params.get("levels", 15)
        if unit > 0:
            dither = self.rng(common.OTHER, self.round, client.index).random(update.size)
            update = np.floor(update / unit + dither) * unit
        return self.weights + update


def rotating_cohorts(spec):
    return RotatingCohorts(spec).run()
