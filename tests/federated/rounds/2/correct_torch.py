"""Unusual but correct PyTorch programs."""

import copy

import common
import common_torch as ct
import torch
from torch import nn
from torch.nn import functional as F


def frozen_head(spec):
    model, clients = ct.setup(spec)
    nn.init.orthogonal_(model[3].weight, gain=2.0)
    nn.init.zeros_(model[3].bias)
    model[3].requires_grad_(False)
    for rnd in range(spec["num_rounds"]):
        start, states = ct.snapshot(model), []
        for client in clients:
            model.load_state_dict(start)
            ct.train(spec, model, client, rnd)
            states.append(ct.snapshot(model[0]))
        model[0].load_state_dict(ct.average(states, clients))
    return ct.result(spec, model)


def sharpness_aware(spec):
    model, clients = ct.setup(spec)
    rho, params = common.param(spec, "rho", 0.05), list(model.parameters())
    for rnd in range(spec["num_rounds"]):
        start, states = ct.snapshot(model), []
        for client in clients:
            model.load_state_dict(start)
            for x, y in ct.loader(spec, client, rnd):
                grads = torch.autograd.grad(F.cross_entropy(model(x), y), params)
                scale = rho / (torch.cat([g.flatten() for g in grads]).norm() + 1e-12)
                w1, b1, w2, b2 = (p + scale * g for p, g in zip(params, grads, strict=True))
                loss = F.cross_entropy(F.linear(F.relu(F.linear(x, w1, b1)), w2, b2), y)
                grads = torch.autograd.grad(loss, params)
                with torch.no_grad():
                    for p, g in zip(params, grads, strict=True):
                        p -= spec["client_lr"] * g
            states.append(ct.snapshot(model))
        model.load_state_dict(ct.average(states, clients))
    return ct.result(spec, model)


def ditto(spec):
    model, clients = ct.setup(spec, lambda: nn.Dropout(0.1))
    pull = common.param(spec, "personal_pull", 0.5)
    personal = [copy.deepcopy(model) for _ in clients]
    for rnd in range(spec["num_rounds"]):
        start, states = ct.snapshot(model), []
        for client, own in zip(clients, personal, strict=True):
            torch.manual_seed(int(common.stream(spec, "dropout", rnd, client.id).integers(2**31)))
            model.load_state_dict(start)
            ct.train(spec, model, client, rnd)
            states.append(ct.snapshot(model))

            def penalty(_, own=own, start=start):
                return pull / 2 * sum((p - start[k]).square().sum() for k, p in own.named_parameters())

            ct.train(spec, own, client, rnd, penalty=penalty)
        model.load_state_dict(ct.average(states, clients))
    out = ct.result(spec, model)
    scores = [ct.score(spec, own.eval())["accuracy"] for own in personal]
    out["final"]["personal_accuracy"] = float(common.shares(clients) @ scores)
    return out
