"""PyTorch programs with one bug each, and their fixed twins."""

import copy

import common
import common_torch as ct
import torch
import torch.nn.functional as F
from torch import nn


def _state_dict_not_copied(spec, fixed):
    clients, sizes, test = ct.setup(spec)
    model, history = ct.mlp(spec), []
    worker = copy.deepcopy(model)
    for _ in range(spec["num_rounds"]):
        states = []
        for data in clients:
            worker.load_state_dict(model.state_dict())
            ct.train(spec, worker, data)
            states.append(copy.deepcopy(worker.state_dict()) if fixed else worker.state_dict())
        model.load_state_dict(ct.average(states, sizes))
        history.append(ct.evaluate(model, test))
    return ct.result(model, test, history)


def state_dict_not_copied(spec):
    return _state_dict_not_copied(spec, False)


def state_dict_not_copied_fixed(spec):
    return _state_dict_not_copied(spec, True)


def _batchnorm_buffers_left_out(spec, fixed):
    clients, sizes, test = ct.setup(spec)
    model, history = ct.cnn(spec, nn.BatchNorm2d(8)), []
    for _ in range(spec["num_rounds"]):
        states = []
        for data in clients:
            local = copy.deepcopy(model)
            ct.train(spec, local, data)
            states.append(
                local.state_dict() if fixed else {k: p.detach() for k, p in local.named_parameters()}
            )
        model.load_state_dict(ct.average(states, sizes), strict=False)
        history.append(ct.evaluate(model, test))
    return ct.result(model, test, history)


def batchnorm_buffers_left_out(spec):
    return _batchnorm_buffers_left_out(spec, False)


def batchnorm_buffers_left_out_fixed(spec):
    return _batchnorm_buffers_left_out(spec, True)


def _train_mode_not_restored(spec, fixed):
    clients, sizes, test = ct.setup(spec)
    model, history = ct.mlp(spec, nn.Dropout(common.param(spec, "dropout", 0.3))), []
    for _ in range(spec["num_rounds"]):
        states = []
        for data in clients:
            local = copy.deepcopy(model)
            if fixed:
                local.train()
            for x, y in ct.batches(spec, data):
                local.zero_grad()
                F.cross_entropy(local(x), y).backward()
                ct.sgd_step(local, spec["client_lr"])
            states.append(local.state_dict())
        model.load_state_dict(ct.average(states, sizes))
        history.append(ct.evaluate(model, test))
    return ct.result(model, test, history)


def train_mode_not_restored(spec):
    return _train_mode_not_restored(spec, False)


def train_mode_not_restored_fixed(spec):
    return _train_mode_not_restored(spec, True)


def _momentum_crosses_clients(spec, fixed):
    clients, sizes, test = ct.setup(spec)
    model, history = ct.mlp(spec), []
    optimizer = torch.optim.SGD(
        model.parameters(), lr=spec["client_lr"], momentum=common.param(spec, "momentum", 0.5)
    )
    for _ in range(spec["num_rounds"]):
        start, states = ct.snapshot(model), []
        for data in clients:
            model.load_state_dict(start)
            model.train()
            if fixed:
                optimizer.state.clear()
            for x, y in ct.batches(spec, data):
                optimizer.zero_grad()
                F.cross_entropy(model(x), y).backward()
                optimizer.step()
            states.append(ct.snapshot(model))
        model.load_state_dict(ct.average(states, sizes))
        history.append(ct.evaluate(model, test))
    return ct.result(model, test, history)


def momentum_crosses_clients(spec):
    return _momentum_crosses_clients(spec, False)


def momentum_crosses_clients_fixed(spec):
    return _momentum_crosses_clients(spec, True)


def _proximal_term_detached(spec, fixed):
    clients, sizes, test = ct.setup(spec)
    model, history = ct.mlp(spec), []
    mu = common.param(spec, "mu", 0.1)
    for _ in range(spec["num_rounds"]):
        anchor, states = ct.snapshot(model), []
        for data in clients:
            local = copy.deepcopy(model).train()
            for x, y in ct.batches(spec, data):
                current = dict(local.named_parameters()) if fixed else local.state_dict()
                penalty = sum((p - anchor[k]).pow(2).sum() for k, p in current.items())
                local.zero_grad()
                (F.cross_entropy(local(x), y) + mu / 2 * penalty).backward()
                ct.sgd_step(local, spec["client_lr"])
            states.append(local.state_dict())
        model.load_state_dict(ct.average(states, sizes))
        history.append(ct.evaluate(model, test))
    return ct.result(model, test, history)


def proximal_term_detached(spec):
    return _proximal_term_detached(spec, False)


def proximal_term_detached_fixed(spec):
    return _proximal_term_detached(spec, True)
