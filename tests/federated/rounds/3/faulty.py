"""Federated programs with one bug each, and their fixed twins."""

import common
import numpy as np


class WeightedByBatches(common.Federation):
    def average(self, clients, models):
        sizes = [len(range(0, c.rows, self.batch_size)) for c in clients]
        return np.average(models, axis=0, weights=sizes)


def weighted_by_batches(spec):
    return WeightedByBatches(spec).run()


def weighted_by_batches_fixed(spec):
    return common.Federation(spec).run()


class SampledOverAllRows(common.Federation):
    def average(self, clients, models):
        total = sum(c.rows for c in self.clients)
        return self.w + sum(c.rows / total * (m - self.w) for c, m in zip(clients, models, strict=True))


def sampled_over_all_rows(spec):
    return SampledOverAllRows(spec).run()


def sampled_over_all_rows_fixed(spec):
    return common.Federation(spec).run()


class SameCohort(common.Federation):
    def selection_rng(self):
        return np.random.default_rng(self.spec["seed"])


def same_cohort(spec):
    return SameCohort(spec).run()


def same_cohort_fixed(spec):
    return common.Federation(spec).run()


class FedProx(common.Federation):
    hidden = 24

    def anchor(self):
        return self.w

    def direction(self, client, w, x, y):
        return self.gradient(w, x, y) + self.params.get("mu", 0.1) * (w - self.anchor())


class ProxStaleAnchor(FedProx):
    def setup(self):
        self.reference = self.w.copy()

    def anchor(self):
        return self.reference


def prox_stale_anchor(spec):
    return ProxStaleAnchor(spec).run()


def prox_stale_anchor_fixed(spec):
    return FedProx(spec).run()


class ScaffoldCountsEpochs(common.Scaffold):
    def elapsed(self, client):
        return self.epochs * self.learning_rate()


def scaffold_counts_epochs(spec):
    return ScaffoldCountsEpochs(spec).run()


def scaffold_counts_epochs_fixed(spec):
    return common.Scaffold(spec).run()


class Adam:
    def __init__(self, lr, tau):
        self.lr, self.tau = lr, tau
        self.first = self.second = 0.0

    def step(self, w, delta):
        self.first = 0.9 * self.first + 0.1 * delta
        self.second = 0.99 * self.second + 0.01 * delta**2
        return w + self.lr * self.first / (np.sqrt(self.second) + self.tau)


class FedAdam(common.Federation):
    def make_optimizer(self):
        return Adam(self.params.get("server_lr", 0.03), self.params.get("tau", 0.001))

    def setup(self):
        self.optimizer = self.make_optimizer()

    def server_step(self, aggregate):
        return self.optimizer.step(self.w, aggregate - self.w)


class ServerAdamRebuilt(FedAdam):
    def server_step(self, aggregate):
        return self.make_optimizer().step(self.w, aggregate - self.w)


def server_adam_rebuilt(spec):
    return ServerAdamRebuilt(spec).run()


def server_adam_rebuilt_fixed(spec):
    return FedAdam(spec).run()


class RoundDecay(common.Federation):
    def learning_rate(self):
        return self.spec["client_lr"] * self.params.get("lr_decay", 0.97) ** self.round


class DecayPerClient(common.Federation):
    def setup(self):
        self.lr = self.spec["client_lr"]

    def learning_rate(self):
        return self.lr

    def train(self, client):
        w = super().train(client)
        self.lr *= self.params.get("lr_decay", 0.97)
        return w


def decay_per_client(spec):
    return DecayPerClient(spec).run()


def decay_per_client_fixed(spec):
    return RoundDecay(spec).run()


class BatchedEvaluation(common.Federation):
    def combine(self, values, sizes):
        return np.average(values, weights=sizes)

    def evaluate(self):
        size = self.params.get("eval_batch_size", 64)
        parts, sizes = [], []
        for start in range(0, len(self.test_y), size):
            x, y = self.test_x[start : start + size], self.test_y[start : start + size]
            parts.append(common.scores(self.logits(self.w, x), y))
            sizes.append(len(y))
        return {name: float(self.combine([p[name] for p in parts], sizes)) for name in parts[0]}


class MeanOfBatchMetrics(BatchedEvaluation):
    def combine(self, values, sizes):
        return np.mean(values)


def mean_of_batch_metrics(spec):
    return MeanOfBatchMetrics(spec).run()


def mean_of_batch_metrics_fixed(spec):
    return BatchedEvaluation(spec).run()


class TwoLayers(common.Federation):
    hidden = 24


class ClipEachLayer(TwoLayers):
    def clip_update(self, update, bound):
        return np.concatenate([common.clip(part.ravel(), bound) for part in self.named(update).values()])


def clip_each_layer(spec):
    return ClipEachLayer(spec).run()


def clip_each_layer_fixed(spec):
    return TwoLayers(spec).run()


class ClientsShareNoise(common.Federation):
    def noise(self, client, sigma):
        return self.rng(common.NOISE).normal(0, sigma, self.w.shape)


def clients_share_noise(spec):
    return ClientsShareNoise(spec).run()


def clients_share_noise_fixed(spec):
    return common.Federation(spec).run()


class TrimWrongDivisor(common.Federation):
    def trimmed_mean(self, models, trim):
        kept = np.sort(models - self.w, axis=0)[trim : len(models) - trim]
        return self.w + kept.sum(axis=0) / len(models)


def trim_wrong_divisor(spec):
    return TrimWrongDivisor(spec).run()


def trim_wrong_divisor_fixed(spec):
    return common.Federation(spec).run()


class KrumCountsItself(common.Federation):
    def krum(self, models, byzantine):
        near = max(1, len(models) - byzantine - 2)
        distances = np.stack([((models - m) ** 2).sum(axis=1) for m in models])
        return models[np.sort(distances, axis=1)[:, :near].sum(axis=1).argmin()]


def krum_counts_itself(spec):
    return KrumCountsItself(spec).run()


def krum_counts_itself_fixed(spec):
    return common.Federation(spec).run()


class WeightedAfterMasking(common.Federation):
    def secure_average(self, clients, models, params):
        self.received = models + self.float_masks(len(clients), params)
        return common.shares(clients) @ self.received


def weighted_after_masking(spec):
    return WeightedAfterMasking(spec).run()


def weighted_after_masking_fixed(spec):
    return common.Federation(spec).run()


class RingMasksReused(common.Federation):
    def pair_rng(self, params, first, second):
        return np.random.default_rng([params.get("seed", 0), self.spec["seed"], first, second])


def ring_masks_reused(spec):
    return RingMasksReused(spec).run()


def ring_masks_reused_fixed(spec):
    return common.Federation(spec).run()


class SignFlipOnWeights(common.Federation):
    def flip_sign(self, w, scale):
        return -scale * w


def sign_flip_on_weights(spec):
    return SignFlipOnWeights(spec).run()


def sign_flip_on_weights_fixed(spec):
    return common.Federation(spec).run()


class LabelFlipAccumulates(common.Federation):
    def labels(self, client):
        client.y = super().labels(client)
        return client.y


def label_flip_accumulates(spec):
    return LabelFlipAccumulates(spec).run()


def label_flip_accumulates_fixed(spec):
    return common.Federation(spec).run()


class UnitRange(common.Federation):
    def setup(self):
        for client in self.clients:
            client.x = (client.x + 1) / 2
        self.test_x = (self.test_x + 1) / 2


class RawTestPixels(common.Federation):
    def setup(self):
        for client in self.clients:
            client.x = (client.x + 1) / 2


def raw_test_pixels(spec):
    return RawTestPixels(spec).run()


def raw_test_pixels_fixed(spec):
    return UnitRange(spec).run()


class EpochLoop(common.Federation):
    def loader(self, client, y, rng):
        order = rng.permutation(client.rows)
        for start in range(0, client.rows, self.batch_size):
            rows = order[start : start + self.batch_size]
            yield client.x[rows], y[rows]

    def batches(self, client):
        rng, y = self.rng(common.SHUFFLE, client), self.labels(client)
        for _ in range(self.epochs):
            yield from self.loader(client, y, rng)


class EpochsExhaustLoader(EpochLoop):
    def batches(self, client):
        loader = self.loader(client, self.labels(client), self.rng(common.SHUFFLE, client))
        for _ in range(self.epochs):
            yield from loader


def epochs_exhaust_loader(spec):
    return EpochsExhaustLoader(spec).run()


def epochs_exhaust_loader_fixed(spec):
    return EpochLoop(spec).run()


class TopK(common.Federation):
    def setup(self):
        self.residuals = {c.id: np.zeros_like(self.w) for c in self.clients}

    def train(self, client):
        residual = self.residuals[client.id]
        residual += super().train(client) - self.w
        count = max(1, int(self.params.get("keep", 0.2) * residual.size))
        largest = np.argsort(-np.abs(residual), kind="stable")[:count]
        w = self.w.copy()
        w[largest] += residual[largest]
        residual[largest] = 0
        return w


class SharedResidual(TopK):
    def setup(self):
        self.residuals = dict.fromkeys((c.id for c in self.clients), np.zeros_like(self.w))


def shared_residual(spec):
    return SharedResidual(spec).run()


def shared_residual_fixed(spec):
    return TopK(spec).run()


class Arrivals(common.Federation):
    def arrivals(self, clients):
        delays = [self.rng(common.EXTRA, c).exponential() for c in clients]
        return [clients[i] for i in np.argsort(delays)]

    def play_round(self):
        arrived = self.arrivals(self.select())
        self.w = self.aggregate(arrived, self.collect(arrived))


class ArrivalOrderMismatch(Arrivals):
    def play_round(self):
        clients = self.select()
        self.w = self.aggregate(clients, self.collect(self.arrivals(clients)))


def arrival_order_mismatch(spec):
    return ArrivalOrderMismatch(spec).run()


def arrival_order_mismatch_fixed(spec):
    return Arrivals(spec).run()
