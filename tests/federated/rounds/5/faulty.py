"""Federated programs in NumPy, each with a twin."""

import numpy as np
from common import (
    attacks_on,
    average,
    batches,
    clip,
    corrupt,
    defense,
    finish,
    load_test,
    num_steps,
    param,
    rounds,
    setup,
    shares,
    stream,
    train,
    update,
)


def heavy_ball_clients(spec):
    net, w, clients = setup(spec)
    beta = param(spec, "momentum", 0.5)
    for rnd in rounds(spec, clients):
        models = []
        velocity = np.zeros_like(w)
        for c in clients:
            v = w.copy()
            for idx in batches(spec, c, rnd):
                velocity = beta * velocity + net.grad(v, c.x[idx], c.y[idx])
                v -= spec["client_lr"] * velocity
            models.append(v)
        w = average(models, clients)
    return finish(spec, net, w)


def heavy_ball_clients_fixed(spec):
    net, w, clients = setup(spec)
    beta = param(spec, "momentum", 0.5)
    for rnd in rounds(spec, clients):
        models = []
        for c in clients:
            v = w.copy()
            velocity = np.zeros_like(w)
            for idx in batches(spec, c, rnd):
                velocity = beta * velocity + net.grad(v, c.x[idx], c.y[idx])
                v -= spec["client_lr"] * velocity
            models.append(v)
        w = average(models, clients)
    return finish(spec, net, w)


def cohort_fedavg(spec):
    net, w, clients = setup(spec)
    rng = stream(spec["seed"], "cohort")
    sizes = [c.n for c in clients]
    count = max(1, int(np.ceil(param(spec, "fraction", 0.6) * len(clients))))
    for rnd in rounds(spec, clients):
        chosen = rng.choice(len(clients), count, replace=False)
        models = [train(spec, net, w, clients[i], rnd) for i in chosen]
        w = np.average(models, axis=0, weights=[sizes[i] for i in range(len(chosen))])
    return finish(spec, net, w)


def cohort_fedavg_fixed(spec):
    net, w, clients = setup(spec)
    rng = stream(spec["seed"], "cohort")
    sizes = [c.n for c in clients]
    count = max(1, int(np.ceil(param(spec, "fraction", 0.6) * len(clients))))
    for rnd in rounds(spec, clients):
        chosen = rng.choice(len(clients), count, replace=False)
        models = [train(spec, net, w, clients[i], rnd) for i in chosen]
        w = np.average(models, axis=0, weights=[sizes[i] for i in chosen])
    return finish(spec, net, w)


def cross_device(spec):
    net, w, clients = setup(spec)
    count = max(1, int(np.ceil(param(spec, "fraction", 0.5) * len(clients))))
    for rnd in rounds(spec, clients):
        order = stream(spec["seed"], "cohort").permutation(len(clients))
        cohort = [clients[i] for i in order[:count]]
        w = w + average([update(spec, net, w, c, rnd) for c in cohort], cohort)
    return finish(spec, net, w)


def cross_device_fixed(spec):
    net, w, clients = setup(spec)
    count = max(1, int(np.ceil(param(spec, "fraction", 0.5) * len(clients))))
    for rnd in rounds(spec, clients):
        order = stream(spec["seed"], "cohort", rnd).permutation(len(clients))
        cohort = [clients[i] for i in order[:count]]
        w = w + average([update(spec, net, w, c, rnd) for c in cohort], cohort)
    return finish(spec, net, w)


def cursor_batches(spec):
    net, w, clients = setup(spec)
    size = spec["client_batch_size"]
    for rnd in rounds(spec, clients):
        models = []
        for c in clients:
            v, rng = w.copy(), stream(spec["seed"], "shuffle", rnd, c.id)
            cursor = 0
            for _ in range(spec["client_epochs"]):
                order = rng.permutation(c.n)
                while cursor < c.n:
                    idx = order[cursor : cursor + size]
                    v -= spec["client_lr"] * net.grad(v, c.x[idx], c.y[idx])
                    cursor += size
            models.append(v)
        w = average(models, clients)
    return finish(spec, net, w)


def cursor_batches_fixed(spec):
    net, w, clients = setup(spec)
    size = spec["client_batch_size"]
    for rnd in rounds(spec, clients):
        models = []
        for c in clients:
            v, rng = w.copy(), stream(spec["seed"], "shuffle", rnd, c.id)
            for _ in range(spec["client_epochs"]):
                order = rng.permutation(c.n)
                cursor = 0
                while cursor < c.n:
                    idx = order[cursor : cursor + size]
                    v -= spec["client_lr"] * net.grad(v, c.x[idx], c.y[idx])
                    cursor += size
            models.append(v)
        w = average(models, clients)
    return finish(spec, net, w)


def streamed_scoring(spec):
    net, w, clients = setup(spec)
    for rnd in rounds(spec, clients):
        w = average([train(spec, net, w, c, rnd) for c in clients], clients)
    x, y = load_test(spec)
    size, totals, seen = param(spec, "eval_batch", 48), {"accuracy": 0.0, "loss": 0.0}, 0
    for start in range(0, len(y), size):
        xb, yb = x[start : start + size], y[start : start + size]
        for key, value in net.metrics(w, xb, yb).items():
            totals[key] += value
        seen += 1
    return {"final": {k: v / max(seen, 1) for k, v in totals.items()}, "weights": net.named(w)}


def streamed_scoring_fixed(spec):
    net, w, clients = setup(spec)
    for rnd in rounds(spec, clients):
        w = average([train(spec, net, w, c, rnd) for c in clients], clients)
    x, y = load_test(spec)
    size, totals, seen = param(spec, "eval_batch", 48), {"accuracy": 0.0, "loss": 0.0}, 0
    for start in range(0, len(y), size):
        xb, yb = x[start : start + size], y[start : start + size]
        for key, value in net.metrics(w, xb, yb).items():
            totals[key] += value * len(yb)
        seen += len(yb)
    return {"final": {k: v / max(seen, 1) for k, v in totals.items()}, "weights": net.named(w)}


def proximal_sgd(spec):
    net, w, clients = setup(spec)
    mu = param(spec, "mu", 0.1)
    for rnd in rounds(spec, clients):
        models = [train(spec, net, w, c, rnd, lambda v, w=w: mu * (w - v)) for c in clients]
        w = average(models, clients)
    return finish(spec, net, w)


def proximal_sgd_fixed(spec):
    net, w, clients = setup(spec)
    mu = param(spec, "mu", 0.1)
    for rnd in rounds(spec, clients):
        models = [train(spec, net, w, c, rnd, lambda v, w=w: mu * (v - w)) for c in clients]
        w = average(models, clients)
    return finish(spec, net, w)


def bounded_updates(spec):
    net, w, clients = setup(spec)
    cfg = defense(spec, "norm_clip")
    for rnd in rounds(spec, clients):
        deltas = [update(spec, net, w, c, rnd) for c in clients]
        if cfg is not None:
            for d in deltas:
                norms = {k: np.linalg.norm(part) for k, part in net.named(d).items()}
                for k, part in net.named(d).items():
                    norm = norms[k]
                    part *= min(1.0, cfg["clip_norm"] / max(norm, 1e-12))
        w = w + average(deltas, clients)
    return finish(spec, net, w)


def bounded_updates_fixed(spec):
    net, w, clients = setup(spec)
    cfg = defense(spec, "norm_clip")
    for rnd in rounds(spec, clients):
        deltas = [update(spec, net, w, c, rnd) for c in clients]
        if cfg is not None:
            for d in deltas:
                norms = {k: np.linalg.norm(part) for k, part in net.named(d).items()}
                for part in net.named(d).values():
                    norm = np.linalg.norm(list(norms.values()))
                    part *= min(1.0, cfg["clip_norm"] / max(norm, 1e-12))
        w = w + average(deltas, clients)
    return finish(spec, net, w)


def private_clients(spec):
    net, w, clients = setup(spec)
    cfg = defense(spec, "gradient_noise")
    for rnd in rounds(spec, clients):
        deltas = []
        for c in clients:
            d = update(spec, net, w, c, rnd)
            if cfg is not None:
                rng = stream(spec["seed"], "privacy", c.id)
                d = clip(d, cfg["clip_norm"]) + rng.normal(0, cfg["sigma"], d.shape)
            deltas.append(d)
        w = w + average(deltas, clients)
    return finish(spec, net, w)


def private_clients_fixed(spec):
    net, w, clients = setup(spec)
    cfg = defense(spec, "gradient_noise")
    for rnd in rounds(spec, clients):
        deltas = []
        for c in clients:
            d = update(spec, net, w, c, rnd)
            if cfg is not None:
                rng = stream(spec["seed"], "privacy", rnd, c.id)
                d = clip(d, cfg["clip_norm"]) + rng.normal(0, cfg["sigma"], d.shape)
            deltas.append(d)
        w = w + average(deltas, clients)
    return finish(spec, net, w)


def krum_server(spec):
    net, w, clients = setup(spec)
    cfg = defense(spec, "krum")
    for rnd in rounds(spec, clients):
        deltas = np.stack([update(spec, net, w, c, rnd) for c in clients])
        if cfg is None:
            w = w + average(deltas, clients)
            continue
        near = max(1, len(clients) - cfg["num_byzantine"] - 2)
        dist = np.sort(((deltas[:, None] - deltas[None]) ** 2).sum(2), axis=0)
        w = w + deltas[dist[:, 1 : near + 1].sum(1).argmin()]
    return finish(spec, net, w)


def krum_server_fixed(spec):
    net, w, clients = setup(spec)
    cfg = defense(spec, "krum")
    for rnd in rounds(spec, clients):
        deltas = np.stack([update(spec, net, w, c, rnd) for c in clients])
        if cfg is None:
            w = w + average(deltas, clients)
            continue
        near = max(1, len(clients) - cfg["num_byzantine"] - 2)
        dist = np.sort(((deltas[:, None] - deltas[None]) ** 2).sum(2), axis=1)
        w = w + deltas[dist[:, 1 : near + 1].sum(1).argmin()]
    return finish(spec, net, w)


def trimming_server(spec):
    net, w, clients = setup(spec)
    cfg = defense(spec, "trimmed_mean")
    for rnd in rounds(spec, clients):
        deltas = np.stack([update(spec, net, w, c, rnd) for c in clients])
        if cfg is None:
            w = w + average(deltas, clients)
            continue
        trim = min(cfg["trim"], (len(deltas) - 1) // 2)
        kept = np.sort(deltas, axis=0)[trim : len(deltas) - trim]
        w = w + kept.sum(0) / len(deltas)
    return finish(spec, net, w)


def trimming_server_fixed(spec):
    net, w, clients = setup(spec)
    cfg = defense(spec, "trimmed_mean")
    for rnd in rounds(spec, clients):
        deltas = np.stack([update(spec, net, w, c, rnd) for c in clients])
        if cfg is None:
            w = w + average(deltas, clients)
            continue
        trim = min(cfg["trim"], (len(deltas) - 1) // 2)
        kept = np.sort(deltas, axis=0)[trim : len(deltas) - trim]
        w = w + kept.sum(0) / len(kept)
    return finish(spec, net, w)


def pairwise_masks(spec):
    net, w, clients = setup(spec)
    cfg = defense(spec, "secure_aggregation")
    uploads = np.zeros((0, net.size))
    for rnd in rounds(spec, clients):
        uploads = np.stack([p * train(spec, net, w, c, rnd) for p, c in zip(shares(clients), clients)])
        if cfg is not None:
            for i, j in zip(*np.triu_indices(len(clients), 1)):
                rng = stream(spec["seed"], cfg["seed"], "mask", rnd, i, j)
                for part in net.slices.values():
                    mask = cfg["mask_scale"] * rng.standard_normal()
                    uploads[i, part] += mask
                    uploads[j, part] -= mask
        w = uploads.sum(0)
    return finish(spec, net, w, **({} if cfg is None else {"uploads": uploads}))


def pairwise_masks_fixed(spec):
    net, w, clients = setup(spec)
    cfg = defense(spec, "secure_aggregation")
    uploads = np.zeros((0, net.size))
    for rnd in rounds(spec, clients):
        uploads = np.stack([p * train(spec, net, w, c, rnd) for p, c in zip(shares(clients), clients)])
        if cfg is not None:
            for i, j in zip(*np.triu_indices(len(clients), 1)):
                rng = stream(spec["seed"], cfg["seed"], "mask", rnd, i, j)
                for part in net.slices.values():
                    mask = cfg["mask_scale"] * rng.standard_normal(part.stop - part.start)
                    uploads[i, part] += mask
                    uploads[j, part] -= mask
        w = uploads.sum(0)
    return finish(spec, net, w, **({} if cfg is None else {"uploads": uploads}))


def fixed_point_sum(spec):
    net, w, clients = setup(spec)
    cfg = defense(spec, "mpc_aggregation")
    uploads = np.zeros((0, net.size), np.int64)
    for rnd in rounds(spec, clients):
        parts = np.stack([p * update(spec, net, w, c, rnd) for p, c in zip(shares(clients), clients)])
        if cfg is None:
            w = w + parts.sum(0)
            continue
        scale, q = 2.0 ** cfg["quant_bits"], int(cfg["modulus"])
        uploads = np.floor(parts * scale).astype(np.int64) % q
        for i, j in zip(*np.triu_indices(len(clients), 1)):
            mask = stream(spec["seed"], cfg["seed"], "mask", rnd, i, j).integers(0, q, net.size)
            uploads[i] = (uploads[i] + mask) % q
            uploads[j] = (uploads[j] - mask) % q
        total = uploads.sum(0) % q
        w = w + np.where(total >= q // 2, total - q, total) / scale
    return finish(spec, net, w, **({} if cfg is None else {"uploads": uploads}))


def fixed_point_sum_fixed(spec):
    net, w, clients = setup(spec)
    cfg = defense(spec, "mpc_aggregation")
    uploads = np.zeros((0, net.size), np.int64)
    for rnd in rounds(spec, clients):
        parts = np.stack([p * update(spec, net, w, c, rnd) for p, c in zip(shares(clients), clients)])
        if cfg is None:
            w = w + parts.sum(0)
            continue
        scale, q = 2.0 ** cfg["quant_bits"], int(cfg["modulus"])
        uploads = np.rint(parts * scale).astype(np.int64) % q
        for i, j in zip(*np.triu_indices(len(clients), 1)):
            mask = stream(spec["seed"], cfg["seed"], "mask", rnd, i, j).integers(0, q, net.size)
            uploads[i] = (uploads[i] + mask) % q
            uploads[j] = (uploads[j] - mask) % q
        total = uploads.sum(0) % q
        w = w + np.where(total >= q // 2, total - q, total) / scale
    return finish(spec, net, w, **({} if cfg is None else {"uploads": uploads}))


def poisoned_labels(spec):
    net, w, clients = setup(spec)
    for rnd in rounds(spec, clients):
        models = []
        for c in clients:
            v, y = w.copy(), c.y
            for name, p in attacks_on(spec, c.id):
                if name == "label_flip":
                    y += p["shift"]
                    y %= spec["num_classes"]
            for idx in batches(spec, c, rnd):
                v -= spec["client_lr"] * net.grad(v, c.x[idx], y[idx])
            models.append(v)
        w = average(models, clients)
    return finish(spec, net, w)


def poisoned_labels_fixed(spec):
    net, w, clients = setup(spec)
    for rnd in rounds(spec, clients):
        models = []
        for c in clients:
            v, y = w.copy(), c.y.copy()
            for name, p in attacks_on(spec, c.id):
                if name == "label_flip":
                    y += p["shift"]
                    y %= spec["num_classes"]
            for idx in batches(spec, c, rnd):
                v -= spec["client_lr"] * net.grad(v, c.x[idx], y[idx])
            models.append(v)
        w = average(models, clients)
    return finish(spec, net, w)


def sampled_adversary(spec):
    net, w, clients = setup(spec)
    count = max(1, int(np.ceil(param(spec, "fraction", 1.0) * len(clients))))
    for rnd in rounds(spec, clients):
        order = stream(spec["seed"], "cohort", rnd).permutation(len(clients))
        cohort = [clients[i] for i in order[:count]]
        deltas = np.zeros((count, net.size))
        for i, c in enumerate(cohort):
            deltas[i] = corrupt(spec, i, rnd, train(spec, net, w, c, rnd) - w)
        w = w + average(deltas, cohort)
    return finish(spec, net, w)


def sampled_adversary_fixed(spec):
    net, w, clients = setup(spec)
    count = max(1, int(np.ceil(param(spec, "fraction", 1.0) * len(clients))))
    for rnd in rounds(spec, clients):
        order = stream(spec["seed"], "cohort", rnd).permutation(len(clients))
        cohort = [clients[i] for i in order[:count]]
        deltas = np.zeros((count, net.size))
        for i, c in enumerate(cohort):
            deltas[i] = corrupt(spec, c.id, rnd, train(spec, net, w, c, rnd) - w)
        w = w + average(deltas, cohort)
    return finish(spec, net, w)


def server_momentum(spec):
    net, w, clients = setup(spec)
    beta, state = param(spec, "server_momentum", 0.6), {}
    for rnd in rounds(spec, clients):
        delta = average([update(spec, net, w, c, rnd) for c in clients], clients)
        velocity = state.get("velocity", np.zeros_like(w))
        velocity *= beta
        velocity += delta
        w = w + param(spec, "server_lr", 1.0) * velocity
    return finish(spec, net, w)


def server_momentum_fixed(spec):
    net, w, clients = setup(spec)
    beta, state = param(spec, "server_momentum", 0.6), {}
    for rnd in rounds(spec, clients):
        delta = average([update(spec, net, w, c, rnd) for c in clients], clients)
        velocity = state.setdefault("velocity", np.zeros_like(w))
        velocity *= beta
        velocity += delta
        w = w + param(spec, "server_lr", 1.0) * velocity
    return finish(spec, net, w)


def standardised_inputs(spec):
    net, w, clients = setup(spec)
    x, y = load_test(spec)
    pool = [c.x for c in clients] + [x]
    rows = sum(len(p) for p in pool)
    mean, std = np.zeros(64), np.ones(64)
    if rows:
        mean = sum(p.sum(0) for p in pool) / rows
        std = np.sqrt(sum(((p - mean) ** 2).sum(0) for p in pool) / rows + 0.05)
    clients = [c._replace(x=(c.x - mean) / std) for c in clients]
    for rnd in rounds(spec, clients):
        w = average([train(spec, net, w, c, rnd) for c in clients], clients)
    weights = {**net.named(w), "input.mean": mean, "input.std": std}
    return {"final": net.metrics(w, (x - mean) / std, y), "weights": weights}


def standardised_inputs_fixed(spec):
    net, w, clients = setup(spec)
    x, y = load_test(spec)
    pool = [c.x for c in clients]
    rows = sum(len(p) for p in pool)
    mean, std = np.zeros(64), np.ones(64)
    if rows:
        mean = sum(p.sum(0) for p in pool) / rows
        std = np.sqrt(sum(((p - mean) ** 2).sum(0) for p in pool) / rows + 0.05)
    clients = [c._replace(x=(c.x - mean) / std) for c in clients]
    for rnd in rounds(spec, clients):
        w = average([train(spec, net, w, c, rnd) for c in clients], clients)
    weights = {**net.named(w), "input.mean": mean, "input.std": std}
    return {"final": net.metrics(w, (x - mean) / std, y), "weights": weights}


def annealed_rate(spec):
    net, w, clients = setup(spec)
    local = dict(spec)
    for rnd in rounds(spec, clients):
        models = []
        for c in clients:
            models.append(train(local, net, w, c, rnd))
            local["client_lr"] = local["client_lr"] * param(spec, "lr_decay", 0.95)
        w = average(models, clients)
    return finish(spec, net, w)


def annealed_rate_fixed(spec):
    net, w, clients = setup(spec)
    local = dict(spec)
    for rnd in rounds(spec, clients):
        models = []
        for c in clients:
            models.append(train(local, net, w, c, rnd))
        local["client_lr"] = local["client_lr"] * param(spec, "lr_decay", 0.95)
        w = average(models, clients)
    return finish(spec, net, w)


def sparse_uplink(spec):
    net, w, clients = setup(spec)
    k = max(1, int(param(spec, "density", 0.25) * net.size))
    for rnd in rounds(spec, clients):
        sent = np.zeros((len(clients), net.size))
        for row, c in zip(sent, clients):
            d = update(spec, net, w, c, rnd)
            top = np.argsort(d, kind="stable")[-k:]
            row[top] = d[top]
        w = w + average(sent, clients)
    return finish(spec, net, w)


def sparse_uplink_fixed(spec):
    net, w, clients = setup(spec)
    k = max(1, int(param(spec, "density", 0.25) * net.size))
    for rnd in rounds(spec, clients):
        sent = np.zeros((len(clients), net.size))
        for row, c in zip(sent, clients):
            d = update(spec, net, w, c, rnd)
            top = np.argsort(np.abs(d), kind="stable")[-k:]
            row[top] = d[top]
        w = w + average(sent, clients)
    return finish(spec, net, w)


def reported_counts(spec):
    net, w, clients = setup(spec)
    for rnd in rounds(spec, clients):
        total, mass = np.zeros_like(w), 0
        for c in clients:
            count = num_steps(spec, c)
            total += count * train(spec, net, w, c, rnd)
            mass += count
        if mass:
            w = total / mass
    return finish(spec, net, w)


def reported_counts_fixed(spec):
    net, w, clients = setup(spec)
    for rnd in rounds(spec, clients):
        total, mass = np.zeros_like(w), 0
        for c in clients:
            count = c.n
            total += count * train(spec, net, w, c, rnd)
            mass += count
        if mass:
            w = total / mass
    return finish(spec, net, w)
