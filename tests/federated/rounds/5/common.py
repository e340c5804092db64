"""Small NumPy models on flat parameter vectors, with shared federated helpers."""

import zlib
from collections import namedtuple

import numpy as np

Client = namedtuple("Client", "id x y n")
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


def stream(*keys):
    return np.random.default_rng([zlib.crc32(str(k).encode()) for k in keys])


def param(spec, name, default):
    return (spec.get("params") or {}).get(name, default)


def settings(item):
    return {**DEFAULTS.get(item["name"], {}), **(item.get("params") or {})}


def defense(spec, name):
    for item in spec.get("defenses") or []:
        if item["name"] == name:
            return settings(item)
    return None


def attacks_on(spec, cid):
    for item in spec.get("attacks") or []:
        targets = item.get("target_clients")
        if targets is None or cid in targets:
            yield item["name"], settings(item)


def labels_of(spec, c):
    y = c.y
    for name, p in attacks_on(spec, c.id):
        if name == "label_flip":
            y = (y + p["shift"]) % spec["num_classes"]
    return y


def corrupt(spec, cid, rnd, delta):
    for k, (name, p) in enumerate(attacks_on(spec, cid)):
        if name == "sign_flip":
            delta = -p["scale"] * delta
        elif name == "gaussian":
            delta = delta + stream(spec["seed"], "attack", k, rnd, cid).normal(0, p["sigma"], delta.shape)
        elif name == "outlier":
            delta = delta + p["offset"]
    return delta


def features(x):
    return np.asarray(x, np.float64).reshape(len(x), 8, 4, 8, 4).mean((2, 4)).reshape(len(x), 64)


def load_clients(spec):
    return [
        Client(c["id"], features(c["x"]), np.array(c["y"]), len(c["y"]))
        for c in spec["clients"]
        if len(c["y"])
    ]


def load_test(spec):
    return features(spec["test"]["x"]), np.array(spec["test"]["y"])


def log_softmax(z):
    z = z - z.max(1, keepdims=True)
    return z - np.log(np.exp(z).sum(1, keepdims=True))


class Net:
    def __init__(self, classes, hidden=0):
        self.hidden = hidden
        self.shapes = {"hidden.weight": (64, hidden), "hidden.bias": (hidden,)} if hidden else {}
        self.shapes.update({"out.weight": (hidden or 64, classes), "out.bias": (classes,)})
        self.slices, self.size = {}, 0
        for name, shape in self.shapes.items():
            self.slices[name] = slice(self.size, self.size + int(np.prod(shape)))
            self.size = self.slices[name].stop

    def init(self, seed):
        rng = stream(seed, "init")
        return np.concatenate(
            [
                rng.normal(0, 0.5 / s[0] ** 0.5, s).ravel() if len(s) == 2 else np.zeros(s)
                for s in self.shapes.values()
            ]
        )

    def named(self, w):
        return {name: w[self.slices[name]].reshape(shape) for name, shape in self.shapes.items()}

    def forward(self, w, x):
        p = self.named(w)
        h = np.tanh(x @ p["hidden.weight"] + p["hidden.bias"]) if self.hidden else x
        return h, h @ p["out.weight"] + p["out.bias"]

    def grad(self, w, x, y):
        h, z = self.forward(w, x)
        d = np.exp(log_softmax(z))
        d[np.arange(len(y)), y] -= 1
        d /= len(y)
        parts = [h.T @ d, d.sum(0)]
        if self.hidden:
            back = (d @ self.named(w)["out.weight"].T) * (1 - h * h)
            parts = [x.T @ back, back.sum(0)] + parts
        return np.concatenate([p.ravel() for p in parts])

    def metrics(self, w, x, y):
        if not len(y):
            return {"accuracy": 0.0, "loss": 0.0}
        z = self.forward(w, x)[1]
        return {
            "accuracy": float((z.argmax(1) == y).mean()),
            "loss": float(-log_softmax(z)[np.arange(len(y)), y].mean()),
        }


def setup(spec):
    net = Net(spec["num_classes"], param(spec, "hidden", 0))
    return net, net.init(spec["seed"]), load_clients(spec)


def rounds(spec, clients):
    return range(spec["num_rounds"] if clients else 0)


def batches(spec, c, rnd):
    rng, size = stream(spec["seed"], "shuffle", rnd, c.id), spec["client_batch_size"]
    for _ in range(spec["client_epochs"]):
        order = rng.permutation(c.n)
        for start in range(0, c.n, size):
            yield order[start : start + size]


def num_steps(spec, c):
    return spec["client_epochs"] * -(-c.n // spec["client_batch_size"])


def train(spec, net, w, c, rnd, extra=None):
    v, y = w.copy(), labels_of(spec, c)
    for idx in batches(spec, c, rnd):
        g = net.grad(v, c.x[idx], y[idx])
        v -= spec["client_lr"] * (g if extra is None else g + extra(v))
    return v


def update(spec, net, w, c, rnd, extra=None):
    return corrupt(spec, c.id, rnd, train(spec, net, w, c, rnd, extra) - w)


def shares(clients):
    n = np.array([c.n for c in clients], np.float64)
    return n / n.sum()


def average(vectors, clients):
    return shares(clients) @ np.stack(vectors)


def clip(v, bound):
    norm = np.linalg.norm(v)
    return v * (bound / norm) if norm > bound else v


def finish(spec, net, w, **more):
    return {"final": net.metrics(w, *load_test(spec)), "weights": net.named(w.copy()), **more}
