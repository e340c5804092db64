"""Models, local training, attacks and aggregation rules shared by the programs."""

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
INIT, SHUFFLE, SAMPLE, NOISE, ATTACK, CODEC = range(6)


def stream(spec, *key):
    return np.random.default_rng([spec["seed"], *key])


def param(spec, name, default):
    return (spec.get("params") or {}).get(name, default)


def defense(spec, name):
    for item in spec.get("defenses") or []:
        if item["name"] == name:
            return {**DEFAULTS[name], **(item.get("params") or {})}
    return None


def attack(spec, name, client_id):
    for item in spec.get("attacks") or []:
        targets = item.get("target_clients")
        if item["name"] == name and (targets is None or client_id in targets):
            return {**DEFAULTS[name], **(item.get("params") or {})}
    return None


def features(x):
    return x[:, 0, ::2, ::2].reshape(len(x), 256).astype(np.float64)


def log_softmax(z):
    z = z - z.max(axis=1, keepdims=True)
    return z - np.log(np.exp(z).sum(axis=1, keepdims=True))


def clip(v, bound):
    return v * min(1.0, bound / (np.linalg.norm(v) + 1e-12))


def average(rows, weights):
    return np.average(np.asarray(rows), axis=0, weights=weights)


class Net:
    """A dense ReLU network whose parameters live in one flat vector."""

    def __init__(self, *widths):
        self.depth = len(widths) - 1
        self.layout, self.size = {}, 0
        for k in range(self.depth):
            for kind, shape in (("weight", widths[k : k + 2]), ("bias", (widths[k + 1],))):
                end = self.size + int(np.prod(shape))
                self.layout[f"fc{k}.{kind}"] = (slice(self.size, end), shape)
                self.size = end

    def named(self, w):
        return {name: w[part].reshape(shape) for name, (part, shape) in self.layout.items()}

    def init(self, rng):
        w = np.zeros(self.size)
        for p in self.named(w).values():
            if p.ndim == 2:
                p[:] = rng.normal(0, (1.0 if self.depth > 1 else 0.1) / np.sqrt(len(p)), p.shape)
        return w

    def forward(self, w, x):
        p, acts = self.named(w), [x]
        for k in range(self.depth):
            z = acts[-1] @ p[f"fc{k}.weight"] + p[f"fc{k}.bias"]
            acts.append(np.maximum(z, 0) if k < self.depth - 1 else z)
        return acts

    def grad(self, w, x, y):
        acts, out = self.forward(w, x), np.empty(self.size)
        p, g = self.named(w), self.named(out)
        d = np.exp(log_softmax(acts[-1]))
        d[np.arange(len(y)), y] -= 1
        d /= len(y)
        for k in reversed(range(self.depth)):
            g[f"fc{k}.weight"][:] = acts[k].T @ d
            g[f"fc{k}.bias"][:] = d.sum(axis=0)
            if k:
                d = (d @ p[f"fc{k}.weight"].T) * (acts[k] > 0)
        return out

    def score(self, w, x, y):
        logp = log_softmax(self.forward(w, x)[-1])
        return {
            "accuracy": float((logp.argmax(axis=1) == y).mean()),
            "loss": float(-logp[np.arange(len(y)), y].mean()),
        }


class Federation:
    """The data, the network and the log of one run."""

    def __init__(self, spec, hidden=()):
        self.spec = spec
        self.net = Net(256, *hidden, spec["num_classes"])
        self.ids = [c["id"] for c in spec["clients"]]
        self.x = [features(c["x"]) for c in spec["clients"]]
        self.y = [np.array(c["y"]) for c in spec["clients"]]
        self.test_x, self.test_y = features(spec["test"]["x"]), spec["test"]["y"]
        self.rows = np.array([len(y) for y in self.y], dtype=float)
        self.clients = [i for i, n in enumerate(self.rows) if n]
        self.sizes = self.rows[self.clients]
        self.rounds = range(spec["num_rounds"])
        self.lr = spec["client_lr"]
        self.history = []

    def init(self):
        return self.net.init(stream(self.spec, INIT))

    def batches(self, i, r):
        rng, size = stream(self.spec, SHUFFLE, r, i), self.spec["client_batch_size"]
        for _ in range(self.spec["client_epochs"]):
            order = rng.permutation(len(self.y[i]))
            for start in range(0, len(order), size):
                yield order[start : start + size]

    def steps(self, i):
        return self.spec["client_epochs"] * -(-len(self.y[i]) // self.spec["client_batch_size"])

    def train(self, w, i, r, lr=None, extra=None):
        w, lr = w.copy(), self.lr if lr is None else lr
        for idx in self.batches(i, r):
            g = self.net.grad(w, self.x[i][idx], self.y[i][idx])
            w -= lr * (g if extra is None else g + extra(w))
        return w

    def delta(self, w, i, r):
        return self.train(w, i, r) - w

    def fedavg(self, w, r):
        return average([self.train(w, i, r) for i in self.clients], self.sizes)

    def cohort(self, rng, fraction):
        count = min(len(self.clients), max(2, round(fraction * len(self.clients))))
        return sorted(int(i) for i in rng.choice(self.clients, count, replace=False))

    def poison(self, delta, i, r):
        if cfg := attack(self.spec, "sign_flip", self.ids[i]):
            delta = -cfg["scale"] * delta
        if cfg := attack(self.spec, "gaussian", self.ids[i]):
            delta = delta + stream(self.spec, ATTACK, r, i).normal(0, cfg["sigma"], delta.shape)
        if cfg := attack(self.spec, "outlier", self.ids[i]):
            delta = delta + cfg["offset"]
        return delta

    def updates(self, w, r):
        return np.array([self.poison(self.delta(w, i, r), i, r) for i in self.clients])

    def evaluate(self, w):
        return self.net.score(w, self.test_x, self.test_y)

    def log(self, w):
        self.history.append(self.evaluate(w))

    def result(self, w, final=None, **more):
        final = final or self.evaluate(w)
        return {"final": final, "weights": self.net.named(w), "history": self.history, **more}


def pair_stream(spec, cfg, r, i, j):
    return np.random.default_rng([cfg["seed"], spec["seed"], 97, r, min(i, j), max(i, j)])


def float_mask(spec, cfg, r, i, peers, size):
    mask = np.zeros(size)
    for j in peers:
        if j != i:
            mask += np.sign(j - i) * pair_stream(spec, cfg, r, i, j).normal(0, cfg["mask_scale"], size)
    return mask


def encode(v, cfg):
    return np.rint(v * 2.0 ** cfg["quant_bits"]).astype(np.int64) % cfg["modulus"]


def ring_sum(rows, modulus):
    total = np.zeros_like(rows[0])
    for row in rows:
        total = (total + row) % modulus
    return total


def decode(total, cfg):
    signed = np.where(total >= cfg["modulus"] // 2, total - cfg["modulus"], total)
    return signed / 2.0 ** cfg["quant_bits"]
