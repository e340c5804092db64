"""A small federated simulation whose steps the programs override."""

import zlib

import numpy as np

INIT, SELECT, SHUFFLE, ATTACK, NOISE, EXTRA = range(6)


def pool(x):
    return x.reshape(len(x), 8, 4, 8, 4).mean(axis=(2, 4), dtype=np.float64).reshape(len(x), 64)


def log_softmax(z):
    z = z - z.max(axis=1, keepdims=True)
    return z - np.log(np.exp(z).sum(axis=1, keepdims=True))


def scores(logits, y):
    return {
        "accuracy": float((logits.argmax(axis=1) == y).mean()),
        "loss": float(-log_softmax(logits)[np.arange(len(y)), y].mean()),
    }


def clip(vector, bound):
    return vector * min(1.0, bound / max(np.linalg.norm(vector), 1e-12))


def shares(clients):
    rows = np.array([c.rows for c in clients], dtype=float)
    return rows / rows.sum()


class Client:
    def __init__(self, ident, x, y):
        self.id, self.x, self.y = ident, x, np.array(y)
        self.rows = len(y)
        self.key = zlib.crc32(str(ident).encode())


class Federation:
    """FedAvg on a flat weight vector, with the configured attacks and defenses."""

    hidden = 0

    def __init__(self, spec):
        self.spec = spec
        self.params = spec.get("params") or {}
        self.classes = spec["num_classes"]
        self.epochs = spec["client_epochs"]
        self.batch_size = spec["client_batch_size"]
        self.defenses = {d["name"]: d.get("params") or {} for d in spec.get("defenses") or []}
        self.round = 0
        self.received = []
        self.clients = [
            Client(c["id"], self.features(c["x"]), c["y"]) for c in spec["clients"] if len(c["y"])
        ]
        self.test_x, self.test_y = self.features(spec["test"]["x"]), spec["test"]["y"]
        self.w = self.initial_weights()
        self.setup()

    def setup(self):
        pass

    def rng(self, stream, client=None):
        return np.random.default_rng([self.spec["seed"], stream, self.round, client.key if client else 0])

    def features(self, x):
        return pool(x)

    def initial_weights(self):
        width, rng = self.test_x.shape[1], self.rng(INIT)
        parts = {}
        if self.hidden:
            parts["hidden.weight"] = rng.normal(0, width**-0.5, (width, self.hidden))
            parts["hidden.bias"] = np.zeros(self.hidden)
            width = self.hidden
        parts["out.weight"] = rng.normal(0, 0.01, (width, self.classes))
        parts["out.bias"] = np.zeros(self.classes)
        self.shapes = {name: part.shape for name, part in parts.items()}
        return np.concatenate([part.ravel() for part in parts.values()])

    def named(self, w):
        parts, start = {}, 0
        for name, shape in self.shapes.items():
            end = start + int(np.prod(shape))
            parts[name] = w[start:end].reshape(shape)
            start = end
        return parts

    def forward(self, parts, x):
        h = np.tanh(x @ parts["hidden.weight"] + parts["hidden.bias"]) if self.hidden else x
        return h, h @ parts["out.weight"] + parts["out.bias"]

    def logits(self, w, x):
        return self.forward(self.named(w), x)[1]

    def gradient(self, w, x, y):
        parts = self.named(w)
        h, z = self.forward(parts, x)
        error = np.exp(log_softmax(z))
        error[np.arange(len(y)), y] -= 1
        error /= len(y)
        grads = [(h.T @ error).ravel(), error.sum(axis=0)]
        if self.hidden:
            back = (error @ parts["out.weight"].T) * (1 - h * h)
            grads = [(x.T @ back).ravel(), back.sum(axis=0), *grads]
        return np.concatenate(grads)

    def attacks_on(self, client):
        for attack in self.spec.get("attacks") or []:
            targets = attack.get("target_clients")
            if targets is None or client.id in targets:
                yield attack["name"], attack.get("params") or {}

    def labels(self, client):
        y = client.y
        for name, params in self.attacks_on(client):
            if name == "label_flip":
                y = (y + params.get("shift", 1)) % self.classes
        return y

    def learning_rate(self):
        return self.spec["client_lr"]

    def steps(self, client):
        return self.epochs * -(-client.rows // self.batch_size)

    def batches(self, client):
        rng, y = self.rng(SHUFFLE, client), self.labels(client)
        for _ in range(self.epochs):
            order = rng.permutation(client.rows)
            for start in range(0, client.rows, self.batch_size):
                rows = order[start : start + self.batch_size]
                yield client.x[rows], y[rows]

    def direction(self, client, w, x, y):
        return self.gradient(w, x, y)

    def train(self, client):
        w, lr = self.w.copy(), self.learning_rate()
        for x, y in self.batches(client):
            w -= lr * self.direction(client, w, x, y)
        return w

    def flip_sign(self, w, scale):
        return self.w - scale * (w - self.w)

    def poison(self, client, w):
        for name, params in self.attacks_on(client):
            if name == "sign_flip":
                w = self.flip_sign(w, params.get("scale", 1.0))
            elif name == "gaussian":
                w = w + self.rng(ATTACK, client).normal(0, params.get("sigma", 0.1), w.shape)
            elif name == "outlier":
                w = w + params.get("offset", 1000.0)
        return w

    def clip_update(self, update, bound):
        return clip(update, bound)

    def noise(self, client, sigma):
        return self.rng(NOISE, client).normal(0, sigma, self.w.shape)

    def sanitize(self, client, w):
        for name, params in self.defenses.items():
            if name in ("norm_clip", "gradient_noise"):
                w = self.w + self.clip_update(w - self.w, params.get("clip_norm", 1.0))
            if name == "gradient_noise":
                w = w + self.noise(client, params.get("sigma", 0.01))
        return w

    def upload(self, client):
        return self.sanitize(client, self.poison(client, self.train(client)))

    def select(self):
        fraction = self.params.get("fraction", 1.0)
        count = max(1, round(fraction * len(self.clients)))
        chosen = self.selection_rng().choice(len(self.clients), count, replace=False)
        return [self.clients[i] for i in sorted(chosen)]

    def selection_rng(self):
        return self.rng(SELECT)

    def collect(self, clients):
        return np.stack([self.upload(c) for c in clients])

    def average(self, clients, models):
        return shares(clients) @ models

    def trimmed_mean(self, models, trim):
        return np.sort(models, axis=0)[trim : len(models) - trim].mean(axis=0)

    def krum(self, models, byzantine):
        near = max(1, len(models) - byzantine - 2)
        distances = np.stack([((models - m) ** 2).sum(axis=1) for m in models])
        return models[np.sort(distances, axis=1)[:, 1 : near + 1].sum(axis=1).argmin()]

    def pair_rng(self, params, first, second):
        return np.random.default_rng([params.get("seed", 0), self.spec["seed"], self.round, first, second])

    def float_masks(self, count, params):
        masks = np.zeros((count, self.w.size))
        for i in range(count):
            for j in range(i + 1, count):
                mask = self.pair_rng(params, i, j).normal(0, params.get("mask_scale", 1.0), self.w.size)
                masks[i] += mask
                masks[j] -= mask
        return masks

    def secure_average(self, clients, models, params):
        self.received = shares(clients)[:, None] * models + self.float_masks(len(clients), params)
        return self.received.sum(axis=0)

    def ring_mask(self, params, first, second, modulus):
        return self.pair_rng(params, first, second).integers(0, modulus, self.w.size)

    def ring_average(self, clients, models, params):
        scale, modulus = 2.0 ** params.get("quant_bits", 16), params.get("modulus", 2**32)
        sent = np.rint(shares(clients)[:, None] * models * scale).astype(np.int64) % modulus
        for i in range(len(clients)):
            for j in range(i + 1, len(clients)):
                mask = self.ring_mask(params, i, j, modulus)
                sent[i] = (sent[i] + mask) % modulus
                sent[j] = (sent[j] - mask) % modulus
        self.received = sent
        total = np.zeros(self.w.size, dtype=np.int64)
        for row in sent:
            total = (total + row) % modulus
        return np.where(total >= modulus // 2, total - modulus, total) / scale

    def aggregate(self, clients, models):
        self.received = models
        for name, params in self.defenses.items():
            if name == "median":
                return np.median(models, axis=0)
            if name == "trimmed_mean":
                return self.trimmed_mean(models, min(params.get("trim", 1), (len(models) - 1) // 2))
            if name == "krum":
                return self.krum(models, params.get("num_byzantine", 1))
            if name == "secure_aggregation":
                return self.secure_average(clients, models, params)
            if name == "mpc_aggregation":
                return self.ring_average(clients, models, params)
        return self.average(clients, models)

    def server_step(self, aggregate):
        return aggregate

    def play_round(self):
        clients = self.select()
        self.w = self.server_step(self.aggregate(clients, self.collect(clients)))

    def published(self):
        return self.w

    def evaluate(self):
        return scores(self.logits(self.published(), self.test_x), self.test_y)

    def run(self):
        history = []
        for index in range(self.spec["num_rounds"]):
            self.round = index
            self.play_round()
            history.append(self.evaluate())
        result = {
            "final": dict(history[-1]) if history else self.evaluate(),
            "weights": self.named(self.published()),
            "history": history,
        }
        if len(self.received):
            result["uploads"] = self.received
        return result


class Scaffold(Federation):
    """SCAFFOLD with option II control variates, weighted by rows."""

    def setup(self):
        self.control = np.zeros_like(self.w)
        self.local = {c.id: np.zeros_like(self.w) for c in self.clients}

    def direction(self, client, w, x, y):
        return self.gradient(w, x, y) - self.local[client.id] + self.control

    def elapsed(self, client):
        return self.steps(client) * self.learning_rate()

    def train(self, client):
        w = super().train(client)
        if self.elapsed(client) > 0:
            self.local[client.id] += (self.w - w) / self.elapsed(client) - self.control
        return w

    def server_step(self, aggregate):
        self.control = shares(self.clients) @ np.stack([self.local[c.id] for c in self.clients])
        return aggregate
