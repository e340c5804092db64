"""Unusual but correct federated programs."""

import common
import numpy as np


def fednova(spec):
    task = common.Task(spec)
    w = task.init()
    shares = common.shares(task.clients)
    steps = np.array([max(1, task.steps(c)) for c in task.clients])
    for rnd in task.rounds:
        w = w + (shares @ steps) * ((shares / steps) @ task.updates(w, task.clients, rnd))
        task.log(w)
    return task.result(w)


def feddyn(spec):
    task = common.Task(spec)
    w = task.init()
    alpha = common.param(spec, "alpha", 0.05)
    drift = np.zeros((len(task.clients), task.size))
    for rnd in task.rounds:
        models = []
        for i, client in enumerate(task.clients):
            local = task.train(w, client, rnd, extra=lambda v, a=w - drift[i]: alpha * (v - a))
            drift[i] += local - w
            models.append(local)
        w = np.mean(models, axis=0) + drift.mean(axis=0)
        task.log(w)
    return task.result(w)


def fedyogi(spec):
    task = common.Task(spec)
    w = task.init()
    eta, tau = common.param(spec, "server_lr", 0.03), common.param(spec, "tau", 0.001)
    beta1, beta2 = common.param(spec, "beta1", 0.9), common.param(spec, "beta2", 0.99)
    m, v = np.zeros_like(w), np.full_like(w, tau**2)
    for rnd in task.rounds:
        delta = common.shares(task.clients) @ task.updates(w, task.clients, rnd)
        m = beta1 * m + (1 - beta1) * delta
        v = v - (1 - beta2) * delta**2 * np.sign(v - delta**2)
        w = w + eta * m / (np.sqrt(v) + tau + 1e-12)
        task.log(w)
    return task.result(w)


def cyclic_transfer(spec):
    task = common.Task(spec)
    w = task.init()
    for rnd in task.rounds:
        for client in sorted(
            task.clients, key=lambda c, r=rnd: common.stream(spec, "relay", r, c.id).random()
        ):
            w = task.train(w, client, rnd)
        task.log(w)
    return task.result(w)


def sparse_error_feedback(spec):
    task = common.Task(spec)
    w = task.init()
    keep = max(1, round(common.param(spec, "density", 0.1) * task.size))
    residual, uploads = np.zeros((len(task.clients), task.size)), None
    for rnd in task.rounds:
        residual += task.updates(w, task.clients, rnd)
        uploads = np.zeros_like(residual)
        for upload, pending in zip(uploads, residual, strict=True):
            top = np.argsort(-np.abs(pending), kind="stable")[:keep]
            upload[top] = pending[top]
        residual -= uploads
        w = w + common.shares(task.clients) @ uploads
        task.log(w)
    return task.result(w, uploads)


def stale_updates(spec):
    task = common.Task(spec)
    w = task.init()
    limit, versions = common.param(spec, "max_staleness", 2), [w]
    for rnd in task.rounds:
        for client, share in zip(task.clients, common.shares(task.clients), strict=True):
            age = common.stream(spec, "delay", rnd, client.id).integers(min(limit, rnd) + 1)
            w = w + share * task.update(versions[rnd - age], client, rnd) / np.sqrt(1 + age)
        versions.append(w)
        task.log(w)
    return task.result(w)


def power_of_choice(spec):
    task = common.Task(spec)
    w = task.init()
    count = max(1, int(np.ceil(common.param(spec, "fraction", 0.5) * len(task.clients))))
    for rnd in task.rounds:
        losses = np.array([task.metrics(w, c.x, c.y)["loss"] for c in task.clients])
        cohort = [task.clients[i] for i in np.argsort(-losses, kind="stable")[:count]]
        w = w + common.shares(cohort) @ task.updates(w, cohort, rnd)
        task.log(w)
    return task.result(w)


def multi_krum(spec):
    task = common.Task(spec)
    w = task.init()
    p = common.defense(spec, "krum")
    for rnd in task.rounds:
        updates = task.updates(w, task.clients, rnd)
        kept = np.arange(len(updates))
        if p:
            scores = common.krum_scores(updates, p["num_byzantine"])
            kept = np.argsort(scores, kind="stable")[: max(1, len(updates) - p["num_byzantine"])]
        w = w + np.average(updates[kept], axis=0, weights=common.rows(task.clients)[kept])
        task.log(w)
    return task.result(w)


def momentum_median(spec):
    task = common.Task(spec)
    w = task.init()
    beta = common.param(spec, "worker_momentum", 0.5)
    robust, moments = common.defense(spec, "median") is not None, None
    for rnd in task.rounds:
        fresh = np.array([task.train(w, c, rnd) - w for c in task.clients])
        moments = fresh if moments is None else beta * moments + (1 - beta) * fresh
        uploads = np.array(
            [common.tamper(spec, c.id, rnd, m) for c, m in zip(task.clients, moments, strict=True)]
        )
        w = w + (np.median(uploads, axis=0) if robust else common.shares(task.clients) @ uploads)
        task.log(w)
    return task.result(w)


def masks_with_dropout(spec):
    task = common.Task(spec)
    w = task.init()
    p, uploads = common.defense(spec, "secure_aggregation"), None
    rate, count = common.param(spec, "dropout_rate", 0.2), len(task.clients)
    for rnd in task.rounds:
        alive = np.array([common.stream(spec, "drop", rnd, c.id).random() >= rate for c in task.clients])
        if alive.sum() < 3:
            alive[:] = True  # Too few to hide each other: the server waits for the rest.
        cohort = [c for c, up in zip(task.clients, alive, strict=True) if up]
        masks = common.float_masks(spec, p, rnd, count, task.size) if p else np.zeros((count, task.size))
        shares = common.shares(task.clients)[alive]
        uploads = shares[:, None] * task.updates(w, cohort, rnd) + masks[alive]
        w = w + (uploads.sum(axis=0) + masks[~alive].sum(axis=0)) / shares.sum()
        task.log(w)
    return task.result(w, uploads)


def ring_stochastic_rounding(spec):
    task = common.Task(spec)
    w = task.init()
    p, bound, uploads = common.defense(spec, "mpc_aggregation"), common.defense(spec, "norm_clip"), None
    for rnd in task.rounds:
        updates = task.updates(w, task.clients, rnd)
        if bound:
            updates = np.array([common.clip(u, bound["clip_norm"]) for u in updates])
        uploads = common.shares(task.clients)[:, None] * updates
        if p:
            dither = np.array(
                [common.stream(spec, "dither", rnd, c.id).random(task.size) for c in task.clients]
            )
            encoded = np.floor(uploads * 2.0 ** p["quant_bits"] + dither).astype(np.int64)
            uploads = common.ring_mask(spec, p, rnd, encoded)
            w = w + common.ring_sum(p, uploads)
        else:
            w = w + uploads.sum(axis=0)
        task.log(w)
    return task.result(w, uploads)


def poisson_private_average(spec):
    task = common.Task(spec)
    w = task.init()
    p, rate = common.defense(spec, "gradient_noise"), common.param(spec, "sampling_rate", 0.7)
    for rnd in task.rounds:
        total = np.zeros_like(w)
        for client, share in zip(task.clients, common.shares(task.clients), strict=True):
            if common.stream(spec, "join", rnd, client.id).random() >= rate:
                continue
            update = task.update(w, client, rnd)
            if p:
                noise = common.stream(spec, "noise", rnd, client.id).normal(0, p["sigma"], task.size)
                update = common.clip(update, p["clip_norm"]) + noise
            total += share * update / rate
        w = w + total
        task.log(w)
    return task.result(w)
