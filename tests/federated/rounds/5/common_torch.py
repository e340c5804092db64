"""Small PyTorch models and shared federated helpers."""

import torch
import torch.nn.functional as F
from common import Client, batches
from torch import nn


def images(x):
    return torch.tensor(x, dtype=torch.float32).reshape(len(x), 1, 8, 4, 8, 4).mean((3, 5))


def mlp(classes, dropout=0.0):
    return nn.Sequential(
        nn.Flatten(), nn.Linear(64, 16), nn.ReLU(), nn.Dropout(dropout), nn.Linear(16, classes)
    )


def cnn(classes, norm=nn.Identity):
    return nn.Sequential(
        nn.Conv2d(1, 4, 3, stride=2, padding=1), norm(4), nn.ReLU(), nn.Flatten(), nn.Linear(64, classes)
    )


def setup(spec, build, **options):
    torch.manual_seed(spec["seed"])
    clients = [
        Client(c["id"], images(c["x"]), torch.tensor(c["y"]), len(c["y"]))
        for c in spec["clients"]
        if len(c["y"])
    ]
    return build(spec["num_classes"], **options), clients


def loader(spec, c, rnd):
    for idx in batches(spec, c, rnd):
        idx = torch.from_numpy(idx)
        yield c.x[idx], c.y[idx]


def train(spec, model, c, rnd):
    model.train()
    opt = torch.optim.SGD([p for p in model.parameters() if p.requires_grad], lr=spec["client_lr"])
    for x, y in loader(spec, c, rnd):
        opt.zero_grad()
        F.cross_entropy(model(x), y).backward()
        opt.step()


def snapshot(model):
    return {k: v.detach().clone() for k, v in model.state_dict().items()}


def average(states, clients):
    total, merged = sum(c.n for c in clients), {}
    for key, first in states[0].items():
        mean = sum(s[key].double() * c.n for s, c in zip(states, clients)) / total
        merged[key] = (mean if first.is_floating_point() else mean.round()).to(first.dtype)
    return merged


@torch.no_grad()
def evaluate(spec, model):
    model.eval()
    y = torch.tensor(spec["test"]["y"])
    if not len(y):
        return {"accuracy": 0.0, "loss": 0.0}
    z = model(images(spec["test"]["x"]))
    return {"accuracy": (z.argmax(1) == y).double().mean().item(), "loss": F.cross_entropy(z, y).item()}


def finish(spec, model):
    return {"final": evaluate(spec, model), "weights": snapshot(model)}
