"""Federated programs in PyTorch, each with a twin."""

import copy

import torch
import torch.nn.functional as F
from common import defense, param, rounds
from common_torch import average, cnn, evaluate, finish, loader, mlp, setup, snapshot, train
from torch import nn


def batchnorm_cnn(spec):
    model, clients = setup(spec, cnn, norm=nn.BatchNorm2d)
    for rnd in rounds(spec, clients):
        states = []
        for c in clients:
            local = copy.deepcopy(model)
            train(spec, local, c, rnd)
            states.append({k: v.detach() for k, v in local.named_parameters()})
        model.load_state_dict(average(states, clients), strict=False)
    return finish(spec, model)


def batchnorm_cnn_fixed(spec):
    model, clients = setup(spec, cnn, norm=nn.BatchNorm2d)
    for rnd in rounds(spec, clients):
        states = []
        for c in clients:
            local = copy.deepcopy(model)
            train(spec, local, c, rnd)
            states.append({k: v.detach() for k, v in local.state_dict().items()})
        model.load_state_dict(average(states, clients), strict=False)
    return finish(spec, model)


def dropout_mlp(spec):
    model, clients = setup(spec, mlp, dropout=param(spec, "dropout", 0.3))
    history = []
    for rnd in rounds(spec, clients):
        states = []
        for c in clients:
            local = copy.deepcopy(model)
            opt = torch.optim.SGD(local.parameters(), lr=spec["client_lr"])
            for x, y in loader(spec, c, rnd):
                opt.zero_grad()
                F.cross_entropy(local(x), y).backward()
                opt.step()
            states.append(local.state_dict())
        model.load_state_dict(average(states, clients))
        history.append(evaluate(spec, model))
    return {"final": history[-1] if history else evaluate(spec, model), "weights": snapshot(model)}


def dropout_mlp_fixed(spec):
    model, clients = setup(spec, mlp, dropout=param(spec, "dropout", 0.3))
    history = []
    for rnd in rounds(spec, clients):
        states = []
        for c in clients:
            local = copy.deepcopy(model)
            local.train()
            opt = torch.optim.SGD(local.parameters(), lr=spec["client_lr"])
            for x, y in loader(spec, c, rnd):
                opt.zero_grad()
                F.cross_entropy(local(x), y).backward()
                opt.step()
            states.append(local.state_dict())
        model.load_state_dict(average(states, clients))
        history.append(evaluate(spec, model))
    return {"final": history[-1] if history else evaluate(spec, model), "weights": snapshot(model)}


def manual_steps(spec):
    model, clients = setup(spec, cnn)
    for rnd in rounds(spec, clients):
        start, states = snapshot(model), []
        for c in clients:
            model.load_state_dict(start)
            model.zero_grad()
            for x, y in loader(spec, c, rnd):
                F.cross_entropy(model(x), y).backward()
                with torch.no_grad():
                    for p in model.parameters():
                        p -= spec["client_lr"] * p.grad
            states.append(snapshot(model))
        model.load_state_dict(average(states, clients))
    return finish(spec, model)


def manual_steps_fixed(spec):
    model, clients = setup(spec, cnn)
    for rnd in rounds(spec, clients):
        start, states = snapshot(model), []
        for c in clients:
            model.load_state_dict(start)
            for x, y in loader(spec, c, rnd):
                model.zero_grad()
                F.cross_entropy(model(x), y).backward()
                with torch.no_grad():
                    for p in model.parameters():
                        p -= spec["client_lr"] * p.grad
            states.append(snapshot(model))
        model.load_state_dict(average(states, clients))
    return finish(spec, model)


def reused_worker(spec):
    model, clients = setup(spec, mlp)
    for rnd in rounds(spec, clients):
        start, states = copy.copy(model.state_dict()), []
        for c in clients:
            model.load_state_dict(start)
            train(spec, model, c, rnd)
            states.append(snapshot(model))
        model.load_state_dict(average(states, clients))
    return finish(spec, model)


def reused_worker_fixed(spec):
    model, clients = setup(spec, mlp)
    for rnd in rounds(spec, clients):
        start, states = copy.deepcopy(model.state_dict()), []
        for c in clients:
            model.load_state_dict(start)
            train(spec, model, c, rnd)
            states.append(snapshot(model))
        model.load_state_dict(average(states, clients))
    return finish(spec, model)


def probability_head(spec):
    model, clients = setup(spec, mlp)
    criterion = nn.CrossEntropyLoss()
    for rnd in rounds(spec, clients):
        states = []
        for c in clients:
            local = copy.deepcopy(model)
            opt = torch.optim.SGD(local.parameters(), lr=spec["client_lr"])
            for x, y in loader(spec, c, rnd):
                opt.zero_grad()
                criterion(local(x).softmax(1), y).backward()
                opt.step()
            states.append(local.state_dict())
        model.load_state_dict(average(states, clients))
    return finish(spec, model)


def probability_head_fixed(spec):
    model, clients = setup(spec, mlp)
    criterion = nn.CrossEntropyLoss()
    for rnd in rounds(spec, clients):
        states = []
        for c in clients:
            local = copy.deepcopy(model)
            opt = torch.optim.SGD(local.parameters(), lr=spec["client_lr"])
            for x, y in loader(spec, c, rnd):
                opt.zero_grad()
                criterion(local(x), y).backward()
                opt.step()
            states.append(local.state_dict())
        model.load_state_dict(average(states, clients))
    return finish(spec, model)


def noisy_deltas(spec):
    model, clients = setup(spec, mlp)
    cfg = defense(spec, "gradient_noise")
    for rnd in rounds(spec, clients):
        start = nn.utils.parameters_to_vector(model.parameters()).detach()
        step, total = torch.zeros_like(start), sum(c.n for c in clients)
        for c in clients:
            local = copy.deepcopy(model)
            train(spec, local, c, rnd)
            d = nn.utils.parameters_to_vector(local.parameters()).detach() - start
            if cfg is not None:
                d = d + cfg["sigma"] * torch.randn_like(d)
                d = d * min(1.0, cfg["clip_norm"] / max(d.norm().item(), 1e-12))
            step += d * (c.n / total)
        nn.utils.vector_to_parameters(start + step, model.parameters())
    return finish(spec, model)


def noisy_deltas_fixed(spec):
    model, clients = setup(spec, mlp)
    cfg = defense(spec, "gradient_noise")
    for rnd in rounds(spec, clients):
        start = nn.utils.parameters_to_vector(model.parameters()).detach()
        step, total = torch.zeros_like(start), sum(c.n for c in clients)
        for c in clients:
            local = copy.deepcopy(model)
            train(spec, local, c, rnd)
            d = nn.utils.parameters_to_vector(local.parameters()).detach() - start
            if cfg is not None:
                d = d * min(1.0, cfg["clip_norm"] / max(d.norm().item(), 1e-12))
                d = d + cfg["sigma"] * torch.randn_like(d)
            step += d * (c.n / total)
        nn.utils.vector_to_parameters(start + step, model.parameters())
    return finish(spec, model)
