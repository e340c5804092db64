"""Unusual but correct federated programs."""

import common
import numpy as np


class FedNova(common.Federation):
    def average(self, clients, models):
        shares = common.shares(clients)
        steps = np.array([max(1, self.steps(c)) for c in clients])
        return self.w + (shares @ steps) * ((shares / steps) @ (models - self.w))


def fed_nova(spec):
    return FedNova(spec).run()


def scaffold_sampled(spec):
    return common.Scaffold(spec).run()


class FedExP(common.Federation):
    def setup(self):
        self.previous = None

    def average(self, clients, models):
        shares, updates = common.shares(clients), models - self.w
        mean = shares @ updates
        spread = shares @ (updates**2).sum(axis=1)
        rate = max(1.0, spread / (2 * (mean @ mean + self.params.get("epsilon", 0.001))))
        return self.w + rate * mean

    def server_step(self, aggregate):
        self.previous = self.w if self.round else aggregate
        return aggregate

    def published(self):
        return self.w if self.previous is None else (self.w + self.previous) / 2


def fed_exp(spec):
    return FedExP(spec).run()


class StochasticQuantization(common.Federation):
    def train(self, client):
        update = super().train(client) - self.w
        step = np.abs(update).max() / self.params.get("levels", 7)
        if step == 0:
            return self.w.copy()
        dither = self.rng(common.EXTRA, client).random(update.shape)
        return self.w + step * np.floor(update / step + dither)


def stochastic_quantization(spec):
    return StochasticQuantization(spec).run()


class CyclicCohorts(common.Federation):
    def setup(self):
        self.waiting = []

    def select(self):
        if not self.waiting:
            order = self.rng(common.SELECT).permutation(len(self.clients))
            self.waiting = np.array_split(order, min(self.params.get("cohorts", 2), len(order)))
        return [self.clients[i] for i in sorted(self.waiting.pop())]


def cyclic_cohorts(spec):
    return CyclicCohorts(spec).run()


class EdgeServers(common.Federation):
    def upload(self, client):
        limit = float(np.finfo(np.float16).max)
        update = np.clip(super().upload(client) - self.w, -limit, limit)
        return self.w + update.astype(np.float16)

    def average(self, clients, models):
        edges = min(self.params.get("edges", 2), len(clients))
        means = [common.shares(clients[e::edges]) @ models[e::edges] for e in range(edges)]
        rows = [sum(c.rows for c in clients[e::edges]) for e in range(edges)]
        return np.average(means, axis=0, weights=rows)


def edge_servers_half_precision(spec):
    return EdgeServers(spec).run()


class ServerNesterov(common.Federation):
    def setup(self):
        self.velocity = np.zeros_like(self.w)

    def server_step(self, aggregate):
        beta, delta = self.params.get("server_momentum", 0.5), aggregate - self.w
        self.velocity = beta * self.velocity + delta
        return self.w + delta + beta * self.velocity


def median_with_server_momentum(spec):
    return ServerNesterov(spec).run()


class RingSumOfUpdates(common.Federation):
    def ring_average(self, clients, models, params):
        scale, shares = 2.0 ** params.get("quant_bits", 16), common.shares(clients)[:, None]
        dither = np.stack([self.rng(common.EXTRA, c).random(self.w.size) for c in clients])
        rounded = np.floor(shares * (models - self.w) * scale + dither) / (scale * shares)
        return self.w + super().ring_average(clients, rounded, params)


def ring_sum_of_updates(spec):
    return RingSumOfUpdates(spec).run()


class SparseMaskGraph(common.Federation):
    def float_masks(self, count, params):
        masks = np.zeros((count, self.w.size))
        circle = self.rng(common.EXTRA).permutation(count)
        for i, j in zip(circle, np.roll(circle, 1), strict=True):
            if i != j:
                mask = self.pair_rng(params, i, j).normal(0, params.get("mask_scale", 1.0), self.w.size)
                masks[i] += mask
                masks[j] -= mask
        return masks


def sparse_mask_graph(spec):
    return SparseMaskGraph(spec).run()


class RandomFeatures(common.Federation):
    def features(self, x):
        width = self.params.get("width", 128)
        projection = self.rng(common.INIT).normal(0, 0.125, (64, width))
        return np.tanh(common.pool(x) @ projection)

    def initial_weights(self):
        return np.zeros_like(super().initial_weights())


def random_features_from_zero(spec):
    return RandomFeatures(spec).run()


class LaplacianSmoothing(common.Federation):
    def server_step(self, aggregate):
        delta = aggregate - self.w
        kernel = self.named(delta)["out.weight"]
        frequencies = 2 * np.pi * np.fft.rfftfreq(len(kernel))
        damping = 1 + 2 * self.params.get("smoothing", 0.2) * (1 - np.cos(frequencies))
        kernel[...] = np.fft.irfft(np.fft.rfft(kernel, axis=0) / damping[:, None], len(kernel), axis=0)
        return self.w + delta


def private_with_smoothing(spec):
    return LaplacianSmoothing(spec).run()


class LogitAdjusted(common.Federation):
    def train(self, client):
        counts = np.bincount(self.labels(client), minlength=self.classes) + 1.0
        self.offset = self.params.get("tau", 0.5) * np.log(counts / counts.sum())
        return super().train(client)

    def direction(self, client, w, x, y):
        shifted = w.copy()
        self.named(shifted)["out.bias"][...] += self.offset
        return self.gradient(shifted, x, y)


def logit_adjusted_clients(spec):
    return LogitAdjusted(spec).run()
