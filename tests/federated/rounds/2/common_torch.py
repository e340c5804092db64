"""Shared parts of the PyTorch programs."""

import common
import torch
from torch import nn
from torch.nn import functional as F


def tensors(part):
    return F.avg_pool2d(torch.tensor(part["x"]), 4).flatten(1), torch.tensor(part["y"])


def setup(spec, middle=nn.Identity):
    torch.set_num_threads(1)
    torch.manual_seed(spec["seed"])
    model = nn.Sequential(nn.Linear(64, 32), middle(), nn.ReLU(), nn.Linear(32, spec["num_classes"]))
    nn.init.xavier_uniform_(model[0].weight)
    nn.init.xavier_uniform_(model[3].weight)
    clients = [common.Client(c["id"], *tensors(c)) for c in spec["clients"] if len(c["y"])]
    return model, clients


class BatchNorm(nn.BatchNorm1d):
    """Normalizes a batch of one row with the running statistics."""

    def forward(self, x):
        if len(x) == 1:
            return F.batch_norm(x, self.running_mean, self.running_var, self.weight, self.bias, eps=self.eps)
        return super().forward(x)


def loader(spec, client, rnd):
    for index in common.batches(spec, len(client.y), common.stream(spec, "shuffle", rnd, client.id)):
        yield client.x[index], client.y[index]


def snapshot(model):
    return {k: v.detach().clone() for k, v in model.state_dict().items()}


def train(spec, model, client, rnd, optimizer=None, penalty=None):
    optimizer = optimizer or torch.optim.SGD(model.parameters(), lr=spec["client_lr"])
    model.train()
    for x, y in loader(spec, client, rnd):
        optimizer.zero_grad()
        loss = F.cross_entropy(model(x), y)
        if penalty:
            loss = loss + penalty(x)
        loss.backward()
        optimizer.step()


def average(states, clients):
    shares, out = common.shares(clients), {}
    for key, first in states[0].items():
        mean = sum(float(p) * s[key].double() for p, s in zip(shares, states, strict=True))
        out[key] = (mean if first.is_floating_point() else mean.round()).to(first.dtype)
    return out


@torch.no_grad()
def score(spec, model):
    x, y = tensors(spec["test"])
    logits = model(x)
    return {
        "accuracy": (logits.argmax(1) == y).double().mean().item(),
        "loss": F.cross_entropy(logits, y).item(),
    }


def result(spec, model):
    model.eval()
    return {"final": score(spec, model), "weights": snapshot(model)}
