"""PyTorch programs with one bug each, and their fixed twins."""

import common
import common_torch as ct
import torch
from torch import nn
from torch.nn import functional as F


def _prox_anchor_aliased(spec, bug):
    model, clients = ct.setup(spec)
    mu = common.param(spec, "mu", 0.5)
    for rnd in range(spec["num_rounds"]):
        start, states = ct.snapshot(model), []
        for client in clients:
            model.load_state_dict(start)
            anchor = [p.detach() if bug else p.detach().clone() for p in model.parameters()]

            def penalty(_, anchor=anchor):
                pairs = zip(model.parameters(), anchor, strict=True)
                return mu / 2 * sum((p - a).square().sum() for p, a in pairs)

            ct.train(spec, model, client, rnd, penalty=penalty)
            states.append(ct.snapshot(model))
        model.load_state_dict(ct.average(states, clients))
    return ct.result(spec, model)


def prox_anchor_aliased(spec):
    return _prox_anchor_aliased(spec, True)


def prox_anchor_aliased_fixed(spec):
    return _prox_anchor_aliased(spec, False)


def _norm_buffers_left_out(spec, bug):
    model, clients = ct.setup(spec, lambda: ct.BatchNorm(32))
    state = ct.snapshot(model)
    keys = [k for k, _ in model.named_parameters()] if bug else list(state)
    for rnd in range(spec["num_rounds"]):
        states = []
        for client in clients:
            model.load_state_dict(state)
            ct.train(spec, model, client, rnd)
            local = ct.snapshot(model)
            states.append({k: local[k] for k in keys})
        state.update(ct.average(states, clients))
    model.load_state_dict(state)
    return ct.result(spec, model)


def norm_buffers_left_out(spec):
    return _norm_buffers_left_out(spec, True)


def norm_buffers_left_out_fixed(spec):
    return _norm_buffers_left_out(spec, False)


def _optimizer_shared(spec, bug):
    model, clients = ct.setup(spec)
    momentum, optimizer = common.param(spec, "momentum", 0.8), None
    for rnd in range(spec["num_rounds"]):
        start, states = ct.snapshot(model), []
        for client in clients:
            model.load_state_dict(start)
            if optimizer is None or not bug:
                optimizer = torch.optim.SGD(model.parameters(), lr=spec["client_lr"], momentum=momentum)
            ct.train(spec, model, client, rnd, optimizer)
            states.append(ct.snapshot(model))
        model.load_state_dict(ct.average(states, clients))
    return ct.result(spec, model)


def optimizer_shared(spec):
    return _optimizer_shared(spec, True)


def optimizer_shared_fixed(spec):
    return _optimizer_shared(spec, False)


def _global_state_aliased(spec, bug):
    model, clients = ct.setup(spec, lambda: nn.LayerNorm(32))
    for rnd in range(spec["num_rounds"]):
        start, states = model.state_dict() if bug else ct.snapshot(model), []
        for client in clients:
            model.load_state_dict(start)
            ct.train(spec, model, client, rnd)
            states.append(ct.snapshot(model))
        model.load_state_dict(ct.average(states, clients))
    return ct.result(spec, model)


def global_state_aliased(spec):
    return _global_state_aliased(spec, True)


def global_state_aliased_fixed(spec):
    return _global_state_aliased(spec, False)


def _batch_means_over_rows(spec, bug):
    model, clients = ct.setup(spec)
    for rnd in range(spec["num_rounds"]):
        start, states = ct.snapshot(model), []
        for client in clients:
            model.load_state_dict(start)
            ct.train(spec, model, client, rnd)
            states.append(ct.snapshot(model))
        model.load_state_dict(ct.average(states, clients))
    model.eval()
    inputs, labels = ct.tensors(spec["test"])
    size, loss, hits = common.param(spec, "eval_batch_size", 32), 0.0, 0
    with torch.no_grad():
        for x, y in zip(inputs.split(size), labels.split(size), strict=True):
            logits = model(x)
            loss += F.cross_entropy(logits, y, reduction="mean" if bug else "sum").item()
            hits += (logits.argmax(1) == y).sum().item()
    return {
        "final": {"accuracy": hits / len(labels), "loss": loss / len(labels)},
        "weights": ct.snapshot(model),
    }


def batch_means_over_rows(spec):
    return _batch_means_over_rows(spec, True)


def batch_means_over_rows_fixed(spec):
    return _batch_means_over_rows(spec, False)
