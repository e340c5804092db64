"""Unusual but correct federated programs."""

import common
import numpy as np


def fednova_momentum(spec):
    fed = common.Federation(spec, (32,))
    rho = common.param(spec, "momentum", 0.5)
    w = fed.init()
    for r in fed.rounds:
        directions, lengths = [], []
        for i in fed.clients:
            local, velocity, counter, length = w.copy(), 0.0, 0.0, 0.0
            for idx in fed.batches(i, r):
                velocity = rho * velocity + fed.net.grad(local, fed.x[i][idx], fed.y[i][idx])
                local -= fed.lr * velocity
                counter = rho * counter + 1
                length += counter
            directions.append((local - w) / max(length, 1.0))
            lengths.append(length)
        w = w + common.average(lengths, fed.sizes) * common.average(directions, fed.sizes)
        fed.log(w)
    return fed.result(w)


def size_proportional_sampling(spec):
    fed = common.Federation(spec)
    draws = max(2, round(common.param(spec, "fraction", 0.8) * len(fed.clients)))
    w = fed.init()
    for r in fed.rounds:
        picks = common.stream(spec, common.SAMPLE, r).choice(
            fed.clients, draws, p=fed.sizes / fed.sizes.sum()
        )
        chosen, times = np.unique(picks, return_counts=True)
        w = common.average([fed.train(w, int(i), r) for i in chosen], times)
        fed.log(w)
    return fed.result(w)


def fedexp_extrapolation(spec):
    fed = common.Federation(spec, (32,))
    eps = common.param(spec, "epsilon", 1e-3)
    w = model = fed.init()
    for r in fed.rounds:
        updates = np.array([fed.delta(w, i, r) for i in fed.clients])
        mean = common.average(updates, fed.sizes)
        spread = common.average((updates**2).sum(axis=1), fed.sizes)
        previous, w = w, w + max(1.0, spread / (2 * (mean @ mean + eps))) * mean
        model = (previous + w) / 2 if r else w
        fed.log(model)
    return fed.result(model)


def rotated_quantization(spec):
    fed = common.Federation(spec)
    levels = 2 ** common.param(spec, "bits", 4) - 1
    w = fed.init()

    def hartley(v):
        spectrum = np.fft.fft(v, norm="ortho")
        return spectrum.real - spectrum.imag

    for r in fed.rounds:
        signs = common.stream(spec, common.SAMPLE, r).choice([-1.0, 1.0], w.size)
        received = []
        for i in fed.clients:
            v = hartley(signs * fed.delta(w, i, r))
            low, step = v.min(), max(np.ptp(v) / levels, 1e-30)
            codes = np.floor((v - low) / step + common.stream(spec, common.CODEC, r, i).random(w.size))
            received.append(low + step * codes)
        w = w + signs * hartley(common.average(received, fed.sizes))
        fed.log(w)
    return fed.result(w)


def double_masking(spec):
    fed = common.Federation(spec)
    cfg = common.defense(spec, "secure_aggregation")
    w, uploads = fed.init(), []

    def self_mask(r, i):
        return common.pair_stream(spec, cfg, r, i, i).normal(0, cfg["mask_scale"], fed.net.size)

    for r in fed.rounds:
        uploads = []
        for i in fed.clients:
            row = fed.train(w, i, r) * fed.rows[i] / fed.rows.sum()
            if cfg:
                row = row + self_mask(r, i) + common.float_mask(spec, cfg, r, i, fed.clients, w.size)
            uploads.append(row)
        w = np.sum(uploads, axis=0)
        if cfg:
            w -= sum(self_mask(r, i) for i in fed.clients)
        fed.log(w)
    return fed.result(w, uploads=np.array(uploads))


def sparse_graph_mpc(spec):
    fed = common.Federation(spec)
    cfg = common.defense(spec, "mpc_aggregation")
    reach = max(1, common.param(spec, "neighbours", 4) // 2)
    w, uploads = fed.init(), []
    for r in fed.rounds:
        circle = common.stream(spec, common.SAMPLE, r).permutation(fed.clients).tolist()
        uploads = []
        for i in fed.clients:
            row = fed.delta(w, i, r) * fed.rows[i] / fed.rows.sum()
            if cfg:
                row, at = common.encode(row, cfg), circle.index(i)
                for j in sorted({circle[(at + d) % len(circle)] for d in range(-reach, reach + 1)} - {i}):
                    pad = common.pair_stream(spec, cfg, r, i, j).integers(0, cfg["modulus"], w.size)
                    row = (row + pad if i < j else row - pad) % cfg["modulus"]
            uploads.append(row)
        w = w + (common.decode(common.ring_sum(uploads, cfg["modulus"]), cfg) if cfg else sum(uploads))
        fed.log(w)
    return fed.result(w, uploads=np.array(uploads))


def mixing_then_median(spec):
    fed = common.Federation(spec, (32,))
    robust = common.defense(spec, "median") is not None
    w = fed.init()
    for r in fed.rounds:
        updates = fed.updates(w, r)
        if robust:
            keep = len(updates) // 2 + 1
            nearest = [np.argsort(((updates - u) ** 2).sum(axis=1), kind="stable")[:keep] for u in updates]
            w = w + np.median([updates[idx].mean(axis=0) for idx in nearest], axis=0)
        else:
            w = w + common.average(updates, fed.sizes)
        fed.log(w)
    return fed.result(w)


def private_server_momentum(spec):
    fed = common.Federation(spec)
    cfg = common.defense(spec, "gradient_noise")
    beta = common.param(spec, "server_momentum", 0.6)
    w, velocity = fed.init(), None
    for r in fed.rounds:
        updates = fed.updates(w, r)
        if cfg:
            for i, delta in zip(fed.clients, updates):
                noise = common.stream(spec, common.NOISE, r, i).normal(0, cfg["sigma"], w.size)
                delta[:] = common.clip(delta, cfg["clip_norm"]) + noise
        mean = common.average(updates, fed.sizes)
        velocity = mean if velocity is None else beta * velocity + (1 - beta) * mean
        w = w + beta * velocity + (1 - beta) * mean
        fed.log(w)
    return fed.result(w)


def fedvarp_memory(spec):
    fed = common.Federation(spec, (32,))
    w = fed.init()
    shares = fed.rows / fed.rows.sum()
    memory = np.zeros((len(shares), w.size))
    for r in fed.rounds:
        cohort = fed.cohort(common.stream(spec, common.SAMPLE, r), common.param(spec, "fraction", 0.6))
        fresh = np.array([fed.delta(w, i, r) for i in cohort])
        change = shares[cohort] @ (fresh - memory[cohort]) * len(fed.clients) / len(cohort)
        w = w + shares @ memory + change
        memory[cohort] = fresh
        fed.log(w)
    return fed.result(w)


def rolling_submodels(spec):
    width = common.param(spec, "width", 48)
    kept = max(1, round(common.param(spec, "capacity", 0.75) * width))
    fed = common.Federation(spec, (width,))
    w = fed.init()
    for r in fed.rounds:
        total, cover = np.zeros_like(w), np.zeros_like(w)
        for i in fed.clients:
            off = np.roll(np.arange(width) >= kept, r + i * width // len(fed.rows))
            mask = np.ones_like(w)
            view = fed.net.named(mask)
            view["fc0.weight"][:, off] = view["fc0.bias"][off] = view["fc1.weight"][off] = 0
            total += fed.rows[i] * mask * fed.delta(w * mask, i, r)
            cover += fed.rows[i] * mask
        w = w + total / np.maximum(cover, 1)
        fed.log(w)
    return fed.result(w)


def edge_tiers_with_warmup(spec):
    fed = common.Federation(spec, (32,))
    edges, warmup = common.param(spec, "edges", 2), common.param(spec, "warmup_rounds", 2)
    w = fed.init()
    for r in fed.rounds:
        if r < warmup:
            factor = (r + 1) / warmup
        else:
            factor = 0.55 + 0.45 * np.cos(np.pi * (r - warmup) / (spec["num_rounds"] - warmup))
        reports = []
        for group in filter(None, (fed.clients[e::edges] for e in range(edges))):
            partial = sum(fed.rows[i] * fed.train(w, i, r, lr=factor * fed.lr) for i in group)
            reports.append((partial, fed.rows[group].sum()))
        w = sum(partial for partial, _ in reports) / sum(n for _, n in reports)
        fed.log(w)
    return fed.result(w)


def ditto_personal_models(spec):
    fed = common.Federation(spec)
    lam = common.param(spec, "lambda", 0.5)
    w = fed.init()
    personal = {i: w.copy() for i in fed.clients}
    for r in fed.rounds:
        for i in fed.clients:
            personal[i] = fed.train(personal[i], i, r, extra=lambda v, anchor=w: lam * (v - anchor))
        w = fed.fedavg(w, r)
        fed.log(w)
    own = [fed.net.score(personal[i], fed.x[i], fed.y[i])["accuracy"] for i in fed.clients]
    return fed.result(
        w, {**fed.evaluate(w), "personal_train_accuracy": float(common.average(own, fed.sizes))}
    )
