"""Unusual but correct PyTorch programs."""

import copy

import common
import common_torch as ct
import torch
import torch.nn.functional as F
from torch import nn


def fedsam_groupnorm(spec):
    clients, sizes, test = ct.setup(spec)
    model, history = ct.cnn(spec, nn.GroupNorm(2, 8)), []
    rho = common.param(spec, "rho", 0.05)
    for _ in range(spec["num_rounds"]):
        states = []
        for data in clients:
            local = copy.deepcopy(model).train()
            params = list(local.parameters())
            for x, y in ct.batches(spec, data):
                grads = torch.autograd.grad(F.cross_entropy(local(x), y), params)
                scale = rho / (torch.cat([g.flatten() for g in grads]).norm() + 1e-12)
                saved = [p.detach().clone() for p in params]
                with torch.no_grad():
                    for p, g in zip(params, grads):
                        p.add_(scale * g)
                grads = torch.autograd.grad(F.cross_entropy(local(x), y), params)
                with torch.no_grad():
                    for p, old, g in zip(params, saved, grads):
                        p.copy_(old - spec["client_lr"] * g)
            states.append(local.state_dict())
        model.load_state_dict(ct.average(states, sizes))
        history.append(ct.evaluate(model, test))
    return ct.result(model, test, history)


def fedbabu_fixed_head(spec):
    clients, sizes, test = ct.setup(spec)
    model, history = ct.mlp(spec), []
    nn.init.orthogonal_(model[-1].weight, gain=common.param(spec, "head_gain", 1.5))
    nn.init.zeros_(model[-1].bias)
    model[-1].requires_grad_(False)
    for _ in range(spec["num_rounds"]):
        bodies = []
        for data in clients:
            local = copy.deepcopy(model)
            ct.train(spec, local, data)
            bodies.append(local[:-1].state_dict())
        model[:-1].load_state_dict(ct.average(bodies, sizes))
        history.append(ct.evaluate(model, test))
    return ct.result(model, test, history)


def not_true_distillation(spec):
    clients, sizes, test = ct.setup(spec)
    model, history = ct.mlp(spec).eval(), []
    beta, tau = common.param(spec, "beta", 0.5), common.param(spec, "temperature", 2.0)
    for _ in range(spec["num_rounds"]):
        states = []
        for data in clients:
            local = copy.deepcopy(model).train()
            for x, y in ct.batches(spec, data):
                logits, others = local(x), F.one_hot(y, spec["num_classes"]) == 0
                with torch.no_grad():
                    teacher = F.softmax(model(x)[others].view(len(y), -1) / tau, dim=1)
                student = F.log_softmax(logits[others].view(len(y), -1) / tau, dim=1)
                distill = tau**2 * F.kl_div(student, teacher, reduction="batchmean")
                local.zero_grad()
                (F.cross_entropy(logits, y) + beta * distill).backward()
                ct.sgd_step(local, spec["client_lr"])
            states.append(local.state_dict())
        model.load_state_dict(ct.average(states, sizes))
        history.append(ct.evaluate(model, test))
    return ct.result(model, test, history)
