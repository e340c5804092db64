"""Shared parts: a small flat-vector network, local SGD, attacks and aggregation rules."""

import zlib
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

DEFAULTS = {
    "label_flip": {"shift": 1},
    "sign_flip": {"scale": 1.0},
    "gaussian": {"sigma": 0.1},
    "outlier": {"offset": 1000.0},
    "norm_clip": {"clip_norm": 1.0},
    "gradient_noise": {"clip_norm": 1.0, "sigma": 0.01},
    "median": {},
    "trimmed_mean": {"trim": 1},
    "krum": {"num_byzantine": 1},
    "secure_aggregation": {"mask_scale": 1.0, "seed": 0},
    "mpc_aggregation": {"quant_bits": 16, "modulus": 2**32, "seed": 0},
}


class Client(NamedTuple):
    id: object
    x: np.ndarray
    y: np.ndarray


def stream(spec, *keys):
    return np.random.default_rng([spec["seed"], *(zlib.crc32(str(k).encode()) for k in keys)])


def param(spec, name, default):
    return (spec.get("params") or {}).get(name, default)


def defense(spec, name):
    for item in spec.get("defenses") or []:
        if item["name"] == name:
            return DEFAULTS[name] | (item.get("params") or {})
    return None


def attacks_on(spec, client_id):
    for item in spec.get("attacks") or []:
        targets = item.get("target_clients")
        if targets is None or client_id in targets:
            yield item["name"], DEFAULTS.get(item["name"], {}) | (item.get("params") or {})


def flip_labels(spec, client_id, y):
    for name, p in attacks_on(spec, client_id):
        if name == "label_flip":
            y = (y + p["shift"]) % spec["num_classes"]
    return y


def tamper(spec, client_id, rnd, update):
    for name, p in attacks_on(spec, client_id):
        if name == "sign_flip":
            update = -p["scale"] * update
        elif name == "gaussian":
            update = update + stream(spec, "attack", rnd, client_id).normal(0, p["sigma"], update.shape)
        elif name == "outlier":
            update = update + p["offset"]
    return update


def features(x):
    return x.reshape(len(x), 8, 4, 8, 4).mean(axis=(2, 4), dtype=np.float64).reshape(len(x), 64)


def rows(clients):
    return np.array([len(c.y) for c in clients], dtype=np.float64)


def shares(clients):
    return rows(clients) / rows(clients).sum()


def clip(update, bound):
    norm = np.linalg.norm(update)
    return update * (bound / norm) if norm > bound else update


def krum_scores(updates, num_byzantine):
    distances = np.array([((updates - u) ** 2).sum(axis=1) for u in updates])
    neighbours = max(1, len(updates) - num_byzantine - 2)
    return np.sort(distances, axis=1)[:, 1 : neighbours + 1].sum(axis=1)


def float_masks(spec, p, rnd, count, size):
    masks = np.zeros((count, size))
    for i, j in combinations(range(count), 2):
        mask = stream(spec, "mask", p["seed"], rnd, i, j).normal(0, p["mask_scale"], size)
        masks[i] += mask
        masks[j] -= mask
    return masks


def ring_mask(spec, p, rnd, encoded):
    modulus = int(p["modulus"])
    masked = encoded.astype(object)
    for i, j in combinations(range(len(masked)), 2):
        rng = stream(spec, "ring", p["seed"], rnd, i, j)
        mask = rng.integers(0, modulus, masked.shape[1], dtype=np.uint64).astype(object)
        masked[i] += mask
        masked[j] -= mask
    return masked % modulus


def ring_sum(p, uploads):
    modulus = int(p["modulus"])
    total = (uploads.sum(axis=0) + modulus // 2) % modulus - modulus // 2
    return total.astype(np.float64) / 2.0 ** p["quant_bits"]


def batches(spec, count, rng, epochs=None):
    size = spec["client_batch_size"]
    for _ in range(spec["client_epochs"] if epochs is None else epochs):
        order = rng.permutation(count)
        for start in range(0, count, size):
            yield order[start : start + size]


class Task:
    """The data and the model of one run: softmax regression, or one tanh layer if `hidden` is set."""

    def __init__(self, spec):
        self.spec = spec
        self.lr = spec["client_lr"]
        self.rounds = range(spec["num_rounds"])
        self.clients = [
            Client(c["id"], features(c["x"]), flip_labels(spec, c["id"], c["y"]))
            for c in spec["clients"]
            if len(c["y"])
        ]
        self.test = (features(spec["test"]["x"]), spec["test"]["y"])
        hidden = param(spec, "hidden", 0)
        sizes = [64, hidden, spec["num_classes"]] if hidden else [64, spec["num_classes"]]
        self.layout, self.size = {}, 0
        for k, (a, b) in enumerate(pairwise(sizes)):
            for name, shape, count in ((f"w{k}", (a, b), a * b), (f"b{k}", (b,), b)):
                self.layout[name] = (slice(self.size, self.size + count), shape)
                self.size += count
        self.history = []

    def unpack(self, w):
        return {name: w[part].reshape(shape) for name, (part, shape) in self.layout.items()}

    def init(self):
        rng, w = stream(self.spec, "init"), np.zeros(self.size)
        for layer in self.unpack(w).values():
            if layer.ndim == 2:
                layer[:] = rng.normal(0, 0.5 / np.sqrt(len(layer)), layer.shape)
        return w

    def forward(self, w, x):
        p = self.unpack(w)
        h, z = None, x @ p["w0"] + p["b0"]
        if "w1" in p:
            h = np.tanh(z)
            z = h @ p["w1"] + p["b1"]
        z = z - z.max(axis=1, keepdims=True)
        return z - np.log(np.exp(z).sum(axis=1, keepdims=True)), h

    def grad(self, w, x, y):
        logp, h = self.forward(w, x)
        d = np.exp(logp)
        d[np.arange(len(y)), y] -= 1
        d /= len(y)
        if h is None:
            return np.concatenate([(x.T @ d).ravel(), d.sum(axis=0)])
        e = (d @ self.unpack(w)["w1"].T) * (1 - h**2)
        return np.concatenate([(x.T @ e).ravel(), e.sum(axis=0), (h.T @ d).ravel(), d.sum(axis=0)])

    def metrics(self, w, x, y):
        logp, _ = self.forward(w, x)
        return {
            "accuracy": float((logp.argmax(axis=1) == y).mean()),
            "loss": float(-logp[np.arange(len(y)), y].mean()),
        }

    def batches(self, client, rnd, epochs=None):
        rng = stream(self.spec, "shuffle", rnd, client.id)
        for index in batches(self.spec, len(client.y), rng, epochs):
            yield client.x[index], client.y[index]

    def steps(self, client):
        return self.spec["client_epochs"] * -(-len(client.y) // self.spec["client_batch_size"])

    def train(self, w, client, rnd, lr=None, extra=None, epochs=None):
        lr = self.lr if lr is None else lr
        for x, y in self.batches(client, rnd, epochs):
            g = self.grad(w, x, y)
            w = w - lr * (g if extra is None else g + extra(w))
        return w

    def update(self, w, client, rnd, **options):
        return tamper(self.spec, client.id, rnd, self.train(w, client, rnd, **options) - w)

    def updates(self, w, clients, rnd, **options):
        return np.array([self.update(w, c, rnd, **options) for c in clients])

    def sample(self, rnd):
        total = len(self.clients)
        count = min(total, max(2, round(param(self.spec, "fraction", 1.0) * total)))
        chosen = stream(self.spec, "sample", rnd).choice(total, count, replace=False)
        return [self.clients[i] for i in sorted(chosen)]

    def log(self, w):
        self.history.append(self.metrics(w, *self.test))

    def result(self, w, uploads=None):
        out = {"final": self.metrics(w, *self.test), "weights": self.unpack(w), "history": self.history}
        if uploads is not None:
            out["uploads"] = np.array(uploads.tolist())
        return out
