"""Federated programs with one bug each, and their fixed twins."""

import common
import numpy as np


def _scaffold_epoch_count(spec, fixed):
    fed = common.Federation(spec, (32,))
    w = fed.init()
    server = np.zeros_like(w)
    controls = {i: np.zeros_like(w) for i in fed.clients}
    for r in fed.rounds:
        models = []
        for i in fed.clients:
            correction = server - controls[i]
            local = fed.train(w, i, r, extra=lambda _, c=correction: c)
            steps = fed.steps(i) if fixed else spec["client_epochs"]
            controls[i] = (w - local) / max(steps * fed.lr, 1e-12) - correction
            models.append(local)
        w = common.average(models, fed.sizes)
        server = common.average(list(controls.values()), fed.sizes)
        fed.log(w)
    return fed.result(w)


def scaffold_epoch_count(spec):
    return _scaffold_epoch_count(spec, False)


def scaffold_epoch_count_fixed(spec):
    return _scaffold_epoch_count(spec, True)


def _fedprox_initial_anchor(spec, fixed):
    fed = common.Federation(spec, (32,))
    mu = common.param(spec, "mu", 0.1)
    w, anchors = fed.init(), {}
    for r in fed.rounds:
        models = []
        for i in fed.clients:
            if fixed or i not in anchors:
                anchors[i] = w.copy()
            models.append(fed.train(w, i, r, extra=lambda v, a=anchors[i]: mu * (v - a)))
        w = common.average(models, fed.sizes)
        fed.log(w)
    return fed.result(w)


def fedprox_initial_anchor(spec):
    return _fedprox_initial_anchor(spec, False)


def fedprox_initial_anchor_fixed(spec):
    return _fedprox_initial_anchor(spec, True)


def _fedadam_rebuilt_optimizer(spec, fixed):
    fed = common.Federation(spec, (32,))
    eta, tau = common.param(spec, "server_lr", 0.01), common.param(spec, "tau", 1e-3)
    b1, b2 = common.param(spec, "beta1", 0.9), common.param(spec, "beta2", 0.99)

    class Adam:
        m, v, t = 0.0, 0.0, 0

        def step(self, delta):
            self.t += 1
            self.m = b1 * self.m + (1 - b1) * delta
            self.v = b2 * self.v + (1 - b2) * delta**2
            return eta * self.m / (1 - b1**self.t) / (np.sqrt(self.v / (1 - b2**self.t)) + tau)

    w, optimizer = fed.init(), Adam()
    for r in fed.rounds:
        if not fixed:
            optimizer = Adam()
        w = w + optimizer.step(fed.fedavg(w, r) - w)
        fed.log(w)
    return fed.result(w)


def fedadam_rebuilt_optimizer(spec):
    return _fedadam_rebuilt_optimizer(spec, False)


def fedadam_rebuilt_optimizer_fixed(spec):
    return _fedadam_rebuilt_optimizer(spec, True)


def _cohort_position_weights(spec, fixed):
    fed = common.Federation(spec)
    w = fed.init()
    for r in fed.rounds:
        cohort = fed.cohort(common.stream(spec, common.SAMPLE, r), common.param(spec, "fraction", 0.6))
        models = [fed.train(w, i, r) for i in cohort]
        sizes = [fed.rows[i] if fixed else fed.sizes[k] for k, i in enumerate(cohort)]
        w = common.average(models, sizes)
        fed.log(w)
    return fed.result(w)


def cohort_position_weights(spec):
    return _cohort_position_weights(spec, False)


def cohort_position_weights_fixed(spec):
    return _cohort_position_weights(spec, True)


def _sampler_reseeded(spec, fixed):
    fed = common.Federation(spec, (32,))
    w = fed.init()
    for r in fed.rounds:
        rng = common.stream(spec, common.SAMPLE, r if fixed else 0)
        cohort = fed.cohort(rng, common.param(spec, "fraction", 0.5))
        w = common.average([fed.train(w, i, r) for i in cohort], fed.rows[cohort])
        fed.log(w)
    return fed.result(w)


def sampler_reseeded(spec):
    return _sampler_reseeded(spec, False)


def sampler_reseeded_fixed(spec):
    return _sampler_reseeded(spec, True)


def _loader_length_weights(spec, fixed):
    fed = common.Federation(spec)
    w = fed.init()

    def fit(w, i, r):
        loader = range(0, len(fed.y[i]), spec["client_batch_size"])
        return fed.train(w, i, r), len(fed.y[i]) if fixed else len(loader)

    for r in fed.rounds:
        models, counts = zip(*(fit(w, i, r) for i in fed.clients))
        w = common.average(models, counts)
        fed.log(w)
    return fed.result(w)


def loader_length_weights(spec):
    return _loader_length_weights(spec, False)


def loader_length_weights_fixed(spec):
    return _loader_length_weights(spec, True)


def _eval_loss_scaled_twice(spec, fixed):
    fed = common.Federation(spec, (32,))
    size = common.param(spec, "eval_batch_size", 64)

    def test(w):
        loss = correct = 0.0
        for start in range(0, len(fed.test_y), size):
            x, y = fed.test_x[start : start + size], fed.test_y[start : start + size]
            batch = fed.net.score(w, x, y)
            correct += batch["accuracy"] * len(y)
            loss += batch["loss"] * len(y) if fixed else batch["loss"]
        return {"accuracy": correct / len(fed.test_y), "loss": loss / len(fed.test_y)}

    w = fed.init()
    for r in fed.rounds:
        w = fed.fedavg(w, r)
        fed.history.append(test(w))
    return fed.result(w, test(w))


def eval_loss_scaled_twice(spec):
    return _eval_loss_scaled_twice(spec, False)


def eval_loss_scaled_twice_fixed(spec):
    return _eval_loss_scaled_twice(spec, True)


def _noise_key_per_round(spec, fixed):
    fed = common.Federation(spec)
    cfg = common.defense(spec, "gradient_noise")
    w = fed.init()
    for r in fed.rounds:
        updates = []
        for i in fed.clients:
            delta = fed.delta(w, i, r)
            if cfg:
                rng = common.stream(spec, common.NOISE, r, i if fixed else 0)
                delta = common.clip(delta, cfg["clip_norm"]) + rng.normal(0, cfg["sigma"], w.shape)
            updates.append(delta)
        w = w + common.average(updates, fed.sizes)
        fed.log(w)
    return fed.result(w)


def noise_key_per_round(spec):
    return _noise_key_per_round(spec, False)


def noise_key_per_round_fixed(spec):
    return _noise_key_per_round(spec, True)


def _clip_summed_layer_norms(spec, fixed):
    fed = common.Federation(spec, (32,))
    cfg = common.defense(spec, "norm_clip")
    w = fed.init()
    for r in fed.rounds:
        updates = fed.updates(w, r)
        if cfg:
            for delta in updates:
                norms = [np.linalg.norm(p) for p in fed.net.named(delta).values()]
                total = np.linalg.norm(norms) if fixed else sum(norms)
                delta *= min(1.0, cfg["clip_norm"] / (total + 1e-12))
        w = w + common.average(updates, fed.sizes)
        fed.log(w)
    return fed.result(w)


def clip_summed_layer_norms(spec):
    return _clip_summed_layer_norms(spec, False)


def clip_summed_layer_norms_fixed(spec):
    return _clip_summed_layer_norms(spec, True)


def _krum_unsorted_neighbours(spec, fixed):
    fed = common.Federation(spec)
    cfg = common.defense(spec, "krum")
    w = fed.init()
    for r in fed.rounds:
        updates = fed.updates(w, r)
        if cfg:
            keep, scores = max(1, len(updates) - cfg["num_byzantine"] - 2), []
            for i, u in enumerate(updates):
                distances = [np.sum((u - v) ** 2) for j, v in enumerate(updates) if j != i]
                if fixed:
                    distances.sort()
                scores.append(sum(distances[:keep]))
            w = w + updates[np.argmin(scores)]
        else:
            w = w + common.average(updates, fed.sizes)
        fed.log(w)
    return fed.result(w)


def krum_unsorted_neighbours(spec):
    return _krum_unsorted_neighbours(spec, False)


def krum_unsorted_neighbours_fixed(spec):
    return _krum_unsorted_neighbours(spec, True)


def _trimmed_mean_full_divisor(spec, fixed):
    fed = common.Federation(spec, (32,))
    cfg = common.defense(spec, "trimmed_mean")
    w = fed.init()
    for r in fed.rounds:
        updates = fed.updates(w, r)
        if cfg:
            n = len(updates)
            trim = min(cfg["trim"], (n - 1) // 2)
            kept = np.sort(updates, axis=0)[trim : n - trim]
            w = w + kept.sum(axis=0) / (len(kept) if fixed else n)
        else:
            w = w + common.average(updates, fed.sizes)
        fed.log(w)
    return fed.result(w)


def trimmed_mean_full_divisor(spec):
    return _trimmed_mean_full_divisor(spec, False)


def trimmed_mean_full_divisor_fixed(spec):
    return _trimmed_mean_full_divisor(spec, True)


def _masks_before_weighting(spec, fixed):
    fed = common.Federation(spec)
    cfg = common.defense(spec, "secure_aggregation")
    w, uploads = fed.init(), []
    shares = fed.rows / fed.rows.sum()
    for r in fed.rounds:
        uploads = []
        for i in fed.clients:
            local = fed.train(w, i, r)
            mask = common.float_mask(spec, cfg, r, i, fed.clients, w.size) if cfg else 0.0
            uploads.append((shares[i] * local if fixed else local) + mask)
        w = np.sum(uploads, axis=0) if fixed else common.average(uploads, fed.sizes)
        fed.log(w)
    return fed.result(w, uploads=np.array(uploads))


def masks_before_weighting(spec):
    return _masks_before_weighting(spec, False)


def masks_before_weighting_fixed(spec):
    return _masks_before_weighting(spec, True)


def _ring_masks_cached(spec, fixed):
    fed = common.Federation(spec)
    cfg = common.defense(spec, "mpc_aggregation")
    w, uploads, cache = fed.init(), [], {}

    def pad(r, i, j):
        key = (r if fixed else None, min(i, j), max(i, j))
        if key not in cache:
            cache[key] = common.pair_stream(spec, cfg, r, i, j).integers(0, cfg["modulus"], fed.net.size)
        return cache[key] if i < j else -cache[key]

    for r in fed.rounds:
        uploads = []
        for i in fed.clients:
            row = fed.delta(w, i, r) * fed.rows[i] / fed.rows.sum()
            if cfg:
                pads = [pad(r, i, j) for j in fed.clients if j != i]
                row = common.ring_sum([common.encode(row, cfg), *pads], cfg["modulus"])
            uploads.append(row)
        w = w + (common.decode(common.ring_sum(uploads, cfg["modulus"]), cfg) if cfg else sum(uploads))
        fed.log(w)
    return fed.result(w, uploads=np.array(uploads))


def ring_masks_cached(spec):
    return _ring_masks_cached(spec, False)


def ring_masks_cached_fixed(spec):
    return _ring_masks_cached(spec, True)


def _label_flip_accumulates(spec, fixed):
    fed = common.Federation(spec, (32,))
    clean = [y.copy() for y in fed.y]
    w = fed.init()
    for r in fed.rounds:
        for i in fed.clients:
            if cfg := common.attack(spec, "label_flip", fed.ids[i]):
                fed.y[i] = ((clean[i] if fixed else fed.y[i]) + cfg["shift"]) % spec["num_classes"]
        w = fed.fedavg(w, r)
        fed.log(w)
    return fed.result(w)


def label_flip_accumulates(spec):
    return _label_flip_accumulates(spec, False)


def label_flip_accumulates_fixed(spec):
    return _label_flip_accumulates(spec, True)


def _attacker_by_cohort_slot(spec, fixed):
    fed = common.Federation(spec)
    w = fed.init()
    for r in fed.rounds:
        cohort = fed.cohort(common.stream(spec, common.SAMPLE, r), common.param(spec, "fraction", 0.8))
        updates = [fed.poison(fed.delta(w, i, r), i if fixed else k, r) for k, i in enumerate(cohort)]
        w = w + common.average(updates, fed.rows[cohort])
        fed.log(w)
    return fed.result(w)


def attacker_by_cohort_slot(spec):
    return _attacker_by_cohort_slot(spec, False)


def attacker_by_cohort_slot_fixed(spec):
    return _attacker_by_cohort_slot(spec, True)


def _decay_inside_client_loop(spec, fixed):
    fed = common.Federation(spec, (32,))
    decay = common.param(spec, "lr_decay", 0.98)
    w, lr = fed.init(), fed.lr
    for r in fed.rounds:
        models = []
        for i in fed.clients:
            models.append(fed.train(w, i, r, lr=lr))
            if not fixed:
                lr *= decay
        if fixed:
            lr *= decay
        w = common.average(models, fed.sizes)
        fed.log(w)
    return fed.result(w)


def decay_inside_client_loop(spec):
    return _decay_inside_client_loop(spec, False)


def decay_inside_client_loop_fixed(spec):
    return _decay_inside_client_loop(spec, True)


def _result_buffer_not_cleared(spec, fixed):
    fed = common.Federation(spec)
    w, received = fed.init(), []
    for r in fed.rounds:
        for i in fed.clients:
            received.append((fed.train(w, i, r), fed.rows[i]))
        w = common.average(*zip(*received))
        if fixed:
            received.clear()
        fed.log(w)
    return fed.result(w)


def result_buffer_not_cleared(spec):
    return _result_buffer_not_cleared(spec, False)


def result_buffer_not_cleared_fixed(spec):
    return _result_buffer_not_cleared(spec, True)


def _topk_shared_residual(spec, fixed):
    fed = common.Federation(spec, (32,))
    w, residuals = fed.init(), {}
    k = max(1, int(common.param(spec, "density", 0.1) * w.size))

    def compress(delta, key):
        delta = delta + residuals.get(key, 0.0)
        top = np.argpartition(np.abs(delta), -k)[-k:]
        sparse = np.zeros_like(delta)
        sparse[top] = delta[top]
        residuals[key] = delta - sparse
        return sparse

    for r in fed.rounds:
        updates = [compress(fed.delta(w, i, r), ("update", i) if fixed else "update") for i in fed.clients]
        w = w + common.average(updates, fed.sizes)
        fed.log(w)
    return fed.result(w)


def topk_shared_residual(spec):
    return _topk_shared_residual(spec, False)


def topk_shared_residual_fixed(spec):
    return _topk_shared_residual(spec, True)


def _test_set_not_standardized(spec, fixed):
    fed = common.Federation(spec, (32,))
    mean = common.average([fed.x[i].mean() for i in fed.clients], fed.sizes)
    power = common.average([(fed.x[i] ** 2).mean() for i in fed.clients], fed.sizes)
    std = np.sqrt(max(power - mean**2, 1e-6))
    fed.x = [(x - mean) / std for x in fed.x]
    if fixed:
        fed.test_x = (fed.test_x - mean) / std
    w = fed.init()
    for r in fed.rounds:
        w = fed.fedavg(w, r)
        fed.log(w)
    return fed.result(w)


def test_set_not_standardized(spec):
    return _test_set_not_standardized(spec, False)


def test_set_not_standardized_fixed(spec):
    return _test_set_not_standardized(spec, True)


def _batch_index_as_offset(spec, fixed):
    fed = common.Federation(spec)
    size = spec["client_batch_size"]

    def local_update(w, i, r):
        w, rng = w.copy(), common.stream(spec, common.SHUFFLE, r, i)
        for _ in range(spec["client_epochs"]):
            for b in rng.permutation(-(-len(fed.y[i]) // size)):
                start = b * size if fixed else b
                w -= fed.lr * fed.net.grad(w, fed.x[i][start : start + size], fed.y[i][start : start + size])
        return w

    for i in fed.clients:
        order = common.stream(spec, common.CODEC, i).permutation(len(fed.y[i]))
        fed.x[i], fed.y[i] = fed.x[i][order], fed.y[i][order]
    w = fed.init()
    for r in fed.rounds:
        w = common.average([local_update(w, i, r) for i in fed.clients], fed.sizes)
        fed.log(w)
    return fed.result(w)


def batch_index_as_offset(spec):
    return _batch_index_as_offset(spec, False)


def batch_index_as_offset_fixed(spec):
    return _batch_index_as_offset(spec, True)
