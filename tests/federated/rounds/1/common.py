"""A small federated averaging loop whose steps can be overridden."""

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
INIT, SELECT, SHUFFLE, ATTACK, NOISE, MASK, OTHER = range(7)


def settings(entry):
    return {**DEFAULTS.get(entry["name"], {}), **(entry.get("params") or {})}


def pooled(x):
    return np.asarray(x, dtype=np.float64).reshape(len(x), 8, 4, 8, 4).mean(axis=(2, 4)).reshape(len(x), 64)


def log_softmax(z):
    z = z - z.max(axis=1, keepdims=True)
    return z - np.log(np.exp(z).sum(axis=1, keepdims=True))


def scores(logits, y):
    return {
        "accuracy": float(np.mean(logits.argmax(axis=1) == y)),
        "loss": float(-log_softmax(logits)[np.arange(len(y)), y].mean()),
    }


def clip_norm(vector, bound):
    norm = np.linalg.norm(vector)
    return vector * (bound / norm) if norm > bound else vector


class Client:
    def __init__(self, index, name, x, y):
        self.index, self.id, self.x, self.y, self.rows = index, name, x, np.array(y), len(y)


class Federation:
    """Row-weighted federated averaging of a one-layer perceptron, kept as one flat vector."""

    def __init__(self, spec):
        self.spec = spec
        self.params = spec.get("params") or {}
        self.classes = spec["num_classes"]
        self.epochs = spec["client_epochs"]
        self.batch_size = spec["client_batch_size"]
        self.defenses = {d["name"]: settings(d) for d in spec.get("defenses") or []}
        self.clients = [
            Client(i, c["id"], self.features(c["x"]), c["y"])
            for i, c in enumerate(spec["clients"])
            if len(c["y"])
        ]
        self.test_x, self.test_y = self.features(spec["test"]["x"]), np.asarray(spec["test"]["y"])
        self.round = 0
        self.cohort = []
        self.uploads = None
        self.weights = self.initial_weights()
        self.setup()

    def setup(self):
        pass

    def rng(self, *keys):
        return np.random.default_rng([int(self.spec["seed"]) % 2**64, *keys])

    def features(self, x):
        return pooled(x)

    def initial_weights(self):
        hidden = self.params.get("hidden", 48)
        self.shapes = {
            "w1": (64, hidden),
            "b1": (hidden,),
            "w2": (hidden, self.classes),
            "b2": (self.classes,),
        }
        rng = self.rng(INIT)
        w = np.zeros(sum(int(np.prod(shape)) for shape in self.shapes.values()))
        layers = self.named(w)
        layers["w1"][:] = rng.normal(0, np.sqrt(2 / 64), self.shapes["w1"])
        layers["w2"][:] = rng.normal(0, 0.5 / np.sqrt(hidden), self.shapes["w2"])
        return w

    def named(self, w):
        layers, start = {}, 0
        for name, shape in self.shapes.items():
            size = shape[0] * shape[1] if len(shape) == 2 else shape[0]
            layers[name] = w[start : start + size].reshape(shape)
            start += size
        return layers

    def logits(self, w, x):
        p = self.named(w)
        return np.maximum(x @ p["w1"] + p["b1"], 0) @ p["w2"] + p["b2"]

    def logit_gradient(self, logits, y, client):
        error = np.exp(log_softmax(logits))
        error[np.arange(len(y)), y] -= 1
        return error / len(y)

    def gradient(self, w, x, y, client):
        p = self.named(w)
        h = np.maximum(x @ p["w1"] + p["b1"], 0)
        out = self.logit_gradient(h @ p["w2"] + p["b2"], y, client)
        back = (out @ p["w2"].T) * (h > 0)
        return np.concatenate([(x.T @ back).ravel(), back.sum(axis=0), (h.T @ out).ravel(), out.sum(axis=0)])

    def cohort_size(self):
        count = len(self.clients)
        return min(count, max(2, round(self.params.get("fraction", 1.0) * count)))

    def sample(self, rng):
        picked = rng.choice(len(self.clients), self.cohort_size(), replace=False)
        return [self.clients[i] for i in sorted(picked)]

    def select(self):
        return self.sample(self.rng(SELECT, self.round))

    def targets(self, ids, client):
        return ids is None or client.id in ids

    def attacks_on(self, client):
        return [
            (attack["name"], settings(attack))
            for attack in self.spec.get("attacks") or []
            if self.targets(attack.get("target_clients"), client)
        ]

    def labels(self, client):
        y = client.y
        for name, p in self.attacks_on(client):
            if name == "label_flip":
                y = (y + int(p["shift"])) % self.classes
        return y

    def rate(self):
        return self.spec["client_lr"]

    def steps(self, client):
        return self.epochs * -(-client.rows // self.batch_size)

    def batches(self, client):
        rng = self.rng(SHUFFLE, self.round, client.index)
        for _ in range(self.epochs):
            order = rng.permutation(client.rows)
            for start in range(0, client.rows, self.batch_size):
                yield order[start : start + self.batch_size]

    def train(self, client):
        w, y, rate = self.weights.copy(), self.labels(client), self.rate()
        for batch in self.batches(client):
            w -= rate * self.gradient(w, client.x[batch], y[batch], client)
        return w

    def flip(self, local, scale):
        return self.weights - scale * (local - self.weights)

    def tamper(self, local, client):
        rng = self.rng(ATTACK, self.round, client.index)
        for name, p in self.attacks_on(client):
            if name == "sign_flip":
                local = self.flip(local, p["scale"])
            elif name == "gaussian":
                local = local + rng.normal(0, p["sigma"], local.shape)
            elif name == "outlier":
                local = local + p["offset"]
        return local

    def clip(self, update, bound):
        return clip_norm(update, bound)

    def noise(self, sigma, client):
        return self.rng(NOISE, self.round, client.index).normal(0, sigma, self.weights.shape)

    def protect(self, local, client):
        for name, p in self.defenses.items():
            if name in ("norm_clip", "gradient_noise"):
                local = self.weights + self.clip(local - self.weights, p["clip_norm"])
            if name == "gradient_noise":
                local = local + self.noise(p["sigma"], client)
        return local

    def upload(self, client):
        return self.protect(self.tamper(self.train(client), client), client)

    def shares(self):
        rows = np.array([c.rows for c in self.cohort], dtype=float)
        return rows / rows.sum()

    def mean(self, models):
        return self.shares() @ models

    def median(self, models):
        return np.median(models, axis=0)

    def trimmed_mean(self, models, trim):
        return np.sort(models, axis=0)[trim : len(models) - trim].mean(axis=0)

    def krum_scores(self, distances, neighbours):
        return np.sort(distances, axis=1)[:, 1 : neighbours + 1].sum(axis=1)

    def krum(self, models, byzantine):
        distances = np.stack([((models - model) ** 2).sum(axis=1) for model in models])
        return models[np.argmin(self.krum_scores(distances, max(1, len(models) - byzantine - 2)))].copy()

    def pairs(self):
        count = len(self.cohort)
        return [(i, j) for i in range(count) for j in range(i + 1, count)]

    def pair_rng(self, seed, i, j):
        return self.rng(MASK, int(seed), self.round, self.cohort[i].index, self.cohort[j].index)

    def float_masks(self, p):
        masks = np.zeros((len(self.cohort), self.weights.size))
        for i, j in self.pairs():
            mask = self.pair_rng(p["seed"], i, j).normal(0, p["mask_scale"], self.weights.size)
            masks[i] += mask
            masks[j] -= mask
        return masks

    def secure_mean(self, models, p):
        self.uploads = self.shares()[:, None] * models + self.float_masks(p)
        return self.uploads.sum(axis=0)

    def ring_mean(self, models, p):
        scale, modulus = 2.0 ** p["quant_bits"], int(p["modulus"])
        ring = np.rint(self.shares()[:, None] * models * scale).astype(np.int64)
        if modulus * len(models) >= 2**62:
            ring = ring.astype(object)
        for i, j in self.pairs():
            mask = self.pair_rng(p["seed"], i, j).integers(0, modulus, ring.shape[1], dtype=np.uint64)
            ring[i] += mask.astype(ring.dtype)
            ring[j] -= mask.astype(ring.dtype)
        ring %= modulus
        self.uploads = ring.astype(np.uint64) if ring.dtype == object else ring
        total = ring.sum(axis=0) % modulus
        return np.where(total >= (modulus + 1) // 2, total - modulus, total).astype(np.float64) / scale

    def aggregate(self, models):
        self.uploads = models
        d = self.defenses
        if "median" in d:
            return self.median(models)
        if "trimmed_mean" in d:
            return self.trimmed_mean(models, min(int(d["trimmed_mean"]["trim"]), (len(models) - 1) // 2))
        if "krum" in d:
            return self.krum(models, int(d["krum"]["num_byzantine"]))
        if "secure_aggregation" in d:
            return self.secure_mean(models, d["secure_aggregation"])
        if "mpc_aggregation" in d:
            return self.ring_mean(models, d["mpc_aggregation"])
        return self.mean(models)

    def server_step(self, average):
        return average

    def evaluate(self):
        return scores(self.logits(self.weights, self.test_x), self.test_y)

    def run_round(self):
        self.cohort = self.select()
        models = np.stack([self.upload(client) for client in self.cohort])
        self.weights = self.server_step(self.aggregate(models))
        return self.evaluate()

    def run(self):
        history = []
        for number in range(self.spec["num_rounds"]):
            self.round = number
            history.append(self.run_round())
        result = {
            "final": dict(history[-1]) if history else self.evaluate(),
            "weights": self.named(self.weights),
            "history": history,
        }
        if self.uploads is not None and self.defenses.keys() & {"secure_aggregation", "mpc_aggregation"}:
            result["uploads"] = self.uploads
        return result
