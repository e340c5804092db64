"""PyTorch helpers shared by the programs."""

import torch
import torch.nn.functional as F
from torch import nn


def setup(spec):
    torch.set_num_threads(1)
    torch.manual_seed(spec["seed"])
    clients = [(torch.tensor(c["x"]), torch.tensor(c["y"])) for c in spec["clients"] if len(c["y"])]
    test = torch.tensor(spec["test"]["x"]), torch.tensor(spec["test"]["y"])
    return clients, [len(y) for _, y in clients], test


def mlp(spec, *middle):
    return nn.Sequential(
        nn.AvgPool2d(2),
        nn.Flatten(),
        nn.Linear(256, 48),
        nn.ReLU(),
        *middle,
        nn.Linear(48, spec["num_classes"]),
    )


def cnn(spec, norm):
    return nn.Sequential(
        nn.Conv2d(1, 8, 8, stride=4, padding=2),
        norm,
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(512, spec["num_classes"]),
    )


def batches(spec, data):
    x, y = data
    for _ in range(spec["client_epochs"]):
        for idx in torch.randperm(len(y)).split(spec["client_batch_size"]):
            yield x[idx], y[idx]


def sgd_step(model, lr):
    with torch.no_grad():
        for p in model.parameters():
            if p.grad is not None:
                p.sub_(lr * p.grad)


def train(spec, model, data):
    model.train()
    for x, y in batches(spec, data):
        model.zero_grad()
        F.cross_entropy(model(x), y).backward()
        sgd_step(model, spec["client_lr"])


def snapshot(model):
    return {k: v.detach().clone() for k, v in model.state_dict().items()}


def average(states, sizes):
    out = {}
    for key, first in states[0].items():
        mean = sum(s[key].double() * n for s, n in zip(states, sizes)) / sum(sizes)
        out[key] = (mean if first.is_floating_point() else mean.round()).to(first.dtype)
    return out


@torch.no_grad()
def score(model, test):
    logits = model(test[0])
    return {
        "accuracy": (logits.argmax(1) == test[1]).double().mean().item(),
        "loss": F.cross_entropy(logits, test[1]).item(),
    }


def evaluate(model, test):
    return score(model.eval(), test)


def result(model, test, history):
    return {"final": evaluate(model, test), "weights": snapshot(model), "history": history}
