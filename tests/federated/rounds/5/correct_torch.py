"""Less usual federated algorithms in PyTorch."""

import copy

import torch
import torch.nn.functional as F
from common import param, rounds
from common_torch import average, cnn, finish, loader, mlp, setup, snapshot, train
from torch import nn


def fedsam(spec):
    model, clients = setup(spec, cnn, norm=nn.BatchNorm2d)
    rho = param(spec, "rho", 0.05)
    for rnd in rounds(spec, clients):
        states = []
        for c in clients:
            local = copy.deepcopy(model).train()
            params = dict(local.named_parameters())
            for x, y in loader(spec, c, rnd):
                grads = torch.autograd.grad(F.cross_entropy(local(x), y), list(params.values()))
                scale = rho / (torch.cat([g.flatten() for g in grads]).norm() + 1e-12)
                moved = {k: p + scale * g for (k, p), g in zip(params.items(), grads)}
                moved.update({k: b.clone() for k, b in local.named_buffers()})
                loss = F.cross_entropy(torch.func.functional_call(local, moved, (x,)), y)
                grads = torch.autograd.grad(loss, list(params.values()))
                with torch.no_grad():
                    for p, g in zip(params.values(), grads):
                        p -= spec["client_lr"] * g
            states.append(local.state_dict())
        model.load_state_dict(average(states, clients))
    return finish(spec, model)


def fedbabu(spec):
    model, clients = setup(spec, mlp)
    nn.init.orthogonal_(model[-1].weight)
    nn.init.zeros_(model[-1].bias)
    model[-1].requires_grad_(False)
    for rnd in rounds(spec, clients):
        states = []
        for c in clients:
            local = copy.deepcopy(model)
            train(spec, local, c, rnd)
            states.append(snapshot(local[1]))
        model[1].load_state_dict(average(states, clients))
    return finish(spec, model)


def not_true_distillation(spec):
    model, clients = setup(spec, mlp)
    beta, others = param(spec, "beta", 1.0), spec["num_classes"] - 1
    for rnd in rounds(spec, clients):
        states = []
        for c in clients:
            local = copy.deepcopy(model)
            opt = torch.optim.SGD(local.parameters(), lr=spec["client_lr"])
            for x, y in loader(spec, c, rnd):
                wrong, z = F.one_hot(y, others + 1) == 0, local(x)
                with torch.no_grad():
                    teacher = model(x)[wrong].view(len(y), others).log_softmax(1)
                student = z[wrong].view(len(y), others).log_softmax(1)
                gap = F.kl_div(student, teacher, reduction="batchmean", log_target=True)
                opt.zero_grad()
                (F.cross_entropy(z, y) + beta * gap).backward()
                opt.step()
            states.append(local.state_dict())
        model.load_state_dict(average(states, clients))
    return finish(spec, model)
