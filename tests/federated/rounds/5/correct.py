"""Less usual federated algorithms in NumPy."""

import numpy as np
from common import (
    average,
    batches,
    clip,
    defense,
    finish,
    num_steps,
    param,
    rounds,
    setup,
    shares,
    stream,
    train,
    update,
)


def fednova(spec):
    net, w, clients = setup(spec)
    for rnd in rounds(spec, clients):
        steps = np.array([max(1, num_steps(spec, c)) for c in clients])
        directions = [update(spec, net, w, c, rnd) / k for c, k in zip(clients, steps)]
        w = w + (shares(clients) @ steps) * average(directions, clients)
    return finish(spec, net, w)


def scaffold(spec):
    net, w, clients = setup(spec)
    controls = np.zeros((len(clients), net.size))
    for rnd in rounds(spec, clients):
        server, deltas = average(controls, clients), []
        for i, c in enumerate(clients):
            correction = server - controls[i]
            d = train(spec, net, w, c, rnd, lambda v, correction=correction: correction) - w
            span = num_steps(spec, c) * spec["client_lr"]
            if span:
                controls[i] = -correction - d / span
            deltas.append(d)
        w = w + average(deltas, clients)
    return finish(spec, net, w)


def fedyogi(spec):
    net, w, clients = setup(spec)
    eta, tau = param(spec, "server_lr", 0.05), param(spec, "tau", 0.001)
    m, v = np.zeros_like(w), np.full_like(w, tau**2)
    for rnd in rounds(spec, clients):
        d = average([update(spec, net, w, c, rnd) for c in clients], clients)
        m = 0.9 * m + 0.1 * d
        v = v - 0.01 * d * d * np.sign(v - d * d)
        w = w + eta * m / (np.sqrt(v) + tau)
    return finish(spec, net, w)


def geometric_median(spec):
    net, w, clients = setup(spec)
    for rnd in rounds(spec, clients):
        deltas = np.stack([update(spec, net, w, c, rnd) for c in clients])
        z = np.median(deltas, axis=0)
        for _ in range(param(spec, "iterations", 20)):
            pull = 1 / np.maximum(np.linalg.norm(deltas - z, axis=1), 1e-8)
            z = pull @ deltas / pull.sum()
        w = w + z
    return finish(spec, net, w)


def sign_error_feedback(spec):
    net, w, clients = setup(spec)
    residual = np.zeros((len(clients), net.size))
    for rnd in rounds(spec, clients):
        residual += np.stack([update(spec, net, w, c, rnd) for c in clients])
        sent = np.sign(residual) * np.abs(residual).mean(1, keepdims=True)
        residual -= sent
        w = w + average(sent, clients)
    return finish(spec, net, w)


def poisson_cohorts(spec):
    net, w, clients = setup(spec)
    rate = param(spec, "participation", 0.7)
    for rnd in rounds(spec, clients):
        step = np.zeros_like(w)
        for p, c in zip(shares(clients), clients):
            if stream(spec["seed"], "join", rnd, c.id).random() < rate:
                step += p / rate * update(spec, net, w, c, rnd)
        w = w + step
    return finish(spec, net, w)


def size_proportional_draws(spec):
    net, w, clients = setup(spec)
    for rnd in rounds(spec, clients):
        rng = stream(spec["seed"], "draw", rnd)
        counts = rng.multinomial(param(spec, "draws", 6), shares(clients))
        w = w + sum(k * update(spec, net, w, c, rnd) for k, c in zip(counts, clients) if k) / counts.sum()
    return finish(spec, net, w)


def fedexp(spec):
    net, w, clients = setup(spec)
    previous = None
    for rnd in rounds(spec, clients):
        deltas = np.stack([update(spec, net, w, c, rnd) for c in clients])
        mean = average(deltas, clients)
        spread = shares(clients) @ (deltas**2).sum(1)
        previous = w if rnd else None
        w = w + max(1.0, spread / (2 * (mean @ mean + param(spec, "epsilon", 0.001)))) * mean
    return finish(spec, net, w if previous is None else (w + previous) / 2)


def double_masking(spec):
    net, w, clients = setup(spec)
    cfg = defense(spec, "secure_aggregation")
    uploads = np.zeros((0, net.size))
    for rnd in rounds(spec, clients):
        uploads = np.stack([p * update(spec, net, w, c, rnd) for p, c in zip(shares(clients), clients)])
        revealed = np.zeros_like(uploads)
        if cfg is not None:
            key = (spec["seed"], cfg["seed"], rnd)
            for i in range(len(clients)):
                revealed[i] = stream(*key, "self", i).normal(0, cfg["mask_scale"], net.size)
                uploads[i] += revealed[i]
                for j in range(i):
                    mask = stream(*key, "pair", i, j).normal(0, cfg["mask_scale"], net.size)
                    uploads[i] += mask
                    uploads[j] -= mask
        w = w + (uploads.sum(0) - revealed.sum(0))
    return finish(spec, net, w, **({} if cfg is None else {"uploads": uploads}))


def rotated_private_updates(spec):
    net, w, clients = setup(spec)
    cfg = defense(spec, "gradient_noise")
    for rnd in rounds(spec, clients):
        axis = stream(spec["seed"], "basis", rnd).normal(size=net.size)
        axis /= np.linalg.norm(axis)
        sent = []
        for c in clients:
            d = update(spec, net, w, c, rnd)
            d = d - 2 * axis * (axis @ d)
            if cfg is not None:
                noise = stream(spec["seed"], "privacy", rnd, c.id).normal(0, cfg["sigma"], net.size)
                d = clip(d, cfg["clip_norm"]) + noise
            sent.append(d)
        mean = average(sent, clients)
        w = w + (mean - 2 * axis * (axis @ mean))
    return finish(spec, net, w)


def neighbour_mixing(spec):
    net, w, clients = setup(spec)
    for rnd in rounds(spec, clients):
        deltas = np.stack([update(spec, net, w, c, rnd) for c in clients])
        if defense(spec, "median") is None:
            w = w + average(deltas, clients)
            continue
        keep = len(clients) - min(param(spec, "tolerated", 1), (len(clients) - 1) // 2)
        dist = ((deltas[:, None] - deltas[None]) ** 2).sum(2)
        mixed = deltas[np.argsort(dist, axis=1, kind="stable")[:, :keep]].mean(1)
        w = w + np.median(mixed, axis=0)
    return finish(spec, net, w)


def federated_dual_averaging(spec):
    net, z, clients = setup(spec)
    strength, elapsed = param(spec, "l1", 0.002) * spec["client_lr"], 0.0

    def primal(dual, steps):
        return np.sign(dual) * np.maximum(np.abs(dual) - strength * steps, 0.0)

    for rnd in rounds(spec, clients):
        duals = []
        for c in clients:
            u = z.copy()
            for k, idx in enumerate(batches(spec, c, rnd)):
                u -= spec["client_lr"] * net.grad(primal(u, elapsed + k), c.x[idx], c.y[idx])
            duals.append(u)
        z = average(duals, clients)
        elapsed += shares(clients) @ [num_steps(spec, c) for c in clients]
    return finish(spec, net, primal(z, elapsed))
