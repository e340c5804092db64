"""NumPy programs with one bug each, and their twins without it."""

import common
import numpy as np
from common import Federation


class PopulationDenominator(Federation):
    def mean(self, models):
        rows = np.array([c.rows for c in self.cohort])
        return self.weights + rows @ (models - self.weights) / sum(c.rows for c in self.clients)


def population_denominator(spec):
    return PopulationDenominator(spec).run()


def population_denominator_fixed(spec):
    return Federation(spec).run()


class BatchCountWeights(Federation):
    def shares(self):
        counts = np.array([len(range(0, c.rows, self.batch_size)) for c in self.cohort])
        return counts / counts.sum()


def batch_count_weights(spec):
    return BatchCountWeights(spec).run()


def batch_count_weights_fixed(spec):
    return Federation(spec).run()


class ReseededSampler(Federation):
    def select(self):
        return self.sample(self.rng(common.SELECT))


def reseeded_sampler(spec):
    return ReseededSampler(spec).run()


def reseeded_sampler_fixed(spec):
    return Federation(spec).run()


class FedProx(Federation):
    def anchor(self, w):
        return w.copy()

    def train(self, client):
        w, y, mu = self.weights.copy(), self.labels(client), self.params.get("mu", 0.1)
        anchor = self.anchor(w)
        for batch in self.batches(client):
            w -= self.rate() * (self.gradient(w, client.x[batch], y[batch], client) + mu * (w - anchor))
        return w


class AliasedProxAnchor(FedProx):
    def anchor(self, w):
        return np.asarray(w)


def aliased_prox_anchor(spec):
    return AliasedProxAnchor(spec).run()


def aliased_prox_anchor_fixed(spec):
    return FedProx(spec).run()


class Scaffold(Federation):
    def setup(self):
        self.control = np.zeros_like(self.weights)
        self.pending = np.zeros_like(self.weights)
        self.controls = {c.index: np.zeros_like(self.weights) for c in self.clients}

    def gradient(self, w, x, y, client):
        return super().gradient(w, x, y, client) + self.control - self.controls[client.index]

    def store(self, client, change):
        self.controls[client.index] = self.controls[client.index] + change

    def train(self, client):
        w = super().train(client)
        span = self.steps(client) * self.rate()
        if span:
            change = (self.weights - w) / span - self.control
            self.pending += change * client.rows / sum(c.rows for c in self.clients)
            self.store(client, change)
        return w

    def server_step(self, average):
        self.control = self.control + self.pending
        self.pending = np.zeros_like(self.weights)
        return average


class ScaffoldStaleControls(Scaffold):
    def store(self, client, change):
        control = self.controls[client.index]
        control = control + change


def scaffold_stale_controls(spec):
    return ScaffoldStaleControls(spec).run()


def scaffold_stale_controls_fixed(spec):
    return Scaffold(spec).run()


class FedAdam(Federation):
    def setup(self):
        self.first, self.second = np.zeros_like(self.weights), np.zeros_like(self.weights)

    def server_step(self, average):
        delta = average - self.weights
        self.first = 0.9 * self.first + 0.1 * delta
        self.second = 0.99 * self.second + 0.01 * delta**2
        rate, tau = self.params.get("server_lr", 0.03), self.params.get("tau", 0.001)
        return self.weights + rate * self.first / (np.sqrt(self.second) + tau)


class ServerAdamReset(FedAdam):
    def run_round(self):
        self.setup()
        return super().run_round()


def server_adam_reset(spec):
    return ServerAdamReset(spec).run()


def server_adam_reset_fixed(spec):
    return FedAdam(spec).run()


class BatchedEvaluation(Federation):
    def combine(self, values, sizes):
        return np.average(values, weights=sizes)

    def evaluate(self):
        size = self.params.get("eval_batch_size", 64)
        parts = [slice(start, start + size) for start in range(0, len(self.test_y), size)]
        results = [common.scores(self.logits(self.weights, self.test_x[p]), self.test_y[p]) for p in parts]
        sizes = [len(self.test_y[p]) for p in parts]
        return {key: float(self.combine([r[key] for r in results], sizes)) for key in results[0]}


class MeanOfBatchMetrics(BatchedEvaluation):
    def combine(self, values, sizes):
        return sum(values) / len(sizes)


def mean_of_batch_metrics(spec):
    return MeanOfBatchMetrics(spec).run()


def mean_of_batch_metrics_fixed(spec):
    return BatchedEvaluation(spec).run()


class EvaluatesLastClient(Federation):
    def setup(self):
        self.model = self.weights

    def train(self, client):
        self.model = super().train(client)
        return self.model

    def evaluate(self):
        return common.scores(self.logits(self.model, self.test_x), self.test_y)


def evaluates_last_client(spec):
    return EvaluatesLastClient(spec).run()


def evaluates_last_client_fixed(spec):
    return Federation(spec).run()


class LayerwiseClip(Federation):
    def clip(self, update, bound):
        return np.concatenate([common.clip_norm(v.ravel(), bound) for v in self.named(update).values()])


def layerwise_clip(spec):
    return LayerwiseClip(spec).run()


def layerwise_clip_fixed(spec):
    return Federation(spec).run()


class SharedPrivacyNoise(Federation):
    def noise(self, sigma, client):
        return self.rng(common.NOISE, self.round).normal(0, sigma, self.weights.shape)


def shared_privacy_noise(spec):
    return SharedPrivacyNoise(spec).run()


def shared_privacy_noise_fixed(spec):
    return Federation(spec).run()


class TrimOnClientAxis(Federation):
    def trimmed_mean(self, models, trim):
        np.sort(models, axis=0)
        return models[trim : len(models) - trim].mean(axis=0)


def trim_on_client_axis(spec):
    return TrimOnClientAxis(spec).run()


def trim_on_client_axis_fixed(spec):
    return Federation(spec).run()


class KrumCountsSelf(Federation):
    def krum_scores(self, distances, neighbours):
        return np.sort(distances, axis=1)[:, :neighbours].sum(axis=1)


def krum_counts_self(spec):
    return KrumCountsSelf(spec).run()


def krum_counts_self_fixed(spec):
    return Federation(spec).run()


class WeightedAfterMasking(Federation):
    def secure_mean(self, models, p):
        self.uploads = models + self.float_masks(p)
        return self.shares() @ self.uploads


def weighted_after_masking(spec):
    return WeightedAfterMasking(spec).run()


def weighted_after_masking_fixed(spec):
    return Federation(spec).run()


class MasksReusedEachRound(Federation):
    def pair_rng(self, seed, i, j):
        return self.rng(common.MASK, int(seed), self.cohort[i].index, self.cohort[j].index)


def masks_reused_each_round(spec):
    return MasksReusedEachRound(spec).run()


def masks_reused_each_round_fixed(spec):
    return Federation(spec).run()


class NegatedWeightsAttack(Federation):
    def flip(self, local, scale):
        return -scale * local


def negated_weights_attack(spec):
    return NegatedWeightsAttack(spec).run()


def negated_weights_attack_fixed(spec):
    return Federation(spec).run()


class CumulativeLabelFlip(Federation):
    def labels(self, client):
        for name, p in self.attacks_on(client):
            if name == "label_flip":
                client.y = (client.y + int(p["shift"])) % self.classes
        return client.y


def cumulative_label_flip(spec):
    return CumulativeLabelFlip(spec).run()


def cumulative_label_flip_fixed(spec):
    return Federation(spec).run()


class CountsByPosition(Federation):
    def shares(self):
        rows = np.array([self.clients[i].rows for i in range(len(self.cohort))], dtype=float)
        return rows / rows.sum()


def counts_by_position(spec):
    return CountsByPosition(spec).run()


def counts_by_position_fixed(spec):
    return Federation(spec).run()


class ExhaustedBatchIterator(Federation):
    def batches(self, client):
        order = self.rng(common.SHUFFLE, self.round, client.index).permutation(client.rows)
        loader = (order[start : start + self.batch_size] for start in range(0, client.rows, self.batch_size))
        for _ in range(self.epochs):
            yield from loader


def exhausted_batch_iterator(spec):
    return ExhaustedBatchIterator(spec).run()


def exhausted_batch_iterator_fixed(spec):
    return Federation(spec).run()


class UnitPixels(Federation):
    def setup(self):
        for client in self.clients:
            client.x = (client.x + 1) / 2
        self.prepare_test()

    def prepare_test(self):
        self.test_x = (self.test_x + 1) / 2


class UnscaledTestInputs(UnitPixels):
    def prepare_test(self):
        self.test_x = np.ascontiguousarray(self.test_x)


def unscaled_test_inputs(spec):
    return UnscaledTestInputs(spec).run()


def unscaled_test_inputs_fixed(spec):
    return UnitPixels(spec).run()


class RoundDecay(Federation):
    def rate(self):
        return self.spec["client_lr"] * self.params.get("lr_decay", 0.98) ** self.round


class DecayPerClient(Federation):
    def setup(self):
        self.lr = self.spec["client_lr"]

    def rate(self):
        return self.lr

    def train(self, client):
        w = super().train(client)
        self.lr *= self.params.get("lr_decay", 0.98)
        return w


def decay_per_client(spec):
    return DecayPerClient(spec).run()


def decay_per_client_fixed(spec):
    return RoundDecay(spec).run()
